"""Whether gitproto can do its job here: programs, keys, the pin, the hook, logins and routes."""

import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from gitproto.doctor.problem import Problem
from gitproto.environment import ssh_agent
from gitproto.errors import GitprotoError, Refused
from gitproto.git.hook import hook_problem
from gitproto.git.repo import Repo
from gitproto.git.runner import Git
from gitproto.harness.book import book_file, open_book
from gitproto.harness.call import Failure, Provider, Route, Tier
from gitproto.harness.cli_settings import codex_settings
from gitproto.harness.endpoint import Server
from gitproto.harness.login import LOGIN_HINTS, billing
from gitproto.harness.programs import find_program
from gitproto.harness.routes import route_named
from gitproto.install.codex_hooks import OWN_HOOK, hooks_file
from gitproto.install.installing import TRUST_STEP, plugin_folder
from gitproto.ledger.key import Role
from gitproto.ledger.keyring import key_files
from gitproto.ledger.openssh import run_openssh
from gitproto.ledger.pin import has_ledger_branch, pinned_tip, read_pin, require_pin
from gitproto.ledger.verify import replay_whole, unsettled
from gitproto.loose import Loose
from gitproto.settings import Settings
from gitproto.task.protocol import RULES

_OLDEST_GIT = (2, 39)


def programs() -> Iterator[Problem]:
    version = tuple(map(int, re.findall(r"\d+", Git(Path("/"), {})("version").text)[:2]))
    if version < _OLDEST_GIT:
        yield Problem("git", f"git {'.'.join(map(str, version))} is too old", "install git 2.39 or newer")
    if not shutil.which("ssh-keygen"):
        yield Problem("openssh", "ssh-keygen is not on PATH", "install OpenSSH")


def keys() -> Iterator[Problem]:
    can_list = ssh_agent() and shutil.which("ssh-add")
    loaded = run_openssh(["ssh-add", "-L"], variables=ssh_agent()).stdout.decode(errors="replace") if can_list else ""
    files = {file.path: (role, file) for role in (Role.HUMAN, Role.REVIEWER) for file in key_files(role, handed=False)}
    for role, file in files.values():
        if file.key.kind.startswith(b"sk-"):
            continue
        if file.private and not file.is_encrypted:
            text = f"the {role} key has no passphrase, so an agent can sign with it"
            yield Problem("key", text, f"lock it with `ssh-keygen -p -f {shlex.quote(str(file.path))}`", str(file.path))
        elif str(file.key) in loaded:
            text = f"your ssh-agent holds the {role} key, and may sign for an agent without asking"
            yield Problem("key", text, "take it out with `ssh-add -d`, or add it with `ssh-add -c`", str(file.path))


def ledger() -> Iterator[Problem]:
    """A folder that does not use gitproto has no problem."""
    try:
        repo = Repo(Path.cwd())
    except Refused:
        return
    if repo.is_bare or not (read_pin(repo) or has_ledger_branch(repo)):
        return
    pin = require_pin(repo)
    if problem := hook_problem(repo):
        yield Problem("hook", f"a push would not run the gate: {problem}", "run `gitproto hook install`")
    if violations := replay_whole(repo, RULES, pin.root, pinned_tip(repo, pin)).violations():
        raise unsettled(violations, "the gate is shut")


def spending() -> list[Problem]:
    """A record that is damaged raises its own error."""
    if book_file().exists():
        with open_book() as book:
            book.running()
    return []


def routes(settings: Settings) -> Iterator[Problem]:
    found: dict[str, Route] = {}
    for name in dict.fromkeys([*(name for tier in Tier for name in getattr(settings.tiers, tier)), *settings.routes]):
        try:
            route = route_named(settings, name)
            if route.provider is Provider.ENDPOINT and isinstance(probed := Server(route).models(), Failure):
                yield Problem(
                    "route", f"{name} is not usable ({probed.fault})", "start its server or tunnel, and check its token"
                )
            found[route.provider] = route
        except (GitprotoError, OSError) as error:
            yield Problem("route", str(error), getattr(error, "hint", f"mend the route {name}"))
    if find_program(Provider.CODEX):
        found.setdefault(Provider.CODEX, route_named(settings, Provider.CODEX))
    for route in found.values():
        if route.provider is not Provider.ENDPOINT and not find_program(route.provider):
            yield Problem(
                "login", f"a tier needs {route.provider}, which is not on PATH", "install it, or change the tiers"
            )
        elif not billing(route, may_ask=False):
            yield Problem("login", f"{route.provider} has no login", LOGIN_HINTS[route.provider])


def own_hooks() -> Iterator[Problem]:
    for name, file in ((Provider.CLAUDE, plugin_folder() / "hooks/hooks.json"), (Provider.CODEX, hooks_file())):
        groups = Loose.read(file)["hooks"]["PreToolUse"]
        ours = [
            hook["command"].text for group in groups for hook in group["hooks"] if OWN_HOOK.search(hook["command"].text)
        ]
        if not ours:
            if find_program(name):
                yield Problem("guard", f"{name} does not have the guard", "run `gitproto install`")
        elif any(word.startswith("/") and not Path(word).exists() for word in shlex.split(ours[0])):
            yield Problem("guard", "the guard's hook calls a program that is gone", "run `gitproto install`", str(file))


def notes() -> Iterator[str]:
    """What may be amiss, and cannot be told from here."""
    trusted = codex_settings()["hooks"]["state"].items()
    if hooks_file().exists() and not any("hooks.json:pre_tool_use" in key for key, _ in trusted):
        yield TRUST_STEP
