from typer import Context, Typer

from gitproto.cli.options import Json
from gitproto.cli.output import present, say
from gitproto.harness import breaker

command = Typer()


@command.callback(invoke_without_command=True)
def show(context: Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        if opening := breaker.open_now():
            raise opening.refusal()
        present(as_json, {"open": False}, "The breaker is closed: paid calls may start.")


@command.command()
def close() -> None:
    """Let paid calls start again before the reset. It needs a person at a terminal."""
    breaker.close_by_hand()
    say("The breaker is closed.")
