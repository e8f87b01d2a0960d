"""The ledger as the human reads it: a line for each round, and one for each other thing that happened."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gitproto.ledger.entry import Entry, Event
from gitproto.ledger.replay import History
from gitproto.task.protocol import TaskLedger, require_task
from gitproto.task.rules import PASSED
from gitproto.task.state import State, Task
from gitproto.text import count


@dataclass(frozen=True)
class Line:
    entry: str
    time: int
    task: str | None
    event: str
    round: int
    state: str | None
    text: str
    void: bool = False


def chronicle(ledger: TaskLedger, task_name: str | None, since: int) -> list[Line]:
    """Oldest first. A task's checkpoints are listed only when that task is asked for."""
    only = require_task(ledger, task_name).id if task_name else None
    return lines_since(ledger, ledger.replay([only] if only else ledger.index.owners_since(since)), since, only)


def lines_since(ledger: TaskLedger, history: History[Task], since: int, only: str | None = None) -> list[Line]:
    lines = [line for entry in history.entries.values() for line in _lines(history, entry, is_detailed=bool(only))]
    numbers = {name: place.number for name, place in history.places.items()}
    codes: dict[str, dict[str, None]] = {}
    for violation in ledger.index.violations():
        codes.setdefault(violation.entry, {})[violation.code] = None
    for entry in ledger.entries(ledger.index.void_entries()):
        why = ", ".join(codes.get(entry.id, ["dismissed"]))
        lines.append(_line(entry, f"VOID ({why}): {entry.subject}", void=True))
        numbers[entry.id] = place.number if (place := ledger.index.place(entry.id)) else 0
    wanted = (line for line in lines if line.time >= since and only in (None, line.task))
    return sorted(wanted, key=lambda line: numbers[line.entry])


def entry_by_entry(history: History[Any]) -> list[Line]:
    """For a ledger of another protocol."""
    lines = []
    for entry in history.entries.values():
        codes = ", ".join(dict.fromkeys(violation.code for violation in history.void.get(entry.id, ())))
        facts = [f"; {name.lower()}: {', '.join(entry.all(name))}" for name in ("Model", "Reads") if entry.all(name)]
        lines.append(_line(entry, "".join([f"VOID ({codes}): " * bool(codes), entry.subject, *facts]), bool(codes)))
    return lines


def _lines(history: History[Task], entry: Entry, is_detailed: bool) -> Iterator[Line]:
    if not entry.task:
        if entry.event != Event.MERGE:
            yield _line(entry, entry.subject)
    elif entry.event == Event.START:
        yield _line(entry, f"started: {entry.one('Goal')}")
    elif entry.event == Event.CHECKPOINT and is_detailed:
        yield _line(entry, entry.subject.partition(": ")[2])
    elif entry.event == Event.TRANSITION:
        yield from _transition(history, entry)


def _transition(history: History[Task], entry: Entry) -> Iterator[Line]:
    track, state = history.tracks.get(entry.task), entry.one("State")
    text = f"round {entry.one('Iteration')}: {'withdrawn by a rollback' if state == State.IDLE else state}"
    if track and entry.id in track.rivals:
        yield _line(entry, f"{text} (IN CONFLICT)")
    elif not track or entry.id not in track.line:
        yield _line(entry, f"{text} (the other side of a conflict)")
    elif verdicts := [each for each in track.state.rounds if each.verdict and each.verdict.entry == entry.id]:
        checks = [check.outcome == PASSED for check in verdicts[0].checks.values()]
        notes = [f"{sum(checks)} of {count(len(checks), 'check')} passed"] if checks else []
        notes += [f"{count(len(ids), 'finding')} {word}" for word, ids in _findings(entry) if ids]
        yield _line(entry, ", ".join([text, *notes]))
    elif not any(each.verdict and each.submission.entry == entry.id for each in track.state.rounds):
        yield _line(entry, text)


def _findings(verdict: Entry) -> list[tuple[str, tuple[str, ...]]]:
    return [("raised", verdict.all("Finding")), ("closed", verdict.all("Closed"))]


def _line(entry: Entry, text: str, void: bool = False) -> Line:
    task, state = entry.task or None, entry.one("State") or None
    return Line(entry.id, entry.time, task, entry.event, max(entry.number("Iteration"), 0), state, text, void)
