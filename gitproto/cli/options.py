"""Options that several commands share."""

import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gitproto.errors import WrongUsage
from gitproto.text import one_line

LARGEST_TEXT = 1 << 20

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
TaskName = Annotated[
    str | None, Option("--task", metavar="ID", help="A task's id, or its start. The default is this worktree's task.")
]
Message = Annotated[
    list[str] | None, Option("-m", "--message", metavar="TEXT", help="The text. Several make paragraphs.")
]
MessageFile = Annotated[
    str | None, Option("-F", "--file", metavar="FILE", help="Read the text from a UTF-8 file; - is stdin.")
]
ReviewerModel = Annotated[
    str | None, Option("--reviewer", metavar="MODEL", help="The default is the plan tier's, or the other vendor's.")
]
Detach = Annotated[bool, Option("--detach", help="Go on in the background.")]
AnswerFolder = Annotated[
    Path | None, Argument(metavar="DIR", help="The folder of an answer, in place of the repository.")
]
Root = Annotated[
    str | None, Option("--root", metavar="ID", help="Judge by the ledger with this root, where nothing is pinned.")
]


def text_of(
    messages: list[str] | None, file: str | None, what: str, is_optional: bool = False, largest: int = LARGEST_TEXT
) -> str:
    """The text given with -m or -F."""
    hint = f"give it {'as an argument' if what == 'prompt' else 'with -m TEXT'} or with -F FILE"
    if messages and file is not None:
        raise WrongUsage(f"the {what} was given twice", f"{hint}, not both")
    data = "\n\n".join(messages or ()).encode(errors="surrogateescape") if file is None else _read(file, what, largest)
    if len(data) > largest:
        raise WrongUsage(f"the {what} is larger than {largest >> 20} MiB", "shorten it")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise WrongUsage(f"the {what} is not UTF-8 (see byte {error.start})", "save it as UTF-8") from error
    if "\0" in text:
        raise WrongUsage(f"the {what} holds a NUL character", "pass plain text, saved as UTF-8")
    if not text.strip() and not is_optional:
        raise WrongUsage(f"the {what} is empty", hint)
    return re.sub(r"\r\n?", "\n", text).strip("\n")


def ids_of(values: list[str] | None) -> list[str]:
    """Finding and milestone ids, in any letter case, one an option or several with commas."""
    names = (name for value in values or () for name in one_line(value).replace(",", " ").split())
    return list(dict.fromkeys(map(str.upper, names)))


def _read(file: str, what: str, largest: int) -> bytes:
    try:
        with sys.stdin.buffer if file == "-" else Path(file).open("rb") as source:
            return source.read(largest + 1)
    except OSError as error:
        raise WrongUsage(f"the {what} cannot be read from {file}: {error.strerror}", "check the name") from error
