from typing import Annotated

from typer import Argument, Option

from gitproto.cli.options import Json
from gitproto.cli.output import present
from gitproto.ledger.sync import trust
from gitproto.task.protocol import RULES, repo_here


def command(
    root: Annotated[str, Argument(metavar="ROOT", help="The full id that `gitproto policy show` prints.")],
    remote: Annotated[str | None, Argument(metavar="[REMOTE]", help="The default is where `git push` goes.")] = None,
    replacing: Annotated[bool, Option("--replace", help="Archive this clone's ledger and change the pin.")] = False,
    as_json: Json = False,
) -> None:
    """It fetches the whole ledger and installs the push gate. Get the root from a person, not from the remote."""
    ledger = trust(repo_here(), RULES, root, remote, replacing)
    present(
        as_json, {"root": ledger.root, "tip": ledger.tip}, f"Pinned {ledger.root[:12]} and installed the push gate."
    )
