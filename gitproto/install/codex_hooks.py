"""Codex has one hooks.json, which gitproto shares with the user."""

import json
import re
from pathlib import Path
from typing import Any

from gitproto.errors import Refused
from gitproto.files import replace_file
from gitproto.harness.cli_settings import codex_folder
from gitproto.install.manifest import Manifest
from gitproto.launcher import agent_hooks
from gitproto.loose import Loose

OWN_HOOK = re.compile(r"gitproto guard\Z| -I -S .*/hooks/guard\.py'?\Z")


def hooks_file() -> Path:
    return (codex_folder() / "hooks.json").resolve()


def read_hooks(file: Path) -> dict[str, Any]:
    """Without gitproto's own."""
    return _without_ours(file, file.read_bytes() if file.exists() else b"")


def add_hooks(manifest: Manifest) -> None:
    """Ours go last, and then stay where they are, since Codex remembers a trusted hook by its position."""
    file = hooks_file()
    document, present = read_hooks(file), Loose.read(file)["hooks"]
    for event, groups in agent_hooks("PreToolUse", "SessionStart").items():
        groups[0]["hooks"][0].pop("onFailure", None)
        is_ours = [any(OWN_HOOK.search(hook["command"].text) for hook in group["hooks"]) for group in present[event]]
        document.setdefault("hooks", {}).setdefault(event, []).insert([*is_ours, True].index(True), groups[0])
    manifest.make_room(file)
    manifest.before.setdefault(str(file), file.read_bytes().decode() if file.exists() else None)
    manifest.save()
    _write(file, json.dumps(document, indent=2, ensure_ascii=False) + "\n")


def remove_hooks(manifest: Manifest) -> None:
    for name, before in list(manifest.before.items()):
        if (file := Path(name)).exists():
            document = read_hooks(file)
            if document != _without_ours(file, (before or "").encode()):
                _write(file, json.dumps(document, indent=2, ensure_ascii=False) + "\n")
            elif before is None:
                file.unlink()
            else:
                _write(file, before)
        del manifest.before[name]


def _without_ours(file: Path, data: bytes) -> dict[str, Any]:
    try:
        document: dict[str, Any] = json.loads(data.decode("utf-8-sig").strip() or "{}")
        events: dict[str, Any] = {}
        for event, groups in document.pop("hooks", {}).items():
            kept = [
                group | {"hooks": hooks}
                for group in groups
                if (hooks := [hook for hook in group["hooks"] if not OWN_HOOK.search(hook.get("command", ""))])
            ]
            events |= {event: kept} if kept else {}
    except (ValueError, TypeError, AttributeError, KeyError) as error:
        raise Refused(f"{file} is not a file of hooks: {error}", "mend it; nothing was changed") from error
    return document | ({"hooks": events} if events else {})


def _write(file: Path, text: str) -> None:
    replace_file(file, text.encode(), file.stat().st_mode & 0o777 if file.exists() else 0o644)
