"""Follows each finding through the run. It extracts, and judges nothing. No I/O."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from gitproto.answer.reading.answers import Answer
from gitproto.answer.reading.reviews import Finding, Review
from gitproto.answer.schedule import Document, Kind
from gitproto.answer.words import DISPOSITIONS, Term


class Standing(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    DISPUTED = "disputed"
    UNFIXED = "unfixed"


@dataclass(frozen=True)
class Stage:
    document: Document
    term: Term
    text: str


@dataclass(frozen=True)
class Thread:
    """`stages` are its author's rulings and the other side's responses, in their order."""

    finding: Finding
    source: Document
    stages: list[Stage]

    @property
    def standing(self) -> Standing:
        if self.source.kind is Kind.FINAL:
            return Standing.UNFIXED
        responses = [stage.term for stage in self.stages if stage.term in DISPOSITIONS]
        rulings = [stage.term for stage in self.stages if stage.term not in DISPOSITIONS]
        if not responses or rulings[-1:] in ([], [Term.OPEN]):
            return Standing.DISPUTED
        return Standing.ACCEPTED if responses[-1] is Term.ACCEPT else Standing.REJECTED


def threads(answers: Mapping[Document, Answer], reviews: Mapping[Document, Review]) -> list[Thread]:
    found = {
        finding.id: Thread(finding, source, []) for source, review in reviews.items() for finding in review.findings
    }
    for document in sorted([*answers, *reviews], key=lambda each: each.step):
        if document.kind is Kind.ANSWER:
            said, raiser = answers[document].responses, document.side.peer
        else:
            said, raiser = reviews[document].rulings, document.side
        for name, statement in said.items():
            thread = found.get(name)
            if statement.term and thread and thread.source.side is raiser and thread.source.step < document.step:
                thread.stages.append(Stage(document, statement.term, statement.text))
    return list(found.values())
