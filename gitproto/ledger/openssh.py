"""Starts OpenSSH's programs."""

import subprocess
from collections.abc import Mapping, Sequence

from gitproto.environment import without_secrets
from gitproto.errors import EnvironmentFailure


def run_openssh(
    command: Sequence[str], stdin: bytes = b"", variables: Mapping[str, str] = {}, may_ask: bool = False
) -> subprocess.CompletedProcess[bytes]:
    """Run one of OpenSSH's programs. Unless it may ask, it gets neither the terminal nor a passphrase dialog."""
    env = without_secrets() | dict(variables) | ({} if may_ask else {"SSH_ASKPASS_REQUIRE": "never"})
    try:
        return subprocess.run(command, input=stdin, env=env, capture_output=True, start_new_session=not may_ask)
    except OSError as error:
        raise EnvironmentFailure(
            f"{command[0]} cannot be run: {error.strerror}", "install it; OpenSSH is needed"
        ) from error
