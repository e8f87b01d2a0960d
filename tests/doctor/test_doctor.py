import json
import sys

import pytest

from tests.ledger.test_keys import agent_with
from tests.rig import sandbox

PASSPHRASE = {"assphrase": "correct horse"}
HOOK = {"hooks": [{"type": "command", "command": "node log.js --token SECRET-1"}]}


@pytest.fixture
def clean(world, server):
    repo = server.as_free_route(server.serve(world.plain_project()))
    repo.run("init", answers=PASSPHRASE)
    repo.run("install")
    repo.write(
        {
            "CLAUDE.md": "Never use --no-verify. Do not use sub-agents without naming a model. See @notes.md",
            "notes.md": "Short.",
            ".claude/agents/finder.md": "---\nname: finder\nmodel: haiku\n---\n",
            ".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [HOOK | {"matcher": "Edit"}]}}),
        }
    )
    return repo


def everything(world):
    return {
        path: path.read_bytes() if path.is_file() else None for path in world.folder.rglob("*") if not path.is_symlink()
    }


def test_a_clean_set_up_has_no_problem_and_is_not_changed(clean):
    before = everything(clean.world)
    found = clean.run("doctor", "--json").json
    assert everything(clean.world) == before
    assert found["problems"] == []
    assert {str(clean.path / "CLAUDE.md"), str(clean.path / "notes.md")} <= {
        each["place"] for each in found["always_loaded"]
    }


def test_each_planted_problem_is_found_and_no_secret_is_printed(clean, server):
    home, plugin = clean.home, clean.home / ".claude/plugins/cache/power"
    settings = {
        "effortLevel": "low",
        "env": {"KEY": "SECRET-2"},
        "hooks": {"PreToolUse": [HOOK]},
        "enabledPlugins": {"power@x": True},
    }
    clean.write(
        {
            home / ".claude/settings.json": "\ufeff" + json.dumps(settings),
            home / ".claude/plugins/installed_plugins.json": json.dumps(
                {"plugins": {"power@x": [{"installPath": str(plugin)}]}}
            ),
            plugin / "skills/first/SKILL.md": "---\nname: first\n---\nIf there is even a 1% chance, invoke this.",
            home / ".claude/CLAUDE.md": "My key is SECRET-3.\n全局禁止子代理 SECRET-4",
            home / ".claude/agents/dear.md": "---\nname: dear\n---\n",
            home / ".codex/config.toml": f'model_reasoning_effort = "low"\n{clean.read(home / ".codex/config.toml")}',
            "notes.md": "A rule.\n" * 2000,
            ".claude/settings.local.json": '{"disableAllHooks": true}',
            ".git/hooks/pre-push": None,
        }
    )
    server.as_free_route(clean, f'token_env = "TOKEN"\n[keys]\nreviewer = "{sandbox.key("reviewer")}"')
    server.is_down = True
    clean.git("branch", "-D", "dual-claude")
    del clean.variables["CODEX_TEST_KEY"], clean.variables["CLAUDE_CODE_OAUTH_TOKEN"]
    clean.script(
        "../agents/git", f'[ "$3" = version ] && echo git version 2.30.1 || exec {sandbox.program("git")} "$@"'
    )
    before = everything(clean.world)
    problems = clean.run("doctor", "--json", exit=1, TOKEN="SECRET-5").json["problems"]
    assert everything(clean.world) == before
    assert sorted(each["kind"] for each in problems) == sorted(
        [
            *("git", "key", "hook", "ledger", "login", "login", "route", "guard", "always-loaded", "busy-hook"),
            *("forcing-skill", "contradicting-rule", "inheriting-subagent", "low-effort", "low-effort"),
        ]
    )
    assert all(each["mend"] for each in problems)
    shown = clean.run("doctor", exit=1, TOKEN="SECRET-5").text
    assert "SECRET" not in shown and f"{home}/.claude/CLAUDE.md:2" in shown


def test_broken_settings_are_a_problem_and_stop_no_other_check(clean):
    clean.settings("[limit]\nslots = 1").write({".git/hooks/pre-push": None})
    assert [each["kind"] for each in clean.run("doctor", "--json", exit=1).json["problems"]] == ["settings", "hook"]


def test_a_key_in_an_agent_a_guard_that_is_gone_and_no_openssh(clean):
    def texts(**variables):
        return " ".join(each["text"] for each in clean.run("doctor", "--json", exit=1, **variables).json["problems"])

    clean.settings(f'[keys]\nreviewer = "{sandbox.key("reviewer")}.pub"')
    with agent_with(clean, sandbox.key("reviewer")) as socket:
        assert "your ssh-agent holds the reviewer key" in texts(SSH_AUTH_SOCK=socket)
    hooks = clean.home / ".claude/skills/gitproto/hooks/hooks.json"
    clean.write({hooks: hooks.read_text().replace(sys.executable, "/gone/python")})
    assert "calls a program that is gone" in texts()
    (clean.world.folder / "agents/git").symlink_to(sandbox.program("git"))
    assert "ssh-keygen is not on PATH" in texts(PATH=str(clean.world.folder / "agents"))
