"""The user's folders and settings. Nothing here is read from a repository."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from gitproto.errors import WrongUsage

_KEY_SETTINGS = ("worker", "reviewer", "human", "program")


@dataclass(frozen=True)
class Settings:
    key_files: Mapping[str, Path] = field(default_factory=dict)
    signing_program: str = "ssh-keygen"


def keys_folder() -> Path:
    return platformdirs.user_data_path("gitproto") / "keys"


def state_folder() -> Path:
    return platformdirs.user_state_path("gitproto")


def settings_file() -> Path:
    return platformdirs.user_config_path("gitproto") / "config.toml"


def load_settings() -> Settings:
    path = settings_file()
    if not path.exists():
        return Settings()
    import tomllib

    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise WrongUsage(f"{path} is not valid TOML: {error}", "correct it, and save it as UTF-8") from error
    keys = tables.pop("keys", {})
    hint = f"the settings are {', '.join(_KEY_SETTINGS)}, each a string under [keys]"
    if tables or not isinstance(keys, dict):
        raise WrongUsage(f"{path} has an unknown setting: {next(iter(tables), 'keys')}", hint)
    for name, value in keys.items():
        if name not in _KEY_SETTINGS or not isinstance(value, str):
            raise WrongUsage(f"{path} has a wrong setting: keys.{name}", hint)
    program = str(Path(keys.pop("program", Settings.signing_program)).expanduser())
    return Settings({role: path.parent / Path(file).expanduser() for role, file in keys.items()}, program)
