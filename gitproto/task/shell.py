"""Runs one of the policy's commands: with a time limit, and with no terminal, key or agent socket."""

import os
import select
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gitproto.environment import without_secrets
from gitproto.errors import shell_status

TIMED_OUT = "timeout"
LONGEST_LOG = 256 << 10
# The keeper reads a pipe from us, so the command's process group ends even if we are killed.
_WRAPPER = 'exec 3<&0 </dev/null; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec /bin/sh -c "$1" 3<&-'


@dataclass(frozen=True)
class Outcome:
    """`status` is an exit status, or a word for why there is none. `log` is the end of the output."""

    status: str
    log: bytes

    def last_lines(self, most: int = 20) -> list[str]:
        return [line[:400] for line in self.log.decode(errors="replace").splitlines()[-most:]]


def run_shell(command: str, folder: Path, timeout: int) -> Outcome:
    deadline, log = time.monotonic() + timeout, bytearray()
    with subprocess.Popen(
        ["/bin/sh", "-c", _WRAPPER, "sh", command],
        cwd=folder,
        env=without_secrets() | {"PWD": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        assert process.stdout
        try:
            # A child that the command leaves behind may hold the pipe open, so its end is not waited for.
            while (left := deadline - time.monotonic()) > 0:
                has_ended = process.poll() is not None
                if select.select([process.stdout], [], [], 0 if has_ended else min(left, 0.1))[0]:
                    if not (chunk := os.read(process.stdout.fileno(), 1 << 16)):
                        break
                    log += chunk
                    del log[:-LONGEST_LOG]
                elif has_ended:
                    break
            status = str(shell_status(process.wait(max(deadline - time.monotonic(), 0))))
        except subprocess.TimeoutExpired:
            status = TIMED_OUT
            log += f"\n[stopped by gitproto after {timeout} s]\n".encode()
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    return Outcome(status, bytes(log))
