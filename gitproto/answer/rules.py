"""The order of a run as one pure function, which both refuses an entry and judges a run's ledger.

Invariants:
- A document comes only after every document of the steps before it, and only once.
- It names exactly the materials that the schedule gives its author, so a first answer that read its peer is void.
- A run is cut short only between a round's reviews and its revisions.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from gitproto.answer.brief import Brief
from gitproto.answer.schedule import MOST_ROUNDS, Document, Kind, materials, steps
from gitproto.answer.words import INDEX, consensus_name, file_name, material_name
from gitproto.ledger.entry import Entry, Event
from gitproto.ledger.policy import Policy
from gitproto.ledger.violation import Code, Violation

TASK = "answer"
CONVERGED, CONTINUED = "CONVERGED", "CONTINUED"


@dataclass(frozen=True)
class Run:
    """`rounds` is less than the brief's after an early stop. `decided` is the last round at which the user chose."""

    start: str
    brief: Brief
    rounds: int
    entries: Mapping[str, Entry] = field(default_factory=dict)
    decided: int = 0

    @property
    def due(self) -> list[Document]:
        """Those of the first step that is not whole."""
        lacking = ([each for each in step if not self.has(each)] for step in steps(self.rounds))
        return next(filter(None, lacking), [])

    @property
    def is_finished(self) -> bool:
        return INDEX in self.entries

    @property
    def consensus(self) -> str:
        return consensus_name(self.rounds, self.brief.language)

    @property
    def may_stop(self) -> bool:
        due = self.due
        return len(due) == 2 and due[0].kind is Kind.ANSWER and self.decided < due[0].round < self.rounds

    def name(self, document: Document) -> str:
        return file_name(document, self.brief.language)

    def has(self, document: Document) -> bool:
        return self.name(document) in self.entries

    def reads(self, document: Document) -> tuple[str, ...]:
        return tuple(material_name(material, self.brief.language) for material in materials(document))


class RunRules:
    def step(self, run: Run | None, entry: Entry, _: Policy, /) -> Run | list[Violation]:
        if entry.task != TASK or (run is None) != (entry.event == Event.START):
            return [Violation(Code.SEQUENCE, "a run has one start, and everything else follows it")]
        if run is None:
            return _started(entry)
        if entry.event == Event.TRANSITION and entry.one("State") in (CONVERGED, CONTINUED) and run.may_stop:
            done = run.due[0].round
            return replace(run, decided=done, rounds=done if entry.one("State") == CONVERGED else run.rounds)
        return list(_unmet(run, entry)) or replace(run, entries={**run.entries, entry.one("Document"): entry})

    def suspend(self, run: Run, /) -> Run:
        return run

    def labels(self, _: Run | Entry, /) -> list[str]:
        return []


def _started(start: Entry) -> Run | list[Violation]:
    try:
        brief = Brief.of(start)
    except ValueError as error:
        return [Violation(Code.FORMAT, str(error))]
    if not 1 <= brief.rounds <= MOST_ROUNDS:
        return [Violation(Code.ITERATION, f"a run has 1 to {MOST_ROUNDS} rounds")]
    return Run(start.id, brief, brief.rounds)


def _unmet(run: Run, entry: Entry) -> Iterator[Violation]:
    name, due = entry.one("Document"), {run.name(document): document for document in run.due}
    closing = [each for each in (run.consensus, INDEX) if each not in run.entries][:1]
    if entry.event != Event.DOCUMENT or not entry.one("Digest"):
        yield Violation(Code.FORMAT, "it is not a document with a digest")
    elif name not in (due or closing):
        yield Violation(Code.SEQUENCE, f"{name!r} comes where {' or '.join(due or closing) or 'nothing'} is due")
    elif name in due:
        if entry.all("Reads") != run.reads(due[name]):
            yield Violation(Code.READS, f"{name} may read exactly: {', '.join(run.reads(due[name]))}")
        if entry.number("Iteration") != due[name].round:
            yield Violation(Code.ITERATION, f"{name} belongs to round {due[name].round}")
