"""Results, on stdout."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass

from gitproto.text import escape, first_few, one_line, padded, width_of


def say(*lines: str) -> None:
    for line in lines:
        print(escape(line))


def emit(facts: object) -> None:
    print(json.dumps(facts, indent=2, default=_plain))


def present(as_json: bool, facts: object, *lines: str) -> None:
    if as_json:
        emit(facts)
    else:
        say(*lines)


def table(rows: Iterable[tuple[str, str]]) -> list[str]:
    """Labelled values. A value's further lines are indented, so that none can pose as a label."""
    return [f"{label:<11} " + escape(value).replace("\n", "\n" + " " * 12) for label, value in rows if value]


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(padded, row, widths)).rstrip() for row in cells]


def listing(names: Sequence[str], most: int = 50) -> str:
    return "\n".join(map(one_line, first_few(names, most)))


def _plain(value: object) -> object:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)
