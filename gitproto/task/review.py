"""What the reviewer does: run the checks and give a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gitproto.errors import Refused, WrongUsage
from gitproto.git.patch import Unshown
from gitproto.ledger.append import append, rehearse
from gitproto.ledger.entry import Draft, Event
from gitproto.ledger.key import Role
from gitproto.ledger.keyring import signer_for
from gitproto.ledger.signing import Signer
from gitproto.ledger.violation import Code, Violation, refusal
from gitproto.task.checks import run_checks
from gitproto.task.drafts import transition_draft, unused_finding_ids
from gitproto.task.protocol import TaskLedger, require_task, task_to_review
from gitproto.task.rules import PASSED
from gitproto.task.shell import Outcome
from gitproto.task.state import Finding, Severity, State, Task
from gitproto.task.viewing import require_objects, unshown_in
from gitproto.text import first_few, one_line

_MOST_UNSHOWN_TRAILERS = 100


@dataclass(frozen=True)
class Verdict:
    state: State
    report: str
    blocking: Sequence[str] = ()
    minor: Sequence[str] = ()
    close: Sequence[str] = ()
    done: Sequence[str] = ()
    model: str = ""


@dataclass(frozen=True)
class Reviewed:
    task: Task
    raised: Sequence[Finding]
    unshown: Sequence[Unshown]


def review(ledger: TaskLedger, task_name: str | None, verdict: Verdict) -> Reviewed:
    if not all(map(one_line, (*verdict.blocking, *verdict.minor))):
        raise WrongUsage("a finding is empty", "say where the fault is and what shows it")
    policy, task = ledger.policy, task_to_review(ledger, task_name)
    require_pending(task)
    hoped = dict.fromkeys(policy.checks, Outcome(PASSED, b""))
    rehearse(ledger, Role.REVIEWER, task, [*_check_drafts(task, hoped), *_verdict_drafts(task, verdict, [])])
    signer = signer_for(policy, Role.REVIEWER)
    if policy.checks:
        require_objects(ledger.repo, [task.submission.change.tree])
    return record(ledger, signer, task, run_checks(ledger.repo, policy, task.submission.change.tree), verdict)


def require_pending(task: Task) -> None:
    if task.state is not State.WORKER_DONE:
        violation = Violation(Code.SEQUENCE, f"the task is {task.state}")
        raise refusal(f"{task.id} does not await a verdict", "`gitproto wait` returns when one does", [violation])


def record(
    ledger: TaskLedger, signer: Signer, task: Task, outcomes: Mapping[str, Outcome], verdict: Verdict
) -> Reviewed:
    """Sign the checks' outcomes, and the verdict unless it approves in spite of them."""
    unshown = unshown_in(ledger.repo, task.submission)
    failed = {command: outcome for command, outcome in outcomes.items() if outcome.status != PASSED}
    is_refused = bool(failed) and verdict.state is State.APPROVED

    def plan() -> list[Draft]:
        now = require_task(ledger, task.id)
        if now.state is not State.WORKER_DONE or now.submission != task.submission:
            raise Refused(f"{task.id} moved on while it was reviewed", "read it again with `gitproto status`")
        return [*_check_drafts(now, outcomes), *([] if is_refused else _verdict_drafts(now, verdict, unshown))]

    append(ledger, signer, plan)
    if is_refused:
        raise _failed_checks(task, failed)
    after = require_task(ledger, task.id)
    return Reviewed(after, after.findings[len(task.findings) :], unshown)


def _check_drafts(task: Task, outcomes: Mapping[str, Outcome]) -> list[Draft]:
    return [
        Draft(
            Event.CHECK,
            f"{task.id}: check {'passed' if outcome.status == PASSED else 'failed'} in round {task.iteration}",
            {**task.submission.change.trailers, "Check": command, "Exit": outcome.status},
            task=task.id,
            iteration=task.iteration,
            evidence={"check.log": outcome.log},
        )
        for command, outcome in outcomes.items()
    ]


def _verdict_drafts(task: Task, verdict: Verdict, unshown: Sequence[Unshown]) -> list[Draft]:
    raised = [(Severity.BLOCKING, text) for text in verdict.blocking] + [
        (Severity.MINOR, text) for text in verdict.minor
    ]
    ids = unused_finding_ids(task.iteration, task.findings)
    change = task.submission.change.trailers | {"Model": verdict.model}
    trailers = {
        "Finding": tuple(str(Finding(name, *finding)) for finding, name in zip(raised, ids, strict=False)),
        "Closed": tuple(verdict.close),
        "Done": tuple(verdict.done),
        "Not-Shown": tuple(first_few([*map(str, unshown)], _MOST_UNSHOWN_TRAILERS)),
    }
    subject = f"{task.id}: reviewer's report for round {task.iteration}"
    report = Draft(Event.REPORT, subject, change, verdict.report, task.id, task.iteration)
    return [report, transition_draft(task, verdict.state, {**change, **trailers})]


def _failed_checks(task: Task, failed: Mapping[str, Outcome]) -> Refused:
    violations = [
        Violation(Code.CHECKS, f"check {name!r} failed (exit {each.status})") for name, each in failed.items()
    ]
    hint = "send it back with `gitproto review needs-fix -m TEXT --blocking TEXT`; the failure is on record"
    error = refusal(f"{task.id} cannot be approved: a check failed", hint, violations)
    error.details = [*error.details, *(f"| {line}" for line in next(iter(failed.values())).last_lines())]
    return error
