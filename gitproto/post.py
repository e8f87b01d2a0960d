"""A duty that one process holds at a time. A kernel lock says that it is alive, and its notice what it is doing."""

import json
import os
import signal
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Generic, TypeVar

from gitproto.errors import NotYet
from gitproto.files import replace_file
from gitproto.locks import is_locked, try_lock


@dataclass(frozen=True, kw_only=True)
class Notice:
    """`pid` is 0 until the holder has detached, or has chosen not to."""

    pid: int = 0


N = TypeVar("N", bound=Notice)


class Post(Generic[N]):
    def __init__(self, name: Path, kind: type[N]) -> None:
        self._lock, self._file, self._kind = name.with_suffix(".lock"), name.with_suffix(".json"), kind

    def take(self, notice: N) -> bool:
        """It is this process's, or its fork's, until that ends."""
        for _ in range(20):  # Someone who only looks holds the lock for an instant.
            if try_lock(self._lock) is not None:
                self.update(notice)
                return True
            time.sleep(0.01)
        return False

    def update(self, notice: N) -> None:
        replace_file(self._file, json.dumps(asdict(notice)).encode())

    def notice(self) -> N | None:
        with suppress(OSError, ValueError):
            if is_locked(self._lock):
                return self._kind(**json.loads(self._file.read_bytes()))
        return None

    def stop(self) -> bool:
        """False if nobody held it."""
        deadline, pid = time.monotonic() + 20, 0
        while notice := self.notice():
            if time.monotonic() > deadline:
                raise NotYet("running", "it has not stopped yet", "run the command again")
            if not pid and (pid := notice.pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)
            time.sleep(0.02)
        return bool(pid)
