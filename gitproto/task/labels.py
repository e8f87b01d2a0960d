"""The words by which the index finds tasks, waivers and rollbacks. They find; only replay vouches."""

from collections.abc import Iterator
from enum import StrEnum

from gitproto.ledger.entry import Entry, Event
from gitproto.task.state import State, Task
from gitproto.text import one_line

# So many of a change's paths are recorded, to find its approval again after a rebase.
RECORDED_PATHS = 10


class Label(StrEnum):
    STATE = "state"
    WORKTREE = "worktree"
    BRANCH = "branch"
    TREE = "tree"
    ROLLBACK = "rollback"
    # Only approvals and waivers have these.
    GRANT = "grant"
    BASE = "base"
    PATH = "path"
    COMMIT = "commit"

    def of(self, value: str) -> str:
        return f"{self}:{one_line(value) if self is Label.PATH else value}"


def labels(subject: Task | Entry) -> Iterator[str]:
    if isinstance(subject, Task):
        yield from (Label.STATE.of(subject.state), Label.WORKTREE.of(subject.worktree), Label.BRANCH.of(subject.branch))
        if subject.rounds:
            yield Label.TREE.of(subject.submission.change.tree)
        if subject.state is State.APPROVED:
            submission = subject.submission
            yield from (Label.GRANT, Label.BASE.of(submission.change.base))
            yield from map(Label.PATH.of, submission.touches)
            yield from map(Label.COMMIT.of, submission.kept_commits)
    elif subject.event == Event.WAIVE:
        yield Label.GRANT
        yield from map(Label.PATH.of, subject.all("Touches"))
        for line in subject.all("Waived"):
            commit, *trees = line.split()
            yield Label.COMMIT.of(commit)
            yield from map(Label.BASE.of, trees[:1])
    elif subject.event in (Event.ROLLBACK_REQUEST, Event.ROLLBACK):
        yield Label.ROLLBACK.of(subject.one("Worktree"))
