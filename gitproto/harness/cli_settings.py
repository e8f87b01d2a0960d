"""Where Claude Code and Codex keep the user's settings, and what Codex's say."""

import os
from pathlib import Path


def codex_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def claude_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def codex_settings() -> dict[str, object]:
    return toml_in(codex_folder() / "config.toml")


def toml_in(file: Path) -> dict[str, object]:
    """Codex itself reports a file of its own that is broken."""
    import tomllib

    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}


def codex_setting(name: str) -> str:
    return str(codex_settings().get(name, ""))
