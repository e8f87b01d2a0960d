from gitproto.cli.output import say
from gitproto.demo import perform


def command() -> None:
    """It needs no account and asks nothing. It uses a temporary HOME, and leaves nothing behind."""
    perform(say)
