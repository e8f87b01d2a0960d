"""File operations that stay whole when the process is killed."""

import os
import tempfile
from pathlib import Path

from gitproto.locks import locked


def replace_file(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Give `path` this content in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    except OSError as error:
        Path(draft).unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error


def expanded(name: str) -> Path:
    """Path.expanduser raises for a user that does not exist."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def lasting_id(file: Path, mode: int = 0o600) -> str:
    """A random name, made the first time and kept in this file."""
    if not file.exists():
        with locked(file.with_suffix(".lock")):
            if not file.exists():
                replace_file(file, os.urandom(6).hex().encode(), mode)
    return file.read_text().strip()
