"""A job as the queue stores it. A later version must read this, so a new field needs a default."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import Any

from gitproto.files import lasting_id
from gitproto.folders import state_folder

ANYWHERE = "any"


class Kind(StrEnum):
    RUN = "run"
    EACH = "each"
    LOOP = "loop"
    ANSWER = "answer"


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    DONE = "done"
    NEEDS_HUMAN = "needs-human"
    CANCELLED = "cancelled"

    @property
    def is_over(self) -> bool:
        return self in (JobState.DONE, JobState.NEEDS_HUMAN, JobState.CANCELLED)


@dataclass(frozen=True)
class Job:
    """`folder` is on the machine `machine`. A retry is a new job with the first one's `work`, which it resumes."""

    kind: str
    prompt: str
    options: Mapping[str, Any] = field(default_factory=dict)
    folder: str = ""
    machine: str = ANYWHERE
    is_free: bool = False
    due: float = 0
    work: str = ""

    @property
    def queue(self) -> str:
        return queue_name(self.machine, self.is_free)

    def dump(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "Job":
        return cls(**{each.name: stored[each.name] for each in fields(cls) if each.name in stored})


@dataclass(frozen=True)
class Outcome:
    """`result` is the answer, or why the human is needed. `note` tells of a paid call that was repeated."""

    is_done: bool
    result: str
    usd: float = 0
    note: str = ""


def queue_name(machine: str, is_free: bool) -> str:
    """Paid jobs have a queue of their own, so that a limit holds up no free one."""
    return f"{machine}-{'free' if is_free else 'paid'}"


def job_folder(name: str) -> Path:
    return state_folder() / "jobs" / name


def machine_id() -> str:
    return lasting_id(state_folder() / "machine")
