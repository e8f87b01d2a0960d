"""Stops all paid calls on the machine, from a usage limit until its reset. Then one call goes first."""

import time
from dataclasses import dataclass

from gitproto.errors import NotYet
from gitproto.harness.book import Book, Booking, open_book
from gitproto.harness.call import Failure, Fault, Reply
from gitproto.terminal import moment, require_human
from gitproto.text import shorten

BULK_JOB = "each"
COOL_DOWN = 3600
_PAST_RESET_COOL_DOWN = 120
# So many calls in a row that fail with no output, within this time, open the breaker for so long.
_STREAK, _STREAK_SECONDS, _STREAK_COOL_DOWN = 5, 1800, 900
# A limit shows at once, so a first call that has lasted this long lets the others go.
_TRIAL_SECONDS = 60


@dataclass(frozen=True)
class Opening:
    id: int
    opened: float
    until: float
    reason: str
    trial: int | None

    def __str__(self) -> str:
        return f"the breaker is open until {moment(self.until)}: {self.reason}"

    def refusal(self) -> NotYet:
        return NotYet("limit", str(self), "stop, and do not retry before then; free routes still work", self.until)


def open_now() -> Opening | None:
    with open_book() as book:
        return found if (found := _latest(book)) and found.until > time.time() else None


def openings_since(book: Book, since: float) -> list[Opening]:
    rows = book.rows("SELECT id, opened, until, reason, trial FROM openings WHERE until >= ?", since)
    return [Opening(*row) for row in rows]


def require_closed(book: Book) -> None:
    if (found := _latest(book)) and found.until > time.time():
        raise found.refusal()


def refuse_if_limited(reply: Reply) -> None:
    """A paid call that met a limit ends as the next would."""
    if reply.failure and reply.failure.fault is Fault.LIMIT and (opening := open_now()):
        raise opening.refusal()


def awaits_trial(book: Book) -> bool:
    """Whether the first call after a reset is still under way."""
    found, query = _latest(book), "SELECT 1 FROM calls WHERE id = ? AND ended IS NULL AND abs(started - ?) < ?"
    return bool(found and book.rows(query, found.trial, time.time(), _TRIAL_SECONDS))


def note_start(book: Book, booking: Booking) -> None:
    book.rows("UPDATE openings SET trial = ? WHERE closed IS NULL", booking.id)


def note_end(book: Book, booking: Booking, reply: Reply) -> None:
    """The call is settled already."""
    now, failure = time.time(), reply.failure
    if failure is None:
        book.rows("UPDATE openings SET closed = ? WHERE closed IS NULL AND trial = ?", now, booking.id)
    elif failure.fault is Fault.LIMIT:
        note_limit(book, failure)
    elif _is_failing(book, booking, now):
        _open(book, now + _STREAK_COOL_DOWN, f"{_STREAK} calls in a row failed with no output: {failure.message}")


def note_limit(book: Book, failure: Failure) -> None:
    now = time.time()
    until = failure.resets_at or now + COOL_DOWN
    _open(book, until if until > now else now + _PAST_RESET_COOL_DOWN, failure.message)


def close_by_hand() -> None:
    require_human("closing the breaker")
    with open_book() as book:
        _close(book)


def _close(book: Book) -> None:
    now = time.time()
    book.rows("UPDATE openings SET closed = ?, until = min(until, ?) WHERE closed IS NULL", now, now)


def _open(book: Book, until: float, reason: str) -> None:
    now, found, reason = time.time(), _latest(book), shorten(reason, 300)
    if found and found.until > now:
        if until > found.until:
            book.rows("UPDATE openings SET until = ?, reason = ?, trial = NULL WHERE id = ?", until, reason, found.id)
    else:
        _close(book)
        book.rows("INSERT INTO openings VALUES (NULL, ?, ?, ?, NULL, NULL)", now, until, reason)


def _latest(book: Book) -> Opening | None:
    rows = book.rows("SELECT id, opened, until, reason, trial FROM openings WHERE closed IS NULL")
    return Opening(*rows[0]) if rows else None


def _is_failing(book: Book, booking: Booking, now: float) -> bool:
    """After a reset the earlier failures still count, so that one more is enough. Closing the breaker clears them.

    A bulk job's bad record does not count, since it is not tried again.
    """
    [(closed,)] = book.rows("SELECT max(closed) FROM openings")
    since = 0 if _latest(book) else max(now - _STREAK_SECONDS, closed or 0)
    last = book.rows(
        "SELECT fault != '' AND output = 0 FROM calls WHERE provider = ? AND NOT is_free AND ended > ? AND fault != ?"
        " AND NOT (fault = ? AND job LIKE ?) ORDER BY id DESC LIMIT ?",
        *(booking.provider, since, Fault.INTERRUPTED, Fault.BAD_REQUEST, f"{BULK_JOB} %", _STREAK),
    )
    return len(last) == _STREAK and all(failed for (failed,) in last)
