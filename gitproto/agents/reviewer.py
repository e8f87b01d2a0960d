"""The headless reviewer: runs the checks, has a fresh read-only model read the change, and signs what follows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from gitproto.agents import opinion
from gitproto.agents.forms import Schema, fill_in, prompt
from gitproto.agents.parts import LARGEST_PART, divide
from gitproto.errors import Refused
from gitproto.git.checkout import checked_out
from gitproto.harness.call import Access, Effort, Provider, Request, Route, Tier
from gitproto.harness.caller import Caller
from gitproto.harness.login import billing, require_login
from gitproto.harness.routes import route_named, routes_for
from gitproto.ledger.keyring import unattended_reviewer
from gitproto.ledger.pin import clone_folder
from gitproto.ledger.signing import Signer
from gitproto.locks import locked
from gitproto.loose import Loose
from gitproto.settings import Settings, Tiers
from gitproto.task.checks import run_checks
from gitproto.task.protocol import TaskLedger, require_task, worker_report
from gitproto.task.review import Reviewed, Verdict, record, require_pending
from gitproto.task.rules import PASSED
from gitproto.task.shell import Outcome
from gitproto.task.state import Severity, Task
from gitproto.task.viewing import require_objects, sections_of
from gitproto.terminal import tell
from gitproto.text import count

_MOST_PARTS = 100


@dataclass(frozen=True)
class Reviewer:
    """Everything about a review is settled here, when the key is unlocked. A worker has no say in it."""

    signer: Signer
    routes: Sequence[Route]

    @property
    def name(self) -> str:
        return self.routes[0].name


def reviewer_with(
    settings: Settings, unlock: Callable[[], Signer], model: str | None, worker: Route | None
) -> Reviewer:
    """A missing login shows before the passphrase is asked for."""
    routes = reviewer_routes(settings, model, worker)
    require_login(routes[0])
    return Reviewer(unlock(), routes)


def unlock_reviewer(
    ledger: TaskLedger, settings: Settings, model: str | None, worker: Route | None = None, detaches: bool = False
) -> Reviewer:
    return reviewer_with(settings, partial(unattended_reviewer, ledger.policy, detaches), model, worker)


def reviewer_routes(settings: Settings, model: str | None, worker: Route | None) -> list[Route]:
    """The plan tier, and another vendor than the worker's if one is set up."""
    routes = routes_for(settings, Tier.PLAN, model)
    if model:
        return routes
    vendor = (worker or routes_for(settings, Tier.WORK)[0]).provider
    offered = [*routes, *([route_named(settings, Provider.CODEX)] if settings.tiers.plan == Tiers.plan else [])]
    if billing(routes[0]):
        offered = [route for route in offered if route.provider is not vendor]
    chosen = next(filter(billing, offered), routes[0])
    return routes[routes.index(chosen) :] if chosen in routes else [chosen]


def job_of(task: str) -> str:
    return f"task {task}"


def review_headless(ledger: TaskLedger, reviewer: Reviewer, caller: Caller, task: Task) -> Reviewed:
    """If the model cannot give an opinion, nothing is signed and no round is used."""
    require_pending(task)
    require_objects(ledger.repo, [task.submission.change.tree])
    with locked(clone_folder(ledger.repo) / f"reviews/{task.submission.entry}.lock"):
        ledger.refresh()
        if (now := require_task(ledger, task.id)) == task:
            return _review(ledger, reviewer, caller, task)
    tell("It was settled meanwhile.")
    return Reviewed(now, now.findings[len(task.findings) :], ())


def _review(ledger: TaskLedger, reviewer: Reviewer, caller: Caller, task: Task) -> Reviewed:
    tell(f"Reviewing round {task.iteration} of {task.id} with {reviewer.name}.")
    outcomes = run_checks(ledger.repo, ledger.policy, task.submission.change.tree)
    with checked_out(ledger.repo, task.submission.change.tree) as checkout:  # The checks may have changed theirs.
        verdict = _consult(ledger, reviewer, replace(caller, job=job_of(task.id)), task, outcomes, checkout)
    return record(ledger, reviewer.signer, task, outcomes, verdict)


def _consult(
    ledger: TaskLedger, reviewer: Reviewer, caller: Caller, task: Task, outcomes: Mapping[str, Outcome], checkout: Path
) -> Verdict:
    sections = sections_of(ledger, task, since_last_round=False)
    parts = divide("".join(map(str, sections)))
    if len(parts) > _MOST_PARTS:
        raise Refused(f"the diff would take {len(parts)} calls to review", "split the task, or review it by hand")
    failed = [command for command, outcome in outcomes.items() if outcome.status != PASSED]
    facts = {
        "task": task,
        "policy": ledger.policy,
        "report": worker_report(ledger, task),
        "outcomes": outcomes,
        "earlier": [finding for finding in task.findings if finding.is_open],
        "files": list(dict.fromkeys(path for section in sections for path in section.patch.files)),
    }

    def request(text: str, schema: Schema) -> Request:
        instructions = prompt("reviewer")
        return Request(text, checkout, Access.READ, Tier.PLAN, Effort.HIGH, instructions=instructions, schema=schema)

    read: list[Loose] = []
    for number, part in enumerate(parts if len(parts) > 1 else (), 1):
        tell(f"Part {number} of {count(len(parts), 'part')}.")
        text = prompt("review-part", **facts, part=part, number=number, total=len(parts))
        read.append(fill_in(caller, reviewer.routes, request(text, opinion.PART), opinion.faults_of_part)[0])
    text = prompt(
        "review",
        **facts,
        diff="" if read else parts[0].text,
        summaries=[part["summary"].text for part in read],
        found=[f"{severity}: {text}" for severity in Severity for text in opinion.findings_in(read, severity)],
        news=_since_last_round(ledger, task),
    )
    faults = partial(opinion.faults_of_opinion, task, read, bool(failed))
    filled, reply = fill_in(caller, reviewer.routes, request(text, opinion.OPINION), faults)
    return opinion.verdict_of(task, ledger.policy, filled, read, failed, reply.model)


def _since_last_round(ledger: TaskLedger, task: Task) -> str:
    """Only an aid: the whole change is reviewed in any case."""
    if task.iteration < 2 or not ledger.repo.has(task.rounds[-2].submission.change.tree):
        return ""
    [section] = sections_of(ledger, task, since_last_round=True)
    if len(text := str(section)) <= LARGEST_PART // 2:
        return text if section.patch.files else "Nothing changed."
    return "Too much to repeat here, in these files:\n" + "\n".join(section.patch.files[:500])
