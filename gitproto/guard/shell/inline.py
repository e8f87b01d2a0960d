"""Finds what a script in another language runs and which files it touches, by its calls and their literal strings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from gitproto.arguments import parse_arguments
from gitproto.guard.shell.command import UNKNOWN, Command, Inner
from gitproto.guard.shell.words import unescape
from gitproto.guard.triggers import has_trigger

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
|(?:qx|%x)[({/](?P<shell>[^)}/]*)|%w[(\[](?P<list>[^)\]]*)|(?P<name>[\w$]+)|(?P<sign>\S|\n)"""
_SLASHED = r"(?:\\.|[^/\\\n])*+/"
_REGEX_LITERAL = rf"\bs/{_SLASHED}{_SLASHED}|(?:^|(?<=[(,=~])|(?<=[,=~f][ ]))/{_SLASHED}"
# A script that names none of these starts no process, whatever its functions are called.
_MEANS = {
    "python": re.compile(r"subprocess|pexpect|\b(?:system|popen|exec[lv]|spawn|posix_spawn)"),
    "node": re.compile(r"child_process|execa|shelljs|spawn|zx|exec\w*Sync"),
}
_STARTS = re.compile(
    r"system|[pP]open\w*|run|call|check_call|check_output|get(?:status)?output|exec(?!ut)\w*|spawn\w*|posix_spawnp?"
    r"|create_subprocess_\w+|capture\w*|shell_exec|passthru|Command"
)
_STARTS_BESIDE = re.compile(r"Popen|spawn|exec|execFile|create_subprocess_\w+")
_CHANGES = re.compile(
    r"(?:remove|unlink|rmtree|rm|rm_rf|rmdir|chmod|rename|move|truncate|writeFile)(?:Sync)?|write_\w+"
)
_READS = re.compile(r"open|Path|read\w*|File|copy\w*|connect|file_get_contents|load")
_WRITING_MODE = re.compile(r"[wa][bt+]*|r[bt]?\+b?|>>?")
_LONGEST_CALL = 600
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
        yield Inner([module, *command.args[at + 1 :]] if module not in ("claude", "codex") else ())
    elif source := "\n".join(given.values(*options.split())):
        yield from _run_in(command.name, source)
    elif given.first in ("", "-"):
        yield from _run_in(command.name, command.stdin or "")
    elif "awk" in command.name or given.first == "eval":
        yield from _run_in(command.name, " ".join(given.operands))
    elif (written := files.get(given.first.removeprefix("./"))) is not None:
        yield from _run_in(command.name, written)
    elif command.name != "python" or given.first.endswith("gitproto"):
        yield Inner(given.operands[given.first in ("run", "x") :])


def _run_in(language: str, source: str) -> Iterator[Inner]:
    known: dict[str, list[str]] = {}
    seen: set[str] = set()
    forwarders: set[str] = set()
    definition: Sequence[_Token] = ()
    statements = list(_statements(language, source))
    names = {token.text for statement in statements for token in statement if token.kind == "name"}
    can_start = language not in _MEANS or _MEANS[language].search(source)
    for tokens in statements:
        own = {token.text for token in tokens if token.kind == "name"}
        seen |= own
        yield from (Inner(script=token.text) for token in tokens if token.kind == "shell")
        for at, name in _calls(tokens, needs_brackets=language not in ("perl", "ruby")):
            if at and tokens[at - 1].text in ("def", "function"):
                definition = tokens[at : at + 3]
            elif (
                can_start and (name in forwarders or _STARTS.fullmatch(name)) and (language, name) != ("python", "exec")
            ):
                arguments = _arguments(tokens, at)
                if definition[2:] and definition[2:] == arguments[1:2]:
                    forwarders.add(definition[0].text)
                words = _strings(arguments, known)
                is_beside = bool(_STARTS_BESIDE.fullmatch(name)) and language != "perl"
                is_beside &= not (names & {"wait", "communicate"} and "append" not in own and "for" not in own)
                is_parallel = bool(names & _POOLS or (is_beside and seen & _LOOPS))
                is_script = bool(words) and " " in words[0]
                yield Inner(() if is_script else words, " ".join(words) * is_script, {}, ".", is_beside, is_parallel)
            elif _CHANGES.fullmatch(name) or _READS.fullmatch(name):
                yield _file_call(tokens, at, known)
        _note_assignment(tokens, known)


def _calls(tokens: Sequence[_Token], needs_brackets: bool) -> Iterator[tuple[int, str]]:
    for at, (token, following) in enumerate(pairwise([*tokens, _Token("sign", ";")])):
        if token.kind == "name" and (following == ("sign", "(") or not needs_brackets):
            yield at, token.text


