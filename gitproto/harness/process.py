"""Runs a CLI in its slot, for a limited time. It does not outlive its runner."""

import os
import selectors
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from gitproto.environment import without_secrets
from gitproto.harness.book import Booking
from gitproto.harness.programs import path_with_shims
from gitproto.harness.slots import CALL, Slot
from gitproto.launcher import own_command

_LONGEST_COMPLAINT = 8000
# It reads a pipe from the runner, which says a word before it lets go.
_KEEPER = 'read _ || exec "$@"'


@dataclass(frozen=True)
class Launch:
    """With no `stdin` the program reads ours. `on_output` and `on_complaint` get its stdout and stderr as they come."""

    command: Sequence[str]
    folder: Path
    stdin: IO[bytes] | None
    variables: Mapping[str, str] = field(default_factory=dict)
    on_output: Callable[[bytes], object] = len
    on_complaint: Callable[[bytes], object] = len


@dataclass(frozen=True)
class Ending:
    """`status` is None after a time-out, and `complaint` is the end of stderr."""

    status: int | None
    complaint: str


def run_process(launch: Launch, slot: Slot, booking: Booking, seconds: float) -> Ending:
    """Its stdout goes to the booking's transcript."""
    mark = f"{booking.id}@{os.urandom(6).hex()}"
    variables = {**without_secrets(), **launch.variables, "PATH": path_with_shims(), "PWD": str(launch.folder)}
    variables[CALL] = f"{variables.get(CALL, '')} {mark}".lstrip()
    complaint = bytearray()
    booking.transcript.parent.mkdir(mode=0o700, exist_ok=True)

    def take_complaint(chunk: bytes) -> None:
        complaint.extend(chunk)
        del complaint[:-_LONGEST_COMPLAINT]
        launch.on_complaint(chunk)

    with (
        booking.transcript.open("wb", buffering=0) as transcript,
        _kept(mark, slot),
        subprocess.Popen(
            launch.command,
            cwd=launch.folder,
            env=variables,
            stdin=launch.stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=[slot.descriptor],
            start_new_session=True,
        ) as child,
    ):
        status = None
        try:
            status = _follow(
                child, lambda chunk: (transcript.write(chunk), launch.on_output(chunk)), take_complaint, seconds
            )
        finally:
            if status is None or was_killed(status):
                from gitproto.harness.reaper import reap

                reap(mark)
                child.kill()
    return Ending(status, complaint.decode(errors="replace").strip())


def was_killed(status: int) -> bool:
    """A CLI that catches the signal exits with 128 and its number."""
    return not 0 <= status <= 128


def _follow(
    child: subprocess.Popen[bytes],
    on_output: Callable[[bytes], object],
    on_complaint: Callable[[bytes], object],
    seconds: float,
) -> int | None:
    assert child.stdout and child.stderr
    deadline = time.monotonic() + seconds
    with selectors.DefaultSelector() as pipes:
        pipes.register(child.stdout, selectors.EVENT_READ, on_output)
        pipes.register(child.stderr, selectors.EVENT_READ, on_complaint)
        while time.monotonic() < deadline:
            # A process that the CLI leaves behind may hold a pipe open, so their end is not waited for.
            has_ended = child.poll() is not None
            ready = pipes.select(0 if has_ended else 0.1 if pipes.get_map() else 0.002)
            if has_ended and not ready:
                break
            for key, _ in ready:
                if chunk := os.read(key.fd, 1 << 16):
                    key.data(chunk)
                else:
                    pipes.unregister(key.fileobj)
    return child.poll()


@contextmanager
def _kept(mark: str, slot: Slot) -> Iterator[None]:
    """If we are killed meanwhile, a keeper ends the call's processes, and holds the slot until it has."""
    reaper = own_command(mark, module="gitproto.harness.reaper")
    with subprocess.Popen(
        ["/bin/sh", "-c", _KEEPER, "sh", *reaper],
        env={name: value for name, value in without_secrets().items() if name != CALL},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[slot.descriptor],
        start_new_session=True,
    ) as keeper:
        try:
            yield
        finally:
            keeper.communicate(b"\n")
