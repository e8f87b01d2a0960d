"""Codex as a provider: its command line, and its stream of events."""

import json
import time
from collections.abc import Iterable
from pathlib import Path

from gitproto.folders import private_folders
from gitproto.harness.call import Access, Failure, Fault, Reply, Request, Route, Tokens
from gitproto.harness.cli_settings import codex_settings
from gitproto.harness.limits import read_failure
from gitproto.launcher import agent_hooks
from gitproto.loose import Loose

LONGEST_PROMPT = 1 << 20
VARIABLES: dict[str, str] = {}


def arguments(route: Route, request: Request, usd: float, scratch: Path) -> tuple[list[str], Path]:
    """And the folder to run in. Codex takes no budget."""
    words = ["exec", "--json", "--skip-git-repo-check", "--ephemeral", "--disable", "unbounded_connection_retries"]
    words += ["--model", route.model] if route.model else []
    settings: dict[str, object] = {
        "approval_policy": "never",
        "web_search": "live" if request.uses_web else "disabled",
        "shell_environment_policy.ignore_default_excludes": False,
        "allow_login_shell": False,  # A login shell would reset PATH, and lose the shims.
    }
    if request.effort:
        settings["model_reasoning_effort"] = request.effort
    if request.access is Access.EDIT:
        folder = request.folder
        words += ["--sandbox", "workspace-write"]
        settings |= _guard()
    else:
        # In the folder itself Codex would load its instructions, skills and MCP servers, whatever the sandbox.
        (folder := scratch / "empty").mkdir()
        words += ["--ignore-rules"]
        words += ["--disable", "shell_tool", "--disable", "view_image"] if request.access is Access.NONE else []
        # A read-only sandbox, in which keys and the other side's first answer cannot be read.
        hidden = {str(place): "deny" for place in private_folders() if place.exists()}
        settings |= {"default_permissions": "gitproto", "permissions.gitproto.filesystem": {":root": "read", **hidden}}
        settings |= {"project_doc_max_bytes": 0, "skills.include_instructions": False, "project_root_markers": []}
        settings |= {f"mcp_servers.{name}.enabled": False for name, _ in codex_settings()["mcp_servers"].items()}
    if request.instructions:
        settings["developer_instructions"] = request.instructions
    if request.schema:
        (scratch / "schema.json").write_text(json.dumps(request.schema))
        words += ["--output-schema", str(scratch / "schema.json")]
    for name, value in settings.items():
        words += ["-c", f"{name}={_toml(value)}"]
    return [*words, "-"], folder


def framed(request: Request) -> str:
    if request.access is not Access.READ:
        return request.prompt
    return f"Your working folder is {request.folder}. Read its files by their full paths.\n\n{request.prompt}"


def read(lines: Iterable[bytes]) -> Reply | None:
    """None if it printed no sign of a call. Errors come in runs that succeed too, so only a turn's end counts."""
    text, tokens, searches, commands, has_begun = "", Tokens(), 0, 0, False
    failure: Failure | None = Failure(Fault.INTERRUPTED, "it ended in the middle of its turn")
    for event in Loose.each(lines):
        kind, item, usage = event["type"].text, event["item"], event["usage"]
        has_begun |= kind.startswith("turn.")
        if kind == "item.completed" and item["type"].text == "agent_message":
            text = item["text"].text
        elif kind == "item.completed":
            searches += item["type"].text == "web_search"
            commands += item["type"].text in ("command_execution", "file_change")
        elif kind == "turn.completed":
            failure = None
            tokens += Tokens(*(usage[f"{name}_tokens"].count for name in ("input", "output", "cached_input")))
        elif kind == "turn.failed":
            failure = read_failure(event["error"]["message"].text, time.time())
    # A turn that fails states no usage, however much it had done.
    reply = Reply(text, tokens=tokens, unpriced_turns=commands if failure else 0, searches=searches, failure=failure)
    return reply if has_begun else None


def _guard() -> dict[str, object]:
    """Codex silently skips a hook unless it is given the hash of its definition. This trusts ours, for this call."""
    import hashlib

    [group] = agent_hooks("PreToolUse")["PreToolUse"]
    hook = {name: group["hooks"][0][name] for name in ("type", "command", "timeout")} | {"async": False}
    group = {"matcher": group["matcher"], "hooks": [hook]}
    definition = json.dumps(
        {"event_name": "pre_tool_use", **group}, sort_keys=True, separators=(",", ":"), ensure_ascii=False
    )
    trust = {"trusted_hash": f"sha256:{hashlib.sha256(definition.encode()).hexdigest()}"}
    return {"hooks.PreToolUse": [group], "hooks.state": {"/<session-flags>/config.toml:pre_tool_use:0:0": trust}}


def _toml(value: object) -> str:
    import tomlkit

    holder = tomlkit.array()  # Within one, every table is written on one line.
    holder.append(value)
    return holder.as_string()[1:-1]
