"""The brief that an agent needs: where its task stands, and what to run next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gitproto.errors import NotYet
from gitproto.git.hook import hook_problem
from gitproto.git.snapshot import take_snapshot
from gitproto.ledger.entry import Event
from gitproto.ledger.following import changes_of
from gitproto.ledger.key import Role
from gitproto.ledger.keyring import callers_role
from gitproto.ledger.violation import Code, without_conflicts
from gitproto.task.commit import approved_here
from gitproto.task.presence import reviewer_news
from gitproto.task.protocol import TaskLedger, awaiting_review, find_task, review_report, worker_report, worktree_id
from gitproto.task.rollback.record import pending_request, unfinished
from gitproto.task.state import Finding, Milestone, State, Task
from gitproto.text import count

_START, _COMMIT = "gitproto start GOAL", "gitproto commit -m MESSAGE"


@dataclass(frozen=True)
class Mention:
    entry: str
    text: str


@dataclass(frozen=True)
class Check:
    command: str
    exit: str
    entry: str


@dataclass(frozen=True)
class Brief:
    """`findings` are the open ones. The reports and checks are the latest round's."""

    max_rounds: int
    warnings: Sequence[str]
    awaiting_review: Sequence[str]
    task: str | None = None
    goal: str | None = None
    state: State = State.IDLE
    round: int = 0
    turn: Role = Role.WORKER
    next: str = _START
    findings: Sequence[Finding] = ()
    milestones: Sequence[Milestone] = ()
    checks: Sequence[Check] = ()
    reviewer: str = ""
    worker_report: str = ""
    review_report: str = ""
    checkpoints: Sequence[Mention] = ()
    changed_since_approval: Sequence[str] = ()


def brief(ledger: TaskLedger, task_name: str | None, role: Role | None = None) -> Brief:
    role, waiting = role or callers_role(ledger.policy), awaiting_review(ledger)
    task = _callers_task(ledger, task_name, role, waiting)
    general = Brief(ledger.policy.max_rounds, list(_warnings(ledger)), [task.id for task in waiting])
    if task is None:
        return general if role is Role.WORKER else replace(general, next="gitproto wait")
    entries = ledger.replay([task.id]).entries.values()
    checkpoints = [entry for entry in entries if entry.event == Event.CHECKPOINT]
    found = replace(
        general,
        task=task.id,
        goal=task.goal,
        state=task.state,
        reviewer=_reviewer_news(ledger, task, role),
        round=task.iteration,
        turn=task.state.turn,
        next=_next_command(ledger, task, role),
        findings=[finding for finding in task.findings if finding.is_open],
        milestones=task.milestones,
        checkpoints=[
            Mention(entry.id, entry.subject.partition(": ")[2]) for entry in checkpoints[:1] + checkpoints[1:][-4:]
        ],
    )
    if task.rounds:
        found = replace(
            found,
            checks=[Check(command, check.outcome, check.entry) for command, check in task.round.checks.items()],
            worker_report=worker_report(ledger, task),
            review_report=review_report(ledger, task),
        )
    if task.state is State.APPROVED and role is Role.WORKER and task.worktree == worktree_id(ledger.repo):
        return _after_approval(ledger, task, found)
    return found


def wait(ledger: TaskLedger, task_name: str | None, role: Role | None, timeout: float) -> Brief:
    """Return when it is the caller's turn."""
    role, task = role or callers_role(ledger.policy), None
    for _ in changes_of(ledger, timeout):
        task = _callers_task(ledger, task_name, role, awaiting_review(ledger) if role is Role.REVIEWER else [])
        if (task.state.turn if task else Role.WORKER) is role or (task and task_name and not task.state.is_open):
            return brief(ledger, task.id if task else None, role)
    what = f"{task.id} is {task.state}" if task and task.state.is_open else "nothing was submitted"
    news = _reviewer_news(ledger, task, role)
    raise NotYet("running", f"not your turn after {timeout:g} s: {what}", news or "run `gitproto wait` again")


def _reviewer_news(ledger: TaskLedger, task: Task | None, role: Role) -> str:
    is_waiting = task and task.state is State.WORKER_DONE and role is Role.WORKER
    return reviewer_news(ledger.repo, task.submission.entry) if task and is_waiting else ""


def _callers_task(ledger: TaskLedger, name: str | None, role: Role, waiting: Sequence[Task]) -> Task | None:
    task = find_task(ledger, name)
    if role is Role.REVIEWER and name is None and waiting and not (task and task.state is State.WORKER_DONE):
        return waiting[0]
    return task


def _next_command(ledger: TaskLedger, task: Task, role: Role) -> str:
    if task.state is State.CONFLICT:
        return "gitproto verify"
    if task.state.turn is not role:
        return "gitproto wait"
    if role is Role.REVIEWER:
        verdicts = "approve|reject" if task.iteration >= ledger.policy.max_rounds else "approve|needs-fix|reject"
        return f"gitproto diff --task {task.id}, then gitproto review {verdicts} --task {task.id} -m REPORT"
    if task.state.is_open:
        return "gitproto submit -m REPORT" + "".join(f" --fixed {finding.id}" for finding in task.blockers)
    return _COMMIT if task.state is State.APPROVED else _START


def _after_approval(ledger: TaskLedger, task: Task, found: Brief) -> Brief:
    now = take_snapshot(ledger.repo)
    approved = approved_here(ledger, task, now.head)
    changed = [change.path for change in ledger.repo.changes(approved.tree, now.tree)]
    if approved.awaits_commit:
        return replace(found, changed_since_approval=changed)
    return replace(found, changed_since_approval=changed, next=_START if changed else f"git push, or {_START}")


def _warnings(ledger: TaskLedger) -> Iterator[str]:
    if not ledger.repo.is_bare and (problem := hook_problem(ledger.repo)):
        yield f"THE PUSH GATE IS NOT WORKING: {problem}. Mend the hook with `gitproto hook install`."
    violations = ledger.index.violations()
    if void := {violation.entry for violation in without_conflicts(violations)}:
        yield f"The gate is shut by {count(len(void), 'void entry', 'void entries')}. See `gitproto verify`."
    if any(violation.code is Code.CONFLICT for violation in violations):
        yield "Two clones gave one task conflicting transitions. See `gitproto verify`."
    if unfinished(ledger):
        yield "A rollback was interrupted. `gitproto rollback confirm` finishes it."
    elif request := pending_request(ledger):
        yield f"A rollback to {request.one('Checkpoint')[:12]} waits for the human's `gitproto rollback confirm`."
