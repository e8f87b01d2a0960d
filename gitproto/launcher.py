"""Commands and scripts that start this very gitproto, need nothing on PATH and import nothing from a work tree."""

import json
import os
import re
import shlex
import sys
from typing import Any

from gitproto.bundled import bundled


def own_command(*args: str, module: str = "gitproto") -> list[str]:
    return [sys.executable, "-E", "-P", "-m", module, *args]


def guard_command() -> str:
    """Like `gitproto guard`, but Python starts sooner."""
    return shlex.join([sys.executable, "-I", "-S", str(bundled("hooks") / "guard.py")])


def agent_hooks(*events: str) -> dict[str, Any]:
    """The plugin's hooks for these events, calling the guard by its full path."""
    hooks = json.loads((bundled("hooks") / "hooks.json").read_bytes())["hooks"]
    for groups in hooks.values():
        groups[0]["hooks"][0]["command"] = guard_command()
    return {event: hooks[event] for event in events}


def script(template: str, **values: str) -> bytes:
    """One of the bundled hooks, with each @NAME@ filled in."""
    text = (bundled("hooks") / template).read_text()
    return os.fsencode(re.sub(r"@([A-Z_]+)@", lambda found: values[found[1]], text))
