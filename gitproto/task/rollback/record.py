"""What the ledger and the git directory hold about this worktree's rollbacks."""

import hashlib
from pathlib import Path

from gitproto.errors import Refused, WrongUsage
from gitproto.git.repo import Repo
from gitproto.ledger.append import append
from gitproto.ledger.entry import Draft, Entry, Event
from gitproto.ledger.key import Role
from gitproto.ledger.keyring import signer_for
from gitproto.task.labels import Label
from gitproto.task.protocol import TaskLedger, worktree_id


def staging_folder(repo: Repo) -> Path:
    """Holds only copies: the plan, and the files that a rollback is about to put in place."""
    return repo.git_dir / "gitproto/rollback"


def saved_folder(repo: Repo, rollback: str) -> Path:
    """In the common git directory, which outlives a linked worktree."""
    return repo.common_dir / "gitproto/saved" / rollback


def request(ledger: TaskLedger, checkpoint_name: str, why: str) -> Entry:
    checkpoint = checkpoint_named(ledger, checkpoint_name)
    trailers = {"Checkpoint": checkpoint.id, "Worktree": worktree_id(ledger.repo)}
    draft = Draft(Event.ROLLBACK_REQUEST, f"rollback to {checkpoint.id[:12]} requested", trailers, why)
    return append(ledger, signer_for(ledger.policy, Role.WORKER), lambda: [draft])[0]


def checkpoint_named(ledger: TaskLedger, name: str) -> Entry:
    found = ledger.valid([ledger.entry_named(name)])
    if not found or found[0].event != Event.CHECKPOINT:
        raise WrongUsage(
            f"{name} is not a valid checkpoint", "`gitproto status` and `gitproto log --task TASK` list them"
        )
    if not ledger.repo.has(*filter(None, map(found[0].one, ("Tree", "Index-Tree", "Head")))):
        raise Refused(f"the files of {name} are not in this clone", "roll back in the clone that took the checkpoint")
    return found[0]


def pending_request(ledger: TaskLedger) -> Entry | None:
    return next((entry for entry in _newest(ledger, 1) if entry.event == Event.ROLLBACK_REQUEST), None)


def rollback_to_undo(ledger: TaskLedger) -> Entry | None:
    """The newest rollback that is not an undo and was not undone."""
    rollbacks = [entry for entry in _newest(ledger) if entry.event == Event.ROLLBACK]
    undone = {entry.one("Undoes") for entry in rollbacks}
    return next((entry for entry in rollbacks if not entry.one("Undoes") and entry.id not in undone), None)


def unfinished(ledger: TaskLedger) -> Entry | None:
    """The rollback that the human signed and that was interrupted. Its entry names the digest of the staged plan."""
    plan = staging_folder(ledger.repo) / "plan.json"
    if not plan.exists():
        return None
    digest = plan_digest(plan.read_bytes())
    return next(
        (entry for entry in _newest(ledger) if entry.event == Event.ROLLBACK and entry.one("Plan") == digest), None
    )


def plan_digest(plan: bytes) -> str:
    return hashlib.sha256(plan).hexdigest()


def _newest(ledger: TaskLedger, most: int = -1) -> list[Entry]:
    return ledger.valid(ledger.index.labelled([Label.ROLLBACK.of(worktree_id(ledger.repo))], most))
