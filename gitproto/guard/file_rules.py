"""Tells which files a command reads and changes, as far as its words show."""

import re
from collections.abc import Iterator

from gitproto.arguments import parse_arguments
from gitproto.guard.places import Places
from gitproto.guard.shell.command import Command
from gitproto.guard.shell.outputs import found_by

_TEXT_ONLY = {
    *("echo", "printf", "ls", "stat", "test", "[", "du", "df", "cd", "pushd"),
    *("basename", "dirname", "realpath", "readlink", "tree", "find"),
}
_REMOVERS = {"rm", "rmdir", "unlink", "shred", "trash", "trash-put", "chown", "chattr", "rimraf", "gzip", "xz"}
_WRITERS = {"tee", "truncate", "touch", "sponge", "ed", "ex", "vi", "vim", "nvim", "nano", "emacs", "patch", "sqlite3"}
_COPIERS = {"cp", "mv", "ln", "install", "rsync", "scp"}
_ARCHIVERS = {"tar", "zip", "7z", "rg", "ag"}
# Their first operand is a pattern or a program, unless an option gives it.
_SCRIPTED = {"grep", "egrep", "fgrep", "rg", "ag", "sed", "awk", "jq", "perl"}
_TEXT_OPTIONS = "-m --message --title --body --grep -S -G --comment --description --blocking --minor --milestone"
_PATTERN_OPTIONS = "-e --regexp --expression -A -B -C -g --glob --include --exclude"
_VALUED = {"sed": "-e --expression -f", "perl": "-e -E -M -I"}
_KEEPS_RUNNABLE = re.compile(r"(?:[ugoa]*\+[rwxX]+,?|[go]+-[rwx]+,?|[ua]*-w,?)+|0?[57][0-7][0-7]")
_HAS_RECURSION = {"grep", "egrep", "fgrep", "diff", *_COPIERS}


def objection_to_files(command: Command, places: Places) -> str:
    objections = (
        *(places.objection_to_changing(path, command.folder, is_recursive) for path, is_recursive in _changed(command)),
        *(places.objection_to_reading(path, command.folder, is_recursive) for path, is_recursive in _read(command)),
    )
    return next(filter(None, objections), "")


def _read(command: Command) -> Iterator[tuple[str, bool]]:
    name = command.name
    yield from ((path, False) for path in (*command.reads, command.variables.get("GITPROTO_KEY")) if path)
    if name in _TEXT_ONLY:
        return
    given = parse_arguments(command.args, _PATTERN_OPTIONS if name in _SCRIPTED else _TEXT_OPTIONS)
    has_script = name in _SCRIPTED and not given.has("-e", "--regexp", "--expression", "-f")
    operands = given.operands[has_script:]
    if name == "git" and given.first == "grep":
        return
    sources = operands[:-1] if name in _COPIERS else operands
    is_recursive = name in _ARCHIVERS or (name in _HAS_RECURSION and given.has("-r", "-R", "-a", "--recursive"))
    yield from ((path.partition(":")[0], is_recursive) for path in sources if not _is_prose(path))
    yield from (
        (path.partition("=")[2] or path.removeprefix("@"), False) for path in operands if re.match(r"[\w.]+=|@", path)
    )
    yield from ((value, False) for option, value in given.options if value and option in ("--file", "--key", "--input"))


def _is_prose(word: str) -> bool:
    return "\n" in word or word.rpartition("/")[2].count(" ") > 1


def _changed(command: Command) -> Iterator[tuple[str, bool]]:
    name = command.name
    yield from ((path, False) for path in command.writes)
    given = parse_arguments(command.args, _VALUED.get(name, "-t --target-directory --exclude" * (name in _COPIERS)))
    operands = given.operands
    if name in _REMOVERS or (name == "chmod" and not _KEEPS_RUNNABLE.fullmatch(given.first)):
        yield from ((path, True) for path in operands)
    elif name in _WRITERS or (name in ("sed", "perl", "awk") and given.has("-i", "--in-place")):
        has_script = name in _SCRIPTED and not any(given.values("-e", "-E", "--expression", "-f"))
        yield from ((path, False) for path in operands[has_script:])
    elif name in _COPIERS and operands:
        target = given.value("-t", "--target-directory") or operands.pop()
        yield from ((path, True) for path in operands if name == "mv")
        yield target, given.has("--delete", "-T")
        yield from ((f"{target}/{path.rpartition('/')[2]}", False) for path in operands)
    elif name == "dd":
        yield from ((word[3:], False) for word in operands if word.startswith("of="))
    elif name in ("curl", "wget"):
        yield from ((path, False) for path in parse_arguments(command.args, "-o -O").values("-o", "-O") if path)
    elif name == "find" and "-delete" in command.args:
        yield from ((path, True) for path in found_by(command.args))
