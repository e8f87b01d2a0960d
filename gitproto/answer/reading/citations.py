"""Checks that the numbers cited in a body are those of its list of references."""

import re
from collections.abc import Iterable, Iterator

from gitproto.answer.reading.outline import Outline, plain
from gitproto.answer.words import Language, Term

_CODE_SPAN = re.compile(r"`[^`]*`|\$[^$]*\$")
# After the numbers may come a page, a section or a remark.
_CITATION = re.compile(
    r"[\[\u3010]\^?(\d{1,3}(?: ?[-,;~\u3001\u2014] ?\d{1,3}){0,40})"
    r"(?:(?::|[,;] ?+(?![-\d]))[^\[\]]{1,60})?\\?[\]\u3011]"
)
_RANGE = re.compile(r"(\d+)(?: ?[-~\u2014] ?(\d+))?")
_LIKE_A_SOURCE = re.compile(r"\[[A-Z/]{1,5}\\?\]|\d{4}")
# Several numbers in a bracket, of which one is so far past the list, are an interval or a shape.
_FAR_PAST = 10
_REFERENCE = re.compile(r"[-+\s|\\]*(?:[\[\u3010]\^?(\d{1,3})\\?[\]\u3011]|(\d{1,3})[.)\u3001](?!\d))")


def citation_faults(outline: Outline, body: range, language: Language, are_due: bool) -> Iterator[str]:
    """Where no citations are due, brackets are taken for citations only if there is a numbered list."""
    title = Term.REFERENCES.said_in(language)
    heading = next((each for each in reversed(outline.find(Term.REFERENCES)) if each.line in body), None)
    listing = range(0)
    if heading:
        later = (each.line for each in outline.headings if each.line > heading.line and each.level <= heading.level)
        listing = range(heading.line, min(next(later, body.stop), body.stop))
    entries = [found for _, line in outline.prose(listing) if (found := _REFERENCE.match(plain(line)))]
    entries = [found for found in entries if found[1]] or entries
    listed = [int(found[1] or found[2]) for found in entries]
    if not listed:
        if are_due:
            yield f"The body must cite its facts as [1], and end with `## {title}`, a numbered GB/T 7714 list."
        return
    lines, most = [line for n, line in outline.prose(body) if n not in listing], max(listed) + _FAR_PAST
    # What looks like a formula may be two prices, so a bracket within it is neither a fault nor missed.
    if lacking := sorted(_cited((_CODE_SPAN.sub("", line) for line in lines), most) - set(listed)):
        yield f"The body cites {_numbers(lacking)}, which `## {title}` does not list."
    if are_due and (idle := sorted(set(listed) - _cited(lines, most))):
        yield f"`## {title}` lists {_numbers(idle)}, which the body never cites."
    sources = [number for number, found in zip(listed, entries, strict=True) if _LIKE_A_SOURCE.search(found.string)]
    if len(set(sources)) < len(sources):
        yield f"`## {title}` uses a number twice."


def _cited(lines: Iterable[str], most: int) -> set[int]:
    cited: set[int] = set()
    for group in {group for line in lines for group in _CITATION.findall(plain(line))}:
        ranges = [range(int(first), int(last or first) + 1) for first, last in _RANGE.findall(group)]
        if all(each.start and (each.stop <= most or group.isdigit()) for each in ranges):
            cited.update(*ranges)
    return cited


def _numbers(numbers: list[int]) -> str:
    return ", ".join(f"[{number}]" for number in numbers[:20])
