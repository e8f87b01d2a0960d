"""The parser finds the same simple commands, with the same literal words, as shfmt does."""

import json
import re
import subprocess
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitproto.guard.shell.parser import parse
from gitproto.guard.shell.syntax import Simple, Text, Unreadable
from tests.guard.cases import cases
from tests.rig import sandbox

_NOT_CALLS = ("export", "declare", "local", "readonly", "typeset", "let", "nameref")


def ours(value):
    if isinstance(value, Simple) and value.words:
        words = ["".join(p.value if isinstance(p, Text) else "$" for p in word) for word in value.words]
        if words[0] not in _NOT_CALLS:
            yield tuple(map(_essence, words))
    if isinstance(value, list | tuple):
        for each in value:
            yield from ours(each)


def theirs(value):
    if isinstance(value, dict):
        if value.get("Type") == "CallExpr" and value.get("Args"):
            yield tuple(_essence(_flat(word)) for word in value["Args"])
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from theirs(each)


def _flat(node):
    if node.get("Type") == "ExtGlob" or (node.get("Dollar") and node["Type"] == "SglQuoted"):
        return "$"
    if node.get("Type") in ("Lit", "SglQuoted"):
        return node.get("Value", "")
    return "".join(map(_flat, node.get("Parts", ()))) if node.get("Type") in (None, "DblQuoted", "Word") else "$"


def _essence(word):
    """shfmt keeps backslashes as they were typed."""
    return "?" if re.search(r"[$(]", word) else re.sub(r"[\\\n]", "", word)


def agree(script):
    done = subprocess.run(
        [sandbox.program("shfmt"), "-ln", "bash", "--to-json"], input=script.encode(), capture_output=True
    )
    if done.returncode == 0:
        assert Counter(ours(parse(script))) == Counter(theirs(json.loads(done.stdout)))
    return done.returncode == 0


@pytest.mark.parametrize("name", ["denied", "allowed"])
def test_the_guards_cases(name):
    unread = [script for script in cases(name) if "\\x" not in script and not agree(script)]
    assert len(unread) == 1
    with pytest.raises(Unreadable):
        parse(unread[0])


_WORDS = st.sampled_from(
    ["a", "-p", "'b c'", '"d $e"', "f\\ g", "$h", "${i:-j}", "k=l", "done", "m#n", "'#'", "$((1+2))"]
)
_AFTER = st.sampled_from(["", "", " >o", " 2>&1", " <i", " &>>o -q", " <<<w", " >o <<<w", " \\\n -r"])
_SIMPLE = st.builds(
    lambda name, words, after: " ".join([name, *words]) + after,
    st.sampled_from(["x", "\\y", "A=1 z"]),
    st.lists(_WORDS, max_size=3),
    _AFTER,
)
_FORMS = [
    *("{0}; {1}", "{0}\n{1}", "{0} && {1}", "{0} ||\n{1}", "{0} | {1} |& x", "{0} & {1}", "( {0} ) >o", "{{ {0}; }}"),
    *('x "$( {0} )"', "x $( {0} ) $( {1} )", "x <( {0} )", "v=$( {0} )", 'x "${{v:-$( {0} )}}"', "x `y` `z`; {0}"),
    *("if {0}; then {1}; else x; fi", "while {0}; do {1}; done <i", "for v in a b; do {0}; done", "f() {{ {0}; }}"),
    *(
        "case $v in a|b) {0};; (*) {1};; esac",
        "[[ -n $( {0} ) ]]",
        "x # {{it's\n{0}",
        "x <<E; y\nE z\n  $(z)\n`z`\nE\n{0}",
    ),
    "x <<'E' 2>&1 | y <<F\n$(z) '\nE\n\nF\n{0}",
]
_SCRIPTS = st.recursive(
    _SIMPLE, lambda inner: st.builds(str.format, st.sampled_from(_FORMS), inner, inner), max_leaves=8
)


@settings(max_examples=300)
@given(_SCRIPTS)
def test_generated_scripts(script):
    assert agree(script)
