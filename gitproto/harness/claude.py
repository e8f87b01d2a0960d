"""Claude Code as a provider: its command line, and its stream of events."""

import json
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from gitproto.harness.call import Access, Failure, Fault, Reply, Request, Route, Tokens
from gitproto.harness.cli_settings import claude_folder
from gitproto.harness.limits import believable, read_failure
from gitproto.launcher import agent_hooks
from gitproto.loose import Loose

STREAM = ("--output-format", "stream-json", "--verbose")
# Without this, an @path in a prompt makes Claude Code send that file.
VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
_READING_TOOLS, _WEB_TOOLS = ("Read", "Grep", "Glob"), ("WebSearch", "WebFetch")
_ISOLATION = ("--safe-mode", "--restricted", "--setting-sources", "", "--disable-slash-commands")
_LOGIN_SETTINGS = ("env", "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport")
_CONVENTIONS = "If this folder has a CLAUDE.md or an AGENTS.md, read it first for the project's conventions."
_PLAIN = "Do what the message asks, and reply with the result alone."
_FAULTS = {"authentication_failed": Fault.LOGIN, "billing_error": Fault.LIMIT, "invalid_request": Fault.BAD_REQUEST}


def arguments(route: Route, request: Request, usd: float, scratch: Path) -> tuple[list[str], Path]:
    """And the folder to run in. A repository's settings never load: they can send the login to any server."""
    words = ["-p", *STREAM, "--model", route.model, *budget_option(usd), "--no-session-persistence"]
    words += ["--strict-mcp-config", *(["--effort", request.effort] if request.effort else [])]
    allowed = [*_WEB_TOOLS] if request.uses_web else []
    settings: dict[str, object]
    if request.access is Access.EDIT:
        settings = {"disableAllHooks": False, "hooks": agent_hooks("PreToolUse")}
        allowed += [f"Bash({command})" for command in request.commands]
        words += ["--permission-mode", "acceptEdits"]
    else:
        settings = {}
        tools = [*(_READING_TOOLS if request.access is Access.READ else ()), *allowed]
        words += ["--permission-mode", "dontAsk", "--tools", ",".join(tools)]
    if request.instructions or request.access is Access.NONE:
        settings |= login_settings()
        words += [*_ISOLATION, "--system-prompt", request.instructions or _PLAIN]
    else:
        words += ["--setting-sources", "user", "--append-system-prompt", _CONVENTIONS]
    if request.schema:
        words += ["--json-schema", json.dumps(request.schema)]
    for folder in request.also_readable:
        words += ["--add-dir", str(folder)]
    (scratch / "settings.json").write_text(json.dumps(settings | {"permissions": {"allow": allowed}}))
    return [*words, "--settings", str(scratch / "settings.json")], request.folder


def budget_option(usd: float) -> list[str]:
    return ["--max-budget-usd", f"{usd:.6f}".rstrip("0").rstrip(".")]


def framed(request: Request) -> str:
    """Claude Code would run a prompt that starts with a slash as a command of its own."""
    return f"Message:\n{request.prompt}" if request.prompt.lstrip().startswith("/") else request.prompt


def read(lines: Iterable[bytes]) -> Reply | None:
    """None if it printed no sign of a call. A run that has no result was interrupted."""
    result, error, resets_at = None, "", 0.0
    turns: dict[str, Tokens] = {}
    searches: set[str] = set()
    found, model = 0, ""
    for event in Loose.each(lines):
        kind, message, limit = event["type"].text, event["message"], event["rate_limit_info"]
        if kind == "result":
            result = event
        elif kind == "rate_limit_event":
            resets_at = limit["resetsAt"].number if limit["status"].text == "rejected" else 0
        elif kind == "assistant" and not (error := event["error"].text):
            turns[message["id"].text] = _tokens(message["usage"])
            model = model if event["parent_tool_use_id"] else message["model"].text
            searches |= {block["id"].text for block in message["content"] if block["name"].text == "WebSearch"}
        elif kind == "user":
            found += sum(
                block["tool_use_id"].text in searches and not block["is_error"] for block in message["content"]
            )
    reply = Reply(model=model, tokens=sum(turns.values(), Tokens()), searches=found)
    if result is None:
        return replace(reply, failure=Failure(Fault.INTERRUPTED, "it ended with no result")) if turns else None
    return _finished(reply, result, _failure(result, error, resets_at) if result["is_error"] else None)


def _finished(reply: Reply, result: Loose, failure: Failure | None) -> Reply:
    uses = result["modelUsage"].items()
    tokens = Tokens()
    for _, use in uses:
        cached = use["cacheReadInputTokens"].count
        written = use["inputTokens"].count + use["cacheCreationInputTokens"].count
        tokens += Tokens(written + cached, use["outputTokens"].count, cached)
    structured = result["structured_output"].value
    is_priced = all(use["costBasis"].text != "unknown" for _, use in uses)
    return replace(
        reply,
        text=result["result"].text if structured is None else json.dumps(structured),
        model=max(uses, key=lambda use: (use[0] == reply.model, use[1]["costUSD"].number))[0] if uses else "",
        tokens=tokens,
        usd=result["total_cost_usd"].number if is_priced else None,
        denials=[
            f"{each['tool_name'].text} {each['tool_input']['command'].text or each['tool_input']['file_path'].text}"
            for each in result["permission_denials"]
        ],
        failure=failure,
    )


def _failure(result: Loose, error: str, resets_at: float) -> Failure:
    now, subtype = time.time(), result["subtype"].text
    message = result["result"].text or "; ".join(each.text for each in result["errors"]) or subtype
    if subtype == "error_max_budget_usd":
        return Failure(Fault.CAP, message)
    if subtype.startswith("error_max") or result["stop_reason"].text == "refusal":
        return Failure(Fault.FAILED, message)
    failure = read_failure(message, now)
    if result["api_error"].text == "usage_limit_reached" or (error == "rate_limit" and resets_at):
        return Failure(Fault.LIMIT, failure.message, believable(resets_at, now) or failure.resets_at)
    return replace(failure, fault=_FAULTS[error]) if error in _FAULTS and failure.fault is not Fault.LIMIT else failure


def _tokens(usage: Loose) -> Tokens:
    cached = usage["cache_read_input_tokens"].count
    written = usage["input_tokens"].count + usage["cache_creation_input_tokens"].count
    return Tokens(written + cached, usage["output_tokens"].count, cached)


def login_settings() -> dict[str, object]:
    """An isolated call loads no settings file, and still needs the user's gateway or key helper."""
    file = claude_folder() / "settings.json"
    own = Loose.read(file)
    return {name: own[name].value for name in _LOGIN_SETTINGS if own[name]}
