"""Puts a record into the prompt: where it says {{record}} or {{FIELD}}, or else after it."""

import json
import re

_PLACE = re.compile(r"\{\{([^{}\n]{1,200})\}\}")


class MissingField(Exception):
    """Its text says which."""


def prompt_for(template: str, value: object) -> str:
    if not _PLACE.search(template):
        return f"{template}\n\n{_text(value)}"
    return _PLACE.sub(lambda place: _text(_field(value, place[1].strip())), template)


def _field(value: object, name: str) -> object:
    fields = value if isinstance(value, dict) else {}
    if name in fields:
        return fields[name]
    if alike := [key for key in fields if key.strip().lower() == name.lower()]:
        return fields[alike[0]]
    if name == "record":
        return value
    raise MissingField(f"it has no field {name!r}")


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
