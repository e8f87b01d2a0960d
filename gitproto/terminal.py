"""Questions for the human. Nothing is asked unless stdin is a terminal."""

import getpass
import sys
import time
from collections.abc import Sequence

from gitproto.errors import Refused
from gitproto.text import escape


def is_attended() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def require_human(action: str) -> None:
    if not is_attended():
        raise Refused(f"{action} needs a person at a terminal", "ask the human to run this command")


def tell(message: str) -> None:
    """Report progress, on stderr."""
    print(escape(message), file=sys.stderr, flush=True)


def moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(seconds))


def ask_secret(prompt: str) -> bytes:
    return getpass.getpass(prompt).encode(errors="surrogateescape")


def choose(question: str, words: Sequence[str]) -> str:
    while True:
        print(escape(f"{question} [{'/'.join(words)}]: "), end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise Refused("the question was not answered", "run the command again")
        if chosen := [word for word in words if line.strip() and word.startswith(line.strip().lower())]:
            return chosen[0]


def confirm(word: str) -> None:
    print(f"Type '{word}' to go on: ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip() != word:
        raise Refused("not confirmed; nothing was changed", f"run it again and type '{word}'")
