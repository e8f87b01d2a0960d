"""The table of commands, and the one place where errors become exit codes."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from gitproto.cli.output import emit
from gitproto.errors import EnvironmentFailure, GitprotoError
from gitproto.terminal import tell
from gitproto.text import one_line

# Each has a module of its name, whose `command` is a function or a group. Only the one that runs is imported.
COMMANDS = {
    "demo": "See it work, in a temporary repository.",
    "init": "Start a ledger here and install the push gate.",
    "start": "Begin a task.",
    "checkpoint": "Record the work tree, to roll back to.",
    "submit": "Hand the work tree in for review.",
    "review": "Run the checks and give a verdict.",
    "commit": "Put the approved change on the branch.",
    "status": "Show the task and the next command.",
    "diff": "Show the change under review.",
    "wait": "Return when it is your turn.",
    "log": "Show what happened, a line for each round.",
    "verify": "Replay the whole ledger and name what is void.",
    "waive": "Sign for commits that nobody reviewed.",
    "dismiss": "Acknowledge void or conflicting entries.",
    "cancel": "End a task, or withdraw its approval.",
    "rollback": "Go back to a checkpoint, deleting nothing.",
    "as": "Lend the reviewer key to one program.",
    "sync": "Exchange the ledger with a remote.",
    "trust": "Pin a ledger in this clone.",
    "policy": "Show or change the policy.",
    "key": "Add, retire or revoke a key.",
    "signers": "Print git's allowed-signers file.",
    "gate": "Judge commits, for a hook or for CI.",
    "hook": "Install the gate as a git hook.",
}
_PLAIN: dict[str, Any] = {"rich_markup_mode": None, "pretty_exceptions_enable": False, "no_args_is_help": True}


def run(args: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _app(next((arg for arg in args if not arg.startswith("-")), ""))(args, prog_name="gitproto")
    except SystemExit as ending:
        return int(ending.code or 0)
    except GitprotoError as error:
        return _report(error, "--json" in args)
    except OSError as error:
        return _report(EnvironmentFailure(str(error), "mend that, then run the command again"), "--json" in args)
    return 0


def _app(chosen: str) -> typer.Typer:
    app = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}, **_PLAIN)
    app.callback()(_root)
    if chosen not in COMMANDS:
        for name, summary in COMMANDS.items():
            app.command(name, help=summary)(lambda: None)
    elif isinstance(command := import_module(f"gitproto.cli.{chosen}").command, typer.Typer):
        app.add_typer(command, name=chosen, help=COMMANDS[chosen], no_args_is_help=True)
    else:
        app.command(chosen, help=f"{COMMANDS[chosen]}\n\n{command.__doc__ or ''}")(command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"gitproto {version('gitproto')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """A signed ledger and push gate that make a coding agent's reviews provable."""


def _report(error: GitprotoError, as_json: bool) -> int:
    if as_json:
        emit({"error": error.message, "hint": error.hint, "details": list(error.details), **error.facts})
    details = [f"  {line}" for detail in error.details for line in detail.split("\n")]
    tell("\n".join([f"error: {one_line(error.message)}", *details, *([f"hint: {error.hint}"] if error.hint else [])]))
    return error.exit_code
