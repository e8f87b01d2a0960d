"""Puts the approved change on the user's branch as one commit."""

from dataclasses import dataclass

from gitproto.errors import Refused
from gitproto.git.committing import make_commit, require_free_index, reset_index
from gitproto.git.objects import FileChange
from gitproto.git.repo import Repo
from gitproto.git.scratch import open_scratch
from gitproto.git.snapshot import Snapshot, keep_snapshot, take_snapshot
from gitproto.ledger.entry import Entry
from gitproto.task.base import Base, find_base
from gitproto.task.protocol import TaskLedger, require_task
from gitproto.task.state import State, Submission, Task


@dataclass(frozen=True)
class Committed:
    commit: str
    replaced: int
    old_tip: str
    left_over: list[str]


@dataclass(frozen=True)
class Approved:
    """`tree` is what the approval covers on this branch."""

    tree: str
    awaits_commit: bool


def approved_here(ledger: TaskLedger, task: Task, head: str) -> Approved:
    base = find_base(ledger, head)
    tree = _approved_tree_on(ledger.repo, task.submission, base) or base.tree
    is_open_merge = len(base.commits) > 1 and set(base.commits) == set(task.submission.bases)
    return Approved(tree, tree != base.tree or is_open_merge)


def _approved_tree_on(repo: Repo, submission: Submission, base: Base) -> str | None:
    """The approved tree or, where the base has moved on, the same change on top of it. None if it does not fit."""
    change = submission.change
    if set(base.commits) == set(submission.bases) and submission.is_merge:
        return change.tree
    if submission.is_merge or len(base.commits) > 1 or not repo.has(change.base, change.tree):
        return None
    with open_scratch(repo, lasting=True) as scratch:
        return scratch.replay([(change.base, change.tree, base.tree)])[0]


def commit(ledger: TaskLedger, task_name: str | None, message: str) -> Committed:
    repo, task = ledger.repo, require_task(ledger, task_name)
    if task.state is not State.APPROVED:
        raise Refused(
            f"{task.id} is {task.state}; only approved work is committed", "`gitproto status` shows what is next"
        )
    repo.require_no_operation(but_merge=task.submission.is_merge)
    now = take_snapshot(repo)
    base = find_base(ledger, now.head, ignoring=task.id)
    tree = _approved_tree_on(repo, task.submission, base)
    if tree is None:
        hint = "bring the work up to date, then have it reviewed with `gitproto start` and `gitproto submit`"
        raise Refused(f"the change that {task.id} approved no longer applies to this branch", hint)
    if tree == base.tree and len(base.commits) < 2:
        raise Refused(
            f"this branch has the change of {task.id} already", "push it, or begin the next with `gitproto start`"
        )
    checkpoint = _submitted_checkpoint(ledger, task)
    _require_own_commits(repo, task, checkpoint, now, base)

    require_free_index(repo)
    new = make_commit(repo, tree, base.commits, message)
    keep_snapshot(repo, now)
    repo.move_head(now.head, new, f"gitproto commit: {task.id}")
    reset_index(repo, but=_staged_since(repo, checkpoint, now))
    return Committed(new, len(base.above), now.head, [change.path for change in repo.changes(tree, now.tree)])


def _submitted_checkpoint(ledger: TaskLedger, task: Task) -> Entry:
    assert task.submission.checkpoint  # No approval is valid without one.
    return ledger.entries([task.submission.checkpoint.entry])[0]


def _require_own_commits(repo: Repo, task: Task, checkpoint: Entry, now: Snapshot, base: Base) -> None:
    head = checkpoint.one("Head")
    if base.above and now.branch != checkpoint.one("Branch") and not repo.is_ancestor(now.head, head):
        message = f"this branch has unreviewed commits that are not part of {task.id}"
        raise Refused(message, f"switch to the branch that was submitted ({checkpoint.one('Branch') or head[:7]})")
    for later in base.above:
        if later.id not in base.uncovered and len(later.parents) < 2 and not repo.is_ancestor(later.id, head):
            message = f"{later.id[:7]} was reviewed since {task.id}, and this commit would drop it"
            raise Refused(message, "push the branch as it is, or rearrange it with `git rebase`")


def _staged_since(repo: Repo, checkpoint: Entry, now: Snapshot) -> list[FileChange]:
    """What the user staged after submitting. It stays staged, since the index may be its only copy."""
    staged = repo.changes(repo.tree_of(now.head), now.index_tree)
    if not staged or not repo.has(then := checkpoint.one("Index-Tree") or now.index_tree):
        return staged
    since = {change.path for change in repo.changes(then, now.index_tree)}
    return [change for change in staged if change.path in since]
