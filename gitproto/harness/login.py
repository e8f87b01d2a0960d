"""Asks a CLI whether it has a login, at no cost. A login that is there may still be refused."""

import os
import re
import subprocess
from pathlib import Path

from gitproto.environment import without_secrets
from gitproto.errors import EnvironmentFailure
from gitproto.harness.call import Provider, Route
from gitproto.harness.claude import login_settings
from gitproto.harness.cli_settings import claude_folder, codex_folder, codex_settings
from gitproto.harness.programs import find_program, require_program
from gitproto.loose import Loose

LOGIN_HINTS = {
    Provider.CLAUDE: "log in with `claude auth login`; an agent's shell is not given CLAUDE_CODE_OAUTH_TOKEN, "
    "so if that is your only login, run this in a terminal of your own",
    Provider.CODEX: "log in with `codex login`",
    Provider.ENDPOINT: "check the route's token",
}
_BY_USE, _SOMEHOW = "billed by API use", "logged in"
_CLAUDE_LOGINS = re.compile(
    r"ANTHROPIC_(?:API_KEY|AUTH_TOKEN)|CLAUDE_CODE_(?:OAUTH_TOKEN|USE_(?:BEDROCK|VERTEX|FOUNDRY))"
)


def require_login(route: Route) -> str:
    """Returns how the route is billed."""
    if route.provider is not Provider.ENDPOINT:
        require_program(route.provider)
    if found := billing(route):
        return found
    raise EnvironmentFailure(f"{route.provider} has no login here, so nothing was started", LOGIN_HINTS[route.provider])


def billing(route: Route, may_ask: bool = True) -> str:
    """Empty if the route has no login, or no program. A CLI that is asked also writes files of its own."""
    if route.provider is Provider.ENDPOINT:
        return "free" if route.is_free else _BY_USE
    if not (program := find_program(route.provider)):
        return ""
    if route.provider is Provider.CLAUDE:
        if not may_ask:
            return _SOMEHOW * _claude_shows_login()
        said = _status(program, "auth", "status")
        is_plan = Loose.parse(said.stdout)["authMethod"].text in ("oauth_token", "claude.ai")
        return "" if said.returncode else "counted against your Claude plan" if is_plan else _BY_USE
    settings = codex_settings()
    if (name := settings["model_provider"].text) not in ("", "openai"):
        provider = settings["model_providers"][name]
        if not provider["requires_openai_auth"]:
            key = provider["env_key"].text
            return "" if key and not os.environ.get(key) else f"billed by the provider {name}"
    if os.environ.get("CODEX_API_KEY"):
        return _BY_USE
    if not may_ask:
        return _SOMEHOW * ((codex_folder() / "auth.json").exists() or bool(settings["cli_auth_credentials_store"]))
    said = _status(program, "login", "status")
    return "" if said.returncode else "counted against your ChatGPT plan" if "ChatGPT" in said.stderr else _BY_USE


def _claude_shows_login() -> bool:
    """On macOS it is in the keychain, and only its account is on disk."""
    settings = login_settings()
    variables = [*os.environ, *(name for name, _ in Loose(settings)["env"].items())]
    accounts = (folder / ".claude.json" for folder in (claude_folder(), Path.home()))
    return (
        any(map(_CLAUDE_LOGINS.fullmatch, variables))
        or "apiKeyHelper" in settings
        or (claude_folder() / ".credentials.json").exists()
        or any(re.search(rb'"(?:oauthAccount|primaryApiKey)"', file.read_bytes()) for file in accounts if file.exists())
    )


def _status(*command: str) -> subprocess.CompletedProcess[str]:
    """Outside any repository, whose settings could have a say."""
    try:
        return subprocess.run(
            command, cwd="/", env=without_secrets(), input="", capture_output=True, errors="replace", timeout=30
        )
    except subprocess.TimeoutExpired as error:
        raise EnvironmentFailure(f"`{' '.join(command)}` does not answer", "run it yourself to see why") from error
