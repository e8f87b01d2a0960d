"""Slots are kernel locks. A call's process inherits its lock, so the slot is taken for as long as either lives."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gitproto.errors import Refused
from gitproto.folders import state_folder
from gitproto.harness.book import Book
from gitproto.locks import is_locked, try_lock

CALL = "GITPROTO_CALL"
_BORROWED = "-borrowed"
_DEEPEST = 3
_HIGH_DESCRIPTOR = 100  # Codex's Node launcher closes the low ones.


@dataclass(frozen=True)
class Slot:
    name: str
    descriptor: int

    @property
    def is_borrowed(self) -> bool:
        return self.name.endswith(_BORROWED)

    def covers(self, name: str) -> bool:
        """Whether holding this slot proves that a call in that one is over."""
        return name == self.name or name.startswith(self.name + _BORROWED)


def slot_names(book: Book, slots: int) -> list[str]:
    """The slots to choose from. Inside a call that is only the caller's own, lent to one child at a time."""
    parent = os.environ.get(CALL, "").rpartition(" ")[2].partition("@")[0]
    for booking in book.running():
        if str(booking.id) == parent and is_taken(booking.slot):
            if booking.slot.count(_BORROWED) == _DEEPEST:
                raise Refused(f"model calls are nested more than {_DEEPEST} deep", "do this step yourself")
            return [booking.slot + _BORROWED]
    return [f"slot-{number}" for number in range(1, slots + 1)]


@contextmanager
def free_slot(names: Sequence[str]) -> Iterator[Slot | None]:
    """Hold one of these slots, if any is free."""
    for name in names:
        if (low := try_lock(_file(name))) is None:
            continue
        descriptor = fcntl.fcntl(low, fcntl.F_DUPFD_CLOEXEC, _HIGH_DESCRIPTOR)
        os.close(low)
        try:
            # A borrower may outlive the call that lent it the slot.
            if not any(is_taken(name + _BORROWED * depth) for depth in range(1, _DEEPEST + 1)):
                yield Slot(name, descriptor)
                return
        finally:
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # Also for a server that the call left running.
            os.close(descriptor)
    yield None


def is_taken(name: str) -> bool:
    return is_locked(_file(name))


def _file(name: str) -> Path:
    return state_folder() / "slots" / name
