"""The user's folders. None of them is in a repository."""

from pathlib import Path

import platformdirs


def keys_folder() -> Path:
    return platformdirs.user_data_path("gitproto") / "keys"


def state_folder() -> Path:
    return platformdirs.user_state_path("gitproto")


def queue_file() -> Path:
    return state_folder() / "queue.sqlite"


def worktrees_folder() -> Path:
    """Where queued jobs work, which must be outside the private folders."""
    return platformdirs.user_data_path("gitproto-work")


def settings_file() -> Path:
    return platformdirs.user_config_path("gitproto") / "config.toml"


def private_folders() -> list[Path]:
    """What an agent has no business in."""
    return [keys_folder().parent, state_folder(), settings_file().parent]
