"""The files that an agent may not read or change."""

import os
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from gitproto.guard.shell.command import UNKNOWN
from gitproto.guard.triggers import git_dir

_Parts = tuple[str, ...]
_USUAL_FOLDERS = ((".local", "share", "gitproto"), (".local", "state", "gitproto"), (".config", "gitproto"))
_GATE = ("hooks/pre-push", "hooks/pre-push.legacy", "config", "gitproto")
_LEDGER = ("refs/heads/dual-claude", "refs/gitproto", "packed-refs", "reftable")
_UNUSABLE = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")  # No file's name can hold these.
_PRIVATE = (
    "{} holds gitproto's keys, state or settings, which are the human's.\n"
    "`gitproto status`, `gitproto usage` and `gitproto route list` show what you need."
)
GATE_ADVICE = "Get the work reviewed with `gitproto start` and `gitproto submit`; then a plain `git push` passes."
LEDGER_ADVICE = "It only grows, through gitproto's commands. To undo work, run `gitproto rollback request CHECKPOINT`."


class Places:
    """Paths may be globs. A relative one starts at `folder`, or else where the agent's shell is."""

    def __init__(self, start: str) -> None:
        self.start = start
        self.new_repositories: set[str] = set()

    def uses_gitproto(self, folder: str) -> bool:
        """A folder that is not there, or not known, is taken to be in the repository that the shell is in."""
        if folder in self.new_repositories:
            return False
        if not (found := git_dir(folder if os.path.isdir(folder) else self.start)):  # noqa: PTH112
            return False
        common = Path(found)
        with suppress(OSError):
            common /= (common / "commondir").read_text().strip()
        for name, mark in (("config", b'[hook "gitproto"]'), ("packed-refs", b" refs/heads/dual-claude\n")):
            with suppress(OSError):
                if mark in (common / name).read_bytes():
                    return True
        return (common / "refs/heads/dual-claude").is_file()

    def objection_to_reading(self, path: str, folder: str = "", is_recursive: bool = False) -> str:
        is_private = self._is_private(self._parts(path, folder), is_recursive) and not path.endswith(".pub")
        return _PRIVATE.format(path) if is_private else ""

    def objection_to_changing(self, path: str, folder: str = "", is_recursive: bool = False) -> str:
        parts = self._parts(path, folder)
        if self._is_private(parts, is_recursive):
            return _PRIVATE.format(path)
        at = next((n for n, part in enumerate(parts) if _matches(part, ".git")), None)
        if at is None:
            return ""
        top, rest = "/" + "/".join(parts[:at]), parts[at + 1 :]
        if not (self.uses_gitproto(top) and (rest or os.path.lexists(f"{top}/.git"))):
            return ""
        if any(_reaches(rest, tuple(name.split("/")), is_recursive) for name in _LEDGER):
            return f"changing {path} would rewrite or delete the ledger dual-claude.\n{LEDGER_ADVICE}"
        if any(_reaches(rest, tuple(name.split("/")), is_recursive) for name in _GATE):
            return f"changing {path} could remove the push gate.\n{GATE_ADVICE} Change settings with `git config`."
        return ""

    @cached_property
    def _private(self) -> list[_Parts]:
        from gitproto.folders import private_folders

        return [folder.resolve().parts[1:] for folder in private_folders()]

    @cached_property
    def _home(self) -> _Parts:
        return Path.home().resolve().parts[1:]

    def _parts(self, path: str, folder: str) -> _Parts:
        folder, path = (_UNUSABLE.sub("", each) for each in (folder or self.start, path))
        whole = os.path.join(folder, os.path.expanduser(path))  # noqa: PTH111, PTH118
        # A hook may be a link to a file elsewhere, and removing the link is what counts.
        return Path(os.path.normpath(whole) if "/.git/" in whole else os.path.realpath(whole[:4096])).parts[1:]

    def _is_private(self, parts: _Parts, is_recursive: bool) -> bool:
        """Searching the whole home folder is not aimed at these."""
        is_aimed = is_recursive and len(parts) > len(self._home)
        return any(_reaches(parts, folder, is_aimed) for folder in self._private) or any(
            parts[at : at + len(usual)] == usual and self._may_be_home(parts[:at])
            for usual in _USUAL_FOLDERS
            for at in range(len(parts))
        )

    def _may_be_home(self, parts: _Parts) -> bool:
        """An inline script's path starts at the root or at the shell's folder, when its first part is not a literal."""
        if parts in ((), ("root",), self._parts(".", ""), self._home):
            return True
        return parts[-1] in (UNKNOWN, "HOME") or (len(parts) == 2 and parts[0] in ("home", "Users"))


def _reaches(parts: _Parts, target: _Parts, is_recursive: bool) -> bool:
    """Whether the path is the target, is in it or, for a recursive command, holds it."""
    return (is_recursive or len(parts) >= len(target)) and all(map(_matches, parts, target))


def _matches(pattern: str, name: str) -> bool:
    if pattern == name:
        return True
    is_glob = len(pattern) < 100 and any(sign in pattern for sign in "*?[")
    return is_glob and pattern.startswith(".") == name.startswith(".") and fnmatchcase(name, pattern)
