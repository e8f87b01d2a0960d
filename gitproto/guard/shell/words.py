"""The lower half of the parser: blanks, quotes, expansions and here-documents."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from gitproto.guard.shell.syntax import Array, Node, Parameter, Substitution, Text, Unreadable, Word

DEEPEST = 60
_BLANK = re.compile(r"(?:[ \t\r]+|\\\r?\n)*(?:#[^\n]*)?")
_PLAIN = re.compile(r"[^ \t\r\n;&|()<>'\"\\$`]+")
_PLAIN_IN_QUOTES = re.compile(r"[^\"'\\$`}]+|.", re.DOTALL)
_NAME = re.compile(r"[A-Za-z_]\w*|[\d@*#?$!-]")
_BRACED_NAME = re.compile(r"(?:\w+|[@*])(?:\[[@*\d]+\])?|")
_ANSI_C = re.compile(r"\$'((?:[^'\\]|\\.)*)'", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*)`", re.DOTALL)
_PARENTHESES = re.compile(r"[()]")
_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|[ntr\\'\"])")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(?:\[[^\]]*\])?(\+?)=")


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: _escaped(found[0]), text)


def _escaped(escape: str) -> str:
    return chr(int(escape[2:], 16)) if escape[1] in "xu" else escape.encode().decode("unicode_escape")


class WordReader(ABC):
    def __init__(self, text: str, depth: int = 0) -> None:
        self.text, self.at, self._depth = text, 0, depth
        self._heredocs: list[tuple[str, bool, bool, Word]] = []

    @abstractmethod
    def commands(self) -> list[Node]: ...

    def script(self) -> list[Node]:
        nodes = self.commands()
        if self.at < len(self.text):
            raise self.unexpected()
        return nodes

    def unexpected(self) -> Unreadable:
        found = self.text[self.at : self.at + 20]
        return Unreadable(f"unexpected {found!r}" if found else "it ends too early")

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > DEEPEST:
            raise Unreadable(f"it is nested more than {DEEPEST} deep")
        yield
        self._depth -= 1

    def sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def expect(self, text: str) -> None:
        if not self.sees(text):
            raise self.unexpected()
        self.at += len(text)

    def skip_blanks(self) -> None:
        self.take(_BLANK)

    def skip_lines(self) -> None:
        self.skip_blanks()
        while self.sees("\n"):
            self.at += 1
            while self._heredocs:
                self._heredoc(*self._heredocs.pop(0))
            self.skip_blanks()

    def word(self) -> Word:
        """Empty where there is none."""
        parts: Word = []
        while True:
            start = self.at
            if plain := self.take(_PLAIN):
                parts.append(Text(plain[0]))
                if self.sees("(") and len(parts) == 1 and ASSIGNMENT.fullmatch(plain[0]):
                    parts.append(self._array())
                elif self.sees("(") and plain[0][-1] in "?*+@!" and not self.sees("()"):
                    start, self.at = self.at, self.closing(self.at)
                    parts += self._inner(self.text[start : self.at]).quoted_parts("")
            elif self.sees("<(", ">("):
                parts.append(Substitution(self._parenthesised(), True, is_process=True))
            elif self.sees("\\"):
                self.at = min(self.at + 2, len(self.text))
                if (escaped := self.text[start + 1 : self.at]) != "\n":
                    parts.append(Text(escaped or "\\", True))
            elif self.sees("'"):
                parts.append(self._single_quoted())
            elif ansi := self.take(_ANSI_C):
                parts.append(Text(unescape(ansi[1]), True))
            elif self.sees('"', '$"'):
                self.at = self.text.index('"', self.at) + 1
                parts += self.quoted_parts('"') or [Text("", True)]
            elif self.sees("$", "`"):
                parts.append(self._expansion(is_quoted=False))
            else:
                return parts

    def quoted_parts(self, end: str, is_quoted: bool = True) -> Word:
        """Up to and past `end`, or to the end of the text."""
        parts: Word = []
        while not (end and self.sees(end)):
            if self.at == len(self.text):
                if end:
                    raise Unreadable(f"a closing {end} is missing")
                return parts
            if self.sees("\\\n"):
                self.at += 2
            elif self.sees(
                "\\$", "\\`", "\\\\", *(['\\"', f"\\{end}"] if end else []), *([] if is_quoted else ["\\'"])
            ):
                parts.append(Text(self.text[self.at + 1], True))
                self.at += 2
            elif self.sees("$", "`"):
                parts.append(self._expansion(is_quoted))
            elif end == "}" and self.sees('"'):
                self.at += 1
                parts += self.quoted_parts('"')
            elif not is_quoted and self.sees("'"):
                parts.append(self._single_quoted())
            elif plain := self.take(_PLAIN_IN_QUOTES):
                parts.append(Text(plain[0], is_quoted))
        self.at += 1
        return parts

    def closing(self, start: int) -> int:
        """Just past the parenthesis that closes the one at `start`."""
        depth = 0
        for found in _PARENTHESES.finditer(self.text, start):
            depth += 1 if found[0] == "(" else -1
            if depth == 0:
                return found.end()
        raise Unreadable("a closing ) is missing")

    def arithmetic(self) -> Parameter | None:
        """At `((`, which may also open two subshells."""
        end = self.closing(self.at + 1)
        if not self.text.startswith(")", end):
            return None
        inner, self.at = self.text[self.at + 2 : end - 1], end + 1
        with self.deeper():
            return Parameter("", True, self._inner(inner).quoted_parts(""))

    def heredoc_target(self, strips_tabs: bool) -> Word:
        start = self.at
        self.word()
        body: Word = []
        delimiter = re.sub(r"\\(.)|['\"]", r"\1", raw := self.text[start : self.at])
        self._heredocs.append((delimiter, delimiter != raw, strips_tabs, body))
        return body

    def _heredoc(self, delimiter: str, is_literal: bool, strips_tabs: bool, body: Word) -> None:
        tabs = r"\t*" if strips_tabs else ""
        last = re.compile(rf"^{tabs}{re.escape(delimiter)}(?=\r?$|\)\"?$)", re.MULTILINE).search(self.text, self.at)
        text = self.text[self.at : last.start() if last else None]
        self.at = last.end() + self.text.startswith("\n", last.end()) if last else len(self.text)
        text = re.sub(r"(?m)^\t+", "", text) if strips_tabs else text
        body += [Text(text, True)] if is_literal else self._inner(text).quoted_parts("")

    def _inner(self, text: str) -> Self:
        return type(self)(text, self._depth)

    def _single_quoted(self) -> Text:
        if (end := self.text.find("'", self.at + 1)) < 0:
            raise Unreadable("a closing ' is missing")
        value, self.at = self.text[self.at + 1 : end], end + 1
        return Text(value, True)

    def _parenthesised(self) -> list[Node]:
        self.at += 2
        outer, self._heredocs = self._heredocs, []  # Their bodies follow the outer line.
        body = self.commands()
        self._heredocs = outer + self._heredocs
        self.expect(")")
        return body

    def _array(self) -> Array:
        self.at += 1
        words = []
        with self.deeper():
            self.skip_lines()
            while word := self.word():
                words.append(word)
                self.skip_lines()
        self.expect(")")
        return Array(words)

    def _expansion(self, is_quoted: bool) -> Text | Parameter | Substitution:
        if self.sees("`"):
            if not (found := self.take(_BACKTICKS)):
                raise Unreadable("a closing ` is missing")
            inner = re.sub(r"\\([`\\$\"])" if is_quoted else r"\\([`\\$])", r"\1", found[1])
            return Substitution(self._inner(inner).script(), is_quoted)
        self.at += 1
        if self.sees("((") and (arithmetic := self.arithmetic()):
            return arithmetic
        if self.sees("("):
            self.at -= 1
            return Substitution(self._parenthesised(), is_quoted)
        if self.sees("{"):
            self.at += 1
            name = self.take(_BRACED_NAME)
            with self.deeper():
                return Parameter(name[0] if name else "", is_quoted, self.quoted_parts("}", is_quoted))
        name = self.take(_NAME)
        return Parameter(name[0], is_quoted, []) if name else Text("$", is_quoted)
