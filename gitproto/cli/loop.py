from dataclasses import replace
from typing import Annotated

from typer import Argument

from gitproto.agents.loop import hire, run_loop, task_to_resume
from gitproto.agents.reviewer import unlock_reviewer
from gitproto.cli.detaching import here_or_detached
from gitproto.cli.model_options import MaxCost, WorkerModel
from gitproto.cli.options import Detach, Json, MessageFile, ReviewerModel, text_of
from gitproto.cli.output import present, table
from gitproto.harness.caller import Caller
from gitproto.settings import load_settings
from gitproto.task.presence import watcher_of
from gitproto.task.protocol import ledger_here
from gitproto.terminal import tell


def command(
    goal: Annotated[str | None, Argument(metavar="GOAL", help="Without one, this worktree's task is resumed.")] = None,
    file: MessageFile = None,
    worker: WorkerModel = None,
    reviewer: ReviewerModel = None,
    max_cost: MaxCost = None,
    detach: Detach = False,
    as_json: Json = False,
) -> None:
    """It plans, edits, reviews and commits, and never pushes. Run it again to resume."""
    goal = text_of([goal] if goal else None, file, "goal") if file else goal
    ledger, settings = ledger_here(), load_settings()
    task_to_resume(ledger, goal)
    crew = hire(settings, worker, reviewer)
    if watcher := watcher_of(ledger.repo):
        tell(f"The reviewer that is watching ({watcher.model}) gives the verdicts.")
        if max_cost is not None:
            tell("Its calls count towards --max-cost, but a worker cannot limit them: the last may go past it.")
    else:
        crew = replace(crew, reviewer=unlock_reviewer(ledger, settings, reviewer, crew.worker[0], detach))

    def action() -> None:
        done = run_loop(ledger_here(), crew, Caller(settings.limits, most_usd=max_cost, is_patient=True), goal)
        present(as_json, done, str(done), *table([("next", "git push")]))

    here_or_detached("loop", action, detach, as_json)
