"""Calls and their cost, by day, tier and model."""

from dataclasses import dataclass

from gitproto.harness.book import Book
from gitproto.harness.call import Provider, Tokens
from gitproto.harness.prices import price


@dataclass(frozen=True)
class Usage:
    """`usd` is at list prices, also on a subscription. `saved` is what the next paid route would have cost."""

    day: str
    tier: str
    model: str
    calls: int
    failed: int
    unsettled: int
    input_tokens: int
    output_tokens: int
    usd: float
    saved: float


def usage_since(book: Book, since: float) -> list[Usage]:
    rows = book.rows(
        """SELECT instead_of, date(started, 'unixepoch', 'localtime') AS day, tier, model, sum(calls), sum(fault != ''),
        sum(ended IS NULL), sum(input), sum(output), total(usd)
        FROM calls WHERE started >= ? GROUP BY day, tier, model, instead_of ORDER BY day, tier, model""",
        since,
    )
    return [Usage(*row, _saved(other, Tokens(*row[6:8]))) for other, *row in rows]  # type: ignore[call-arg]


def _saved(instead_of: str, tokens: Tokens) -> float:
    provider, _, model = instead_of.partition(" ")
    return price(Provider(provider), model).of(tokens) if provider else 0
