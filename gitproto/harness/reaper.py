"""Ends a call's process and all that it started. It also runs as a program, when the call's runner was killed."""

import sys
import time
from contextlib import suppress

import psutil

from gitproto.harness.slots import CALL

_GRACE = 5


def reap(mark: str) -> None:
    """Both CLIs give their commands process groups of their own, so those are found by parentage and by the mark."""
    doomed = _marked(mark)
    for process in doomed:
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + _GRACE
    while any(map(_is_alive, doomed)) and time.monotonic() < deadline:
        time.sleep(0.02)
    for process in doomed | _marked(mark):
        with suppress(psutil.Error):
            process.kill()


def _marked(mark: str) -> set[psutil.Process]:
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process not in found and mark in process.environ().get(CALL, "").split():
                found |= {process, *process.children(recursive=True)}
    return found


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    reap(sys.argv[1])
