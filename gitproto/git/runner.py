"""The one place where git is started."""

import os
import subprocess
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from gitproto.environment import without_secrets
from gitproto.errors import EnvironmentFailure

_UNTRANSLATED = {"LANGUAGE": "C"}


class GitFailure(EnvironmentFailure):
    """Git exited with a status that the caller did not expect."""

    def __init__(self, command: str, complaint: str) -> None:
        super().__init__(
            f"git {command} failed", "mend what git reports, then run it again", details=complaint.splitlines()
        )
        self.complaint = complaint


@dataclass(frozen=True)
class Result:
    status: int
    output: bytes
    complaint: str

    @property
    def text(self) -> str:
        return os.fsdecode(self.output).removesuffix("\n")

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n") if self.output else []

    @property
    def records(self) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.output).split("\0")[:-1]


@dataclass(frozen=True)
class Git:
    """Runs git in one folder, with variables and `-c` options of its own."""

    folder: Path
    variables: Mapping[str, str]
    options: tuple[str, ...] = ()

    def using(self, *options: str, **variables: str) -> "Git":
        return replace(self, variables={**self.variables, **variables}, options=self.options + options)

    def start(self, *args: str, shielded: bool = False, stderr: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        """A shielded command outlives a signal to our process group, so it leaves no lock behind."""
        options = [word for option in self.options for word in ("-c", option)]
        try:
            return subprocess.Popen(
                ["git", "-C", str(self.folder), *options, *args],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env={**without_secrets(), **_UNTRANSLATED, **self.variables},
                start_new_session=shielded,
            )
        except FileNotFoundError as error:
            raise EnvironmentFailure("git cannot be run", "install git 2.39 or newer and put it on PATH") from error

    def __call__(self, *args: str, stdin: bytes = b"", ok: Collection[int] = (0,), shielded: bool = False) -> Result:
        with self.start(*args, shielded=shielded) as process:  # On Ctrl-C subprocess.run would kill it.
            output, complaint = process.communicate(stdin)
        result = Result(process.returncode, output, complaint.decode(errors="replace").strip())
        if result.status not in ok:
            raise GitFailure(args[0], result.complaint)
        return result


def as_lines(items: Iterable[str], end: str = "\n") -> bytes:
    return os.fsencode("".join(item + end for item in items))
