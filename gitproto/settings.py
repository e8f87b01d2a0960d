"""The user's settings. Each table of config.toml is a class here, and each setting a field with its default."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from gitproto.errors import WrongUsage
from gitproto.files import expanded
from gitproto.folders import settings_file

T = TypeVar("T")
_LARGEST = 1 << 20


@dataclass(frozen=True)
class Keys:
    worker: str = ""
    reviewer: str = ""
    human: str = ""
    program: str = "ssh-keygen"


@dataclass(frozen=True)
class Limits:
    slots: int = 2
    call_usd: float = 3
    day_usd: float = 50
    minutes: float = 30


@dataclass(frozen=True)
class Tiers:
    plan: tuple[str, ...] = ("fable",)
    work: tuple[str, ...] = ("sonnet",)
    bulk: tuple[str, ...] = ("haiku",)


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible server."""

    url: str = ""
    model: str = ""
    free: bool = False
    token_env: str = ""
    token_file: str = ""
    ca_file: str = ""
    concurrency: int = 8


@dataclass(frozen=True)
class Agents:
    subagent_models: tuple[str, ...] = ("opus", "sonnet", "haiku")
    allow: tuple[str, ...] = ()


@dataclass(frozen=True)
class Queue:
    url: str = ""


@dataclass(frozen=True)
class Settings:
    keys: Keys = Keys()
    limits: Limits = Limits()
    tiers: Tiers = Tiers()
    agents: Agents = Agents()
    queue: Queue = Queue()
    routes: Mapping[str, Endpoint] = field(default_factory=dict)


def load_settings() -> Settings:
    return parse_settings(settings_text())


def settings_text() -> str:
    try:
        if settings_file().stat().st_size > _LARGEST:
            raise WrongUsage(
                f"{settings_file()} is larger than {_LARGEST >> 20} MiB", "check that it is the right file"
            )
        return settings_file().read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise WrongUsage(f"{settings_file()} is not UTF-8", "save it as UTF-8") from error


def parse_settings(text: str) -> Settings:
    if not text:
        return Settings()
    import tomllib

    try:
        return _table(Settings, tomllib.loads(text), "")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WrongUsage(f"{settings_file()} is not valid TOML: {error}", "correct it") from error


def path_in_settings(name: str) -> Path:
    return settings_file().parent / expanded(name)


def _table(kind: type[T], given: dict[str, object], prefix: str) -> T:
    types = {each.name: each.type for each in fields(kind)}  # type: ignore[arg-type]
    for name in given.keys() - types.keys():
        raise WrongUsage(
            f"{settings_file()} has an unknown setting: {prefix}{name}", f"the known ones there: {', '.join(types)}"
        )
    return kind(**{name: _value(types[name], value, prefix + name) for name, value in given.items()})


def _value(kind: Any, value: object, name: str) -> object:
    if kind is str:
        wanted, fits = "a string that is not empty", isinstance(value, str) and value.strip() and "\0" not in value
    elif kind is bool:
        wanted, fits = "true or false", isinstance(value, bool)
    elif kind is int:
        wanted, fits = "a whole number from 1 to 256", type(value) is int and 1 <= value <= 256
    elif kind is float:
        wanted = "a number that is not negative"
        fits = isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < math.inf
    elif kind == tuple[str, ...]:
        return tuple(_value(str, each, name) for each in (value if isinstance(value, list) else [value]))
    elif not isinstance(value, dict):
        wanted, fits = "a table", False
    elif kind == Mapping[str, Endpoint]:
        return {key: _value(Endpoint, each, f"{name}.{key}") for key, each in value.items()}
    else:
        return _table(kind, value, f"{name}.")
    if not fits:
        raise WrongUsage(f"{settings_file()} has a wrong setting: {name}", f"it must be {wanted}")
    return value
