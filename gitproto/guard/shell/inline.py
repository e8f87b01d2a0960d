"""Finds what a script in another language runs and which files it touches, by its calls and their literal strings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gitproto.arguments import parse_arguments
from gitproto.guard.shell.command import UNKNOWN, Command, Inner
from gitproto.guard.shell.words import unescape

# The options that give each its script.
INTERPRETERS = {
    "python": "-c",
    **dict.fromkeys(("node", "bun", "deno", "tsx", "zx"), "-e --eval -p --print"),
    **dict.fromkeys(("ruby", "perl", "lua", "Rscript", "osascript"), "-e -E"),
    "php": "-r",
    **dict.fromkeys(("awk", "gawk"), "--source"),
}
_SLASH_COMMENTS = ("node", "bun", "deno", "tsx", "zx", "php")
_TOKEN = r"""(?P<comment>COMMENT)|[a-zA-Z]{0,2}(?P<long>'''|\"\"\")(?P<block>.*?)(?P=long)
|(?:[rbfRBF]{1,2})?(?P<quote>['"`])(?P<string>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote)
|(?:qx|%x)[({/](?P<shell>[^)}/]*)|(?P<name>[\w$]+)|(?P<sign>\S|\n)"""
_STARTS = re.compile(
    r"system|[pP]open\w*|run|call|check_call|check_output|get(?:status)?output|exec\w*|spawn\w*|posix_spawnp?"
    r"|create_subprocess_\w+|capture\w*|shell_exec|passthru|Command"
)
_STARTS_BESIDE = re.compile(r"Popen|spawn|exec|execFile|create_subprocess_\w+")
_CHANGES = re.compile(
    r"(?:remove|unlink|rmtree|rm|rm_rf|rmdir|chmod|rename|move|truncate|writeFile)(?:Sync)?|write_\w+"
)
_READS = re.compile(r"open|Path|read\w*|File|copy\w*|connect|file_get_contents|load")
_TAKES_TEXT = ("write", "write_text", "replace", "count", "find", "sub", "includes")
_LOOPS = {"for", "while", "map", "forEach"}
_POOLS = {"ThreadPoolExecutor", "ProcessPoolExecutor", "Pool", "ThreadPool", "Thread", "gather"}


class _Token(NamedTuple):
    kind: str
    text: str


def run_by(command: Command, files: Mapping[str, str]) -> Iterator[Inner]:
    options = INTERPRETERS[command.name]
    given = parse_arguments(command.args, f"{options} -m -W -X -F -v -r --require", stops=True)
    if module := given.value("-m"):
        at = next(n for n, word in enumerate(command.args) if word.endswith(module))
        yield Inner([module, *command.args[at + 1 :]])
    elif source := "\n".join(given.values(*options.split())):
        yield from _run_in(command.name, source)
    elif given.first in ("", "-"):
        yield from _run_in(command.name, command.stdin or "")
    elif "awk" in command.name or given.first == "eval":
        yield from _run_in(command.name, " ".join(given.operands))
    elif (written := files.get(given.first.removeprefix("./"))) is not None:
        yield from _run_in(command.name, written)
    else:
        yield Inner(given.operands)


def _run_in(language: str, source: str) -> Iterator[Inner]:
    known: dict[str, list[str]] = {}
    seen: set[str] = set()
    statements = list(_statements(language, source))
    names = {token.text for statement in statements for token in statement if token.kind == "name"}
    for tokens in statements:
        own = {token.text for token in tokens if token.kind == "name"}
        seen |= own
        for at, token in enumerate(tokens):
            if token.kind == "shell":
                yield Inner(script=token.text)
            elif token.kind == "name" and _STARTS.fullmatch(token.text):
                words = _strings(_arguments(tokens[at + 1 :]), known)
                is_beside = bool(_STARTS_BESIDE.fullmatch(token.text)) and language != "perl"
                is_beside = is_beside and not (
                    names & {"wait", "communicate"} and "append" not in own and "for" not in own
                )
                is_parallel = bool(names & _POOLS or (is_beside and seen & _LOOPS))
                is_script = bool(words) and " " in words[0]
                yield Inner(() if is_script else words, " ".join(words) * is_script, {}, ".", is_beside, is_parallel)
        yield from _files_touched(tokens, own, known)
        equals = next((at for at, token in enumerate(tokens[:4]) if token == ("sign", "=")), 0)
        if equals:
            known[tokens[equals - 1].text] = _strings(tokens[equals + 1 :], known)


def _files_touched(tokens: Sequence[_Token], names: set[str], known: Mapping[str, list[str]]) -> Iterator[Inner]:
    end = next((at for at, token in enumerate(tokens) if token.kind == "name" and token.text in _TAKES_TEXT), None)
    strings = [text for text in _strings(tokens[:end], known) if text != UNKNOWN and " " not in text]
    paths = [*strings, "/".join(strings)] if strings else []
    if any(map(_CHANGES.fullmatch, names)) or ("open" in names and {"w", "wb", "a", ">"} & set(strings)):
        yield Inner(["rm", "--", *paths])
    elif any(map(_READS.fullmatch, names)):
        yield Inner(["cat", "--", *paths])


def _statements(language: str, source: str) -> Iterator[list[_Token]]:
    comment = r"//[^\n]*" if language in _SLASH_COMMENTS else r"\#[^\n]*"
    tokens: list[_Token] = []
    depth = 0
    for found in re.finditer(_TOKEN.replace("COMMENT", comment), source, re.DOTALL | re.VERBOSE):
        kind = str(found.lastgroup)
        if kind in ("string", "block"):
            is_shell = found["quote"] == "`" and (language in ("ruby", "perl", "php") or tokens[-1:] == [("name", "$")])
            tokens.append(_Token("shell" if is_shell else "string", unescape(found[kind])))
        elif kind == "sign" and depth <= 0 and found[0] in ";\n":
            yield tokens
            tokens, depth = [], 0
        elif kind != "comment":
            depth += (found[0] in ("(", "[")) - (found[0] in (")", "]"))
            tokens.append(_Token(kind, found[kind]))
    yield tokens


def _arguments(tokens: Sequence[_Token]) -> Sequence[_Token]:
    """Up to the call's end, or to its named options."""
    depth = 0
    for at, (kind, text) in enumerate(tokens[:2000]):
        depth += (kind == "sign") * ((text in "([") - (text in ")]"))
        is_option = text in "={" and (at < 1 or tokens[at - 1].text not in ("args", "cmd"))
        if kind == "sign" and (is_option or (depth <= 0 and text in ").")):
            return tokens[: max(at - 1, 0) if text == "=" else at]
    return tokens[:2000]


def _strings(tokens: Sequence[_Token], known: Mapping[str, list[str]]) -> list[str]:
    strings = []
    for token, following in zip(tokens, [*tokens[1:], _Token("sign", ")")], strict=False):
        if token.kind == "string":
            strings.append(token.text)
        elif token.kind == "name" and following.text not in ("(", "="):
            strings += known.get(token.text, [UNKNOWN] if strings and following.text in ",])" else [])
    return strings[:500]
