from typing import Annotated

from typer import Argument

from gitproto.cli.options import Json, Message, MessageFile, text_of
from gitproto.cli.output import present
from gitproto.task.protocol import ledger_here
from gitproto.task.waiver import waive
from gitproto.text import count


def command(
    revisions: Annotated[
        str | None,
        Argument(
            metavar="[RANGE]", help="OLD..NEW or one commit. The default is all that is uncovered on this branch."
        ),
    ] = None,
    message: Message = None,
    file: MessageFile = None,
    as_json: Json = False,
) -> None:
    """It needs the human key. The text says why."""
    commits = waive(ledger_here(), revisions, text_of(message, file, "reason"))
    present(as_json, {"waived": [commit.id for commit in commits]}, f"Waived {count(len(commits), 'commit')}.")
