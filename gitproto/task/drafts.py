"""Drafts that several commands share."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count

from gitproto.git.snapshot import Snapshot
from gitproto.ledger.entry import Draft, Event
from gitproto.task.state import Finding, State, Task
from gitproto.text import shorten

Trailers = Mapping[str, str | tuple[str, ...]]


def checkpoint_draft(task: Task | None, snapshot: Snapshot, note: str, base_tree: str = "") -> Draft:
    """A checkpoint with a base is the next submission's. One with no open task stands outside any."""
    trailers = {
        "Base-Tree": base_tree,
        "Tree": snapshot.tree,
        "Index-Tree": snapshot.index_tree,
        "Head": snapshot.head,
        "Branch": snapshot.branch,
    }
    subject = f"checkpoint ({shorten(note, 50)})" if note else "checkpoint"
    body = "" if note in subject else note
    if task is None or not task.state.is_open or task.state is State.CONFLICT:
        return Draft(Event.CHECKPOINT, subject, trailers, body)
    return Draft(Event.CHECKPOINT, f"{task.id}: {subject}", trailers, body, task.id, task.iteration + bool(base_tree))


def transition_draft(task: Task, state: State, trailers: Trailers, body: str = "") -> Draft:
    iteration = task.iteration + (state is State.WORKER_DONE)
    return Draft(
        Event.TRANSITION, f"{task.id}: {state} in round {iteration}", trailers, body, task.id, iteration, state
    )


def unused_finding_ids(iteration: int, taken: Sequence[Finding]) -> Iterable[str]:
    used = {finding.id for finding in taken}
    return (name for number in count(1) if (name := f"R{iteration}-{number:02}") not in used)
