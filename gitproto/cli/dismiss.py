from typing import Annotated

from typer import Argument

from gitproto.cli.options import Json, Message, MessageFile, text_of
from gitproto.cli.output import present
from gitproto.ledger.governing import dismiss
from gitproto.task.protocol import ledger_here
from gitproto.text import count


def command(
    entries: Annotated[list[str], Argument(metavar="ENTRY...", help="Ids, as `gitproto verify` prints them.")],
    message: Message = None,
    file: MessageFile = None,
    as_json: Json = False,
) -> None:
    """It needs the human key. The entries stay in the ledger, and count for nothing."""
    ids = dismiss(ledger_here(), entries, text_of(message, file, "reason")).all("Dismisses")
    present(as_json, {"dismissed": ids}, f"Dismissed {count(len(ids), 'entry', 'entries')}.")
