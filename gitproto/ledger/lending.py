"""Lends the reviewer key to one program, through a private ssh-agent that ends with it."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cryptography.hazmat.primitives import serialization

from gitproto.environment import KEY, LENT_AGENT, SSH_AGENT, withheld, without_secrets
from gitproto.errors import EnvironmentFailure, WrongUsage, shell_status
from gitproto.ledger.key import Role
from gitproto.ledger.keyring import key_file_for
from gitproto.ledger.openssh import run_openssh
from gitproto.ledger.policy import Policy
from gitproto.ledger.signing import KeyFile

# The shell's stdin is a pipe from us, so the agent ends even if we are killed.
_AGENT = 'ssh-agent -D -a "$1/agent" & exec >&-; read _; kill $!; rm -rf "$1"'


def run_as_reviewer(policy: Policy, command: Sequence[str]) -> int:
    """Run a program that can sign as the reviewer, and return its exit status."""
    file = key_file_for(policy, Role.REVIEWER)
    with _lend(file) as variables:
        try:
            child = subprocess.Popen(command, env={**without_secrets(), **withheld(), **variables})
        except OSError as error:
            raise WrongUsage(
                f"{command[0]} cannot be run: {error.strerror}", "name a program that is on PATH"
            ) from error
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the program's to handle.
        signal.signal(signal.SIGTERM, lambda number, _: child.send_signal(number))
        return shell_status(child.wait())


@contextmanager
def _lend(file: KeyFile) -> Iterator[dict[str, str]]:
    if not file.private or file.key.kind.startswith(b"sk-"):
        yield {KEY: str(file.path.absolute())}  # Its secret is in a device or another agent, and cannot be moved.
        return
    plain = file.unlock(Role.REVIEWER).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
    )
    folder = tempfile.mkdtemp(prefix="gitproto-", dir=_short_temporary_folder())
    socket = f"{folder}/agent"
    with subprocess.Popen(
        ["/bin/sh", "-c", _AGENT, "sh", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=without_secrets(),
        start_new_session=True,
    ) as keeper:
        assert keeper.stdout
        keeper.stdout.readline()  # The agent prints once it listens.
        added = run_openssh(["ssh-add", "-q", "-"], plain, {SSH_AGENT: socket})
        if added.returncode:
            details = added.stderr.decode(errors="replace").splitlines()
            raise EnvironmentFailure("a private ssh-agent could not be started", "install OpenSSH", details=details)
        Path(f"{socket}.pub").write_text(f"{file.key}\n")
        yield {LENT_AGENT: socket, KEY: ""}


def _short_temporary_folder() -> str:
    """A socket's path must fit in about 100 bytes."""
    return folder if len(os.fsencode(folder := tempfile.gettempdir())) < 70 else "/tmp"
