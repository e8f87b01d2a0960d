from gitproto.cli.options import Json
from gitproto.cli.output import columns, present
from gitproto.cli.times import Since, past
from gitproto.harness.governor import settled_book
from gitproto.harness.usage import usage_since
from gitproto.settings import load_settings
from gitproto.text import count, usd


def command(since: Since = "30d", as_json: Json = False) -> None:
    """Costs are at list prices, and notional on a subscription."""
    with settled_book() as book:
        rows, day = usage_since(book, past(since or "30d")), sum(row.usd for row in usage_since(book, past("24h")))
    total, saved, budget = sum(row.usd for row in rows), sum(row.saved for row in rows), load_settings().limits.day_usd
    cells = [(row.day, row.tier or "-", row.model, str(row.calls), str(row.failed), usd(row.usd)) for row in rows]
    lines = columns([("day", "tier", "model", "calls", "failed", "cost"), *cells]) if rows else []
    lines.append(f"{usd(total)} at list prices; {usd(day)} of {usd(budget)} in the last 24 hours.")
    if saved:
        lines.append(f"Free routes saved {usd(saved)}.")
    if unsettled := sum(row.unsettled for row in rows):
        lines.append(f"That includes the most that {count(unsettled, 'unfinished call')} may cost.")
    present(as_json, {"usd": total, "saved": saved, "last_24_hours": day, "budget": budget, "rows": rows}, *lines)
