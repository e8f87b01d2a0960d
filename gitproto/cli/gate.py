import os
import sys
from typing import Annotated

from typer import Argument, Option, Typer

from gitproto.cli.options import Json, Root
from gitproto.cli.output import present
from gitproto.task import gate
from gitproto.task.protocol import repo_here
from gitproto.text import count

command = Typer()


@command.command("pre-push")
def pre_push(remote: str, url: str) -> None:
    """Judge a push from this clone. Git's pre-push hook calls it."""
    gate.pre_push(repo_here(), remote, url, _hook_input())


@command.command("pre-receive")
def pre_receive(root: Annotated[str, Option(metavar="ID", help="The ledger's root.")]) -> None:
    """Judge a push to this server. Git's pre-receive hook calls it."""
    gate.pre_receive(repo_here(), root, _hook_input())


@command.command("range")
def judge_range(
    revisions: Annotated[str, Argument(metavar="OLD..NEW")], root: Root = None, as_json: Json = False
) -> None:
    """Judge the commits that NEW adds to OLD."""
    number = gate.gate_range(repo_here(), revisions, root)
    present(as_json, {"commits": number, "uncovered": []}, f"{count(number, 'commit')} in {revisions}, none uncovered.")


def _hook_input() -> list[str]:
    return os.fsdecode(sys.stdin.buffer.read()).split("\n")
