"""What `install` wrote, so that `uninstall` removes that and nothing of the user's."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from gitproto.errors import EnvironmentFailure
from gitproto.files import replace_file
from gitproto.folders import state_folder


class Manifest:
    """Each change is noted before it is made. `before` is the text that a shared file had, if it was there."""

    def __init__(self) -> None:
        self._file = state_folder() / "install.json"
        try:
            stored = json.loads(self._file.read_bytes()) if self._file.exists() else {}
        except ValueError as error:
            raise EnvironmentFailure(f"{self._file} is damaged", "delete it, and run `gitproto install`") from error
        self.files: dict[str, str] = stored.get("files", {})
        self.folders: list[str] = stored.get("folders", [])
        self.before: dict[str, str | None] = stored.get("before", {})

    def save(self) -> None:
        if self.files or self.folders or self.before:
            replace_file(
                self._file,
                json.dumps({"files": self.files, "folders": self.folders, "before": self.before}, indent=1).encode(),
            )
        else:
            self._file.unlink(missing_ok=True)

    def is_users(self, path: Path) -> bool:
        """Whether the file is there, and is not as we wrote it."""
        return path.exists() and self.files.get(str(path)) != _digest(path.read_bytes())

    def write(self, path: Path, data: bytes, mode: int) -> None:
        self.make_room(path)
        self.files[str(path)] = _digest(data)
        self.save()
        replace_file(path, data, mode)

    def make_room(self, path: Path) -> None:
        self.folders += [str(each) for each in path.parents if not each.exists() and str(each) not in self.folders]

    def remove(self, path: Path) -> bool:
        """False if it was kept, since the user has changed it."""
        if not (is_kept := self.is_users(path)):
            path.unlink(missing_ok=True)
        del self.files[str(path)]
        return not is_kept

    def prune(self) -> None:
        for folder in sorted(self.folders, reverse=True):
            with suppress(OSError):
                Path(folder).rmdir()
        self.folders = [folder for folder in self.folders if self.files and Path(folder).exists()]
        self.save()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
