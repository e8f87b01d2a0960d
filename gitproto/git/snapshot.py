"""Records the work tree as git objects without touching the user's files, index or branch."""

import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from gitproto.git.repo import OWN_REFS, RefMove, Repo
from gitproto.git.runner import Git, GitFailure, as_lines

KEPT = f"{OWN_REFS}snapshots"


@dataclass(frozen=True)
class Snapshot:
    tree: str
    index_tree: str
    head: str
    branch: str


@contextmanager
def index_copy(repo: Repo) -> Iterator[tuple[Git, Path]]:
    """A git that works on a throw-away copy of the index, and that copy."""
    with tempfile.TemporaryDirectory(prefix="gitproto-") as folder:
        copy = Path(folder, "index")
        with suppress(FileNotFoundError):
            shutil.copy2(repo.git_dir / "index", copy)  # Git needs the old mtime to spot a file changed in that second.
        yield repo.git.using("core.splitIndex=false", "core.safecrlf=false", GIT_INDEX_FILE=str(copy)), copy


def take_snapshot(repo: Repo) -> Snapshot:
    """The tree that `git add -A` would give, with the index's tree and HEAD."""
    top = repo.top
    with index_copy(repo) as (git, _):
        staged = git("write-tree", ok=(0, 128)).text  # An index with conflicts has no tree.
        try:
            git("add", "--all", "--sparse")
        except GitFailure:
            # Git cannot add a nested repository that has no commit, and gives up on everything else too.
            nested = [path for path in _untracked(repo) if path.endswith("/") and not _has_commit(top / path)]
            if not nested:
                raise
            pathspecs = as_lines([".", *(f":(exclude,literal){path}" for path in nested)], end="\0")
            git("add", "--all", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=pathspecs)
        tree = git("write-tree").text
    return Snapshot(tree, staged or tree, repo.resolve("HEAD"), repo.branch())


def _has_commit(folder: Path) -> bool:
    return Git(folder, {})("rev-parse", "--verify", "--quiet", "HEAD", ok=(0, 1, 128)).status == 0


def _untracked(repo: Repo) -> list[str]:
    return repo.git("ls-files", "-z", "--others", "--exclude-standard").records


def keep(repo: Repo, trees: Iterable[str], commits: Iterable[str]) -> None:
    """Keep these objects safe from `git gc`. They hang from one chain of commits, so refs do not pile up."""
    now = int(time.time())
    first, *others = dict.fromkeys(trees)
    sides = [repo.format.carrier(tree, when=now) for tree in others]
    held = [*commits, *(side.id for side in sides)]
    while True:
        old = repo.resolve(KEPT)
        link = repo.format.carrier(first, list(filter(None, dict.fromkeys([old, *held]))), when=now)
        repo.write([*sides, link])
        if repo.move_refs([RefMove(KEPT, link.id, old)], "gitproto: snapshot"):
            return


def keep_snapshot(repo: Repo, snapshot: Snapshot) -> None:
    keep(repo, [snapshot.tree, snapshot.index_tree], [snapshot.head])
