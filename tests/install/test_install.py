import json

import pytest

from tests.rig import sandbox
from tests.rig.models import steps

THEIRS = (
    '\ufeff{ "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}]} }\r\n'
)


def contents(home):
    paths = [path for name in (".claude", ".codex") for path in (home / name, *(home / name).rglob("*"))]
    return {path: path.is_dir() or (path.read_bytes(), path.stat().st_mode) for path in paths if path.exists()}


@pytest.mark.parametrize("has_settings", [False, True])
def test_twice_in_and_once_out_leaves_all_as_it_was(here, has_settings):
    if has_settings:
        own = {
            ".claude/settings.json": '{"model":"opus"}',
            ".codex/hooks.json": THEIRS,
            ".codex/skills/delegate/SKILL.md": "Mine",
        }
        here.write({here.home / name: text for name, text in own.items()})
    before = contents(here.home)
    assert "trust gitproto's" in here.run("install").out
    once = contents(here.home)
    assert ("Kept your own" in here.run("install").out) == has_settings
    assert contents(here.home) == once != before
    assert len(json.loads(here.read(here.home / ".codex/hooks.json"))["hooks"]["PreToolUse"]) == 1 + has_settings
    here.run("uninstall")
    assert contents(here.home) == before


def test_what_the_user_changed_meanwhile_stays(here):
    here.run("install")
    file, skill = here.home / ".codex/hooks.json", here.home / ".codex/skills/delegate/SKILL.md"
    hooks, stop = json.loads(here.read(file)), [{"hooks": [{"type": "command", "command": "true"}]}]
    here.write({file: json.dumps({"hooks": hooks["hooks"] | {"Stop": stop}}), skill: "Edited"})
    here.run("uninstall")
    assert (json.loads(here.read(file)), here.read(skill)) == ({"hooks": {"Stop": stop}}, "Edited")


def test_a_broken_file_of_hooks_stops_it_before_any_change(here):
    here.write({here.home / ".codex/hooks.json": "{ oops"})
    before = contents(here.home)
    assert "is not a file of hooks" in here.run("install", exit=1).err
    assert contents(here.home) == before


def test_both_plugins_validate(agent):
    agent.run("install")
    for plugin in (
        sandbox.CHECKOUT,
        sandbox.CHECKOUT / ".claude-plugin/plugin.json",
        agent.home / ".claude/skills/gitproto",
    ):
        agent.call("claude", "plugin", "validate", "--strict", plugin)


def test_codex_runs_the_guard_only_once_it_is_trusted(agent, server):
    agent.run("install")
    server.script = steps("git branch -D dual-claude --dry-run")
    agent.call("codex", "exec", "Go")
    assert "gitproto denies" not in server.requests[-1].results[0]
    assert "dual-claude-reviewer" in server.requests[-1].text
    agent.call("codex", "exec", "--dangerously-bypass-hook-trust", "Go")
    assert "gitproto denies" in server.requests[-1].results[0]
    assert "the breaker is closed" in server.requests[-1].text


def test_hooks_keep_their_places_and_an_identical_file_of_the_users_stays(here):
    skill = here.home / ".codex/skills/delegate/SKILL.md"
    here.write({skill: (sandbox.CHECKOUT / "skills/delegate/SKILL.md").read_text()})
    here.run("install")
    hooks = json.loads(here.read(file := here.home / ".codex/hooks.json"))
    hooks["hooks"]["PreToolUse"].append({"hooks": [{"type": "command", "command": "true"}]})
    here.write({file: json.dumps(hooks)})
    here.run("install")
    assert json.loads(here.read(file)) == hooks
    here.run("uninstall")
    assert skill.exists()
