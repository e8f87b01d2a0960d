"""Streams the records of a JSON Lines, CSV or text file. A malformed one is reported by its line and stops nothing."""

import csv
import json
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import IO

from gitproto.errors import WrongUsage

LARGEST_RECORD = 1 << 20
_SEPARATORS = ",;\t|"
_SAMPLE, _MOST_TITLES = 50, 5
_Line = tuple[int, str]


@dataclass(frozen=True, slots=True)
class Record:
    """`value` is a JSON value, a row by its column names, or a line of text."""

    line: int
    value: object
    problem: str = ""


def read_records(path: Path) -> Iterator[Record]:
    """The file's suffix says what it is."""
    if not path.is_file():
        raise WrongUsage(f"{path} is not a file", "name a .jsonl, .csv, .tsv or text file")
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        if "\0" in file.readline(4096):
            raise WrongUsage(f"{path} is not UTF-8 text", "save it as CSV or text, in UTF-8")
        file.seek(0)
        suffix, lines = path.suffix.lower(), _lines(file)
        if suffix in (".csv", ".tsv"):
            records = _rows(path, lines)
        else:
            parse = _json if suffix in (".jsonl", ".ndjson", ".json") else Record
            records = (_unreadable(n, text) or parse(n, text.strip()) for n, text in lines if text.strip())
        first = list(islice(records, 1))
        if first and suffix == ".json" and (first[0].problem or isinstance(first[0].value, list)):
            raise WrongUsage(f"{path} is not JSON Lines", "put one record on each line, as `jq -c '.[]'` does")
        yield from chain(first, records)


def _lines(file: IO[str]) -> Iterator[_Line]:
    """A line that is too long is cut short, so that it takes no more memory than that."""
    for number, line in enumerate(iter(lambda: file.readline(LARGEST_RECORD + 2), ""), 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = file.readline(LARGEST_RECORD)
        yield number, line


def _unreadable(line: int, text: str) -> Record | None:
    if len(text.removesuffix("\n")) > LARGEST_RECORD:
        return Record(line, None, f"it is longer than {LARGEST_RECORD:,} characters")
    try:
        text.encode()
    except UnicodeEncodeError:
        return Record(line, None, "it is not UTF-8; save the file as UTF-8")
    return None


def _json(line: int, text: str) -> Record:
    try:
        return Record(line, json.loads(text))
    except (ValueError, RecursionError) as error:
        return Record(line, None, f"it is not JSON: {getattr(error, 'msg', error)}")


def _rows(path: Path, lines: Iterator[_Line]) -> Iterator[Record]:
    csv.field_size_limit(LARGEST_RECORD)
    sample = list(islice(lines, _SAMPLE))
    stated = sample.pop(0)[1][4:5] if sample and sample[0][1].lower().startswith("sep=") else ""
    # On a tie the separator that the suffix names wins.
    candidates = stated or ("\t" if path.suffix.lower() == ".tsv" else "") + _SEPARATORS
    separator = max(candidates, key=lambda each: _shape(sample, each))
    header_line, names = _header(path, sample, separator)
    for line, cells in _cells(chain(sample, lines), separator, len(names)):
        if line <= header_line:
            continue
        if isinstance(cells, str):
            yield Record(line, None, cells)
        elif len(cells) < len(names) or any(cell.strip() for cell in cells[len(names) :]):
            yield Record(
                line, None, f"it has {len(cells)} cells, and the header on line {header_line} has {len(names)}"
            )
        else:
            yield _unreadable(line, "".join(cells)) or Record(
                line, dict(zip(names, map(str.strip, cells), strict=False))
            )


def _shape(sample: list[_Line], separator: str) -> tuple[int, int]:
    """How many rows have the commonest width above one, and that width. Zero unless all but the titles look split."""
    rows = [row for _, row in _cells(iter(sample), separator, 0) if isinstance(row, list)]
    table = list(dropwhile(lambda row: len(row) == 1, rows))
    widths = Counter(len(row) for row in table if len(row) > 1)
    number, width = max(((number, width) for width, number in widths.items()), default=(0, 1))
    is_table = table == rows or (number > 1 and number >= 0.8 * len(table) and len(rows) - len(table) <= _MOST_TITLES)
    return (number, width) if is_table else (0, 1)


def _header(path: Path, sample: list[_Line], separator: str) -> tuple[int, list[str]]:
    """The first row that is no title. A title fills only the first cell, above a table of several columns."""
    rows = [(line, row) for line, row in _cells(iter(sample), separator, 0) if isinstance(row, list)]
    wide = [(line, row) for line, row in rows[: _MOST_TITLES + 1] if any(map(str.strip, row[1:]))]
    line, row = wide[0] if _shape(sample, separator)[0] and wide else rows[0] if rows else (0, [])
    while row and not row[-1].strip():
        row.pop()
    below = next((cells for number, cells in rows if number > line), [])
    if not all(map(str.strip, row[1:])) and all(re.search(r"[^\W\d]", cell) for cell in below):
        raise WrongUsage(f"the header of {path} may take two rows, from line {line}", "name every column in one row")
    names = [cell.strip() or f"column {number}" for number, cell in enumerate(row, 1)]
    if unreadable := _unreadable(line, "".join(names)):
        hint = 'in a spreadsheet, save it as "CSV UTF-8"'
        raise WrongUsage(f"the header on line {line} of {path} cannot be read: {unreadable.problem}", hint)
    if len(set(names)) < len(names):
        raise WrongUsage(f"line {line} of {path} is not a usable header", "give each column a name of its own")
    return line, names


def _cells(lines: Iterator[_Line], separator: str, width: int) -> Iterator[tuple[int, list[str] | str]]:
    """Each row that is not empty, or its fault. The lines that an unclosed quote swallowed are read again."""
    again: deque[_Line] = deque()
    taken: list[_Line] = []

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, None)):
            taken.append(line)
            yield line[1]

    while True:
        taken.clear()
        row = None
        with suppress(csv.Error):
            row = next(csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True), [])
        if not taken:
            return
        if row is None or (len(taken) > 1 and len(row) < width):
            again.extendleft(reversed(taken[1:]))
            yield taken[0][0], "its quotes do not match, or a cell is too long"
        elif any(cell.strip() for cell in row):
            yield taken[0][0], row
