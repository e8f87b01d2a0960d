"""What a few commands print, since that may become the name of a program, a path or a script."""

import base64
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import dropwhile, takewhile

from gitproto.arguments import parse_arguments
from gitproto.guard.shell.command import UNKNOWN, Command
from gitproto.guard.shell.words import unescape

_GIT_FOLDERS = {"--git-dir": ".git", "--git-common-dir": ".git", "--absolute-git-dir": ".git", "--show-toplevel": "."}
# A sed script that starts each line with a text of its own, as one that writes commands does.
_PREFIXING = re.compile(r"s([/|#])(?:\^|\^?\.\*\$?)\1((?:(?!\1).)+)\1")


def output_of(command: Command, files: Mapping[str, str]) -> str:
    """`files` are those that earlier commands wrote."""
    given, stdin = parse_arguments(command.args), command.stdin or UNKNOWN
    match command.name:
        case "echo":
            text = " ".join(dropwhile(re.compile("-[neE]+").fullmatch, command.args))
            return f"{unescape(text) if given.has('-e') else text}\n"
        case "printf" if command.args:
            return _printf(command.args[0], command.args[1:])
        case "cat" if given.operands not in ([], ["-"]):
            return "".join(files.get(name.removeprefix("./"), UNKNOWN) for name in given.operands)
        case "cat" | "tee" | "sort" | "uniq" | "head" | "tail":
            return stdin
        case "which" | "command" | "type" | "realpath" | "readlink" | "ls" if given.operands:
            return "\n".join(given.operands)
        case "mktemp":
            return "/tmp/tmp.XXXXXXXXXX"
        case "grep" | "egrep" | "rg" if command.stdin is not None and not given.has("-v", "--invert-match"):
            return _ledger_if_sought(given.first.strip("^$ "))
        case "git" if given.first in ("branch", "for-each-ref") and not given.has("-r", "--contains", "--merged"):
            return _ledger_if_sought(given.operands[-1].removeprefix("refs/heads/"))
        case "sed" if prefix := _PREFIXING.match(given.first):
            return f"{prefix[2].replace('&', UNKNOWN)}{UNKNOWN}\n" * 2
        case "pwd":
            return command.folder
        case "find":
            return "\n".join(found_by(command.args))
        case "base64" if given.has("-d", "-D", "--decode"):
            with suppress(ValueError):
                return base64.b64decode(stdin).decode()
        case "git" if given.first == "config" and given.operands[-1].lower() == "core.hookspath":
            return ".git/hooks"
        case "git" if given.first == "rev-parse":
            if given.has("--git-path"):
                return f".git/{given.operands[-1]}"
            return next((folder for option, folder in _GIT_FOLDERS.items() if given.has(option)), UNKNOWN)
    return UNKNOWN


def found_by(args: Sequence[str]) -> list[str]:
    """Globs for what `find` finds."""
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), args)) or ["."]
    names, paths = _sought(args, "-name", "-iname"), _sought(args, "-path", "-ipath", "-wholename")
    if not (names or paths):
        return [f"{root}/*" for root in roots]
    is_hook = any(name != "*" and fnmatchcase("pre-push", name[:100]) for name in names)
    is_hook |= not names and any(fnmatchcase("./.git/hooks/pre-push", path[:100]) for path in paths)
    hook = [".git/hooks/pre-push"] if is_hook and {".", ".git"} & {root.rstrip("/") for root in roots} else []
    return [*hook, *(f"{root}/{name}" for root in roots for name in names or [UNKNOWN])]


def _sought(args: Sequence[str], *tests: str) -> list[str]:
    """The values of find's tests, less those that leave files out."""
    start = args.index("-prune") if "-prune" in args else 0
    return [
        args[at + 1] for at in range(start, len(args) - 1) if args[at] in tests and args[at - 1] not in ("!", "-not")
    ]


def _ledger_if_sought(pattern: str) -> str:
    """Of all the branches that a pattern may select, only this one matters."""
    return "dual-claude" if "dual" in pattern and fnmatchcase("dual-claude", f"{pattern[:100]}*") else UNKNOWN


def _printf(template: str, values: Sequence[str]) -> str:
    pieces, left, text = re.split(r"%[sbq]", unescape(template)), iter(values), ""
    for _ in range(0, max(len(values), 1), max(len(pieces) - 1, 1)) if len(pieces) > 1 else [0]:
        text += "".join(piece + next(left, "") for piece in pieces[:-1]) + pieces[-1]
    return text
