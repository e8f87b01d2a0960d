"""Turns a tier, or the name of a model, into routes."""

import re

from gitproto.errors import WrongUsage
from gitproto.folders import settings_file
from gitproto.harness.call import Provider, Route, Tier
from gitproto.harness.cli_settings import codex_settings
from gitproto.settings import Settings

CLAUDE_ALIASES = ("fable", "opus", "sonnet", "haiku")
_URL = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-fA-F:]{2,39}\])(?::\d{1,5})?(?:/[^\s?#]*)?")
_MODEL = re.compile(r"\w[\w.:/@\[\]-]{0,199}")


def routes_for(settings: Settings, tier: Tier | None, model: str | None = None) -> list[Route]:
    """In the order in which to try them. A model that is named has no fallback."""
    if model:
        return [route_named(settings, model)]
    if tier is None:
        raise WrongUsage("no tier or model is named", "add --tier plan, work or bulk, or --model NAME")
    if not (names := getattr(settings.tiers, tier)):
        raise WrongUsage(f"the tier {tier} has no route", f"list one as tiers.{tier} in {settings_file()}")
    try:
        return [route_named(settings, name) for name in names]
    except WrongUsage as error:
        raise WrongUsage(f"tiers.{tier} in {settings_file()}: {error.message}", error.hint) from error


def route_named(settings: Settings, name: str) -> Route:
    if endpoint := settings.routes.get(name):
        if not endpoint.model or not _URL.fullmatch(endpoint.url):
            raise WrongUsage(f"the route {name} needs a model and an http(s) url with no password", "mend the route")
        return Route(name, Provider.ENDPOINT, endpoint.model, endpoint)
    vendor, _, model = name.partition(":")
    lower = name.lower()
    if vendor.lower() == Provider.CLAUDE and not model:
        return Route("sonnet", Provider.CLAUDE, "sonnet")
    if lower == Provider.CODEX:
        return Route(lower, Provider.CODEX, codex_settings()["model"].text)
    if _MODEL.fullmatch(name):
        if vendor in (Provider.CLAUDE, Provider.CODEX) and _MODEL.fullmatch(model):
            return Route(name, Provider(vendor), model)
        if lower.partition("[")[0] in CLAUDE_ALIASES or lower.startswith("claude-"):
            return Route(lower, Provider.CLAUDE, lower)
        if re.match(r"gpt-|o\d|codex-", lower):
            return Route(lower, Provider.CODEX, lower)
    known = ", ".join([*CLAUDE_ALIASES, "codex", *settings.routes])
    raise WrongUsage(f"{name!r} is no known model or route", f"name one of {known}, or claude:MODEL or codex:MODEL")
