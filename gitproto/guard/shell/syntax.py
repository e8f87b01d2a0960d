"""The parts of a Bash script."""

from typing import Literal, NamedTuple


class Unreadable(Exception):
    """It is not Bash, or is too large or too deep."""


class Text(NamedTuple):
    value: str
    is_quoted: bool = False


class Parameter(NamedTuple):
    """`rest` is what follows the name in braces. Arithmetic is a parameter with no name."""

    name: str
    is_quoted: bool
    rest: "Word"


class Substitution(NamedTuple):
    body: "list[Node]"
    is_quoted: bool
    is_process: bool = False


class Array(NamedTuple):
    words: "list[Word]"


Word = list[Text | Parameter | Substitution | Array]


class Redirect(NamedTuple):
    """A here-document's `target` is its body, which is filled in when its line ends."""

    operator: str
    target: Word


class Simple(NamedTuple):
    assignments: list[Word]
    words: list[Word]
    redirects: list[Redirect]


class Compound(NamedTuple):
    """`words` are expanded first; a `for` gives each to `variable`."""

    kind: Literal["block", "subshell", "loop", "for"]
    body: "list[Node]"
    words: list[Word]
    redirects: list[Redirect]
    variable: str = ""


class Pipeline(NamedTuple):
    stages: "list[Node]"


class Background(NamedTuple):
    body: "list[Node]"


class Function(NamedTuple):
    name: str
    body: "Node"


Node = Simple | Compound | Pipeline | Background | Function
