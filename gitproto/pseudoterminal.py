"""Plays a person at a terminal, for a program that asks only there."""

import os
import pty
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path


def run_attended(
    command: Sequence[str], folder: Path, variables: Mapping[str, str], answers: Mapping[str, str]
) -> tuple[int, str]:
    """Run a program on a terminal of its own. Returns its exit status and what the screen showed."""
    child, terminal = pty.fork()
    if child == 0:
        try:
            os.chdir(folder)
            os.execvpe(command[0], list(command), variables)
        finally:
            os._exit(127)
    screen = converse(terminal, answers)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), screen


def converse(terminal: int, answers: Mapping[str, str]) -> str:
    """Type an answer whenever the last line is a prompt that holds its key, until the program ends."""
    screen = b""
    with os.fdopen(terminal, "r+b", buffering=0) as line, suppress(OSError):  # Linux ends a terminal with EIO.
        while chunk := line.read(1 << 16):
            screen += chunk
            prompt = screen.rpartition(b"\n")[2].decode(errors="replace")
            if prompt.endswith(": ") and (asked := [key for key in answers if key in prompt]):
                line.write(f"{answers[asked[0]]}\n".encode())
    return screen.decode(errors="replace").replace("\r\n", "\n")
