"""Joins the task protocol to the ledger, and finds the task that a command means."""

from pathlib import Path

from gitproto.errors import Refused, WrongUsage
from gitproto.files import lasting_id
from gitproto.git.repo import Repo
from gitproto.ledger.ledger import Ledger, open_ledger
from gitproto.ledger.replay import Rules
from gitproto.names import require_one
from gitproto.task import labels, rules
from gitproto.task.labels import Label
from gitproto.task.state import State, Task
from gitproto.text import some

TaskLedger = Ledger[Task]


class _TaskRules:
    step = staticmethod(rules.step)
    suspend = staticmethod(rules.suspend)
    labels = staticmethod(labels.labels)


RULES: Rules[Task] = _TaskRules()


def repo_here() -> Repo:
    return Repo(Path.cwd())


def ledger_here() -> TaskLedger:
    return open_ledger(repo_here(), RULES)


def worktree_id(repo: Repo) -> str:
    """A random name, which moves with the worktree and tells nobody its path."""
    return lasting_id(repo.git_dir / "gitproto/worktree", 0o644)


def tasks_labelled(ledger: TaskLedger, label: str, most: int = -1) -> list[Task]:
    """Newest first."""
    return ledger.states(ledger.index.labelled([label], most))


def own_task(ledger: TaskLedger) -> Task | None:
    """The task that was last started in this worktree."""
    return next(iter(tasks_labelled(ledger, Label.WORKTREE.of(worktree_id(ledger.repo)), 1)), None)


def require_closed(task: Task | None, how_to_go_on: str) -> None:
    """A worktree has one open task at most."""
    if task and task.state.is_open:
        hint = f"{how_to_go_on}, use another worktree, or ask the human to `gitproto cancel` it"
        raise Refused(f"the task {task.id} is still open in this worktree", hint)


def find_task(ledger: TaskLedger, name: str | None) -> Task | None:
    """The task with this id, or the only one that starts so. Without a name, this worktree's."""
    if name is None:
        return own_task(ledger)
    matches = ledger.index.owners_by_prefix(name)
    tasks = ledger.states([name] if name in matches else matches)
    require_one(name, [task.id for task in tasks], "a task", "`gitproto log` lists the tasks")
    return tasks[0]


def require_task(ledger: TaskLedger, name: str | None) -> Task:
    if task := find_task(ledger, name):
        return task
    raise Refused("no task was started in this worktree", "run `gitproto start GOAL`, or name a task with --task")


def worker_report(ledger: TaskLedger, task: Task) -> str:
    """The latest round's, or ""."""
    return ledger.body(task.submission.report.entry) if task.rounds and task.submission.report else ""


def review_report(ledger: TaskLedger, task: Task) -> str:
    return ledger.body(task.round.report.entry) if task.rounds and task.round.report else ""


def awaiting_review(ledger: TaskLedger) -> list[Task]:
    """In any worktree or clone, oldest first."""
    return tasks_labelled(ledger, Label.STATE.of(State.WORKER_DONE))[::-1]


def task_to_review(ledger: TaskLedger, name: str | None) -> Task:
    """The named task, else this worktree's if it awaits review, else the only one that does."""
    task = find_task(ledger, name)
    if task and (name or task.state is State.WORKER_DONE):
        return task
    waiting = awaiting_review(ledger)
    if len(waiting) > 1:
        raise WrongUsage(f"several tasks await review: {some([task.id for task in waiting])}", "choose one with --task")
    return waiting[0] if waiting else require_task(ledger, None)
