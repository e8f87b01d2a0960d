"""The task protocol as one pure function, which both refuses a command and judges history.

Invariants:
- `step` reads nothing but its arguments and changes none of them.
- It reports every violation, not only the first.
- Findings and milestones change only in a start or a transition.
- The ledger has checked the signature, the key's role against the Role trailer, and Previous.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gitproto.ledger.entry import Entry, Event
from gitproto.ledger.key import Role
from gitproto.ledger.policy import Policy
from gitproto.ledger.violation import Code, Violation
from gitproto.task.state import Change, Evidence, Finding, Milestone, Round, Severity, State, Submission, Task

PASSED = "0"
VERDICTS = (State.APPROVED, State.NEEDS_FIX, State.REJECTED)

_TASK_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,38}")
_OBJECT_IDS = re.compile(r"[0-9a-f]{40,64}(?:[ \n][0-9a-f]{40,64})*")
_FINDING = re.compile(r"(R\d{1,3}-\d{1,6}) (blocking|minor) (.+)")
_APPROVAL_SUBJECT = re.compile(r"(?:\S+ )?APPROVED")
_ID_TRAILERS = {"Base-Tree", "Tree", "Index-Tree", "Head", "Base-Commit", "Upstream", "Commit", "Checkpoint", "Waived"}
_EVENT_ROLES: dict[str, tuple[Role, ...]] = {
    Event.START: (Role.WORKER,),
    Event.CHECKPOINT: (Role.WORKER, Role.HUMAN),
    Event.REPORT: (Role.WORKER, Role.REVIEWER),
    Event.CHECK: (Role.REVIEWER,),
    Event.ROLLBACK_REQUEST: (Role.WORKER,),
    Event.ROLLBACK: (Role.HUMAN,),
    Event.WAIVE: (Role.HUMAN,),
}
_TRANSITION_ROLES: dict[str, tuple[Role, ...]] = {
    State.WORKER_DONE: (Role.WORKER,),
    **dict.fromkeys(VERDICTS, (Role.REVIEWER,)),
    **dict.fromkeys((State.CANCELLED, State.IDLE), (Role.HUMAN,)),
}
_OUTSIDE_TASKS = (Event.ROLLBACK_REQUEST, Event.ROLLBACK, Event.WAIVE)


def step(task: Task | None, entry: Entry, policy: Policy) -> Task | list[Violation] | None:
    """The task after this entry (None outside a task), or every violation."""
    return [*_malformed(entry), *_unmet(task, entry, policy)] or _after(task, entry)


def suspend(task: Task) -> Task:
    return replace(task, state=State.CONFLICT)


def _malformed(entry: Entry) -> Iterator[Violation]:
    event, state = entry.event, entry.one("State")
    roles = _TRANSITION_ROLES.get(state) if event == Event.TRANSITION else _EVENT_ROLES.get(event)
    if roles is None:
        yield Violation(Code.FORMAT, f"{f'{event} {state}'.strip()!r} is not part of the protocol")
    elif entry.role not in roles:
        yield Violation(Code.ROLE, f"{state or event} is for the {' or the '.join(roles)} to sign, not {entry.role!r}")
    if state != State.APPROVED and _APPROVAL_SUBJECT.match(entry.subject):
        yield Violation(Code.FORMAT, "its subject says APPROVED and its trailers do not")
    for name in sorted(_ID_TRAILERS & entry.trailers.keys()):
        if not _OBJECT_IDS.fullmatch(entry.trailers[name]):
            yield Violation(Code.FORMAT, f"{name} is not an object id")


def _unmet(task: Task | None, entry: Entry, policy: Policy) -> Iterator[Violation]:
    event, state = entry.event, entry.one("State")
    if event == Event.CHECKPOINT and not entry.one("Tree"):
        yield Violation(Code.TREE, "it names no snapshot")
    if event in _OUTSIDE_TASKS or (event == Event.CHECKPOINT and not entry.task):
        if entry.task:
            yield Violation(Code.FORMAT, f"a {event} belongs to no task")
    elif event == Event.START:
        yield from _unmet_by_start(task, entry)
    elif state in VERDICTS:
        yield from _unmet_by_verdict(task, entry, policy)
    elif task is None:
        yield Violation(Code.SEQUENCE, "its task was never started")
    elif state == State.WORKER_DONE:
        yield from _unmet_by_submission(task, entry)
    else:
        yield from _out_of_turn(task, entry)


def _unmet_by_start(task: Task | None, start: Entry) -> Iterator[Violation]:
    if task is not None:
        yield Violation(Code.SEQUENCE, "the task was started before")
    if not _TASK_ID.fullmatch(start.task) or start.trailers.get("State", State.IDLE) != State.IDLE:
        yield Violation(Code.FORMAT, "a start needs a plain task id and the state IDLE")
    yield from _wrong_iteration(start, 0)
    yield from _unfit_findings((), start)


def _out_of_turn(task: Task, entry: Entry) -> Iterator[Violation]:
    """For checkpoints, reports, checks and the human's transitions."""
    state, iterations = entry.one("State"), [task.iteration]
    if state == State.CANCELLED:
        in_turn = task.state is not State.CANCELLED
    elif state == State.IDLE or entry.role == Role.REVIEWER:
        in_turn = task.state is State.WORKER_DONE
    else:
        in_turn = task.state.is_open
        if task.state.turn is Role.WORKER:
            iterations.append(task.iteration + 1)
    if not in_turn:
        yield Violation(Code.SEQUENCE, f"the task is {task.state}")
    yield from _wrong_iteration(entry, *iterations)


