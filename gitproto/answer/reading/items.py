"""Finds the items of a section that start with a finding's id, as headings, list items, table rows or paragraphs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from gitproto.answer.reading.outline import Outline, folded, unmarked
from gitproto.answer.reading.terms import term_in
from gitproto.answer.words import FIELDS, Term

ID = re.compile(r"(?<![A-Za-z0-9])(C[lx])[ -]?(R\d{1,2}|F) ?[-_\u2014] ?(\d{1,3})(?!\d)", re.IGNORECASE)
_LEAD = re.compile(
    r"(?:[\W_]|\d{1,3} ?[.)|\u3001]|finding|response to|regarding|re|on|id|发现|编号|针对|关于|回应)*+", re.IGNORECASE
)
_BETWEEN_IDS = re.compile(r"[\s,/&\u3001\])\u3011\[(\u3010]*(?:and|和|与|及)?\s*")
_LABELS = {spelling.lower(): term for term in FIELDS for spelling in term.spellings}
_LABEL = re.compile(
    rf"(?:(^[-+ ]{{0,9}})|(?<![A-Za-z\u4e00-\u9fff]))({'|'.join(_LABELS)})[_*]{{0,2}} ?[:|]",
    re.IGNORECASE | re.ASCII | re.MULTILINE,
)
_PART_OF_AN_ITEM = re.compile(
    rf"[\W_]*(?:{'|'.join(_LABELS)}|disposition|ruling|status|reason|grounds|checked|position"
    "|处置|状态|结论|理由|依据|立场) ?(?::|$)",
    re.IGNORECASE,
)
_BULLET = re.compile(r"[-+*\u2022] |\d{1,3}[.)] ")
_STOP = re.compile(r"\u3002|[.!?](?!\S)")


class Style(Enum):
    HEADING = auto()
    ROW = auto()
    BULLET = auto()
    PARAGRAPH = auto()


@dataclass
class Item:
    """`lines` are all that follows its ids, with the author's own punctuation. `columns` are those of its table."""

    ids: list[str]
    style: Style
    indent: int
    lines: list[str]
    columns: Sequence[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(self.lines).lstrip(" \n:|])\u3011-\u2014_\uff1a\uff5c\uff09").rstrip(" \n|")

    @property
    def fields(self) -> dict[Term, str]:
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", self.lines[0].strip().removesuffix("|"))]
        named = zip(reversed(self.columns), reversed(cells), strict=False)
        return fields_in(self.text) | {_LABELS[name]: cell for name, cell in named if name in _LABELS}


@dataclass(frozen=True)
class Statement:
    """What a document says of one finding. `term` is its disposition or its ruling."""

    term: Term | None
    text: str


def statements_in(outline: Outline, span: range, terms: Sequence[Term]) -> dict[str, Statement]:
    """For each id, the first item that states one of the terms."""
    found: dict[str, Statement] = {}
    for item in items_in(outline, span):
        statement = Statement(term_in(item.text, terms), item.text)
        found |= {name: statement for name in item.ids if name not in found or found[name].term is None}
    return found


def fields_in(text: str) -> dict[Term, str]:
    """A label that starts a line outranks the same word within one, which is only prose."""
    labels = [(_LABELS[found[2].lower()], found) for found in _LABEL.finditer(folded(text))]
    leading = {term for term, found in labels if found[1] is not None}
    kept: dict[Term, re.Match[str]] = {}
    for term, found in labels:
        if found[1] is not None or term not in leading:
            kept.setdefault(term, found)
    ends = [*(found.start() for found in kept.values()), len(text)][1:]
    return {
        term: text[found.end() : end].strip(" \n|;,\uff5c\uff1b\uff0c").removeprefix("- ")
        for (term, found), end in zip(kept.items(), ends, strict=True)
    }


def items_in(outline: Outline, span: range) -> list[Item]:
    items: list[Item] = []
    columns: list[str] = []
    is_in_table = is_over = False
    for number, raw in outline.prose(span):
        line, indent = unmarked(re.sub(r"^(\s*)\* ", r"\1- ", raw)), len(raw) - len(raw.lstrip())
        seen = folded(line)
        is_row = line.startswith("|") or (line.count("|") > 1 and not line.startswith(("#", "- ")))
        if is_row and not is_in_table:
            columns = [cell.strip().lower() for cell in seen.strip("|").split("|")]
        is_in_table = is_row
        style = Style.ROW if is_row else _style_of(seen)
        ids, end = _leading_ids(seen)
        if ids:
            items.append(Item(ids, style, indent, [line[end:]], columns if is_row else []))
            is_over = False
        elif items and line:
            is_apart = not outline.lines[number - 1].strip()
            is_over = not _PART_OF_AN_ITEM.match(seen) and (is_over or _ends(items[-1], style, indent, is_apart))
            if not is_over:
                items[-1].lines.append(line)
    return items


def _style_of(line: str) -> Style:
    return Style.HEADING if line.startswith("#") else Style.BULLET if _BULLET.match(line) else Style.PARAGRAPH


def _ends(item: Item, style: Style, indent: int, is_apart: bool) -> bool:
    """Whether a line with no id is about something else, like the changes that are listed after the responses."""
    if indent > item.indent:
        return False
    if style is Style.HEADING:
        return item.style is not Style.HEADING or len(item.lines) > 1
    if item.style is Style.BULLET:
        return style is Style.BULLET or (is_apart and bool(_STOP.search(item.lines[-1])))
    if item.style is Style.PARAGRAPH:
        return is_apart and len(item.lines) == 1 and len(_STOP.findall(item.lines[0])) > 1
    return item.style is Style.ROW


def _leading_ids(line: str) -> tuple[list[str], int]:
    """With where they end."""
    ids: list[str] = []
    end = at = lead.end() if (lead := _LEAD.match(line)) else 0
    while found := ID.match(line, at):
        round_or_final = found[2].upper() if len(found[2]) == 1 else f"R{int(found[2][1:])}"
        ids.append(f"{found[1].title()}{round_or_final}-{int(found[3]):02}")
        end = found.end()
        at = between.end() if (between := _BETWEEN_IDS.match(line, end)) else end
    return list(dict.fromkeys(ids)), end
