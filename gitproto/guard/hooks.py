"""Answers an agent's hook events."""

import os
import re
import shlex
import time
from pathlib import Path

from gitproto.guard.commands import objection_to_command
from gitproto.guard.places import Places
from gitproto.guard.triggers import has_trigger
from gitproto.loose import Loose
from gitproto.text import escape

_SUBAGENT_TOOLS = ("Agent", "Task", "spawn_agent")
_WAKING_TOOLS = (*_SUBAGENT_TOOLS, "Workflow", "ScheduleWakeup", "CronCreate")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_STOP = "Stop working now, and tell the user. Start no sub-agent, schedule no wake-up and retry nothing."


def respond(value: object) -> str:
    """The reason to deny, or "". It never says "allow", which would skip the user's own permission prompt."""
    if not isinstance(value, dict):
        raise ValueError("the payload is not a JSON object")
    payload = Loose(value)
    event, folder = payload["hook_event_name"].text, payload["cwd"].text or str(Path.cwd())
    if event == "SessionStart":
        _start_session(folder)
    elif event == "StopFailure":
        _note_failure(payload)
    elif event in ("PreToolUse", "") and (objection := _objection(payload, folder)):
        return escape(f"gitproto denies this: {objection}")
    return ""


def _objection(payload: Loose, folder: str) -> str:
    tool, given, places = payload["tool_name"].text, payload["tool_input"], Places(folder)
    if tool in _WAKING_TOOLS:
        from gitproto.guard.subagents import objection_to_subagent
        from gitproto.harness.breaker import open_now

        if opening := open_now():
            return f"{opening}.\n{_STOP}"
        return objection_to_subagent(given, Path(folder)) if tool in _SUBAGENT_TOOLS else ""
    command = given["command"].text or shlex.join(word.text for word in given["command"])
    if tool == "apply_patch":
        return next(filter(None, (places.objection_to_changing(path) for path in _PATCHED_FILE.findall(command))), "")
    if command:
        return objection_to_command(command, places)
    path = given["file_path"].text or given["notebook_path"].text or given["path"].text or "."
    if tool in ("Edit", "Write", "MultiEdit", "NotebookEdit"):
        return places.objection_to_changing(path)
    return places.objection_to_reading(path, is_recursive=tool == "Grep" and has_trigger(path))


def _note_failure(payload: Loose) -> None:
    from gitproto.harness import breaker
    from gitproto.harness.book import open_book
    from gitproto.harness.call import Fault
    from gitproto.harness.limits import read_failure

    failure = read_failure(payload["last_assistant_message"].text, time.time())
    if failure.fault is Fault.LIMIT or payload["error"].text == "billing_error":
        with open_book() as book, book.transaction():
            breaker.note_limit(book, failure)


def _start_session(folder: str) -> None:
    """What it prints reaches the model."""
    import subprocess

    from gitproto.errors import GitprotoError
    from gitproto.harness.breaker import open_now
    from gitproto.harness.programs import place_shims
    from gitproto.launcher import own_command

    if name := os.environ.get("CLAUDE_ENV_FILE"):
        with Path(name).open("a") as variables:
            variables.write(f'export PATH={shlex.quote(str(place_shims()))}:"$PATH"\n')
    try:
        opening = open_now()
        state = f"{opening}. {_STOP}" if opening else "the breaker is closed."
    except GitprotoError as error:
        state = f"{error.message}."
    print(escape(f"gitproto: {state} Call other models only with `gitproto run --tier plan|work|bulk PROMPT`."))
    if Places(folder).uses_gitproto(folder):
        brief = subprocess.run(own_command("status"), cwd=folder, capture_output=True, text=True, errors="replace")
        print(f"This repository's pushes need a gitproto review. `gitproto status` says:\n{brief.stdout}{brief.stderr}")
