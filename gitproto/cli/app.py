"""The table of commands."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from gitproto.cli.errors import exit_status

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
    "loop": "Have two models take a goal to a reviewed commit.",
    "answer": "Have two models answer a prompt and check each other.",
    "queue": "Queue work for the night, and do it.",
    "report": "Show what needs you, and what happened.",
    "doctor": "Check the set-up, and audit the agents' own.",
    "install": "Set up the skills and hooks for Claude Code and Codex.",
    "uninstall": "Take them out again.",
    "run": "Call a model, within the slots, the budget and the breaker.",
    "usage": "Show calls and their cost.",
    "breaker": "Exit 75 while a usage limit stops paid calls.",
    "route": "Add, remove or list the ways to reach a model.",
    "guard": "Judge a tool call, as an agent's hook.",
    "sync": "Exchange the ledger with a remote.",
    "trust": "Pin a ledger in this clone.",
    "policy": "Show or change the policy.",
    "key": "Add, retire or revoke a key.",
    "signers": "Print git's allowed-signers file.",
    "gate": "Judge commits, for a hook or for CI.",
    "hook": "Install the gate as a git hook.",
}
_COMPLETING = "_GITPROTO_COMPLETE"
_PLAIN: dict[str, Any] = {"rich_markup_mode": None, "pretty_exceptions_enable": False, "no_args_is_help": True}


def run(args: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A shell that asks for completions passes its words in a variable.
    typed = os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS", "")
    words = typed.split()[1:] if _COMPLETING in os.environ else args
    chosen = next((word for word in words if not word.startswith("-")), "")
    return exit_status(lambda: app_for(chosen)(args, prog_name="gitproto"), "--json" in args)


def app_for(chosen: str) -> typer.Typer:
    completes = chosen not in COMMANDS or _COMPLETING in os.environ
    app = typer.Typer(add_completion=completes, context_settings={"help_option_names": ["-h", "--help"]}, **_PLAIN)
    app.callback()(_root)
    if chosen not in COMMANDS:
        for name, summary in COMMANDS.items():
            app.command(name, help=summary)(lambda: None)
    elif isinstance(command := import_module(f"gitproto.cli.{chosen}").command, typer.Typer):
        app.add_typer(command, name=chosen, help=COMMANDS[chosen], no_args_is_help=not command.registered_callback)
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
