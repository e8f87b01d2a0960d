"""Asks a model to fill in a form, and believes only one that is whole and agrees with itself."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gitproto.errors import EnvironmentFailure
from gitproto.harness.call import CallFailed, Fault, Reply, Request, Route
from gitproto.harness.caller import Caller
from gitproto.loose import Loose
from gitproto.templates import render
from gitproto.terminal import tell

Schema = Mapping[str, Any]
TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
_KINDS = {"object": dict, "array": list, "string": str, "boolean": bool}
_FENCED = re.compile(r"\A```\w*\n(.*)\n```\Z", re.DOTALL)
_LARGEST = 256 << 10


class Unusable(EnvironmentFailure):
    """The model answered twice, and neither answer could be used."""


def form(**fields: Schema) -> Schema:
    """Every field is required and no other allowed, as OpenAI's strict mode demands."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def several(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def one_of(*words: str) -> Schema:
    return {"type": "string", "enum": list(words)}


def prompt(name: str, **values: object) -> str:
    """Material stands between tags that end in a random word, so that no text inside can close one."""
    return render("gitproto.agents", f"prompts/{name}.md", tag=os.urandom(4).hex(), **values)


def fill_in(
    caller: Caller, routes: Sequence[Route], request: Request, faults_of: Callable[[Loose], Iterable[str]]
) -> tuple[Loose, Reply]:
    """A faulty answer goes back once, with its faults."""
    assert request.schema
    asked = request
    for attempt in ("Asking once more.", ""):
        try:
            reply = caller.ask(routes, asked)
        except CallFailed as error:
            if error.fault is not Fault.EMPTY:
                raise
            reply = Reply()
        filled = Loose.parse(_FENCED.sub(r"\1", reply.text.strip()))
        if len(reply.text) > _LARGEST:
            faults = [f"the answer is longer than {_LARGEST >> 10} KB"]
        else:
            faults = list(_misfits(filled.value, request.schema, "the answer")) or list(faults_of(filled))
        if not faults:
            return filled, reply
        if attempt:
            tell(f"The answer of {routes[0].name} cannot be used: {faults[0]}. {attempt}")
        asked = replace(request, prompt=f"{request.prompt}\n\n{prompt('redo', faults=faults[:20])}")
    raise Unusable(f"{routes[0].name} gave no usable answer: {faults[0]}", "run it again, or name another model")


def id_of(ruling: Loose) -> str:
    return ruling["id"].text.strip().upper()


def ruled_once(rulings: Loose, ids: Sequence[str], field: str) -> Iterator[str]:
    given = list(map(id_of, rulings))
    yield from (f"`{field}` must rule on {name} exactly once" for name in ids if given.count(name) != 1)
    yield from (f"`{field}` names {name!r}, which was not listed" for name in given if name not in ids)


def _misfits(value: Any, schema: Schema, name: str) -> Iterator[str]:
    if not isinstance(value, _KINDS[schema["type"]]):
        yield f"{name} is not a JSON {schema['type']}"
    elif value not in schema.get("enum", [value]):
        yield f"{name} is none of {', '.join(schema['enum'])}"
    elif isinstance(value, str) and "\0" in value:
        yield f"{name} holds a NUL character"
    for field, inner in schema.get("properties", {}).items() if isinstance(value, dict) else ():
        yield from _misfits(value.get(field), inner, f"`{field}`")
    for each in value if isinstance(value, list) and "items" in schema else ():
        yield from _misfits(each, schema["items"], f"an item of {name}")
