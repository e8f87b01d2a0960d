"""The hooks, inside the real CLIs."""

import json
import time

from gitproto.launcher import agent_hooks
from tests.rig.models import Tool, steps, usage_limit

HOOKS = json.dumps({"hooks": agent_hooks("PreToolUse", "SessionStart", "StopFailure")})


def session(place):
    """Claude Code as a person starts it, not through the runner."""
    return place.call("claude", "-p", "Go", "--model", "sonnet", "--allowedTools", "Bash,Agent", "--settings", HOOKS)


def test_claude_code_is_denied_and_told_what_to_run(agent, server):
    agent.write({"night.sh": "claude -p Hello"})
    subagent = Tool("Agent", {"description": "Read", "prompt": "Read it all", "subagent_type": "general-purpose"})
    server.script = steps("claude -p Hello", subagent, "sh night.sh", "echo fine")
    session(agent)
    headless, delegated, scripted, ordinary = server.requests[-1].results
    assert "gitproto run --tier" in headless
    assert "names no model" in delegated
    assert "must name its model" in scripted
    assert "fine" in ordinary
    assert len(server.requests) == 5
    assert "the breaker is closed" in server.requests[0].text
    assert "gitproto start GOAL" in server.requests[0].text


def test_a_codex_worker_is_denied(agent, server):
    server.script = steps("codex exec Hello", "echo fine")
    agent.run("run", "--tier", "work", "--model", "codex", "Go")
    denied, ordinary = server.requests[-1].results
    assert "gitproto denies this" in denied
    assert "fine" in ordinary


def test_a_claude_worker_is_denied_whatever_the_repository_says(agent, server):
    agent.settings('agents.allow = ["git *"]').write({".claude/settings.local.json": '{"disableAllHooks": true}'})
    server.script = steps("git push --no-verify")
    agent.run("run", "--tier", "work", "Go")
    assert "skips or removes the push gate" in server.requests[-1].results[0]


def test_a_sessions_limit_opens_the_breaker_and_stops_its_subagents(agent, server):
    reset = int(time.time()) // 60 * 60 + 7200
    server.script = lambda _: usage_limit(reset)
    # It must stay alive, as an interactive one does: on exit Claude Code kills a hook that is still running.
    streams = "--input-format stream-json --output-format stream-json --verbose"
    message = json.dumps({"type": "user", "message": {"role": "user", "content": "Go"}})
    typist = f"echo '{message}'; for n in $(seq 50); do gitproto breaker >&2 || break; sleep 0.2; done"
    agent.sh(f'({typist}) | claude -p {streams} --settings "$HOOKS"', HOOKS=HOOKS, exit=1)
    assert agent.run("breaker", "--json", exit=75).json["until"] == reset
    server.script = steps(Tool("Agent", {"description": "Read", "prompt": "Read it all", "model": "haiku"}))
    session(agent)
    assert "Stop working now" in server.requests[-1].results[0]
