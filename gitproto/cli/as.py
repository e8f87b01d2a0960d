from typing import Annotated

from typer import Argument, Exit

from gitproto.errors import Refused, WrongUsage
from gitproto.ledger.key import Role
from gitproto.ledger.lending import run_as_reviewer
from gitproto.task.presence import attending
from gitproto.task.protocol import ledger_here


def command(
    role: Annotated[str, Argument(metavar="reviewer", help="The only role that is lent.")],
    program: Annotated[list[str], Argument(metavar="-- COMMAND...", help="The program and its arguments.")],
) -> None:
    """The key is held by a private ssh-agent, which ends with the program."""
    if role == Role.HUMAN:
        raise Refused("the human key is never lent", "run the command yourself, and type the passphrase")
    if role != Role.REVIEWER:
        raise WrongUsage(f"{role!r} is not a role that can be lent", "write `gitproto as reviewer -- COMMAND`")
    with attending((ledger := ledger_here()).repo):
        raise Exit(run_as_reviewer(ledger.policy, program))
