"""The documents of a run, their order, and exactly what the author of each is given. No I/O."""

from dataclasses import dataclass
from enum import StrEnum

MOST_ROUNDS = 9


class Side(StrEnum):
    CLAUDE = "Claude"
    CODEX = "Codex"

    @property
    def peer(self) -> "Side":
        return Side.CODEX if self is Side.CLAUDE else Side.CLAUDE

    @property
    def prefix(self) -> str:
        return "Cl" if self is Side.CLAUDE else "Cx"


class Kind(StrEnum):
    ANSWER = "answer"
    REVIEW = "review"
    FINAL = "final-review"


@dataclass(frozen=True)
class Document:
    """`number` is an answer's version, or the version of the peer's answer that a review is about."""

    side: Side
    kind: Kind
    number: int

    @property
    def step(self) -> int:
        return 2 * self.number - (self.kind is Kind.ANSWER)

    @property
    def round(self) -> int:
        return self.number - (self.kind is not Kind.REVIEW)

    @property
    def id_prefix(self) -> str:
        return f"{self.side.prefix}{'F' if self.kind is Kind.FINAL else f'R{self.number}'}"

    @property
    def predecessor(self) -> "Document | None":
        """The same side's last document of this sort."""
        kind = Kind.ANSWER if self.kind is Kind.ANSWER else Kind.REVIEW
        return Document(self.side, kind, self.number - 1) if self.number > 1 else None

    @property
    def target(self) -> "Document | None":
        """The answer that a review is about, or the review that a revision answers."""
        if self.kind is not Kind.ANSWER:
            return Document(self.side.peer, Kind.ANSWER, self.number)
        return Document(self.side.peer, Kind.REVIEW, self.number - 1) if self.number > 1 else None


@dataclass(frozen=True)
class Material:
    """With no document it is the prompt. A diff is that of the document's body from its predecessor's."""

    label: str
    document: Document | None = None
    is_diff: bool = False


def steps(rounds: int) -> list[list[Document]]:
    """Both sides' documents, for each step that calls the models."""
    kinds = [(kind, number) for number in range(1, rounds + 1) for kind in (Kind.ANSWER, Kind.REVIEW)]
    kinds += [(Kind.ANSWER, rounds + 1), (Kind.FINAL, rounds + 1)]
    return [[Document(side, kind, number) for side in Side] for kind, number in kinds]


def materials(document: Document) -> list[Material]:
    side, number, before, target = document.side, document.number, document.predecessor, document.target
    given = [Material("prompt")]
    if document.kind is not Kind.ANSWER:
        given.append(Material("peer-answer", target))
        if number > 1:
            given.append(Material("peer-changes", target, is_diff=True))
        if document.kind is Kind.REVIEW:
            given.append(Material("own-answer", Document(side, Kind.ANSWER, number)))
        return [*given, *([Material("own-review", before)] if before else [])]
    if before:
        given += [Material("own-answer", before), Material("peer-review", target)]
        given += [Material("peer-answer", Document(side.peer, Kind.ANSWER, number - 1))]
        given += [Material("own-review", Document(side, Kind.REVIEW, number - 1))]
    return given
