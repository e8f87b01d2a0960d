"""What can go wrong, one class for each exit code."""

from collections.abc import Mapping, Sequence


def shell_status(code: int) -> int:
    """A child's exit status as a shell gives it: 128 and the number of the signal that ended it."""
    return code if code >= 0 else 128 - code


class GitprotoError(Exception):
    """A failure that the user can act on: its cause, the next command to run, and the same facts for `--json`."""

    exit_code = 1

    def __init__(
        self, message: str, hint: str = "", *, details: Sequence[str] = (), facts: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.details = details
        self.facts = facts or {}


class Refused(GitprotoError):
    """The rules forbid it, or verification failed."""


class WrongUsage(GitprotoError):
    """The command line or its input makes no sense."""

    exit_code = 2


class EnvironmentFailure(GitprotoError):
    """Git, OpenSSH, the disk or the network failed."""

    exit_code = 3


class NotYet(GitprotoError):
    """The same command may succeed later."""

    exit_code = 75

    def __init__(self, reason: str, message: str, hint: str, until: float | None = None) -> None:
        super().__init__(message, hint, facts={"reason": reason} | ({"until": int(until)} if until else {}))
        self.reason = reason
        self.until = until
