"""Asks a CLI whether it has a login, at no cost. A login that is there may still be refused."""

import os
import subprocess

from gitproto.environment import without_secrets
from gitproto.errors import EnvironmentFailure
from gitproto.harness.call import Provider, Route
from gitproto.harness.events import Event
from gitproto.harness.programs import find_program, require_program
from gitproto.harness.routes import codex_settings

LOGIN_HINTS = {
    Provider.CLAUDE: "log in with `claude auth login`; an agent's shell is not given CLAUDE_CODE_OAUTH_TOKEN, "
    "so if that is your only login, run this in a terminal of your own",
    Provider.CODEX: "log in with `codex login`",
    Provider.ENDPOINT: "check the route's token",
}
_BY_USE = "billed by API use"


def require_login(route: Route) -> str:
    """Returns how the route is billed."""
    if route.provider is not Provider.ENDPOINT:
        require_program(route.provider)
    if found := billing(route):
        return found
    raise EnvironmentFailure(f"{route.provider} has no login here, so nothing was started", LOGIN_HINTS[route.provider])


def billing(route: Route) -> str:
    """Empty if the route has no login, or no program."""
    if route.provider is Provider.ENDPOINT:
        return "free" if route.is_free else _BY_USE
    if not (program := find_program(route.provider)):
        return ""
    if route.provider is Provider.CLAUDE:
        said = _status(program, "auth", "status")
        is_plan = Event.parse(said.stdout)["authMethod"].text in ("oauth_token", "claude.ai")
        return "" if said.returncode else "counted against your Claude plan" if is_plan else _BY_USE
    settings = Event(codex_settings())
    if (name := settings["model_provider"].text) not in ("", "openai"):
        provider = settings["model_providers"][name]
        if not provider["requires_openai_auth"]:
            key = provider["env_key"].text
            return "" if key and not os.environ.get(key) else f"billed by the provider {name}"
    if os.environ.get("CODEX_API_KEY"):
        return _BY_USE
    said = _status(program, "login", "status")
    return "" if said.returncode else "counted against your ChatGPT plan" if "ChatGPT" in said.stderr else _BY_USE


def _status(*command: str) -> subprocess.CompletedProcess[str]:
    """Outside any repository, whose settings could have a say."""
    try:
        return subprocess.run(
            command, cwd="/", env=without_secrets(), input="", capture_output=True, errors="replace", timeout=30
        )
    except subprocess.TimeoutExpired as error:
        raise EnvironmentFailure(f"`{' '.join(command)}` does not answer", "run it yourself to see why") from error
