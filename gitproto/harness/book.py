"""The machine's record of calls and of its breaker, in one SQLite file. A call is written down before it starts."""

import os
import sqlite3
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from gitproto.database import Database, is_damage
from gitproto.errors import EnvironmentFailure
from gitproto.folders import state_folder
from gitproto.harness.call import Fault, Provider, Reply, Request, Route, Tokens

QUEUED_JOB = "GITPROTO_JOB"
_VERSION = 1
# `usd` is the reservation until the call has `ended`. A row of a free route may stand for several `calls`.
_SCHEMA = f"""
CREATE TABLE calls (
    id INTEGER PRIMARY KEY, started, ended, slot, job, queued, tier, provider, model, is_free, instead_of, calls,
    estimate, usd, input, output, cached, fault
);
CREATE INDEX calls_by_time ON calls (started);
CREATE INDEX calls_by_job ON calls (job);
CREATE INDEX calls_queued ON calls (queued);
CREATE INDEX calls_running ON calls (slot) WHERE ended IS NULL;
CREATE TABLE openings (id INTEGER PRIMARY KEY, opened, until, reason, trial, closed);
PRAGMA user_version = {_VERSION};
"""


@dataclass(frozen=True)
class Booking:
    """A paid call that has not ended. It may cost up to `usd`."""

    id: int
    slot: str
    provider: Provider
    model: str
    estimate: float
    usd: float

    @property
    def transcript(self) -> Path:
        """What the call has printed, by which it is settled if its runner is killed."""
        return state_folder() / "calls" / f"{self.id}.jsonl"


class Book(Database):
    def __init__(self, file: Path) -> None:
        self._file = file
        with self._reporting():
            if not file.exists():
                _create(file)
        super().__init__(file)
        if (version := self.rows("PRAGMA user_version")[0][0]) > _VERSION:
            raise EnvironmentFailure(f"{file} was written by a newer gitproto", "upgrade gitproto")
        if version < _VERSION:
            raise self._damaged("it is empty")
        self._follow_clock()

    def reserve(self, route: Route, request: Request, slot: str, estimate: float, usd: float) -> Booking:
        [(number,)] = self.rows(
            "INSERT INTO calls VALUES (NULL, ?, NULL, ?, ?, ?, ?, ?, ?, 0, '', 1, ?, ?, 0, 0, 0, '') RETURNING id",
            *(time.time(), slot, request.job, os.environ.get(QUEUED_JOB), request.tier or ""),
            *(route.provider, route.model, estimate, usd),
        )
        return Booking(number, slot, route.provider, route.model, estimate, usd)

    def settle(self, booking: Booking, reply: Reply) -> bool:
        """False if someone else has."""
        tokens, fault = reply.tokens, reply.failure.fault if reply.failure else ""
        settled = self.rows(
            "UPDATE calls SET ended = ?, model = ?, usd = ?, input = ?, output = ?, cached = ?, fault = ?"
            " WHERE id = ? AND ended IS NULL RETURNING id",
            *(time.time(), reply.model, reply.usd, tokens.input, tokens.output, tokens.cached, fault, booking.id),
        )
        return bool(settled)

    def note_free(self, route: Route, request: Request, instead_of: Route | None, tokens: Tokens, calls: int) -> None:
        now, other = time.time(), f"{instead_of.provider} {instead_of.model}" if instead_of else ""
        self.rows(
            "INSERT INTO calls VALUES (NULL, ?, ?, '', ?, NULL, ?, ?, ?, 1, ?, ?, 0, 0, ?, ?, 0, '')",
            *(now, now, request.job, request.tier or "", route.provider, route.model, other, calls),
            *(tokens.input, tokens.output),
        )

    def running(self) -> list[Booking]:
        rows = self.rows("SELECT id, slot, provider, model, estimate, usd FROM calls WHERE ended IS NULL")
        return [Booking(number, slot, Provider(provider), *rest) for number, slot, provider, *rest in rows]

    def spent_on(self, job: str) -> float:
        return float(self.rows("SELECT total(usd) FROM calls WHERE job = ?", job)[0][0])

    def queued(self, job: str) -> tuple[float, int]:
        """What the calls of a queued job cost, and how many a kill cut off."""
        query = "SELECT total(usd), count(*) FILTER (WHERE ended IS NULL OR fault = ?) FROM calls WHERE queued = ?"
        [(cost, cut_off)] = self.rows(query, Fault.INTERRUPTED, job)
        return cost, cut_off

    def has_paid_for(self, job: str) -> bool:
        """A call that a limit ended does not count."""
        return bool(self.rows("SELECT 1 FROM calls WHERE queued = ? AND fault != ?", job, Fault.LIMIT))

    def _follow_clock(self) -> None:
        """What was recorded under a clock that ran ahead counts from now, and not until that day comes."""
        now = time.time()
        ahead = "SELECT 1 FROM calls WHERE started > ?1 UNION SELECT 1 FROM openings WHERE opened > ?1"
        if self.rows(ahead, now + 60):
            self.rows("UPDATE calls SET started = ?1, ended = min(ended, ?1) WHERE started > ?1", now)
            self.rows("UPDATE openings SET opened = ?1, until = ?1 + until - opened WHERE opened > ?1", now)

    def _failure(self, error: sqlite3.Error) -> EnvironmentFailure:
        if is_damage(error) or getattr(error, "sqlite_errorname", "") == "SQLITE_ERROR":  # Such as a missing table.
            return self._damaged(str(error))
        hint = "check that its folder is writable and has room"
        return EnvironmentFailure(f"the record of spending {self._file} failed: {error}", hint)

    def _damaged(self, why: str) -> EnvironmentFailure:
        hint = f"the human restores it, or starts a new one with `mv {self._file} {self._file}.damaged`"
        return EnvironmentFailure(f"the record of spending is damaged ({why}), so no paid call starts", hint)


def _create(file: Path) -> None:
    """In one step, so that an empty file is always a damaged one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}.{threading.get_ident()}")
    with closing(sqlite3.connect(draft)) as db:
        db.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
    with suppress(FileExistsError):
        file.hardlink_to(draft)
    draft.unlink()


def book_file() -> Path:
    return state_folder() / "harness.sqlite"


def open_book() -> closing[Book]:
    return closing(Book(book_file()))
