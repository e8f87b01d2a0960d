from typing import Annotated

from typer import Option, Typer

from gitproto.cli.output import say
from gitproto.errors import WrongUsage
from gitproto.git.hook import install_pre_push, install_pre_receive
from gitproto.ledger.pin import require_pin
from gitproto.ledger.verify import full_id
from gitproto.task.protocol import repo_here

command = Typer()


@command.command()
def install(
    root: Annotated[str | None, Option(metavar="ID", help="On a server: the root of the ledger to judge by.")] = None,
) -> None:
    """Mend this clone's pre-push hook or, with --root, install a server's pre-receive hook."""
    repo = repo_here()
    if root is not None:
        hook = install_pre_receive(repo, full_id(repo, root))
    elif repo.is_bare:
        raise WrongUsage(
            "a server must be told its ledger", "add --root with the id that `gitproto policy show` prints"
        )
    else:
        require_pin(repo)
        hook = install_pre_push(repo)
    say(f"Installed {hook}")
