"""Divides a diff that is too large for one call. Every character lands in exactly one part."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

LARGEST_PART = 120_000
_BORDERS = (r"(?m)^(?=diff --git |# )", r"(?m)^(?=@@ )", r"(?<=\n)")
_FILE_HEADER = re.compile(r"^diff --git .*", re.MULTILINE)


@dataclass(frozen=True)
class Part:
    """`continues` is the header of the file in whose middle the text starts, if it does."""

    text: str
    continues: str = ""


def divide(diff: str, largest: int = LARGEST_PART) -> list[Part]:
    """Between files where that is enough, else between hunks, lines or, in one huge line, characters."""
    groups: list[list[str]] = [[]]
    room = largest
    for piece in _pieces(diff, largest, 0):
        if (size := len(piece.encode())) > room and groups[-1]:
            groups.append([])
            room = largest
        groups[-1].append(piece)
        room -= size
    parts, header = [], ""
    for text in map("".join, groups):
        parts.append(Part(text, "" if text.startswith(("diff --git ", "# ")) else header))
        header = [header, *_FILE_HEADER.findall(text)][-1]
    return parts


def _pieces(text: str, largest: int, level: int) -> Iterator[str]:
    if len(text.encode()) <= largest:
        yield text
    elif level == len(_BORDERS):
        yield from (text[at : at + largest // 4] for at in range(0, len(text), largest // 4))
    else:
        for piece in filter(None, re.split(_BORDERS[level], text)):
            yield from _pieces(piece, largest, level + 1)
