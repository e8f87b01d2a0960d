"""File operations that stay whole when the process is killed."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a kernel lock, which dies with its holder. The file itself is never deleted."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def lasting_id(file: Path, mode: int = 0o600) -> str:
    """A random name, made the first time and kept in this file."""
    if not file.exists():
        with locked(file.with_suffix(".lock")):
            if not file.exists():
                replace_file(file, os.urandom(6).hex().encode(), mode)
    return file.read_text().strip()


def try_lock(path: Path) -> int | None:
    """Take a kernel lock if it is free, and return its descriptor. Closing that lets the lock go."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
