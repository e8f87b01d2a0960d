"""Drives a worker and a reviewer from a goal to a commit. Its only state is the ledger, so it can resume."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from gitproto.agents.reviewer import Reviewer, job_of, review_headless, reviewer_routes
from gitproto.agents.worker import plan_milestones, work_round
from gitproto.errors import EnvironmentFailure, NotYet, Refused, WrongUsage
from gitproto.git.snapshot import take_snapshot
from gitproto.harness.call import Provider, Route, Tier
from gitproto.harness.caller import Caller
from gitproto.harness.login import billing, require_login
from gitproto.harness.routes import routes_for
from gitproto.ledger.following import changes_of
from gitproto.locks import locked_if_free
from gitproto.settings import Settings
from gitproto.task.commit import approved_here, commit
from gitproto.task.presence import NO_REVIEWER, attending, watcher_of
from gitproto.task.protocol import TaskLedger, own_task, require_closed, require_task, worker_report
from gitproto.task.state import State, Task
from gitproto.task.worker import new_task_id, start
from gitproto.terminal import tell
from gitproto.text import one_line, shorten, some, usd


@dataclass(frozen=True)
class Crew:
    """With no `reviewer` of its own, the loop relies on one that is watching."""

    planner: Sequence[Route]
    worker: Sequence[Route]
    allowed: Sequence[str]
    reviewer: Reviewer | None = None


@dataclass(frozen=True)
class Finished:
    task: str
    state: State
    rounds: int
    commit: str
    usd: float

    def __str__(self) -> str:
        cost = usd(self.usd)
        return f"{self.task} was approved in round {self.rounds} and is committed as {self.commit[:12]}, for {cost}."


def hire(settings: Settings, worker: str | None, reviewer: str | None) -> Crew:
    """A missing login shows here, before anything is spent."""
    workers, planners = routes_for(settings, Tier.WORK, worker), routes_for(settings, Tier.PLAN)
    if not (workers := [route for route in workers if route.provider is not Provider.ENDPOINT]):
        raise WrongUsage("an endpoint has no tools, so it cannot be the worker", "name a Claude or Codex model")
    require_login(workers[0])
    if planners[0].provider is not workers[0].provider and not billing(planners[0]):
        planners = reviewer_routes(settings, reviewer, workers[0])
    return Crew(planners, workers, settings.agents.allow)


def task_to_resume(ledger: TaskLedger, goal: str | None) -> Task | None:
    """None if the goal is to start a new one, which takes a clean work tree."""
    task = own_task(ledger)
    if task and (goal is None or task.goal == one_line(goal)) and _is_unfinished(ledger, task):
        return task
    if not one_line(goal or ""):
        raise WrongUsage("there is no goal, and no task to resume in this worktree", "run `gitproto loop GOAL`")
    require_closed(task, "resume it with `gitproto loop`")
    now = take_snapshot(repo := ledger.repo)
    if changed := [change.path for change in repo.changes(repo.tree_of(now.head), now.tree)]:
        hint = "commit, stash or ignore them; or include them, with `gitproto start GOAL` and then `gitproto loop`"
        raise Refused(f"the loop would commit your own changes too: {some(changed, 10)}", hint)
    return None


def _is_unfinished(ledger: TaskLedger, task: Task) -> bool:
    """A loop may be killed before its commit, or just after it."""
    if task.state is not State.APPROVED:
        return task.state.is_open
    head = ledger.repo.resolve("HEAD")
    return ledger.repo.tree_of(head) == task.submission.change.tree or approved_here(ledger, task, head).awaits_commit


def run_loop(ledger: TaskLedger, crew: Crew, caller: Caller, goal: str | None) -> Finished:
    """It never pushes."""
    with locked_if_free(ledger.repo.git_dir / "gitproto/loop.lock") as is_ours:
        if not is_ours:
            raise NotYet("locked", "a loop is running in this worktree", "follow it with `gitproto status`")
        with attending(ledger.repo) if crew.reviewer else nullcontext():
            task = task_to_resume(ledger, goal)
            name = task.id if task else new_task_id(goal or "")
            caller = replace(caller, job=job_of(name))
            if task is None and goal:
                start(ledger, goal, plan_milestones(ledger, caller, crew.planner, goal), name)
            tell(f"{'Resuming' if task else 'Started'} {name}.")
            return _finish(ledger, _rounds(ledger, crew, caller, name), caller)


def _rounds(ledger: TaskLedger, crew: Crew, caller: Caller, name: str) -> Task:
    while True:
        ledger.refresh()
        task = require_task(ledger, name)
        if task.state in (State.IDLE, State.NEEDS_FIX):
            work_round(ledger, caller, crew.worker, crew.allowed, task)
        elif task.state is not State.WORKER_DONE:
            return task
        elif watcher_of(ledger.repo):
            _await_watcher(ledger, task)
        elif crew.reviewer:
            ruled = review_headless(ledger, crew.reviewer, caller, task)
            tell("\n  ".join([f"Round {task.iteration}: {ruled.task.state}.", *map(str, ruled.raised)]))
        else:
            raise NotYet("locked", f"{task.id} awaits a verdict, and the reviewer has stopped", NO_REVIEWER)


def _await_watcher(ledger: TaskLedger, task: Task) -> None:
    tell("Waiting for the reviewer that is watching.")
    for _ in changes_of(ledger, float("inf"), patience=2):
        if (watcher := watcher_of(ledger.repo)) is None or require_task(ledger, task.id) != task:
            return
        if cause := watcher.given_up.get(task.submission.entry):
            raise EnvironmentFailure(
                f"the reviewer could not review {task.id}: {cause}", "see `gitproto review status`"
            )


def _finish(ledger: TaskLedger, task: Task, caller: Caller) -> Finished:
    if task.state is not State.APPROVED:
        facts = {"task": task.id, "state": task.state, "rounds": task.iteration}
        hint = f"the work is still in the work tree; read `gitproto status --task {task.id}`"
        raise Refused(
            f"{task.id} ended {task.state} in round {task.iteration}",
            hint,
            details=[*map(str, task.blockers)],
            facts=facts,
        )
    if approved_here(ledger, task, ledger.repo.resolve("HEAD")).awaits_commit:
        subject, report = shorten(task.goal, 72), worker_report(ledger, task)
        commit(ledger, task.id, "\n\n".join([subject, *([] if subject == task.goal else [task.goal]), report]))
    return Finished(task.id, task.state, task.iteration, ledger.repo.resolve("HEAD"), caller.spent())
