"""Works out what a rollback or its undo would change, and prepares it outside the work tree."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from gitproto.errors import Refused
from gitproto.git.objects import SUBMODULE, FileChange
from gitproto.git.remote import tracked_branches
from gitproto.git.repo import Repo
from gitproto.git.scratch import open_scratch
from gitproto.git.snapshot import Snapshot
from gitproto.git.staging import export_files, export_index, ignored_under, is_ignore_file, submodule_paths
from gitproto.ledger.entry import Draft, Entry
from gitproto.task.drafts import transition_draft
from gitproto.task.labels import Label
from gitproto.task.protocol import TaskLedger, worktree_id
from gitproto.task.rollback.record import saved_folder, staging_folder
from gitproto.task.rollback.swap import Swap, roots_for
from gitproto.task.state import State

_WITHDRAWN = {State.APPROVED: State.CANCELLED, State.WORKER_DONE: State.IDLE}


@dataclass(frozen=True)
class Plan:
    swap: Swap
    restored: Sequence[str]
    removed: Sequence[str]
    notes: Sequence[str]


def plan_rollback(repo: Repo, now: Snapshot, checkpoint: Entry) -> Plan:
    tree, staging = checkpoint.one("Tree"), staging_folder(repo)
    changes = repo.changes(now.tree, tree)
    submodules = submodule_paths(repo, now.tree)
    holding = {str(folder) for path in submodules for folder in PurePosixPath(path).parents}
    alone = {change.path for change in changes if change.path in holding or _is_in_submodule(change, submodules)}
    notes = [f"left alone (submodule): {path}" for path in sorted(alone)]
    restored = [change.path for change in changes if not change.is_removed and change.path not in alone]
    removed = [change.path for change in changes if change.is_removed and change.path not in alone]
    if removed and any(is_ignore_file(change.path) for change in changes):
        # These may have been there all along, hidden from the checkpoint by its ignore rules.
        ignored = {path for path in ignored_under(repo, tree, removed) if not is_ignore_file(path)}
        removed = [path for path in removed if path not in ignored]
        notes += [f"left in place (ignored again): {path}" for path in sorted(ignored)]
    export_files(repo, tree, restored, staging / "files")
    for path in restored:
        _carry_permissions(repo.top / path, staging / "files" / path)
    export_index(repo, checkpoint.one("Index-Tree") or tree, staging / "index")
    return _plan(repo, now, checkpoint, staging, restored, removed, notes)


def plan_undo(repo: Repo, now: Snapshot, rollback: Entry, before: Entry) -> Plan:
    saved = saved_folder(repo, rollback.id)
    if not (saved / "plan.json").exists():
        hint = f"`gitproto rollback confirm {before.id[:12]}` restores what the checkpoint before it holds"
        raise Refused(f"the files that this rollback saved are gone from {saved}", hint)
    roots = Swap.load(saved / "plan.json").roots
    restored = [root for root in roots if os.path.lexists(saved / "files" / root)]
    removed = sorted(set(roots) - set(restored))
    return _plan(repo, now, before, saved, restored, removed, [])


def withdrawals(ledger: TaskLedger, checkpoint: Entry) -> Iterator[Draft]:
    """Withdraw what this worktree submitted after the checkpoint, unless the checkpoint holds it."""
    repo, tree, index = ledger.repo, checkpoint.one("Tree"), ledger.index
    why = f"Its work was rolled back to {checkpoint.id[:12]}."
    with open_scratch(repo) as scratch:
        for name in index.labelled([Label.WORKTREE.of(worktree_id(repo))]):
            for task in ledger.states([name]):
                if not task.rounds:
                    continue
                then, submitted, change = (
                    index.place(checkpoint.id),
                    index.place(task.submission.entry),
                    task.submission.change,
                )
                if then and submitted and then.reaches(submitted):
                    return
                if task.state in _WITHDRAWN and scratch.replay([(change.base, change.tree, tree)]) != [tree]:
                    yield transition_draft(task, _WITHDRAWN[task.state], {}, why)


def _plan(
    repo: Repo, now: Snapshot, target: Entry, source: Path, restored: list[str], removed: list[str], notes: list[str]
) -> Plan:
    head, branch = target.one("Head"), now.branch or "HEAD"
    if head != now.head:
        if obstacle := _why_the_branch_stays(repo, now, target):
            head, notes = now.head, [f"{branch} stays at {now.head[:7]}: {obstacle}", *notes]
        else:
            notes = [f"{branch} moves from {now.head[:7] or 'no commit'} to {head[:7] or 'no commit'}", *notes]
    roots = roots_for(repo.top, restored, removed, prunes=source == staging_folder(repo))
    swap = Swap(roots, os.path.relpath(source, repo.common_dir), now.branch, now.head, head, os.urandom(8).hex())
    return Plan(swap, restored, removed, notes)


def _why_the_branch_stays(repo: Repo, now: Snapshot, target: Entry) -> str:
    if target.one("Branch") != now.branch:
        return f"the checkpoint was taken on {target.one('Branch') or 'a detached HEAD'}"
    tips, kept = [*filter(None, [now.head])], [*filter(None, [target.one("Head")])]
    pushed = [tip for tips in tracked_branches(repo).values() for tip in tips]
    return (
        "" if len(repo.history(tips, kept)) == len(repo.history(tips, kept + pushed)) else "its commits are on a remote"
    )


def _is_in_submodule(change: FileChange, submodules: set[str]) -> bool:
    above = map(str, PurePosixPath(change.path).parents)
    return SUBMODULE in (change.old[0], change.new[0]) or not submodules.isdisjoint(above)


def _carry_permissions(old: Path, new: Path) -> None:
    """Git records only whether a file can be run, so a private file would come back readable by all."""
    if not old.is_symlink() and old.is_file() and not new.is_symlink():
        mode = stat.S_IMODE(old.stat().st_mode) & 0o666
        new.chmod(mode | ((mode & 0o444) >> 2 if new.stat().st_mode & stat.S_IXUSR else 0))
