"""Finds the items of a section that start with a finding's id, as headings, list items, table rows or paragraphs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from gitproto.answer.reading.outline import Outline, plain
from gitproto.answer.words import FIELDS, Term

ID = re.compile(r"(?<![A-Za-z0-9])(C[lx])[ -]?(R\d{1,2}|F) ?[-_\u2014] ?(\d{1,3})(?!\d)", re.IGNORECASE)
_LEAD = re.compile(
    r"(?:[\s>#+\-\u2022\u00b7|\[(\u3010_]|\d{1,3} ?[.)|\u3001]|finding|re|id|发现|编号|:)*+", re.IGNORECASE
)
_BETWEEN_IDS = re.compile(r"[\s,/&\u3001\])\u3011\[(\u3010]*(?:and|和|与|及)?\s*")
_BREAK = re.compile(r"[:;,.!?|()\[\]\n/\u3001\u3002\u3010\u3011\u300c\u300d\u2014\u2192\u00b7\"]| - ")
_LABELS = {spelling.lower(): term for term in FIELDS for spelling in term.spellings}
_LABEL = re.compile(rf"(?<![A-Za-z])({'|'.join(_LABELS)}) ?[:|]", re.IGNORECASE)


@dataclass
class Item:
    """`text` is all that follows its ids. A table's row has each cell behind its column's name in `labelled`."""

    ids: list[str]
    style: str
    lines: list[str]
    columns: Sequence[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip(" \n:|])\u3011-\u2014_")

    @property
    def fields(self) -> dict[Term, str]:
        cells = [cell.strip() for cell in self.lines[0].strip().removesuffix("|").split("|")]
        named = zip(reversed(self.columns), reversed(cells), strict=False)
        found = {_LABELS[name]: cell for name, cell in named if name in _LABELS}
        _, *pieces = _LABEL.split(self.text)
        for label, value in zip(pieces[::2], pieces[1::2], strict=True):
            found.setdefault(_LABELS[label.lower()], value.strip(" \n|-;,"))
        return found

    def term(self, terms: Sequence[Term]) -> Term | None:
        return term_in(self.text, terms)


def items_in(outline: Outline, span: range) -> list[Item]:
    items: list[Item] = []
    columns: list[str] = []
    is_in_table = False
    for _, raw in outline.prose(span):
        line = plain(re.sub(r"^(\s*)\* ", r"\1- ", raw))
        is_row = line.startswith("|") or line.count("|") > 1
        if is_row and not is_in_table:
            columns = [cell.strip().lower() for cell in line.strip("|").split("|")]
        is_in_table = is_row
        ids, rest = _leading_ids(line)
        if ids:
            style = (
                "row" if is_row else "heading" if line.startswith("#") else "indented" if raw[:1].isspace() else "line"
            )
            items.append(Item(ids, style, [rest], columns if is_row else []))
        elif items and line:
            items[-1].lines.append(line)
    return items


def term_in(text: str, terms: Sequence[Term]) -> Term | None:
    """The first that stands by itself, or else the first that starts a clause. "Partly accept" is neither."""
    clauses = [re.sub(r"^\W+|\W+$", "", clause).lower() for clause in _BREAK.split(text)]
    spellings = {spelling.lower(): term for term in terms for spelling in term.spellings}
    if alone := next((spellings[clause] for clause in clauses if clause in spellings), None):
        return alone
    opening = re.compile(
        rf"(?:i |we )?({'|'.join(sorted(spellings, key=len, reverse=True))})(?![a-z]| in part| partly|部分)"
    )
    return next((spellings[found[1]] for found in map(opening.match, filter(None, clauses)) if found), None)


def _leading_ids(line: str) -> tuple[list[str], str]:
    ids: list[str] = []
    end = at = lead.end() if (lead := _LEAD.match(line)) else 0
    while found := ID.match(line, at):
        round_or_final = found[2].upper() if len(found[2]) == 1 else f"R{int(found[2][1:])}"
        ids.append(f"{found[1].title()}{round_or_final}-{int(found[3]):02}")
        end = found.end()
        at = between.end() if (between := _BETWEEN_IDS.match(line, end)) else end
    return ids, line[end:]
