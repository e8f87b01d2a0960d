from typing import Annotated, Literal

from typer import Argument, Exit, Option

from gitproto.background import await_run, is_run
from gitproto.cli.options import Json, TaskName
from gitproto.cli.output import say
from gitproto.cli.status import show
from gitproto.ledger.key import Role
from gitproto.task.brief import wait
from gitproto.task.protocol import ledger_here
from gitproto.terminal import tell


def command(
    name: Annotated[str | None, Argument(metavar="ID", help="A run that was started with --detach, or a task.")] = None,
    timeout: Annotated[float, Option(metavar="S", min=0, help="Exit 75 after so many seconds.")] = 90,
    role: Annotated[
        Literal["worker", "reviewer"] | None,
        Option(help="Whose turn to wait for. The default is the reviewer's if you were lent that key."),
    ] = None,
    task: TaskName = None,
    as_json: Json = False,
) -> None:
    """It then prints the status, or the run's result."""
    if name and is_run(name):
        ended = await_run(name, timeout)
        tell("\n".join(ended.progress))
        say(*ended.output.splitlines())
        raise Exit(ended.status)
    show(wait(ledger_here(), name or task, Role(role) if role else None, timeout), as_json)
