"""A folder that is removed in the background, by a shell that reads a pipe from us and so notices a kill too."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gitproto.environment import without_secrets

# After a kill git may still be writing there, and a build may leave folders that are read-only.
_KEEPER = """
exec 3<&0 >/dev/null 2>&1
(read _ <&3; for pause in 1 2 4 8; do rm -rf "$1" && break; sleep $pause; chmod -R u+rwx "$1"; done) &
"""


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """For one that may grow large: deleting a checkout takes nearly as long as writing it."""
    folder, (theirs, ours) = tempfile.mkdtemp(prefix="gitproto-"), os.pipe()
    with os.fdopen(ours, "wb"):
        with os.fdopen(theirs, "rb") as pipe:
            command = ["/bin/sh", "-c", _KEEPER, "sh", folder]
            subprocess.run(command, cwd="/", env=without_secrets(), stdin=pipe, start_new_session=True)
        yield Path(folder)
