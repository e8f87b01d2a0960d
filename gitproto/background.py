"""Runs that go on after their command has returned, and how to follow one."""

import os
import re
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gitproto.errors import EnvironmentFailure, NotYet
from gitproto.files import replace_file
from gitproto.folders import state_folder
from gitproto.locks import is_locked, try_lock

_ID = re.compile(r"[a-z]+-[0-9a-f]{8}")


@dataclass(frozen=True)
class Ended:
    status: int
    output: str
    progress: list[str]


def detach(kind: str, action: Callable[[], int]) -> str:
    """Go on in a fork, which keeps an unlocked key in memory and nowhere else. Returns the run's id."""
    name = f"{kind}-{os.urandom(4).hex()}"
    folder = _folder(name)
    folder.mkdir(mode=0o700, parents=True)
    lock = try_lock(folder / "lock")
    assert lock is not None
    streams = [os.open(os.devnull, os.O_RDONLY)]
    streams += [os.open(folder / file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600) for file in ("output", "log")]
    sys.stdout.flush()
    if first := os.fork():
        os.waitpid(first, 0)
        for descriptor in (lock, *streams):
            os.close(descriptor)
        return name
    try:
        os.setsid()
        for number, descriptor in enumerate(streams):
            os.dup2(descriptor, number)
        if os.fork() == 0:
            status = action()
            sys.stdout.flush()
            replace_file(folder / "status", str(status).encode())
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def is_run(name: str) -> bool:
    return bool(_ID.fullmatch(name)) and _folder(name).is_dir()


def log_file(name: str) -> Path:
    return _folder(name) / "log"


def await_run(name: str, timeout: float) -> Ended:
    folder, deadline = _folder(name), time.monotonic() + timeout
    while is_locked(folder / "lock"):
        if time.monotonic() >= deadline:
            last = "".join(f": {line}" for line in _progress(name)[-1:])
            raise NotYet("running", f"{name} is still running{last}", f"run `gitproto wait {name}` again")
        time.sleep(0.1)
    if not (folder / "status").exists():
        hint = "run the same command again, which resumes it"
        raise EnvironmentFailure(f"{name} was killed", hint, details=_progress(name)[-5:])
    return Ended(int((folder / "status").read_text()), (folder / "output").read_text(errors="replace"), _progress(name))


def _progress(name: str) -> list[str]:
    return log_file(name).read_text(errors="replace").splitlines()[-40:]


def _folder(name: str) -> Path:
    return state_folder() / "runs" / name
