"""What the worker does: start a task, take a checkpoint, submit."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from gitproto.errors import Refused, WrongUsage
from gitproto.git.repo import Repo
from gitproto.git.snapshot import Snapshot, keep, keep_snapshot, take_snapshot
from gitproto.ledger.append import append, rehearse
from gitproto.ledger.entry import BRANCH, Draft, Entry, Event
from gitproto.ledger.key import Role
from gitproto.ledger.keyring import signer_for
from gitproto.task.base import Base, find_base
from gitproto.task.drafts import Trailers, checkpoint_draft, transition_draft, unused_finding_ids
from gitproto.task.labels import RECORDED_PATHS, Label
from gitproto.task.protocol import (
    TaskLedger,
    find_task,
    own_task,
    require_closed,
    require_task,
    tasks_labelled,
    worktree_id,
)
from gitproto.task.rules import PASSED
from gitproto.task.shell import run_shell
from gitproto.task.state import Change, Finding, State, Task
from gitproto.terminal import tell
from gitproto.text import one_line


@dataclass(frozen=True)
class Handover:
    """What the worker says when it submits."""

    report: str
    fixed: Sequence[str] = ()
    disputed: Mapping[str, str] | None = None
    keep_commits: bool = False
    model: str = ""


@dataclass(frozen=True)
class Submitted:
    task: Task
    files: Sequence[str]
    untracked: Sequence[str]


def start(ledger: TaskLedger, goal: str, milestones: Sequence[str], name: str = "") -> tuple[Task, Entry]:
    """Returns the task and its first checkpoint."""
    repo = ledger.repo
    if not one_line(goal) or not all(map(one_line, milestones)):
        raise WrongUsage("the goal or a milestone is empty", "say what is to be done")
    signer, name = signer_for(ledger.policy, Role.WORKER), name or new_task_id(goal)
    snapshot = _snapshot(repo)

    def plan() -> list[Draft]:
        require_closed(last := own_task(ledger), "finish it (`gitproto status`)")
        on_branch = tasks_labelled(ledger, Label.BRANCH.of(one_line(snapshot.branch)), 1) if snapshot.branch else []
        task = Task(name, goal, snapshot.branch, worktree_id(repo), (), _inherited([*filter(None, [last]), *on_branch]))
        trailers: dict[str, str | tuple[str, ...]] = {
            "Goal": goal,
            "Milestone": tuple(milestones),
            "Finding": tuple(map(str, task.findings)),
            "Branch": task.branch,
            "Worktree": task.worktree,
        }
        first = Draft(Event.START, f"{name}: start", trailers, task=name, state=State.IDLE)
        return [first, checkpoint_draft(task, snapshot, "at the start")]

    plan()
    keep_snapshot(repo, snapshot)
    entries = append(ledger, signer, plan)
    return require_task(ledger, name), entries[-1]


def first_checkpoint(ledger: TaskLedger, task: Task) -> Entry:
    return next(entry for entry in ledger.replay([task.id]).entries.values() if entry.event == Event.CHECKPOINT)


def checkpoint(ledger: TaskLedger, task_name: str | None, note: str) -> Entry:
    signer, snapshot = signer_for(ledger.policy, Role.WORKER), _snapshot(ledger.repo)
    keep_snapshot(ledger.repo, snapshot)
    return append(ledger, signer, lambda: [checkpoint_draft(find_task(ledger, task_name), snapshot, note)])[0]


def submit(ledger: TaskLedger, task_name: str | None, handover: Handover, taken: Snapshot | None = None) -> Submitted:
    """A snapshot that the caller has just `taken` is used, unless a formatter runs."""
    repo, policy = ledger.repo, ledger.policy
    task, signer = require_task(ledger, task_name), signer_for(policy, Role.WORKER)
    empty = repo.format.empty_tree
    rehearse(ledger, Role.WORKER, task, [_submission(task, handover, Change(empty, empty).trailers)])
    repo.require_no_operation(but_merge=True)
    if policy.format:
        tell(f"format: {policy.format}")
        if (outcome := run_shell(policy.format, repo.top, policy.timeout)).status != PASSED:
            message = f"the policy's formatter failed (exit {outcome.status})"
            raise Refused(message, "mend what it reports and submit again", details=outcome.last_lines())

    snapshot = _snapshot(repo, None if policy.format else taken)
    base = find_base(ledger, snapshot.head)
    change = Change(base.tree, snapshot.tree)
    files = [file.path for file in repo.changes(change.base, change.tree)]
    kept = tuple(commit.id for commit in base.above) if handover.keep_commits else ()
    if not files and not kept and len(base.commits) < 2:
        hint = "submit again with --keep-commits, or drop them" if base.above else "make the change first"
        cause = "the commits since the last covered one cancel out" if base.above else "nothing has changed"
        raise Refused(f"there is nothing to review: {cause}", hint)
    trailers: Trailers = {
        **change.trailers,
        **_whereabouts(repo, base, snapshot, files),
        "Commit": kept,
        "Model": handover.model,
    }
    keep(repo, [snapshot.tree, snapshot.index_tree, base.tree], [snapshot.head, *base.commits])

    def plan() -> list[Draft]:
        now = require_task(ledger, task.id)
        subject = f"{now.id}: worker's report for round {now.iteration + 1}"
        told = change.trailers | {"Model": handover.model}
        report = Draft(Event.REPORT, subject, told, handover.report, now.id, now.iteration + 1)
        return [checkpoint_draft(now, snapshot, "", base.tree), report, _submission(now, handover, trailers)]

    append(ledger, signer, plan)
    untracked = [file.path for file in repo.changes(snapshot.index_tree, snapshot.tree) if file.is_added]
    return Submitted(require_task(ledger, task.id), files, untracked)


def _submission(task: Task, handover: Handover, trailers: Trailers) -> Draft:
    disputed = tuple(f"{name} {why}" for name, why in (handover.disputed or {}).items())
    return transition_draft(task, State.WORKER_DONE, {**trailers, "Fixed": tuple(handover.fixed), "Disputed": disputed})


def _whereabouts(repo: Repo, base: Base, snapshot: Snapshot, files: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """What the gate needs to find this change again after a rebase."""
    if not files:
        files = [file.path for file in repo.changes(repo.tree_of("".join(base.commits[-1:])), snapshot.tree)]
    return {"Base-Commit": base.commits, "Upstream": base.upstream, "Touches": tuple(files[:RECORDED_PATHS])}


def _snapshot(repo: Repo, taken: Snapshot | None = None) -> Snapshot:
    snapshot = taken or take_snapshot(repo)
    if snapshot.branch == BRANCH:
        raise Refused(f"{BRANCH} is the ledger, and must not be checked out", "go back with `git switch -`")
    return snapshot


def new_task_id(goal: str) -> str:
    words = "-".join(re.findall(r"[a-z0-9]+", goal.lower())[:3])[:24].rstrip("-")
    return f"{words or 'task'}-{os.urandom(4).hex()}"


def _inherited(predecessors: Sequence[Task]) -> tuple[Finding, ...]:
    """The blocking findings that rejected tasks left open. They keep their ids unless two tasks used the same one."""
    findings: list[Finding] = []
    for task in {task.id: task for task in predecessors if task.state is State.REJECTED}.values():
        for finding in task.blockers:
            is_taken = any(other.id == finding.id for other in findings)
            findings.append(replace(finding, id=next(iter(unused_finding_ids(0, findings)))) if is_taken else finding)
    return tuple(findings)
