"""Keeps other people's text as text, in an entry and on a terminal."""

import re
from collections.abc import Sequence
from unicodedata import east_asian_width

# Controls other than tab and newline, Unicode's line separators, its direction overrides, and undecodable bytes.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape(text: str) -> str:
    """Spell out every character that could move a cursor or reorder a line, and turn CRLF into LF."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def is_plain(text: str) -> bool:
    return not _UNSAFE.search(text)


def one_line(text: str) -> str:
    return " ".join(filter(None, (line.strip() for line in escape(text).split("\n"))))


def indent(text: str) -> str:
    return "\n".join(f"  {line}".rstrip() for line in escape(text).strip("\n").split("\n"))


def shorten(text: str, width: int) -> str:
    line = one_line(text)
    return line if len(line) <= width else f"{line[: width - 3]}..."


def padded(text: str, columns: int) -> str:
    return text + " " * (columns - width_of(text))


def width_of(text: str) -> int:
    """On a terminal, where a Chinese character takes two columns."""
    return len(text) + (0 if text.isascii() else sum(east_asian_width(each) in "WF" for each in text))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def first_few(lines: Sequence[str], most: int) -> list[str]:
    """With a last line that counts the rest."""
    return [*lines[:most], *([f"and {len(lines) - most} more"] if len(lines) > most else [])]


def some(names: Sequence[str], most: int = 3) -> str:
    """List the first few names and count the rest."""
    lines = [one_line(line) for line in first_few(names, most)]
    return " ".join([", ".join(lines[:most]), *lines[most:]])


def usd(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"
