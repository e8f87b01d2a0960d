from typing import Annotated

from typer import Argument, Typer

from gitproto.cli.options import Json, Message, MessageFile, text_of
from gitproto.cli.output import listing, present, table
from gitproto.task.protocol import ledger_here
from gitproto.task.rollback import confirm as confirming
from gitproto.task.rollback import record

command = Typer()


@command.command()
def request(
    checkpoint: Annotated[str, Argument(metavar="CHECKPOINT", help="An id, as `gitproto status` prints it.")],
    message: Message = None,
    file: MessageFile = None,
    as_json: Json = False,
) -> None:
    """Ask the human for a rollback. It changes no file."""
    entry = record.request(ledger_here(), checkpoint, text_of(message, file, "reason"))
    facts = {"request": entry.id, "checkpoint": entry.one("Checkpoint")}
    present(as_json, facts, "Requested. Stop here, and ask the human to run `gitproto rollback confirm`.")


@command.command()
def confirm(
    checkpoint: Annotated[
        str | None, Argument(metavar="[CHECKPOINT]", help="The default is the requested one.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Restore the files, index and branch. It needs a terminal and the human key."""
    _show(confirming.confirm(ledger_here(), checkpoint), as_json)


@command.command()
def undo(as_json: Json = False) -> None:
    """Put back what the last rollback replaced, byte for byte."""
    _show(confirming.undo(ledger_here()), as_json)


def _show(done: confirming.RolledBack, as_json: bool) -> None:
    rows = [("saved", str(done.saved)), ("unignored", listing(done.no_longer_ignored))]
    headline = "The rollback is undone." if done.is_undo else "Rolled back. `gitproto rollback undo` puts it all back."
    present(as_json, done, headline, *table(rows))
