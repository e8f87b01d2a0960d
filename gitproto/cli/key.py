from typing import Annotated, Literal

from typer import Argument, Option, Typer

from gitproto.cli.options import Json
from gitproto.cli.policy import print_policy
from gitproto.ledger.governing import add_key, remove_key
from gitproto.ledger.key import Role
from gitproto.task.protocol import ledger_here

command = Typer()
KeyName = Annotated[str, Argument(metavar="KEY", help="A key file, a public key's text, or a listed fingerprint.")]


@command.command()
def add(
    role: Annotated[Literal["worker", "reviewer", "human"], Argument(metavar="ROLE", case_sensitive=False)],
    key: KeyName,
    as_json: Json = False,
) -> None:
    """Let a key sign as worker, reviewer or human."""
    add_key(ledger := ledger_here(), Role(role), key)
    print_policy(ledger, as_json)


@command.command()
def retire(key: KeyName, as_json: Json = False) -> None:
    """Stop a key from signing. Its earlier entries stay valid."""
    remove_key(ledger := ledger_here(), key)
    print_policy(ledger, as_json)


@command.command()
def revoke(
    key: KeyName,
    first: Annotated[str, Option("--from", metavar="ENTRY", help="The first entry that is not to be believed.")],
    as_json: Json = False,
) -> None:
    """Retire a key and void what it signed, from one entry on."""
    remove_key(ledger := ledger_here(), key, first)
    print_policy(ledger, as_json)
