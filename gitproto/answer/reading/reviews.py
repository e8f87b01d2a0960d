"""A review: rulings on earlier findings, new findings, and what is worth adopting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from gitproto.answer.reading.items import Item, Style, fields_in, items_in, statements_in
from gitproto.answer.reading.outline import Outline, plain
from gitproto.answer.reading.terms import term_in
from gitproto.answer.schedule import Document, Kind
from gitproto.answer.words import RULINGS, SEVERITIES, Language, Term, headings_of, sections_of


@dataclass(frozen=True)
class Finding:
    id: str
    severity: Term | None
    problem: str
    suggestion: str


class Review:
    def __init__(self, text: str, document: Document) -> None:
        self.outline, self._document = Outline(text), document
        self._headings = {term: self.outline.find(term) for term in sections_of(Kind.REVIEW)}
        starts = sorted((found[0].line, term) for term, found in self._headings.items() if found)
        ends = [*(line for line, _ in starts[1:]), len(self.outline.lines)]
        self._spans = {term: range(line + 1, end) for (line, term), end in zip(starts, ends, strict=False)}
        self.rulings = statements_in(self.outline, self._spans.get(Term.CLOSURE, range(0)), RULINGS)
        items = items_in(self.outline, self._spans.get(Term.FINDINGS, range(0)))
        self.findings = list(map(_finding, _findings(items, document.id_prefix)))

    @property
    def is_serious(self) -> bool:
        return any(finding.severity is not Term.MINOR for finding in self.findings)

    @property
    def open_ids(self) -> list[str]:
        """What the peer's revision must answer, and the next review must rule on."""
        still_open = [name for name, ruling in self.rulings.items() if ruling.term is Term.OPEN]
        own = [name for name in still_open if name.startswith(self._document.side.prefix)]
        return list(dict.fromkeys([*own, *(finding.id for finding in self.findings)]))

    def faults(self, language: Language, earlier: Sequence[str], known: Sequence[str]) -> Iterator[str]:
        """`earlier` are the findings that it must rule on, and `known` all that this side has raised before."""
        if misshapen := list(self._misshapen(language)):
            yield from misshapen
            return
        for name in earlier:
            if name not in self.rulings or self.rulings[name].term is None:
                words = ", ".join(term.said_in(language) for term in RULINGS)
                yield f"The first section must rule on {name}: start a line with that id, and one of: {words}."
        raised = {*known, *(finding.id for finding in self.findings)}
        for name, ruling in self.rulings.items():
            if name.startswith(self._document.side.prefix) and name not in raised and ruling.term:
                yield f"The first section rules on {name}, which no earlier review raised."
        yield from self._faults_of_findings(language)

    def _misshapen(self, language: Language) -> Iterator[str]:
        kind = self._document.kind
        wanted = ", ".join(f"`## {heading}`" for heading in headings_of(kind, language))
        found = [self._headings[term] for term in sections_of(kind)]
        if any(len(each) != 1 for each in found) or any(a[0].line > b[0].line for a, b in pairwise(found)):
            yield f"It must have these headings, each once and in this order: {wanted}."
        elif found[0][0].line != self.outline.first_line:
            yield "It must start with its first heading: no preamble, title, frontmatter or code fence."
        elif kind is Kind.FINAL and self._headings[Term.TAKEAWAYS]:
            yield f"A final review has only these sections: {wanted}."
        else:
            level, own = min(each[0].level for each in found), {each[0].line for each in found}
            for heading in self.outline.headings:
                is_item = bool(items_in(self.outline, range(heading.line, heading.line + 1)))
                if heading.level <= min(level, 6) and heading.line not in own and not is_item:
                    yield f"The section {heading.text!r} is one too many. The sections are: {wanted}."

    def _faults_of_findings(self, language: Language) -> Iterator[str]:
        prefix, span = self._document.id_prefix, self._spans[Term.FINDINGS]
        lines = [plain(line) for _, line in self.outline.prose(span)]
        ratings = (fields_in(line).get(Term.SEVERITY) for line in lines if not line.startswith("|"))
        rated = sum(bool(term_in(rating, SEVERITIES)) for rating in ratings if rating)
        section = "\n".join(lines).lower()
        says_none = any(word.lower() in section for word in Term.NONE_FOUND.spellings)
        if rated > len(self.findings) or not (self.findings or says_none):
            none = Term.NONE_FOUND.said_in(language)
            yield f"Each finding must start with an id of the form {prefix}-01. If there is none, write: {none}."
        seen = set()
        for finding in self.findings:
            if finding.id.partition("-")[0] != prefix:
                yield f"{finding.id} is not an id for this review, whose ids run from {prefix}-01."
            elif finding.id in seen:
                yield f"{finding.id} is used twice."
            if finding.severity is None:
                words = ", ".join(term.said_in(language) for term in SEVERITIES)
                yield f"{finding.id} needs `{Term.SEVERITY.said_in(language)}:` and one of: {words}."
            seen.add(finding.id)


def _findings(items: Sequence[Item], prefix: str) -> list[Item]:
    """A line that merely starts with an id belongs to the finding above it, and a summary repeats findings."""
    headed = {item.ids[0] for item in items if item.style is Style.HEADING}
    written_out = {item.ids[0] for item in items if item.style is not Style.ROW}
    kept: list[Item] = []
    for item in items:
        name, is_own = item.ids[0], item.ids[0].startswith(f"{prefix}-")
        if item.style is Style.ROW and name in written_out:
            continue
        is_like_the_last = not kept or (item.style, item.indent) == (kept[-1].style, kept[-1].indent)
        is_repeated = name in headed and item.style is not Style.HEADING
        is_rated = _finding(item).severity is not None
        if not is_repeated and (is_rated or (is_own and (is_like_the_last or item.style is Style.HEADING))):
            kept.append(item)
        elif kept:
            kept[-1].lines += [" ".join(item.ids) + item.lines[0], *item.lines[1:]]
    return kept


def _finding(item: Item) -> Finding:
    fields = item.fields
    severity = term_in(fields.get(Term.SEVERITY) or item.text, SEVERITIES)
    return Finding(item.ids[0], severity, fields.get(Term.PROBLEM) or item.text, fields.get(Term.SUGGESTION, ""))