def _note_assignment(tokens: Sequence[_Token], known: dict[str, list[str]]) -> None:
    if tokens and tokens[0].text in ("const", "let", "var", "my"):
        tokens = tokens[1:]
    if len(tokens) > 3 and (tokens[0].text, tokens[2].text, tokens[3].text) == ("for", "in", "["):
        values = _strings(_arguments(tokens, 2), known)
        known[tokens[1].text] = [next(filter(has_trigger, values), UNKNOWN)]
    elif len(tokens) > 2 and tokens[1].text in ("=", "+", ":") and _Token("sign", "=") in tokens[:12]:
        value = tokens[tokens.index(_Token("sign", "=")) + 1 :]
        known[tokens[0].text] = _strings([tokens[0], *value] if tokens[1].text == "+" else value, known)


def _file_call(tokens: Sequence[_Token], at: int, known: Mapping[str, list[str]]) -> Inner:
    """The shell's equal of a call that reads or changes the file in its arguments, or the one it is a method of."""
    name, receiver, arguments = tokens[at].text, _receiver(tokens, at), _arguments(tokens, at)
    if name == "remove" and receiver and not any(token.text in ("os", "FileUtils") for token in receiver):
        return Inner()
    strings = _strings(arguments, known)
    after = at + 1 + len(arguments)
    modes = [*strings, *(token.text for token in tokens[after : after + 3] if token.kind == "string")]
    changes = _CHANGES.fullmatch(name) or (name == "open" and any(map(_WRITING_MODE.fullmatch, modes)))
    if name.startswith("write"):
        strings = [] if name.startswith("write_") else strings[:1]
    strings = [text for text in (*_strings(receiver, known), *strings) if text != UNKNOWN and " " not in text]
    joined = "/".join(text for text in strings if not _WRITING_MODE.fullmatch(text))
    if name.startswith("copy") and strings:
        return Inner(["cp", "--", *strings])
    # A folder that only starts a longer path is not itself changed.
    whole = [text for text in strings if len(strings) == 1 or text != ".git"]
    return Inner(["rm" if changes else "cat", "--", *whole, *filter(None, [joined])])


def _receiver(tokens: Sequence[_Token], at: int) -> Sequence[_Token]:
    """The chain of names and calls before a method's dot."""
    depth, start = 0, at
    while start > max(at - _LONGEST_CALL, 0):
        kind, text = tokens[start - 1]
        depth += (kind == "sign") * ((text in ")]") - (text in "(["))
        is_linked = text == "." or tokens[start].text in (".", "(") or depth > 0
        if depth < 0 or not (is_linked or text == "(") or (kind == "sign" and not depth and text not in ".(["):
            break
        start -= 1
    return tokens[start:at]


def _statements(language: str, source: str) -> Iterator[list[_Token]]:
    comment = r"//[^\n]*" if language in _SLASH_COMMENTS else r"\#[^\n]*"
    comment += r"|\\." if language == "python" else rf"|\\.|{_REGEX_LITERAL}"
    tokens: list[_Token] = []
    depth = 0
    for found in re.finditer(_TOKEN.replace("COMMENT", comment), source, re.DOTALL | re.VERBOSE):
        kind = str(found.lastgroup)
        if kind in ("string", "block"):
            is_shell = found["quote"] == "`" and (language in ("ruby", "perl", "php") or tokens[-1:] == [("name", "$")])
            tokens.append(_Token("shell" if is_shell else "string", unescape(found[kind])))
        elif kind == "list":
            tokens += [_Token("string", word) for word in found[kind].split()]
            depth += 1
        elif kind == "sign" and depth <= 0 and found[0] in ";\n":
            yield tokens
            tokens, depth = [], 0
        elif kind != "comment":
            depth += (found[0] in ("(", "[")) - (found[0] in (")", "]"))
            tokens.append(_Token(kind, found[kind]))
    yield tokens


def _arguments(statement: Sequence[_Token], call: int) -> Sequence[_Token]:
    """Up to the call's end, or to its named options."""
    tokens, depth = statement[call + 1 : call + _LONGEST_CALL], 0
    for at, (kind, text) in enumerate(tokens):
        depth += (kind == "sign") * ((text in "([") - (text in ")]"))
        is_option = text in "={" and (at < 1 or tokens[at - 1].text not in ("args", "cmd"))
        if kind == "sign" and (is_option or (depth <= 0 and text in ").")):
            return tokens[: max(at - 1, 0) if text == "=" else at]
    return tokens


def _strings(tokens: Sequence[_Token], known: Mapping[str, list[str]]) -> list[str]:
    strings = []
    for token, following in zip(tokens, [*tokens[1:], _Token("sign", ")")], strict=False):
        if token.kind == "string":
            strings.append(token.text)
        elif token.kind == "name" and following.text not in ("(", "="):
            strings += known.get(token.text, [UNKNOWN] if strings and following.text in ",])" else [])
    return strings[:500]