def _unmet_by_submission(task: Task, submission: Entry) -> Iterator[Violation]:
    if task.state not in (State.IDLE, State.NEEDS_FIX):
        yield Violation(Code.SEQUENCE, f"the task is {task.state}; only IDLE and NEEDS_FIX can be submitted")
    yield from _wrong_iteration(submission, task.iteration + 1)
    if not submission.one("Tree") or not submission.one("Base-Tree"):
        yield Violation(Code.TREE, "it names no snapshot and base")
    answers = _answers(submission)
    yield from _not_open(task, answers)
    for finding in task.blockers:
        if finding.id not in answers:
            yield Violation(Code.FINDINGS, f"{finding.id} needs `--fixed {finding.id}` or `--dispute {finding.id}=WHY`")


def _unmet_by_verdict(task: Task | None, verdict: Entry, policy: Policy) -> Iterator[Violation]:
    state = verdict.one("State")
    if task is None or task.state is not State.WORKER_DONE:
        yield Violation(Code.SEQUENCE, f"the task is {task.state if task else 'unknown'}; nothing awaits a verdict")
        # Whatever an earlier round held was used up by that round's verdict.
        nothing = Round(Submission("", 0, _change(verdict), (), (), (), (), None, None))
        task = replace(task or Task("", "", "", "", (), ()), rounds=(nothing,))
    else:
        yield from _wrong_iteration(verdict, task.iteration)
        if state == State.NEEDS_FIX and task.iteration >= policy.max_rounds:
            yield Violation(
                Code.ITERATION, f"round {task.iteration} is the last, so it must end in APPROVED or REJECTED"
            )
        if state == State.APPROVED and not policy.min_rounds <= task.iteration <= policy.max_rounds:
            limits = f"{policy.min_rounds} to {policy.max_rounds}"
            yield Violation(
                Code.ITERATION, f"this is round {task.iteration}, and the policy approves in rounds {limits}"
            )
    if task.round.report is None:
        yield Violation(Code.REVIEW_REPORT, "this round has no report by the reviewer")
    if _change(verdict) != task.submission.change:
        yield Violation(Code.TREE, "the verdict names another snapshot or base than the submission")
    yield from _unfit_findings(task.findings, verdict)
    yield from _not_open(task, verdict.all("Closed"))
    for name in sorted(set(verdict.all("Done")) - {milestone.id for milestone in task.milestones}):
        yield Violation(Code.MILESTONES, f"the task has no milestone {name}")
    if state == State.APPROVED:
        yield from _unmet_by_approval(_ruled(task, verdict), policy)


def _unmet_by_approval(task: Task, policy: Policy) -> Iterator[Violation]:
    submission, checks = task.submission, task.round.checks
    if submission.checkpoint is None:
        yield Violation(Code.CHECKPOINT, "the submission has no checkpoint")
    if submission.report is None:
        yield Violation(Code.WORKER_REPORT, "the submission has no report by the worker")
    for evidence in (submission.checkpoint, submission.report, task.round.report, *map(checks.get, policy.checks)):
        if evidence and evidence.change != submission.change:
            yield Violation(Code.TREE, f"{evidence.entry[:12]} names another snapshot or base than the submission")
    for command in policy.checks:
        if command not in checks or (checks[command].outcome, checks[command].change) != (PASSED, submission.change):
            yield Violation(Code.CHECKS, f"check {command!r} has not passed on this snapshot in this round")
    for finding in task.blockers:
        yield Violation(Code.FINDINGS, f"the blocking finding {finding.id} is open")
    for milestone in task.milestones:
        if not milestone.is_done:
            yield Violation(Code.MILESTONES, f"the reviewer has not ticked {milestone.id}")


