"""Adds a route to the user's settings, once it has answered, and takes one out. The rest of the file stays as it is."""

import re
from dataclasses import asdict, replace
from pathlib import Path

import tomlkit

from gitproto.errors import EnvironmentFailure, WrongUsage
from gitproto.files import replace_file
from gitproto.folders import settings_file
from gitproto.harness.call import Failure, Provider, Request, Route, Tier
from gitproto.harness.endpoint import Server
from gitproto.harness.routes import CLAUDE_ALIASES, route_named
from gitproto.settings import Endpoint, Settings, parse_settings, settings_text
from gitproto.text import some


def add_route(name: str, endpoint: Endpoint, tier: Tier) -> Route:
    """A free route goes first in its tier, and a paid one last. With no model, the server's only one is taken."""
    if not re.fullmatch(r"[A-Za-z][\w-]{0,39}", name) or name.lower() in (*CLAUDE_ALIASES, *Provider):
        raise WrongUsage(f"{name!r} cannot be a route's name", "choose a word that is no model's name, such as desktop")
    text = settings_text()
    settings = parse_settings(text)
    route = _tested(route_named(Settings(routes={name: replace(endpoint, model=endpoint.model or "?")}), name))
    document = tomlkit.parse(text)
    defaults = asdict(Endpoint())
    stated = {key: value for key, value in asdict(route.endpoint).items() if value != defaults[key]}
    document.setdefault("routes", tomlkit.table(is_super_table=True))[name] = stated
    others = [each for each in getattr(settings.tiers, tier) if each != name]
    document.setdefault("tiers", {})[tier.value] = [name, *others] if endpoint.free else [*others, name]
    _save(document)
    return route


def remove_route(name: str) -> None:
    text = settings_text()
    settings, document = parse_settings(text), tomlkit.parse(text)
    if name not in settings.routes:
        raise WrongUsage(f"there is no route {name!r}", "`gitproto route list` shows them")
    del document.setdefault("routes", {})[name]
    for tier in Tier:
        if name in (names := getattr(settings.tiers, tier)):
            document.setdefault("tiers", {})[tier.value] = [each for each in names if each != name]
    _save(document)


def _tested(route: Route) -> Route:
    """A paid route is only probed."""
    hint = "check that the server runs, that the URL ends as its API does (often in /v1), and the token"
    if isinstance(models := Server(route).models(), Failure):
        raise EnvironmentFailure(f"{route.endpoint.url} is not usable: {models.message}", hint)
    if route.model == "?":
        if len(models) != 1:
            raise WrongUsage(f"the server offers {some(models, 10) or 'no model'}", "choose one with --model")
        route = replace(route, model=models[0], endpoint=replace(route.endpoint, model=models[0]))
    if route.is_free and (failure := Server(route).ask(Request("Say OK.", Path()), 120, most_tokens=8).failure):
        raise EnvironmentFailure(f"{route.model} did not answer: {failure.message}", hint)
    return route


def _save(document: tomlkit.TOMLDocument) -> None:
    parse_settings(text := tomlkit.dumps(document))
    replace_file(settings_file().resolve(), text.encode())
