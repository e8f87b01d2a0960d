"""The rules that every paid call passes: the cost cap, the breaker, a slot and the budget."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from gitproto.errors import NotYet, Refused
from gitproto.folders import settings_file
from gitproto.harness import breaker, claude, codex
from gitproto.harness.book import Book, Booking, open_book
from gitproto.harness.call import Failure, Fault, Provider, Reply, Request, Route
from gitproto.harness.limits import read_failure
from gitproto.harness.prices import estimate, price
from gitproto.harness.process import Ending, was_killed
from gitproto.harness.slots import Slot, free_slot, is_taken, slot_names
from gitproto.settings import Limits
from gitproto.terminal import moment, tell
from gitproto.text import count, usd

_DAY = 86400
_INTERRUPTED = Ending(-1, "")


def governed(limits: Limits, route: Route, request: Request, perform: Callable[[Slot, Booking], Reply]) -> Reply:
    """Wait for a slot, reserve the call's cost, perform it, and settle. The reply is priced, and may be a failure."""
    expected = estimate(route, request)
    cap = limits.call_usd if request.most_usd is None else min(limits.call_usd, request.most_usd)
    with open_book() as book:
        breaker.require_closed(book)
        if expected > cap:
            raise _too_dear(route, expected, cap, is_jobs_cap=cap < limits.call_usd)
        has_told = False
        while True:
            with free_slot(slot_names(book, limits.slots)) as slot:
                if slot and (booking := _admit(book, limits, slot, route, request, expected, cap)):
                    try:
                        reply = perform(slot, booking)
                    except BaseException:
                        _settle(book, booking, read_transcript(booking, _INTERRUPTED))
                        raise
                    reply = _settle(book, booking, reply)
                    if (reply.usd or 0) > booking.usd and not reply.failure:
                        tell(f"warning: {route.name} cost {usd(reply.usd or 0)}, over this call's {usd(booking.usd)}.")
                    return reply
            if not has_told:
                busy = f"{count(limits.slots, 'paid call')} at most may run at once"
                tell(f"Waiting for a slot: {'one call goes first after a limit' if slot else busy}.")
                has_told = True
            time.sleep(0.05)
            breaker.require_closed(book)


@contextmanager
def settled_book() -> Iterator[Book]:
    """For reading what was spent: a call whose runner was killed no longer counts at its reservation."""
    with open_book() as book:
        _settle_abandoned(book, None)
        yield book


def _settle_abandoned(book: Book, held: Slot | None) -> None:
    for booking in book.running():
        if (held and held.covers(booking.slot)) or not is_taken(booking.slot):
            _settle(book, booking, read_transcript(booking, _INTERRUPTED))


def read_transcript(booking: Booking, ending: Ending) -> Reply:
    reply: Reply | None = None
    with suppress(FileNotFoundError), booking.transcript.open("rb") as lines:
        reply = (claude if booking.provider is Provider.CLAUDE else codex).read(lines)
    if reply and not (reply.failure and reply.failure.fault is Fault.INTERRUPTED):
        return reply
    if ending.status is None:
        failure = Failure(Fault.TIMEOUT, "it was stopped at the time limit")
    elif was_killed(ending.status):
        failure = Failure(Fault.INTERRUPTED, "it was killed")
    elif ending.status:
        failure = read_failure(ending.complaint[-2000:] or f"it exited with {ending.status}", time.time())
    else:
        failure = Failure(Fault.EMPTY, "it exited with 0 and no result")
    return replace(reply or Reply(), failure=failure)


def _admit(
    book: Book, limits: Limits, slot: Slot, route: Route, request: Request, expected: float, cap: float
) -> Booking | None:
    _settle_abandoned(book, slot)
    with book.transaction():
        breaker.require_closed(book)
        if not slot.is_borrowed and breaker.awaits_trial(book):
            return None
        spent = book.rows("SELECT started, usd FROM calls WHERE started > ? AND usd > 0", time.time() - _DAY)
        if (left := limits.day_usd - sum(cost for _, cost in spent)) < expected:
            reserved = sum(booking.usd for booking in book.running())
            raise _over_budget(limits, sorted(spent), expected - left, is_reserved=left + reserved >= expected)
        booking = book.reserve(route, request, slot.name, expected, min(cap, left))
        breaker.note_start(book, booking)
        return booking


def _settle(book: Book, booking: Booking, reply: Reply) -> Reply:
    model, cost = reply.model or booking.model, reply.usd
    if cost is None:
        cost = price(booking.provider, booking.model).of(reply.tokens)
        # Nothing says what a request cost that was cut off, or whose server states no usage.
        is_unknown = reply.failure.fault in (Fault.TIMEOUT, Fault.INTERRUPTED) if reply.failure else not cost
        cost += booking.estimate * (is_unknown + reply.unpriced_turns)
    reply = replace(reply, model=model or booking.provider, usd=cost)
    with book.transaction():
        if book.settle(booking, reply):
            breaker.note_end(book, booking, reply)
    booking.transcript.unlink(missing_ok=True)
    return reply


def _too_dear(route: Route, expected: float, cap: float, is_jobs_cap: bool) -> Refused:
    message = f"this call to {route.name} would cost about {usd(expected)}"
    if is_jobs_cap:
        hint = "run it again with a higher limit"
        return Refused(f"{message}, and {usd(max(cap, 0))} of the job's limit is left", hint, facts={"fault": "cap"})
    hint = f"use a cheaper model or a shorter prompt, or have the human raise limits.call_usd in {settings_file()}"
    return Refused(f"{message}, and the cap is {usd(cap)} a call", hint, facts={"fault": "cap"})


def _over_budget(limits: Limits, spent: list[tuple[float, float]], lack: float, is_reserved: bool) -> Refused | NotYet:
    message, hint = f"the budget of {usd(limits.day_usd)} in 24 hours", f"limits.day_usd is in {settings_file()}"
    if is_reserved:
        return NotYet("limit", f"{message} is reserved by calls that are running", hint, time.time() + 60)
    for started, cost in spent:
        if (lack := lack - cost) <= 0:
            return NotYet("limit", f"{message} is used up until {moment(started + _DAY)}", hint, started + _DAY)
    return Refused(f"{message} is less than this call would cost", hint, facts={"fault": "cap"})
