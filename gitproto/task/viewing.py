"""What a reviewer is shown of a submission."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gitproto.errors import Refused
from gitproto.git.patch import Patch, Unshown, patch_between, unshown_between
from gitproto.git.repo import Repo
from gitproto.git.scratch import Scratch, open_scratch
from gitproto.task.protocol import TaskLedger
from gitproto.task.state import Change, State, Submission, Task
from gitproto.text import escape, one_line


@dataclass(frozen=True)
class Section:
    title: str
    patch: Patch

    def __str__(self) -> str:
        notes = [self.title, *(f"not shown: {file}" for file in self.patch.unshown)]
        text = self.patch.text.replace("\r", "\\r")  # A changed line end is a change.
        return "".join(f"# {one_line(note)}\n" for note in notes) + escape(text)


def sections_of(ledger: TaskLedger, task: Task, since_last_round: bool) -> list[Section]:
    """The last submission or, while the worker has the task, what `submit` would take."""
    repo = ledger.repo
    with open_scratch(repo, lasting=True) as scratch:
        if task.state in (State.IDLE, State.NEEDS_FIX) or not task.rounds:
            # A verdict needs neither, and starts sooner without them.
            from gitproto.git.snapshot import take_snapshot
            from gitproto.task.base import find_base

            snapshot = take_snapshot(repo)
            earlier, tree = task.rounds, snapshot.tree
            changes = [("the work tree, not yet submitted", Change(find_base(ledger, snapshot.head).tree, tree))]
        else:
            earlier, tree = task.rounds[:-1], task.submission.change.tree
            changes = list(_changes(scratch, task.submission))
        if since_last_round and earlier:
            require_objects(repo, [last := earlier[-1].submission.change.tree])
            changes = [(f"what changed since round {len(earlier)}", Change(last, tree))]
        return [Section(title, patch_between(scratch, change.base, change.tree)) for title, change in changes]


def unshown_in(repo: Repo, submission: Submission) -> list[Unshown]:
    with open_scratch(repo, lasting=True) as scratch:
        changes = [change for _, change in _changes(scratch, submission)]
    return list(dict.fromkeys(file for change in changes for file in unshown_between(repo, change.base, change.tree)))


def _changes(scratch: Scratch, submission: Submission) -> Iterator[tuple[str, Change]]:
    """A merge is shown against git's own result, which is worked out here and not taken from the worker."""
    repo, change = scratch.repo, submission.change
    starts = submission.bases if submission.is_merge else [change.base]
    require_objects(repo, [change.tree, *starts, *submission.kept_commits])
    if submission.is_merge:
        parents = " and ".join(parent[:7] for parent in starts)
        yield f"how it differs from git's own merge of {parents}", Change(scratch.merge(starts).tree, change.tree)
    else:
        yield "the whole change", change
    for commit in repo.commits(submission.kept_commits).values():
        require_objects(repo, commit.parents)
        before = (
            scratch.merge(commit.parents).tree if len(commit.parents) > 1 else repo.tree_of("".join(commit.parents))
        )
        yield f"kept commit {commit.id[:7]}: {commit.subject}", Change(before, commit.tree)


def require_objects(repo: Repo, ids: Sequence[str]) -> None:
    if not repo.has(*ids):
        hint = "run `gitproto sync --snapshots` in the worker's clone, then `gitproto sync` here"
        raise Refused("the submitted snapshot is not in this clone", hint)
