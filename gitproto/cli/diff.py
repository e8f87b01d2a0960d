from typing import Annotated

from typer import Option

from gitproto.cli.options import Json, TaskName
from gitproto.cli.output import emit, say
from gitproto.task.protocol import ledger_here, task_to_review
from gitproto.task.viewing import sections_of


def command(
    since_last_round: Annotated[
        bool, Option("--since-last-round", help="Show only what changed after the round before.")
    ] = False,
    task: TaskName = None,
    as_json: Json = False,
) -> None:
    """No setting, attribute or diff driver of the repository's has a say in it."""
    ledger = ledger_here()
    found = task_to_review(ledger, task)
    sections = sections_of(ledger, found, since_last_round)
    if as_json:
        emit({"task": found.id, "sections": sections})
        return
    say(f"# {found.id}", "".join(map(str, sections)).removesuffix("\n"))
