"""A command that would run, with its words expanded as far as they can be known."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

UNKNOWN = "\ufffd"
_ALIASES = {
    "claude": re.compile(r"(?:.*/)?(?:claude(?:-code)?(?:\.exe|@[^/]*)?|claude-code/cli\.m?js|claude/versions/[\d.]+)"),
    "codex": re.compile(r"(?:.*/)?codex(?:\.js|@[^/]*)?"),
    "python": re.compile(r"(?:.*/)?(?:python|pypy)[\d.]*"),
}


class Command(NamedTuple):
    """`stdin` is None unless something is fed in. `job` is the path of background jobs that it runs in."""

    words: Sequence[str]
    folder: str
    variables: Mapping[str, str]
    job: tuple[int, ...] = ()
    stdin: str | None = None
    reads: Sequence[str] = ()
    writes: Sequence[str] = ()

    @property
    def name(self) -> str:
        return _program(self.words[0]) if self.words else ""

    @property
    def args(self) -> Sequence[str]:
        return self.words[1:]


def joined(*paths: str) -> str:
    """By their words alone, as `cd` does."""
    return os.path.normpath(os.path.join(*paths))  # noqa: PTH118


@lru_cache(maxsize=16)
def _program(word: str) -> str:
    return next((name for name, alias in _ALIASES.items() if alias.fullmatch(word)), word.rpartition("/")[2])


class Inner(NamedTuple):
    """What a wrapper runs: words, or the text of a script with its `$1` and on."""

    words: Sequence[str] = ()
    script: str = ""
    variables: Mapping[str, str] = {}
    folder: str = "."
    is_background: bool = False
    is_parallel: bool = False