def _wrong_iteration(entry: Entry, *allowed: int) -> Iterator[Violation]:
    if entry.number("Iteration") not in allowed:
        yield Violation(Code.ITERATION, f"its iteration is {entry.one('Iteration')!r} where {allowed[0]} is due")


def _not_open(task: Task, ids: Iterable[str]) -> Iterator[Violation]:
    for name in sorted(set(ids) - {finding.id for finding in task.findings if finding.is_open}):
        yield Violation(Code.FINDINGS, f"{name} is not an open finding")


def _unfit_findings(earlier: Sequence[Finding], entry: Entry) -> Iterator[Violation]:
    ids = [finding.id for finding in (*earlier, *_raised(entry))]
    if len(set(ids)) != len(earlier) + len(entry.all("Finding")):
        yield Violation(Code.FINDINGS, "each finding needs an unused id, a severity and a text")


def _after(task: Task | None, entry: Entry) -> Task | None:
    event, state = entry.event, entry.one("State")
    if event == Event.START:
        milestones = tuple(Milestone(f"M{number}", text) for number, text in enumerate(entry.all("Milestone"), 1))
        return Task(
            entry.task, entry.one("Goal"), entry.one("Branch"), entry.one("Worktree"), milestones, _raised(entry)
        )
    if task is None:
        return None
    if state == State.WORKER_DONE:
        return _submitted(task, entry)
    if state == State.CANCELLED:
        return replace(task, state=State.CANCELLED)
    if state == State.IDLE:  # The human withdrew the submission, which gives its round back.
        return replace(task, state=State.IDLE, rounds=task.rounds[:-1])
    evidence = Evidence(entry.id, _change(entry), state or entry.one("Exit"))
    if state:
        return replace(
            _ruled(task, entry), state=State(state), rounds=_last(task, replace(task.round, verdict=evidence))
        )
    if event == Event.CHECK:
        checks = {**task.round.checks, entry.one("Check"): evidence}
        return replace(task, rounds=_last(task, replace(task.round, checks=checks)))
    if entry.role == Role.REVIEWER:
        return replace(task, rounds=_last(task, replace(task.round, report=evidence)))
    if entry.number("Iteration") == task.iteration:
        return task
    return replace(task, report=evidence) if event == Event.REPORT else replace(task, checkpoint=evidence)


def _submitted(task: Task, entry: Entry) -> Task:
    submission = Submission(
        entry.id,
        entry.time,
        _change(entry),
        bases=entry.all("Base-Commit"),
        upstream=entry.all("Upstream"),
        kept_commits=entry.all("Commit"),
        touches=entry.all("Touches"),
        checkpoint=task.checkpoint,
        report=task.report,
    )
    answers = _answers(entry)
    findings = tuple(replace(old, answer=answers[old.id]) if old.id in answers else old for old in task.findings)
    rounds = (*task.rounds, Round(submission))
    return replace(task, state=State.WORKER_DONE, rounds=rounds, findings=findings, checkpoint=None, report=None)


def _ruled(task: Task, verdict: Entry) -> Task:
    """The task with this verdict's findings raised and closed, and its milestones ticked."""
    closed, done = set(verdict.all("Closed")), set(verdict.all("Done"))
    findings = (*(replace(old, is_open=False) if old.id in closed else old for old in task.findings), *_raised(verdict))
    milestones = tuple(replace(old, is_done=True) if old.id in done else old for old in task.milestones)
    return replace(task, findings=findings, milestones=milestones)


def _last(task: Task, latest: Round) -> tuple[Round, ...]:
    return (*task.rounds[:-1], latest)


def _change(entry: Entry) -> Change:
    return Change(entry.one("Base-Tree"), entry.one("Tree"))


def _raised(entry: Entry) -> tuple[Finding, ...]:
    parsed = map(_FINDING.fullmatch, entry.all("Finding"))
    return tuple(Finding(found[1], Severity(found[2]), found[3]) for found in parsed if found)


def _answers(submission: Entry) -> dict[str, str]:
    disputes = (line.partition(" ") for line in submission.all("Disputed"))
    return dict.fromkeys(submission.all("Fixed"), "fixed") | {name: f"disputed: {why}" for name, _, why in disputes}
