"""Where Claude Code and Codex keep the user's settings, and what Codex's say."""

import os
from pathlib import Path

from gitproto.loose import Loose


def codex_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def claude_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def codex_settings() -> Loose:
    return toml_in(codex_folder() / "config.toml")


def toml_in(file: Path) -> Loose:
    """Codex itself reports a file of its own that is broken."""
    import tomllib

    try:
        return Loose(tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError):
        return Loose(None)
