"""A model as the loop's worker: it plans milestones, and edits the work tree for one round."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from gitproto.agents.forms import TEXT, fill_in, form, id_of, one_of, prompt, ruled_once, several
from gitproto.errors import Refused
from gitproto.git.snapshot import take_snapshot
from gitproto.harness.call import Access, Request, Route, Tier
from gitproto.harness.caller import Caller
from gitproto.harness.runner import report_denials
from gitproto.loose import Loose
from gitproto.task.protocol import TaskLedger, review_report, worker_report
from gitproto.task.rules import PASSED
from gitproto.task.shell import Outcome
from gitproto.task.state import Task
from gitproto.task.worker import Handover, first_checkpoint, submit
from gitproto.terminal import tell
from gitproto.text import count, one_line, shorten

_MOST_MILESTONES = 8
_PLAN = form(milestones=several(TEXT))
_HANDOVER = form(answers=several(form(id=TEXT, why=TEXT, status=one_of("fixed", "disputed"))), report=TEXT)


def plan_milestones(ledger: TaskLedger, caller: Caller, routes: Sequence[Route], goal: str) -> list[str]:
    def faults(plan: Loose) -> Iterator[str]:
        texts = [one_line(each.text) for each in plan["milestones"]]
        if not 1 <= len(texts) <= _MOST_MILESTONES or not all(texts):
            yield f"there must be 1 to {_MOST_MILESTONES} milestones, and none empty"

    tell(f"Planning with {routes[0].name}.")
    text = prompt("plan", goal=goal, policy=ledger.policy, most=_MOST_MILESTONES)
    request = Request(text, ledger.repo.top, Access.READ, Tier.PLAN, schema=_PLAN)
    return [each.text for each in fill_in(caller, routes, request, faults)[0]["milestones"]]


def work_round(ledger: TaskLedger, caller: Caller, routes: Sequence[Route], allowed: Sequence[str], task: Task) -> None:
    """Edit, and submit."""
    policy, failed = ledger.policy, _failed_checks(ledger, task)
    has_work = task.blockers or failed or any(not each.is_done for each in task.milestones)
    if 0 < task.iteration < policy.min_rounds and not has_work:
        submit(ledger, task.id, Handover(worker_report(ledger, task)))
        return
    tell(f"Round {task.iteration + 1}: {routes[0].name} is working.")
    text = prompt(
        "work",
        task=task,
        policy=policy,
        failed=failed,
        findings=[finding for finding in task.findings if finding.is_open],
        review=review_report(ledger, task),
        last_report=worker_report(ledger, task),
    )
    # Claude Code judges each part of a compound command by itself.
    checks = [part.strip() for check in policy.checks for part in (check, *re.split(r"&&|\|\|?|;", check))]
    commands = [*allowed, *(rule for check in dict.fromkeys(checks) for rule in (check, f"{check} *"))]
    request = Request(text, ledger.repo.top, Access.EDIT, Tier.WORK, schema=_HANDOVER, commands=commands)
    filled, reply = fill_in(caller, routes, request, partial(_faults_of_handover, task))
    report_denials(reply)
    answers = {id_of(each): each for each in filled["answers"]}
    disputed = {name: each["why"].text for name, each in answers.items() if each["status"].text == "disputed"}
    before = task.submission.change.tree if task.rounds else first_checkpoint(ledger, task).one("Tree")
    if (now := take_snapshot(ledger.repo)).tree == before and not (disputed and task.rounds):
        details = [
            f"it said: {shorten(filled['report'].text, 400)}",
            *(f"denied: {each}" for each in reply.denials[:10]),
        ]
        hint = "allow what it needs with agents.allow in the settings, then run `gitproto loop` to go on"
        raise Refused(f"the worker changed nothing, so {task.id} stays {task.state}", hint, details=details)
    fixed = [name for name in answers if name not in disputed]
    done = submit(ledger, task.id, Handover(filled["report"].text, fixed, disputed, model=reply.model), now)
    tell(f"Submitted round {done.task.iteration}: {count(len(done.files), 'file')}.")


def _faults_of_handover(task: Task, filled: Loose) -> Iterator[str]:
    if not filled["report"].text.strip():
        yield "`report` is empty"
    answered = {id_of(each) for each in filled["answers"]}
    due = [finding.id for finding in task.findings if finding.blocks or (finding.is_open and finding.id in answered)]
    yield from ruled_once(filled["answers"], due, "answers")
    if any(each["status"].text == "disputed" and not one_line(each["why"].text) for each in filled["answers"]):
        yield "a dispute gives no reason"


def _failed_checks(ledger: TaskLedger, task: Task) -> dict[str, Outcome]:
    failed = {name: each for name, each in task.round.checks.items() if each.outcome != PASSED} if task.rounds else {}
    logs = ledger.repo.read([f"{each.entry}:check.log" for each in failed.values()])
    return {name: Outcome(each.outcome, logs.get(f"{each.entry}:check.log", b"")) for name, each in failed.items()}
