"""Checks that the numbers cited in a body are those of its list of references."""

import re
from collections.abc import Iterator

from gitproto.answer.reading.outline import Outline, plain
from gitproto.answer.words import Language, Term

_CODE_SPAN = re.compile(r"`[^`]*`|\$[^$]*\$")
_CITATION = re.compile(r"[\[\u3010]\^?(\d{1,3}(?: ?[-,;~\u3001] ?\d{1,3})*)(?:[,:] ?pp?\.[\d -]+)?\\?[\]\u3011]")
_RANGE = re.compile(r"(\d+)(?: ?[-~] ?(\d+))?")
_REFERENCE = re.compile(r"[-+\s|\\]*(?:[\[\u3010]\^?(\d{1,3})\\?[\]\u3011]|(\d{1,3})[.)\u3001](?!\d))")


def citation_faults(outline: Outline, body: range, language: Language, are_due: bool) -> Iterator[str]:
    """Where no citations are due, brackets are taken for citations only if there is a numbered list."""
    title = Term.REFERENCES.said_in(language)
    heading = next((each for each in reversed(outline.find(Term.REFERENCES)) if each.line in body), None)
    listing = range(0)
    if heading:
        later = (each.line for each in outline.headings if each.line > heading.line and each.level <= heading.level)
        listing = range(heading.line, min(next(later, body.stop), body.stop))
    entries = (_REFERENCE.match(plain(line)) for _, line in outline.prose(listing))
    listed = [int(found[1] or found[2]) for found in entries if found]
    if not listed:
        if are_due:
            yield f"The body must cite its facts as [1], and end with `## {title}`, a numbered GB/T 7714 list."
        return
    cited = {number for n, line in outline.prose(body) if n not in listing for number in _cited(line)}
    if lacking := sorted(cited - set(listed)):
        yield f"The body cites {_numbers(lacking)}, which `## {title}` does not list."
    if are_due and (idle := sorted(set(listed) - cited)):
        yield f"`## {title}` lists {_numbers(idle)}, which the body never cites."
    if len(set(listed)) < len(listed):
        yield f"`## {title}` uses a number twice."


def _cited(line: str) -> Iterator[int]:
    for group in _CITATION.findall(plain(_CODE_SPAN.sub("", line))):
        ranges = [range(int(first), int(last or first) + 1) for first, last in _RANGE.findall(group)]
        if all(each.start for each in ranges):  # [0, 1] is an interval.
            yield from (number for each in ranges for number in each)


def _numbers(numbers: list[int]) -> str:
    return ", ".join(f"[{number}]" for number in numbers[:20])
