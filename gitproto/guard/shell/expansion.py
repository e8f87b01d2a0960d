"""Expands a word as Bash would, as far as its value can be known."""

import os
import re
from collections.abc import Callable, Mapping, Sequence

from gitproto.guard.shell.command import UNKNOWN
from gitproto.guard.shell.syntax import Array, Parameter, Substitution, Text, Unreadable, Word

_INHERITED = re.compile(r"HOME|USER|CLAUDE_PROJECT_DIR|XDG_\w+|GITPROTO_KEY")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_DEFAULT = re.compile(r":?[-=]")
_TILDE = re.compile(r"(^(?:\w+=)?)~(?=/|$)")
_XDG_DEFAULTS = {"XDG_DATA_HOME": ".local/share", "XDG_STATE_HOME": ".local/state", "XDG_CONFIG_HOME": ".config"}
_USUAL_VALUES = {"SHELL": "sh", "BASH": "bash", "GIT_DIR": ".git", "PYTHON": "python", "GIT": "git"}
_PROGRAM = re.compile(r"(claude|codex|gitproto)(?:_(?:bin|cli|cmd|exe|path))?", re.IGNORECASE)
_SLICE = re.compile(r":([1-9])")
_MOST_FIELDS, _MOST_CHARACTERS = 10_000, 32 << 20


class Expander:
    def __init__(self, variables: Mapping[str, Sequence[str]], substitute: Callable[[Substitution], str]) -> None:
        self._variables, self._substitute = variables, substitute
        self._characters = 0

    def fields(self, word: Word) -> list[str]:
        fields: list[list[str]] = [[]]
        for part in word:
            values = self._values(part, is_first=part is word[0])
            self._characters += sum(map(len, values))
            if self._characters > _MOST_CHARACTERS:
                raise Unreadable(f"it expands to more than {_MOST_CHARACTERS:,} characters")
            fields[-1] += values[:1]
            fields += [[value] for value in values[1:_MOST_FIELDS]]
        joined = ["".join(field) for field in fields if field]
        has_braces = any(isinstance(part, Text) and not part.is_quoted and "{" in part.value for part in word)
        return [each for field in joined for each in _alternatives(field)] if has_braces else joined

    def text(self, word: Word) -> str:
        return " ".join(self.fields(word))

    def _values(self, part: Text | Parameter | Substitution | Array, is_first: bool) -> Sequence[str]:
        if isinstance(part, Text):
            if is_first and not part.is_quoted:
                return [_TILDE.sub(lambda found: found[1] + os.environ.get("HOME", "~"), part.value)]
            return [part.value]
        if isinstance(part, Array):
            return ["", *(field for word in part.words for field in self.fields(word))]
        values = [self._substitute(part).rstrip("\n")] if isinstance(part, Substitution) else self._parameter(part)
        return values if part.is_quoted else [field for value in values for field in value.split()]

    def _parameter(self, part: Parameter) -> Sequence[str]:
        name, rest = part.name.partition("[")[0], self.text(part.rest)
        is_positional = name.isdigit() and name != "0"
        values = self._variables.get("@" if name == "*" or is_positional else name)
        if values is not None and name == "@" and (start := _SLICE.fullmatch(rest)):
            return values[int(start[1]) - 1 :]
        if values is not None and is_positional:
            values = values[int(name[:4]) - 1 : int(name[:4])] or None
        if values is None and _INHERITED.fullmatch(name) and name in os.environ:
            values = [os.environ[name]]
        if default := _DEFAULT.match(rest):
            return values or [rest[default.end() :]]
        if values is None:
            return [_guessed(name)]
        return [UNKNOWN] if rest else values


def _guessed(name: str) -> str:
    """The value of a variable that was set elsewhere, where its name tells."""
    if name.startswith("XDG_"):
        return f"{UNKNOWN}/{_XDG_DEFAULTS.get(name, '')}"
    program = _PROGRAM.fullmatch(name)
    return program[1].lower() if program else _USUAL_VALUES.get(name, UNKNOWN)


def _alternatives(field: str) -> list[str]:
    done = [field]
    for _ in range(3 if len(field) < 1000 else 0):
        done = [
            f"{each[: found.start()]}{choice}{each[found.end() :]}" if found else each
            for each in done[:100]
            for found in [_BRACES.search(each)]
            for choice in (found[1].split(",") if found else [""])
        ]
    return done
