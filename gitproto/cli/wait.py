from typing import Annotated, Literal

from typer import Option

from gitproto.cli.options import Json, TaskName
from gitproto.cli.status import show
from gitproto.ledger.key import Role
from gitproto.task.brief import wait
from gitproto.task.protocol import ledger_here


def command(
    timeout: Annotated[float, Option(metavar="S", min=0, help="Exit 75 after so many seconds.")] = 90,
    role: Annotated[
        Literal["worker", "reviewer"] | None,
        Option(help="Whose turn to wait for. The default is the reviewer's if you were lent that key."),
    ] = None,
    task: TaskName = None,
    as_json: Json = False,
) -> None:
    """It then prints the status."""
    show(wait(ledger_here(), task, Role(role) if role else None, timeout), as_json)
