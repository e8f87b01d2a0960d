"""Writes old files and an old index somewhere else than the work tree, for a rollback to move into place."""

import shutil
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from gitproto.git.repo import Repo
from gitproto.git.runner import Git, as_lines
from gitproto.git.snapshot import index_copy


def export_files(repo: Repo, tree: str, paths: Sequence[str], folder: Path) -> None:
    """Write these files of the tree under `folder`, with the user's line ends and filters."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="gitproto-") as private:
        git = _in_folder(repo, folder, Path(private, "index"))
        git("read-tree", tree)
        git("checkout-index", "-z", "--stdin", stdin=as_lines(paths, end="\0"))


def export_index(repo: Repo, tree: str, target: Path) -> None:
    """Write an index of this tree. Entries that do not change keep their flags and cached file times."""
    with index_copy(repo) as (git, copy):
        git("read-tree", "--reset", "-i", tree)
        shutil.copy2(copy, target)


def ignored_under(repo: Repo, tree: str, paths: Collection[str]) -> set[str]:
    """Those paths that the tree's .gitignore files would ignore."""
    listed = repo.git("ls-tree", "-r", "-z", "--name-only", tree).records
    with tempfile.TemporaryDirectory(prefix="gitproto-") as private:
        folder = Path(private, "files")
        export_files(repo, tree, [path for path in listed if is_ignore_file(path)], folder)
        git = _in_folder(repo, folder, Path(private, "index"))
        # check-ignore reads a leading colon as pathspec magic.
        stdin = as_lines((f"./{path}" for path in paths), end="\0")
        found = git("check-ignore", "--no-index", "-z", "--stdin", stdin=stdin, ok=(0, 1)).records
    return {path.removeprefix("./") for path in found}


def is_ignore_file(path: str) -> bool:
    return path.rpartition("/")[2] == ".gitignore"


def submodule_paths(repo: Repo, tree: str) -> set[str]:
    rows = (row.partition("\t") for row in repo.git("ls-tree", "-r", "-d", "-z", tree).records)
    return {path for kind, _, path in rows if " commit " in kind}


def _in_folder(repo: Repo, folder: Path, index: Path) -> Git:
    options = ("core.sparseCheckout=false", "core.splitIndex=false")
    git = repo.git.using(*options, GIT_WORK_TREE=str(folder), GIT_INDEX_FILE=str(index))
    return Git(folder, git.variables, git.options)
