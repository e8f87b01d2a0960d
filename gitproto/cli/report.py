from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from gitproto.cli.options import Json
from gitproto.cli.output import columns, present
from gitproto.cli.times import Since, past
from gitproto.files import replace_file
from gitproto.report.gathering import Report, gather
from gitproto.settings import load_settings
from gitproto.terminal import moment
from gitproto.text import count, one_line, shorten, usd


def command(
    since: Since = "24h",
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write it as one page, with diffs and logs.")] = None,
    as_json: Json = False,
) -> None:
    """Outside a repository it covers all of yours."""
    report = gather(load_settings(), past(since or "24h"), is_detailed=html is not None)
    if html:
        from gitproto.report.page import page_of

        replace_file(html.resolve(), page_of(report).encode())
    present(as_json, report, *_lines(report), *([f"\nThe page is {html}"] if html else []))


def _lines(report: Report) -> Iterator[str]:
    yield "Needs you" if report.all_needs else "Nothing needs you."
    for folder, need in report.all_needs:
        yield f"  {need.kind.upper()}: {one_line(need.text)}"
        yield f"    {need.next}{f', in {folder}' if folder and len(report.projects) > 1 else ''}"
    for project in report.projects:
        rows = [(each.state, each.id, f"round {each.rounds}", shorten(each.goal, 70)) for each in project.stories]
        yield from _section(f"Tasks in {project.folder}", columns(rows))
        yield from _section("Waivers", [f"{moment(line.time)}  {one_line(line.text)}" for line in project.waivers])
    jobs = [
        (job.state, job.id, shorten(job.prompt, 40), shorten(f"{job.note} {job.summary}", 120)) for job in report.jobs
    ]
    yield from _section("Jobs", columns(jobs))
    yield from _section(
        "Limits", [f"{moment(each.opened)} to {moment(each.until)}: {each.reason}" for each in report.limits]
    )
    calls, cost, saved = (sum(getattr(row, name) for row in report.usage) for name in ("calls", "usd", "saved"))
    savings = f"; free routes saved {usd(saved)}" if saved else ""
    yield f"\nSince {moment(report.since)}: {count(calls, 'call')}, {usd(cost)} at list prices{savings}."


def _section(title: str, lines: list[str]) -> list[str]:
    return [f"\n{title}", *(f"  {line}" for line in lines)] if lines else []
