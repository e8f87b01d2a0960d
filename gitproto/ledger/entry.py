"""An entry as replay sees it: a commit's parents, trailers and signer. Its body is for people and is not here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from gitproto.ledger.key import PublicKey
from gitproto.ledger.violation import Violation

BRANCH = "dual-claude"
LEDGER_REF = f"refs/heads/{BRANCH}"


class Event(StrEnum):
    POLICY = "policy"
    START = "start"
    CHECKPOINT = "checkpoint"
    REPORT = "report"
    CHECK = "check"
    TRANSITION = "transition"
    ROLLBACK_REQUEST = "rollback-request"
    ROLLBACK = "rollback"
    WAIVE = "waive"
    DISMISS = "dismiss"
    MERGE = "merge"
    DOCUMENT = "document"


@dataclass(frozen=True, slots=True)
class Entry:
    """`trailers` joins the values of a repeated trailer with newlines. `signer` is None without a good signature."""

    id: str
    parents: tuple[str, ...]
    time: int
    subject: str
    trailers: Mapping[str, str]
    signer: PublicKey | None
    flaws: tuple[Violation, ...] = ()

    def one(self, name: str) -> str:
        """The value of a trailer, or "" unless it stands exactly once."""
        value = self.trailers.get(name, "")
        return "" if "\n" in value else value

    def all(self, name: str) -> tuple[str, ...]:
        return tuple(self.trailers[name].split("\n")) if name in self.trailers else ()

    def number(self, name: str) -> int:
        """The value of a numeric trailer, or -1."""
        value = self.one(name)
        return int(value) if value.isascii() and value.isdigit() and len(value) < 10 else -1

    @property
    def event(self) -> str:
        return self.one("Event")

    @property
    def role(self) -> str:
        return self.one("Role")

    @property
    def task(self) -> str:
        return self.one("Task")


@dataclass(frozen=True)
class Draft:
    """An entry that is yet to be written. Its parent, `Role` and `Previous` are added when it is."""

    event: Event
    subject: str
    trailers: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)
    body: str = ""
    task: str = ""
    iteration: int = 0
    state: str = ""
    evidence: Mapping[str, bytes] = field(default_factory=dict)
