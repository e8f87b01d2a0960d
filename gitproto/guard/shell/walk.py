"""Follows a script through its variables, functions, loops and wrappers, and lists every command that it could run."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from gitproto.guard.shell.command import UNKNOWN, Command, Inner, joined
from gitproto.guard.shell.expansion import Expander
from gitproto.guard.shell.outputs import output_of
from gitproto.guard.shell.parser import parse
from gitproto.guard.shell.syntax import (
    Background,
    Compound,
    Function,
    Node,
    Pipeline,
    Redirect,
    Simple,
    Substitution,
    Text,
    Unreadable,
    Word,
)
from gitproto.guard.shell.words import ASSIGNMENT, DEEPEST
from gitproto.guard.shell.wrappers import wrapped_in
from gitproto.guard.triggers import has_trigger

_MOST_STEPS = 100_000
_DECLARING = ("export", "declare", "local", "readonly", "typeset")
_COUNTS = set("0123456789")
_TELLING = re.compile(r"GIT\w+|XDG_\w+|HOME")


def commands_in(text: str, folder: str) -> list[Command]:
    walk = _Walk(folder)
    try:
        walk.nodes(parse(text), None)
    except RecursionError as error:
        raise Unreadable("it is nested too deep") from error
    return walk.commands


class _Walk:
    """Every branch is taken, and a loop's body twice, so that what it starts in the background is seen to overlap."""

    def __init__(self, folder: str) -> None:
        self.commands: list[Command] = []
        self._folder = folder
        self._variables: dict[str, Sequence[str]] = {"PWD": [folder]}
        self._exported: dict[str, str] = {}
        self._functions: dict[str, Node] = {}
        self._aliases: dict[str, str] = {}
        self._files: dict[str, str] = {}
        self._calling: list[str] = []
        self._job: tuple[int, ...] = ()
        self._numbers, self._steps = count(), count()
        self._expander = Expander(self._variables, self._substitute)

    def nodes(self, nodes: Sequence[Node], stdin: str | None) -> str:
        """Returns what they print."""
        taken = [node for at, node in enumerate(nodes) if not (at and _waits_at_times(nodes[at - 1], node))]
        return "".join([self._node(node, stdin) for node in taken])

    def _node(self, node: Node, stdin: str | None) -> str:
        if next(self._steps) > _MOST_STEPS:
            raise Unreadable(f"it takes more than {_MOST_STEPS:,} steps")
        match node:
            case Simple():
                return self._simple(node, stdin)
            case Compound():
                return self._compound(node, stdin)
            case Pipeline():
                for stage in node.stages:
                    stdin = self._node(stage, stdin)
                return stdin or ""
            case Background():
                with self._subshell(), self._new_job():
                    self.nodes(node.body, stdin)
            case Function():
                self._functions[node.name] = node.body
        return ""

    def _compound(self, node: Compound, stdin: str | None) -> str:
        values = [field for word in node.words for field in self._expander.fields(word)]
        outer = self._redirected(Command((), self._folder, {}, self._job, stdin), node.redirects)
        self.commands.append(outer)
        if node.kind == "for":
            is_open = any(sign in value for value in values for sign in (UNKNOWN, "*", "?", ".."))
            is_open |= any(isinstance(part, Substitution) for word in node.words for part in word)
            turns = [*values[:2], *filter(has_trigger, values[2:]), *values[:1] * (is_open and len(values) < 2)]
        else:
            turns = [UNKNOWN] * (2 if node.kind == "loop" else 1)
        output = ""
        with self._subshell(node.kind == "subshell"):
            for value in turns:
                self._variables[node.variable or "_"] = [value]
                output += self.nodes(node.body, outer.stdin)
        return self._written(outer, output)

    def _simple(self, node: Simple, stdin: str | None) -> str:
        with self._new_job(is_awaited=True) if _has_processes(node.words) else self._subshell(False):
            declares = bool(node.words) and getattr(node.words[0][0], "value", "") in _DECLARING
            assigned = dict(filter(None, map(self._assignment, [*node.assignments, *node.words[1:] * declares])))
            words = [] if declares else [field for word in node.words for field in self._expander.fields(word)]
        variables = {name: " ".join(values) for name, values in assigned.items()}
        if not words:
            self._variables |= assigned
            variables = {name: value for name, value in variables.items() if _TELLING.fullmatch(name)}
            self._exported |= {name: value for name, value in variables.items() if declares or name in os.environ}
        command = Command(words, self._folder, self._exported | variables, self._job, stdin)
        command = self._redirected(command, node.redirects)
        return self._written(command, self._run(command))

    def _assignment(self, word: Word) -> tuple[str, Sequence[str]] | None:
        first, *others = self._expander.fields(word) or [""]
        if not (found := ASSIGNMENT.match(first)):
            return None
        values = [*filter(None, [first[found.end() :]]), *others]
        return found[1], [*self._variables.get(found[1], ()), *values] if found[2] else values

    def _redirected(self, command: Command, redirects: Sequence[Redirect]) -> Command:
        for operator, word in redirects:
            with self._new_job(is_awaited=True) if _has_processes([word]) else self._subshell(False):
                target = self._expander.text(word)
            if operator in ("<<", "<<<"):
                command = command._replace(stdin=target)
            elif operator == "<":
                fed = None if target == "/dev/null" else self._files.get(target.removeprefix("./"), UNKNOWN)
                command = command._replace(stdin=fed, reads=[*command.reads, target])
            elif not (operator.endswith("&") and (target.isdigit() or target == "-")):
                command = command._replace(writes=[*command.writes, target])
        return command

    def _written(self, command: Command, output: str) -> str:
        """A script may be written and run in one command."""
        for name in (*command.writes, *(command.args if command.name == "tee" else ())):
            name = name.removeprefix("./")
            self._files[name] = f"{self._files.get(name, '')}\n{output}"[-(4 << 20) :]
        return output

    def _run(self, command: Command) -> str:
        self.commands.append(command)
        name, args = command.name, command.args
        if name in ("cd", "pushd"):
            target = next((word for word in args if not word.startswith("-")), os.environ.get("HOME", "/"))
            self._folder = joined(self._folder, target)
            self._variables["PWD"] = [self._folder]
        elif name == "alias":
            self._aliases |= dict(word.partition("=")[::2] for word in args)
        elif name in ("shift", "set", "read"):
            self._variables |= self._set_by(command)
        elif name in self._calling:
            pass
        elif name in self._functions:
            with self._called(name, args):
                return self._node(self._functions[name], command.stdin)
        elif name in self._aliases:
            with self._called(name, args):
                return self._script(f'{self._aliases[name]} "$@"', command.stdin)
        outputs = [self._inner(command, inner) for inner in wrapped_in(command, self._files)]
        return "".join(outputs) or output_of(command, self._files)

    def _set_by(self, command: Command) -> dict[str, Sequence[str]]:
        args = command.args
        if command.name == "shift":
            return {"@": self._variables.get("@", [])[int(args[0]) if args and args[0] in _COUNTS else 1 :]}
        if command.name == "set":
            return {"@": args[args.index("--") + 1 :]} if "--" in args else {}
        names = [word for word in args if word.isidentifier()]
        lines = (command.stdin or "").splitlines() if len(names) == 1 else []
        return {name: [next(filter(has_trigger, lines), UNKNOWN)] for name in names}

    def _inner(self, outer: Command, inner: Inner) -> str:
        if inner.is_parallel:
            with self._new_job(is_awaited=True):
                return "".join(self._inner(outer, inner._replace(is_parallel=False, is_background=True)) for _ in "12")
        if inner.is_background:
            with self._new_job():
                return self._inner(outer, inner._replace(is_background=False))
        with self._subshell(outer.name not in ("eval", "source", ".")), self._called("", inner.words):
            self._folder = joined(outer.folder, inner.folder)
            self._exported = {**outer.variables, **inner.variables}
            self._variables |= {name: [value] for name, value in self._exported.items()}
            if inner.script:
                return self._script(inner.script, None if inner.script == outer.stdin else outer.stdin)
            return self._run(Command(inner.words, self._folder, self._exported, self._job, outer.stdin))

    def _script(self, text: str, stdin: str | None) -> str:
        try:
            nodes = parse(text)
        except Unreadable:
            if has_trigger(text):
                raise
            return UNKNOWN
        return self.nodes(nodes, stdin)

    def _substitute(self, substitution: Substitution) -> str:
        with self._subshell(), self._new_job() if substitution.is_process else self._subshell(False):
            output = self.nodes(substitution.body, None)
        if not substitution.is_process:
            return output
        self._files[name := f"/dev/fd/{next(self._numbers)}"] = output
        return name

    @contextmanager
    def _called(self, name: str, args: Sequence[str]) -> Iterator[None]:
        if len(self._calling) > DEEPEST or next(self._steps) > _MOST_STEPS:
            raise Unreadable("it calls too many commands within each other")
        before, self._variables["@"] = self._variables.get("@", [UNKNOWN]), args
        self._calling.append(name or UNKNOWN * 2)
        yield
        self._calling.pop()
        self._variables["@"] = before

    @contextmanager
    def _subshell(self, is_one: bool = True) -> Iterator[None]:
        folder, exported = self._folder, dict(self._exported)
        yield
        if is_one:
            self._folder, self._exported, self._variables["PWD"] = folder, exported, [folder]

    @contextmanager
    def _new_job(self, is_awaited: bool = False) -> Iterator[None]:
        self._job = (*self._job, next(self._numbers))
        yield
        if is_awaited:
            self.commands.append(Command(["wait"], self._folder, {}, self._job))
        self._job = self._job[:-1]


def _waits_at_times(before: Node, node: Node) -> bool:
    """A bare `wait` behind a test ends a batch, whose jobs have overlapped."""
    if not (isinstance(node, Simple) and node.words == [[Text("wait")]]):
        return False
    if isinstance(before, Simple):
        return before.words[:1] in ([[Text("[")]], [[Text("test")]])
    return isinstance(before, Compound) and not before.body


def _has_processes(words: Sequence[Word]) -> bool:
    return any(isinstance(part, Substitution) and part.is_process for word in words for part in word)
