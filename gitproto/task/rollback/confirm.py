"""The human's side of a rollback: see what would change, type the word, sign, and only then touch a file."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gitproto import terminal
from gitproto.errors import Refused
from gitproto.files import replace_file
from gitproto.git.snapshot import Snapshot, keep_snapshot, take_snapshot
from gitproto.ledger.append import append
from gitproto.ledger.entry import Draft, Entry, Event
from gitproto.ledger.key import Role
from gitproto.ledger.keyring import key_file_for, signer_for
from gitproto.locks import locked
from gitproto.task.drafts import checkpoint_draft
from gitproto.task.protocol import TaskLedger, own_task, worktree_id
from gitproto.task.rollback import record
from gitproto.task.rollback.plan import Plan, plan_rollback, plan_undo, withdrawals
from gitproto.task.rollback.swap import Swap, carry_out
from gitproto.text import first_few, indent, one_line

_MOST_LISTED = 50


@dataclass(frozen=True)
class RolledBack:
    entry: str
    is_undo: bool
    saved: Path
    no_longer_ignored: Sequence[str]


def confirm(ledger: TaskLedger, checkpoint_name: str | None) -> RolledBack:
    def sign(now: Snapshot) -> Entry:
        request = record.pending_request(ledger)
        if not (name := checkpoint_name or (request.one("Checkpoint") if request else "")):
            raise Refused("no rollback was requested", "name the checkpoint: `gitproto rollback confirm CHECKPOINT`")
        checkpoint = record.checkpoint_named(ledger, name)
        terminal.tell(f"Roll back to {checkpoint.id[:12]}, {checkpoint.subject}")
        if request and request.one("Checkpoint") == checkpoint.id:
            terminal.tell(f"The worker's reason:\n{indent(ledger.body(request.id))}")
        plan = plan_rollback(ledger.repo, now, checkpoint)
        subject, trailers = f"rollback to {checkpoint.id[:12]}", {"Checkpoint": checkpoint.id}
        return _sign(ledger, now, plan, subject, trailers, list(withdrawals(ledger, checkpoint)))

    return _run(ledger, sign)


def undo(ledger: TaskLedger) -> RolledBack:
    def sign(now: Snapshot) -> Entry:
        if (rollback := record.rollback_to_undo(ledger)) is None:
            raise Refused("this worktree has no rollback to undo", "`gitproto log` shows what happened")
        before = record.checkpoint_named(ledger, rollback.parents[0])
        terminal.tell(f"Undo the {rollback.subject}. An approval that it withdrew stays withdrawn.")
        plan = plan_undo(ledger.repo, now, rollback, before)
        return _sign(
            ledger, now, plan, f"undo the {rollback.subject}", {"Checkpoint": before.id, "Undoes": rollback.id}, []
        )

    return _run(ledger, sign)


def _run(ledger: TaskLedger, sign: Callable[[Snapshot], Entry]) -> RolledBack:
    repo = ledger.repo
    staging = record.staging_folder(repo)
    terminal.require_human("a rollback")
    with locked(staging.with_suffix(".lock")):
        ledger.refresh()
        if rollback := record.unfinished(ledger):
            terminal.tell(f"Finishing what was interrupted: {rollback.subject}")
        else:
            repo.require_no_operation()
            key_file_for(ledger.policy, Role.HUMAN)
            shutil.rmtree(staging, ignore_errors=True)
            rollback = sign(take_snapshot(repo))
        saved = record.saved_folder(repo, rollback.id)
        carry_out(repo, Swap.load(staging / "plan.json"), saved)
        (staging / "plan.json").unlink()
        shutil.rmtree(staging)
    return RolledBack(rollback.id, bool(rollback.one("Undoes")), saved, _no_longer_ignored(ledger, rollback))


def _sign(
    ledger: TaskLedger, now: Snapshot, plan: Plan, subject: str, trailers: dict[str, str], also: Sequence[Draft]
) -> Entry:
    repo = ledger.repo
    for verb, paths in (("restore", plan.restored), ("remove ", plan.removed)):
        for path in first_few(paths, _MOST_LISTED):
            terminal.tell(f"  {verb}  {one_line(path)}")
    for note in (*first_few(plan.notes, _MOST_LISTED), *(f"withdraw the submission of {draft.task}" for draft in also)):
        terminal.tell(f"  {one_line(note)}")
    terminal.tell("The index is restored too. Whatever is replaced or removed is saved first.")
    terminal.confirm("rollback")
    signer = signer_for(ledger.policy, Role.HUMAN)
    if take_snapshot(repo) != now:
        raise Refused("the work tree changed while you read this; nothing was done", "stop the agent, and run it again")
    keep_snapshot(repo, now)
    replace_file(record.staging_folder(repo) / "plan.json", dumped := plan.swap.dump())
    draft = Draft(
        Event.ROLLBACK, subject, {**trailers, "Worktree": worktree_id(repo), "Plan": record.plan_digest(dumped)}
    )
    return append(
        ledger, signer, lambda: [checkpoint_draft(own_task(ledger), now, f"before: {subject}"), draft, *also]
    )[1]


def _no_longer_ignored(ledger: TaskLedger, rollback: Entry) -> list[str]:
    """Untracked files that neither the checkpoint before nor the one restored had."""
    repo, now = ledger.repo, take_snapshot(ledger.repo)
    trees = [entry.one("Tree") for entry in ledger.entries([rollback.parents[0], rollback.one("Checkpoint")])]
    before, restored = ({change.path for change in repo.changes(tree, now.tree) if change.is_added} for tree in trees)
    return sorted(before & restored)
