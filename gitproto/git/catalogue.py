"""Looks objects and refs up through one `git cat-file`, which stays and sees what others write meanwhile."""

import threading
import time
import weakref
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from subprocess import DEVNULL, Popen

from gitproto.git.runner import Git, GitFailure, as_lines

# After a longer wait the process may be dead, keep deleted packs open or have lost its folder.
_SESSION_SECONDS = 1


@dataclass(frozen=True, slots=True)
class Found:
    id: str
    size: int
    data: bytes


class Catalogue:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._turn = threading.Lock()
        self._session: _Session | None = None

    def look_up(self, names: Collection[str], with_data: bool = False) -> dict[str, Found]:
        """Those that exist."""
        if not names:
            return {}
        with self._turn:
            # A session that an error or Ctrl-C leaves in the middle of its answer is not used again.
            session, self._session = self._session, None
            if session is None or time.monotonic() > session.deadline:
                session = _Session(self._git)
            found = session.look_up(names, with_data)
            self._session = session
        return found


class _Session:
    def __init__(self, git: Git) -> None:
        self.deadline = time.monotonic() + _SESSION_SECONDS
        self._git = git
        self._process = git.start("cat-file", "--batch-command", "--buffer", stderr=DEVNULL)
        weakref.finalize(self, _end, self._process)

    def look_up(self, names: Collection[str], with_data: bool) -> dict[str, Found]:
        questions, answers, verb = self._process.stdin, self._process.stdout, "contents" if with_data else "info"
        assert questions and answers
        with suppress(BrokenPipeError):  # Git answers nothing before the flush, so neither side blocks the other.
            questions.write(as_lines([*(f"{verb} {name}" for name in names), "flush"]))
            questions.flush()
        found = {}
        for name in names:
            object_id, *_, size = self._whole(name, answers.readline()).split(b" ")
            if size.isdigit():
                data = self._whole(name, answers.read(int(size) + 1), int(size) + 1) if with_data else b""
                found[name] = Found(object_id.decode(), int(size), data)
        return found

    def _whole(self, name: str, piece: bytes, size: int = 1) -> bytes:
        if len(piece) < size or not piece.endswith(b"\n"):
            self._git("cat-file", "--batch", stdin=as_lines([name]))  # This fails too, and says why.
            raise GitFailure("cat-file", "it was killed")
        return piece[:-1]


def _end(process: Popen[bytes]) -> None:
    """The end of its input would not reach it while a fork of ours has the pipe."""
    with suppress(BrokenPipeError), process:
        process.kill()
