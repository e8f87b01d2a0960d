"""What one repository's ledger has to report."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from gitproto.git.patch import plain_patches
from gitproto.ledger.entry import Entry, Event
from gitproto.ledger.violation import PRECONDITIONS, Code, Violation
from gitproto.task.chronicle import Line, lines_since
from gitproto.task.labels import Label
from gitproto.task.presence import reviewer_news
from gitproto.task.protocol import TaskLedger, awaiting_review
from gitproto.task.shell import Outcome
from gitproto.task.state import Finding, State, Task
from gitproto.text import shorten

_LONGEST_DIFF, _LONGEST_REPORT, _LOG_LINES = 40_000, 4000, 40


@dataclass(frozen=True)
class Approval:
    """An entry that says APPROVED. `unmet` has the cause for each precondition that it lacks."""

    entry: str
    task: str
    time: int
    unmet: Mapping[str, str]

    @property
    def preconditions(self) -> list[tuple[str, str]]:
        return [(code, self.unmet.get(code, "")) for code in dict.fromkeys([*PRECONDITIONS, *self.unmet])]


@dataclass(frozen=True)
class Need:
    """Something that waits for the human, and the command for it."""

    kind: str
    text: str
    next: str
    forged: Approval | None = None


@dataclass(frozen=True)
class CheckLog:
    round: int
    command: str
    exit: str
    log: str


@dataclass(frozen=True)
class Story:
    """A task. The reports, logs and diff are read only for the page."""

    id: str
    goal: str
    state: State
    rounds: int
    branch: str
    timeline: Sequence[Line]
    approvals: Sequence[Approval]
    findings: Sequence[Finding]
    worker_report: str = ""
    review_report: str = ""
    checks: Sequence[CheckLog] = ()
    diff: str = ""


@dataclass(frozen=True)
class Project:
    folder: str
    needs: Sequence[Need]
    stories: Sequence[Story] = ()
    waivers: Sequence[Line] = ()


def project_report(ledger: TaskLedger, since: int, is_detailed: bool) -> Project:
    """What waits for the human is listed however old it is."""
    voids = list(_void_entries(ledger))
    history = ledger.replay([*ledger.index.owners_since(since), *(entry.task for entry, _ in voids)])
    everything = lines_since(ledger, history, since)
    names = dict.fromkeys([*(line.task for line in everything), *(entry.task for entry, _ in voids)])
    tasks = [history.tracks[name].state for name in names if name in history.tracks]
    timelines, forged = defaultdict(list), defaultdict(list)
    for line in everything:
        timelines[line.task].append(line)
    needs = [_void(entry, faults) for entry, faults in voids]
    for need in needs:
        if need.forged:
            forged[need.forged.task].append(need.forged)
    stories = [_story(history.entries, task, timelines[task.id], forged[task.id]) for task in reversed(tasks)]
    if is_detailed:
        stories = list(_with_details(ledger, stories, tasks[::-1]))
    rejected = [
        Need("rejected", f"{task.id}: {shorten(task.goal, 100)}", f"gitproto status --task {task.id}")
        for task in tasks
        if task.state is State.REJECTED
    ]
    waivers = [line for line in everything if line.event == Event.WAIVE and not line.void]
    return Project(
        str(ledger.repo.top), [*_rollback_requests(ledger), *needs, *rejected, *_unreviewed(ledger)], stories, waivers
    )


def _void_entries(ledger: TaskLedger) -> Iterator[tuple[Entry, list[Violation]]]:
    faults = defaultdict(list)
    for violation in ledger.index.violations():
        faults[violation.entry].append(violation)
    return zip(ledger.entries(list(faults)), faults.values(), strict=True)


def _void(entry: Entry, faults: Sequence[Violation]) -> Need:
    mend, codes = f"gitproto dismiss {entry.id[:12]} -m WHY", ", ".join(dict.fromkeys(each.code for each in faults))
    text = f"{shorten(entry.subject, 100)} ({codes})"
    if faults[0].code is Code.CONFLICT:
        return Need("conflict", text, mend)
    if entry.one("State") != State.APPROVED and State.APPROVED not in entry.subject:
        return Need("void entry", text, mend)
    return Need(
        "forged approval", text, mend, Approval(entry.id, entry.task, entry.time, {v.code: v.message for v in faults})
    )


def _rollback_requests(ledger: TaskLedger) -> Iterator[Need]:
    for label in ledger.index.labels_from(Label.ROLLBACK.of("")):
        for entry in ledger.valid(ledger.index.labelled([label], 1)):
            if entry.event == Event.ROLLBACK_REQUEST:
                text = f"to {entry.one('Checkpoint')[:12]}: {shorten(ledger.body(entry.id), 200)}"
                yield Need("rollback request", text, "gitproto rollback confirm")


def _unreviewed(ledger: TaskLedger) -> Iterator[Need]:
    for task in awaiting_review(ledger):
        if news := reviewer_news(ledger.repo, task.submission.entry):
            yield Need("no verdict", f"{task.id}: {news}", f"gitproto review auto --task {task.id}")


def _story(entries: Mapping[str, Entry], task: Task, timeline: Sequence[Line], forged: list[Approval]) -> Story:
    verdicts = [each.verdict.entry for each in task.rounds if each.verdict and each.verdict.outcome == State.APPROVED]
    valid = [Approval(name, task.id, entries[name].time, {}) for name in verdicts]
    return Story(task.id, task.goal, task.state, task.iteration, task.branch, timeline, forged + valid, task.findings)


def _with_details(ledger: TaskLedger, stories: Sequence[Story], tasks: Sequence[Task]) -> Iterator[Story]:
    repo, submitted = ledger.repo, [task for task in tasks if task.rounds]
    changes = {task.id: (task.submission.change.base, task.submission.change.tree) for task in submitted}
    patches = plain_patches(repo, list(changes.values()))
    reports = {task.id: [task.submission.report, task.round.report] for task in submitted}
    bodies = ledger.bodies([each.entry for pair in reports.values() for each in pair if each])
    logs = repo.read([f"{c.entry}:check.log" for task in tasks for each in task.rounds for c in each.checks.values()])
    for story, task in zip(stories, tasks, strict=True):
        if not task.rounds:
            yield story
            continue
        worker, reviewer = (_cut(bodies[each.entry], _LONGEST_REPORT) if each else "" for each in reports[task.id])
        checks = [
            CheckLog(number, command, check.outcome, "\n".join(_tail(logs.get(f"{check.entry}:check.log", b""))))
            for number, each in enumerate(task.rounds, 1)
            for command, check in each.checks.items()
        ]
        diff = _cut(patches.get(changes[task.id], "The snapshot is not in this clone."), _LONGEST_DIFF)
        yield replace(story, worker_report=worker, review_report=reviewer, checks=checks, diff=diff)


def _tail(log: bytes) -> list[str]:
    return Outcome("", log[-400 * _LOG_LINES :]).last_lines(_LOG_LINES)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[{len(text) - most:,} more characters]"
