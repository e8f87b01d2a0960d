from typing import Annotated

from typer import Argument, Option

from gitproto.cli.options import Json, text_of
from gitproto.cli.output import present, table
from gitproto.task.protocol import ledger_here
from gitproto.task.worker import start


def command(
    goal: Annotated[str, Argument(metavar="GOAL", help="What is to be done.")],
    milestones: Annotated[
        list[str] | None, Option("--milestone", metavar="TEXT", help="A part that the reviewer must tick. Repeatable.")
    ] = None,
    as_json: Json = False,
) -> None:
    """It takes a first checkpoint. One task is open in each worktree."""
    task, checkpoint = start(ledger_here(), text_of([goal], None, "goal", is_optional=True), milestones or ())
    rows = [
        ("checkpoint", checkpoint.id[:12]),
        ("milestones", "\n".join(f"{milestone.id} {milestone.text}" for milestone in task.milestones)),
        ("inherited", "\n".join(map(str, task.findings))),
        ("next", "make the change, then gitproto submit -m REPORT"),
    ]
    facts = {"task": task.id, "checkpoint": checkpoint.id, "milestones": task.milestones, "findings": task.findings}
    present(as_json, facts, f"Started {task.id}.", *table(rows))
