"""The upper half of the parser: lists, pipelines and commands.

It is written here because tree-sitter-bash silently misreads redirects, here-documents and backticks that agents use.
The tests hold it to shfmt.
"""

import re

from gitproto.guard.shell.syntax import (
    Background,
    Compound,
    Function,
    Node,
    Pipeline,
    Redirect,
    Simple,
    Text,
    Unreadable,
    Word,
)
from gitproto.guard.shell.words import ASSIGNMENT, WordReader

LONGEST = 4 << 20
_ENDS = r"(?=[\s;&|()<>]|\Z)"
_OPENER = re.compile(rf"(?:if|while|until|for|select|case|function|coproc|\{{|\[\[){_ENDS}")
_CLOSER = re.compile(rf"(?:then|elif|else|fi|do|done|esac|\}}){_ENDS}")
_PREFIX = re.compile(r"(?:!|time(?: +-p)?)(?=[ \t]+[^ \t-])")
_AND_OR = re.compile(r"&&|\|\|")
_PIPE = re.compile(r"\|(?!\|)&?")
_SEPARATOR = re.compile(r"&|;(?![;&])")
_CASE_END = re.compile(r";;&?|;&")
_IN = re.compile(rf"in{_ENDS}")
_TEST_OPERATOR = re.compile(r"[&|()<>;]")
_REDIRECT = re.compile(r"(?:\d+|\{\w+\})?(<<<|<<-|<<|>>|>&|<&|<>|>\||[<>](?!\())|(&>>?)")
_NO_PARAMETERS = re.compile(r"\([ \t]*\)")


def parse(text: str) -> list[Node]:
    if len(text) > LONGEST:
        raise Unreadable(f"it is longer than {LONGEST:,} characters")
    return _Parser(text).script()


class _Parser(WordReader):
    def commands(self) -> list[Node]:
        """Up to whatever cannot start a command."""
        nodes: list[Node] = []
        with self.deeper():
            self.skip_lines()
            while self.at < len(self.text) and not self.sees(")", ";;", ";&") and not _CLOSER.match(self.text, self.at):
                chain = self._joined(_AND_OR, is_pipeline=False)
                separator = self.take(_SEPARATOR)
                nodes += [Background(chain)] if separator and separator[0] == "&" else chain
                if not separator and not self.sees("\n"):
                    break
                self.skip_lines()
        return nodes

    def _joined(self, operator: re.Pattern[str], is_pipeline: bool) -> list[Node]:
        nodes = []
        while True:
            nodes.append(self._command() if is_pipeline else self._pipeline())
            self.skip_blanks()
            if not self.take(operator):
                return nodes
            self.skip_lines()

    def _pipeline(self) -> Node:
        while self.take(_PREFIX):
            self.skip_blanks()
        stages = self._joined(_PIPE, is_pipeline=True)
        return Pipeline(stages) if len(stages) > 1 else stages[0]

    def _command(self) -> Node:
        if self.sees("((") and (arithmetic := self.arithmetic()):
            node = Compound("block", [], [[arithmetic]], [])
        elif self.sees("("):
            self.at += 1
            node = Compound("subshell", self._until(")"), [], [])
        elif not (opener := self.take(_OPENER)):
            return self._simple()
        elif opener[0] == "function":
            return self._function(self._required_word())
        elif opener[0] == "coproc":
            self.take(re.compile(r"[ \t]+(?:\w+[ \t]+(?=[{(]))?"))
            with self.deeper():
                return Background([self._command()])
        else:
            node = self._compound(opener[0])
        self.skip_blanks()
        while redirect := self._redirect():
            node.redirects.append(redirect)
            self.skip_blanks()
        return node

    def _compound(self, opener: str) -> Compound:
        if opener == "{":
            return Compound("block", self._until("}"), [], [])
        if opener in ("while", "until"):
            return Compound("loop", self._until("do") + self._until("done"), [], [])
        if opener == "if":
            body = self._until("then") + self.commands()
            while self.sees("elif"):
                self.expect("elif")
                body += self._until("then") + self.commands()
            self.take(re.compile("else"))
            return Compound("block", body + self._until("fi"), [], [])
        return self._case() if opener == "case" else self._test() if opener == "[[" else self._for()

    def _until(self, closer: str) -> list[Node]:
        body = self.commands()
        self.expect(closer)
        return body

    def _for(self) -> Compound:
        self.skip_blanks()
        words: list[Word]
        if self.sees("((") and (arithmetic := self.arithmetic()):
            variable, words = "", [[arithmetic]]
        else:
            variable, words = _literal(self._required_word()), []
            self.skip_lines()
            if self.take(_IN):
                self.skip_blanks()
                while word := self.word():
                    words.append(word)
                    self.skip_blanks()
        self.skip_blanks()
        self.take(_SEPARATOR)
        self.skip_lines()
        opener, closer = ("{", "}") if self.sees("{") else ("do", "done")
        self.expect(opener)
        return Compound("for" if variable and words else "loop", self._until(closer), words, [], variable)

    def _case(self) -> Compound:
        words, body = [self._required_word()], []
        self.skip_lines()
        self.expect("in")
        self.skip_lines()
        while not (self.sees("esac") and self.take(_CLOSER)):
            self.at += self.sees("(")
            words.append(self._required_word())
            self.skip_blanks()
            while self.take(_PIPE):
                words.append(self._required_word())
                self.skip_blanks()
            self.expect(")")
            body += self.commands()
            if not self.take(_CASE_END) and not self.sees("esac"):
                raise self.unexpected()
            self.skip_lines()
        return Compound("block", body, words, [])

    def _test(self) -> Compound:
        words: list[Word] = []
        while True:
            self.skip_lines()
            if not self.take(_TEST_OPERATOR):
                if (word := self._required_word()) == [Text("]]")]:
                    return Compound("block", [], words, [])
                words.append(word)

    def _function(self, name: Word) -> Function:
        self.skip_blanks()
        self.take(_NO_PARAMETERS)
        self.skip_lines()
        with self.deeper():
            return Function(_literal(name), self._command())

    def _simple(self) -> Node:
        node = Simple([], [], [])
        while True:
            self.skip_blanks()
            if redirect := self._redirect():
                node.redirects.append(redirect)
                continue
            is_assignment = not node.words and ASSIGNMENT.match(self.text, self.at)
            if not (word := self.word()):
                break
            (node.assignments if is_assignment else node.words).append(word)
        if len(node.words) == 1 and _NO_PARAMETERS.match(self.text, self.at):
            return self._function(node.words[0])
        if not any(node):
            raise self.unexpected()
        return node

    def _redirect(self) -> Redirect | None:
        if not (found := self.take(_REDIRECT)):
            return None
        operator = found[1] or found[2]
        self.skip_blanks()
        if operator in ("<<", "<<-"):
            return Redirect("<<", self.heredoc_target(strips_tabs=operator == "<<-"))
        return Redirect(operator, self._required_word())

    def _required_word(self) -> Word:
        self.skip_blanks()
        if word := self.word():
            return word
        raise self.unexpected()


def _literal(word: Word) -> str:
    return "".join(part.value for part in word if isinstance(part, Text))
