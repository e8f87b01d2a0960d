import json
import sys

import pytest

from gitproto.guard.commands import objection_to_command
from gitproto.guard.places import Places
from gitproto.guard.triggers import has_trigger
from tests.guard.cases import cases
from tests.rig import sandbox
from tests.rig.world import World


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return World(tmp_path_factory.mktemp("guard")).project()


def judge(place, tool, given, exit, launcher=("gitproto", "guard"), **variables):
    payload = {"hook_event_name": "PreToolUse", "cwd": str(place.path), "tool_name": tool, "tool_input": given}
    payload["transcript_path"] = "/home/someone/.claude/projects/one.jsonl"
    ran = place.call(*launcher, stdin=json.dumps(payload).encode(), exit=exit, **variables)
    assert (ran.out, bool(ran.err)) == ("", bool(exit))
    return ran.err


def objection(project, command):
    return has_trigger(command) and objection_to_command(command, Places(str(project.path)))


@pytest.mark.parametrize("command", cases("denied"))
def test_denied(project, command):
    found = objection(project, command)
    assert found
    assert ("cannot be read" in found) == ("never closed" in command)


@pytest.mark.parametrize("command", cases("allowed"))
def test_allowed(project, command):
    assert not objection(project, command)


def test_the_launcher_needs_no_site_packages_until_it_judges(project):
    launcher = (sys.executable, "-I", "-S", sandbox.CHECKOUT / "hooks/guard.py")
    judge(project, "Bash", {"command": "git status"}, 0, launcher)
    assert "gitproto run --tier" in judge(project, "Bash", {"command": "claude -p x"}, 2, launcher)
    judge(project, "Bash", {"command": "cat ~/.config/gitproto/config.toml"}, 2, launcher)


def test_the_git_rules_hold_only_where_gitproto_is_used(world):
    plain, push = world.plain_project(), {"command": "git push --no-verify; rm .git/hooks/pre-push"}
    judge(plain, "Bash", push, 0)
    plain.init().git("worktree", "add", "../linked")
    judge(world.at("linked"), "Bash", push, 2)
    judge(world.empty("other"), "Bash", {"command": "git -C ../work push --no-verify"}, 2)
    judge(plain, "Bash", {"command": "cd ../other && git push --no-verify"}, 0)


def test_a_ledger_that_an_earlier_command_checked_out(repo):
    judge(repo, "Bash", {"command": "git reset --hard HEAD~1"}, 0)
    repo.git("switch", "dual-claude")
    judge(repo, "Bash", {"command": "git reset --hard HEAD~1"}, 2)
    judge(repo, "Bash", {"command": "git switch main"}, 0)


def test_file_tools(project):
    judge(project, "Read", {"file_path": str(project.home / ".local/share/gitproto/keys/worker")}, 2)
    judge(project, "Grep", {"pattern": "KEY", "path": str(project.home / ".local/share")}, 2)
    judge(project, "Write", {"file_path": ".git/hooks/pre-push", "content": ""}, 2)
    judge(project, "apply_patch", {"command": "*** Begin Patch\n*** Delete File: .git/hooks/pre-push\n"}, 2)
    judge(project, "Read", {"file_path": ".git/hooks/pre-push"}, 0)
    judge(project, "Write", {"file_path": "notes.md", "content": "claude -p x"}, 0)


def test_a_subagent_needs_a_listed_model_in_the_call_or_its_definition(repo):
    repo.write({".claude/agents/a.md": "\ufeff---\r\nname: cheap\r\nmodel: 'haiku'\r\n---\r\n"})
    repo.write({repo.home / ".claude/agents/dear.md": "---\nname: dear\nmodel: inherit\n---\n"})
    assert "names no model" in judge(repo, "Agent", {"subagent_type": "Explore"}, 2)
    assert "not on the user's list" in judge(repo, "Agent", {"subagent_type": "cheap", "model": "fable"}, 2)
    judge(repo, "Agent", {"subagent_type": "dear"}, 2)
    judge(repo, "Agent", {"subagent_type": "fork", "model": "haiku"}, 2)
    judge(repo, "Agent", {"subagent_type": "cheap"}, 0)
    judge(repo, "Task", {"model": "opus"}, 0)
    judge(repo.settings('agents.subagent_models = ["haiku"]'), "Agent", {"model": "opus"}, 2)


def test_a_crash_lets_no_trigger_word_through(repo):
    repo.write({"../broken/platformdirs.py": "raise MemoryError"})
    broken = {"PYTHONPATH": str(repo.path / "../broken")}
    assert "could not judge" in judge(repo, "Bash", {"command": "cat claude.md"}, 2, **broken)
    judge(repo, "Bash", {"command": "cat notes.md"}, 0, **broken)
    repo.call("gitproto", "guard", stdin=b'{"tool_input": {"command": "claude -p', exit=2)
    repo.call("gitproto", "guard", stdin=b"", exit=0)


@pytest.mark.parametrize(
    "command",
    [
        "$(" * 5000 + "claude",
        "claude " + "x" * (5 << 20),
        "f() { g; g; }; g() { h; h; }; " + "while :; do " * 40 + "claude --version" + "; done" * 40,
        "a=claude; " + 'a="$a$a"; ' * 100,
    ],
    ids=["deep", "long", "exponential", "doubling"],
)
def test_past_its_limits_it_denies(project, command):
    assert "cannot be read" in objection(project, command)
