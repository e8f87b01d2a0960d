"""Finds the real `claude` and `codex`, and keeps the shims that stand before them on an agent's PATH."""

import os
import shlex
import shutil
from pathlib import Path

from gitproto.errors import EnvironmentFailure
from gitproto.files import replace_file
from gitproto.folders import state_folder
from gitproto.harness.call import Provider
from gitproto.launcher import own_command, script

CLIS = (Provider.CLAUDE, Provider.CODEX)
_SHIMS = "gitproto/shims"
_PACKAGES = {Provider.CLAUDE: "@anthropic-ai/claude-code", Provider.CODEX: "@openai/codex"}


def find_program(name: Provider) -> str | None:
    return shutil.which(name, path=os.pathsep.join(_without_shims()))


def require_program(name: Provider) -> str:
    if found := find_program(name):
        return os.path.abspath(found)  # noqa: PTH100 (a link keeps its name)
    raise EnvironmentFailure(f"{name} is not on PATH", f"install it with `npm install -g {_PACKAGES[name]}`")


def place_shims() -> Path:
    """Only a program that exists gets one."""
    folder = state_folder().parent / _SHIMS
    for name in filter(find_program, CLIS):
        shim, content = folder / name, script("shim", SHIM=shlex.join(own_command("shim", name)))
        if not shim.exists() or shim.read_bytes() != content:
            replace_file(shim, content, 0o755)
    return folder


def path_with_shims() -> str:
    return os.pathsep.join([str(place_shims()), *_without_shims()])


def _without_shims() -> list[str]:
    return [folder for folder in os.get_exec_path() if not folder.rstrip("/").endswith(_SHIMS)]
