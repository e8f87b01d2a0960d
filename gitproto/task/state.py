"""What replay knows about a task."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from gitproto.ledger.key import Role


class State(StrEnum):
    IDLE = "IDLE"
    WORKER_DONE = "WORKER_DONE"
    NEEDS_FIX = "NEEDS_FIX"
    APPROVED = "APPROVED"
    REJECTED = "REJECTED"
    CANCELLED = "CANCELLED"
    CONFLICT = "CONFLICT"

    @property
    def is_open(self) -> bool:
        return self not in (State.APPROVED, State.REJECTED, State.CANCELLED)

    @property
    def turn(self) -> Role:
        return {State.WORKER_DONE: Role.REVIEWER, State.CONFLICT: Role.HUMAN}.get(self, Role.WORKER)


class Severity(StrEnum):
    BLOCKING = "blocking"
    MINOR = "minor"


@dataclass(frozen=True, slots=True)
class Change:
    """From one tree to another."""

    base: str
    tree: str

    @property
    def trailers(self) -> dict[str, str]:
        return {"Base-Tree": self.base, "Tree": self.tree}


@dataclass(frozen=True, slots=True)
class Finding:
    id: str
    severity: Severity
    text: str
    answer: str = ""
    is_open: bool = True

    @property
    def blocks(self) -> bool:
        return self.is_open and self.severity is Severity.BLOCKING

    def __str__(self) -> str:
        return f"{self.id} {self.severity} {self.text}"


@dataclass(frozen=True, slots=True)
class Milestone:
    id: str
    text: str
    is_done: bool = False


@dataclass(frozen=True, slots=True)
class Evidence:
    """An entry that a verdict rests on, and the change that it names."""

    entry: str
    change: Change
    outcome: str = ""


@dataclass(frozen=True, slots=True)
class Submission:
    """`bases` are the covered commits that the change starts from: none, one, or the parents of a merge."""

    entry: str
    time: int
    change: Change
    bases: tuple[str, ...]
    upstream: tuple[str, ...]
    kept_commits: tuple[str, ...]
    touches: tuple[str, ...]
    checkpoint: Evidence | None
    report: Evidence | None

    @property
    def is_merge(self) -> bool:
        return len(self.bases) > 1


@dataclass(frozen=True, slots=True)
class Round:
    submission: Submission
    checks: Mapping[str, Evidence] = field(default_factory=dict)
    report: Evidence | None = None
    verdict: Evidence | None = None


@dataclass(frozen=True, slots=True)
class Task:
    """`checkpoint` and `report` are those that the worker has made for the next submission."""

    id: str
    goal: str
    branch: str
    worktree: str
    milestones: tuple[Milestone, ...]
    findings: tuple[Finding, ...]
    state: State = State.IDLE
    rounds: tuple[Round, ...] = ()
    checkpoint: Evidence | None = None
    report: Evidence | None = None

    @property
    def iteration(self) -> int:
        return len(self.rounds)

    @property
    def round(self) -> Round:
        return self.rounds[-1]

    @property
    def submission(self) -> Submission:
        return self.round.submission

    @property
    def blockers(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocks]
