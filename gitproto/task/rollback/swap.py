"""Exchanges paths of the work tree for others, deleting nothing. Killed at any point, it finishes when run again."""

import errno
import json
import os
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path, PurePosixPath

from gitproto.errors import EnvironmentFailure
from gitproto.files import replace_file
from gitproto.git.repo import Repo

_OUR_LOCK = "held-by-gitproto-rollback"


@dataclass(frozen=True)
class Swap:
    """Save each of `roots`, then put in its place what `source`/files has there, and `source`/index as the index.

    `source` is relative to the common git directory. `nonce` makes the digest of each plan its own.
    """

    roots: list[str]
    source: str
    branch: str
    old_head: str
    new_head: str
    nonce: str

    def dump(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def load(cls, file: Path) -> "Swap":
        return cls(**json.loads(file.read_bytes()))


def roots_for(top: Path, written: Collection[str], removed: Collection[str], prunes: bool) -> list[str]:
    """The fewest whole paths to exchange, with what is in the way and, if it `prunes`, folders that would be empty."""
    roots = {_first_non_folder(top, path) for path in written}
    leaving = {path for path in removed if _first_non_folder(top, path) == path}
    staying = {folder for path in (*written, f"{os.path.relpath(Path.cwd(), top)}/x") for folder in _folders(path)}
    emptied = {folder for path in leaving for folder in _folders(path)} - staying if prunes else set()
    for folder in sorted(emptied, key=len, reverse=True):
        if all(f"{folder}/{child.name}" in leaving for child in (top / folder).iterdir()):
            leaving.add(folder)
    roots |= leaving
    return sorted(root for root in roots if roots.isdisjoint(_folders(root)))


def carry_out(repo: Repo, swap: Swap, saved: Path) -> None:
    top, source, all_saved = repo.top, repo.common_dir / swap.source, saved / "plan.json"
    saved.mkdir(parents=True, exist_ok=True)
    # Git's own lock keeps it off the index meanwhile. As a link, it is ours to take again after a kill.
    lock = repo.git_dir / "index.lock"
    if not (lock.is_symlink() and lock.readlink().name == _OUR_LOCK):
        try:
            lock.symlink_to(_OUR_LOCK)
        except FileExistsError as error:
            hint = "wait for the other git command, or delete the file if there is none; then run this again"
            raise EnvironmentFailure(f"{lock} exists", hint) from error
    try:
        if not all_saved.exists():
            _copy_index(repo.git_dir, saved)
            for root in swap.roots:
                _save(top, root, saved)
            replace_file(all_saved, swap.dump())
        for root in swap.roots:
            if os.path.lexists(source / "files" / root):
                _save(top, root, saved)
                _move(source / "files" / root, top / root)
        _copy_index(source, repo.git_dir)
    finally:
        lock.unlink()
    if swap.new_head != swap.old_head and (repo.branch(), repo.resolve("HEAD")) == (swap.branch, swap.old_head):
        repo.move_head(swap.old_head, swap.new_head, "gitproto rollback")


def _copy_index(source: Path, target: Path) -> None:
    if (source / "index").exists():
        Path(shutil.copy2(source / "index", target / "index.gitproto")).replace(target / "index")
    else:
        (target / "index").unlink(missing_ok=True)


def _save(top: Path, root: str, saved: Path) -> None:
    """What came back to a path after it was saved goes to files-2, and so on."""
    if os.path.lexists(top / root):
        places = (saved / (f"files-{number}" if number > 1 else "files") / root for number in count(1))
        _move(top / root, next(place for place in places if not os.path.lexists(place)))


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        source.rename(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # Across file systems: the target appears whole, and then the source vanishes whole.
        part, spent = target.with_name(".gitproto-part"), source.with_name(".gitproto-moved")
        _discard(part)
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, part, symlinks=True)
        else:
            shutil.copy2(source, part, follow_symlinks=False)
        part.rename(target)
        _discard(spent)
        _discard(source.rename(spent))


def _discard(copy: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(copy) if copy.is_dir() and not copy.is_symlink() else copy.unlink()


def _folders(path: str) -> Iterable[str]:
    """The folders above a path, outermost first."""
    return map(str, reversed(PurePosixPath(path).parents[:-1]))


def _first_non_folder(top: Path, path: str) -> str:
    """The path, or the first step towards it that is missing, a file or a link."""
    return next((step for step in _folders(path) if (top / step).is_symlink() or not (top / step).is_dir()), path)
