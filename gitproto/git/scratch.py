"""A temporary git directory that shares only objects with the user's repository.

No configuration, attribute, filter, merge driver or hook of the worker's applies in it.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from gitproto.git.objects import ObjectFormat
from gitproto.git.repo import Repo
from gitproto.git.runner import Git, as_lines
from gitproto.git.store import Store

_NEUTRAL = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
# info/attributes outranks every .gitattributes in a tree.
_ATTRIBUTES = "* -text !eol !crlf !filter !ident !working-tree-encoding !diff !merge !conflict-marker-size\n"


@dataclass(frozen=True)
class Merged:
    """What git's merge gives. With conflicts, the tree holds conflict markers."""

    tree: str
    is_clean: bool = True
    conflicts: tuple[str, ...] = ()


class Scratch(Store):
    def __init__(self, repo: Repo, folder: Path, lasting: bool) -> None:
        self.repo = repo
        git_dir = folder / ".git"
        for name in ("refs", "info", "objects/info"):
            (git_dir / name).mkdir(parents=True)
        config = f"[core]\nrepositoryformatversion = 1\nattributesFile = {os.devnull}\nquotePath = false\n"
        if repo.format is not ObjectFormat.SHA1:
            config += f"[extensions]\nobjectFormat = {repo.format}\n"
        (git_dir / "config").write_text(config)
        (git_dir / "HEAD").write_text("ref: refs/heads/snapshot\n")
        (git_dir / "info/attributes").write_text(_ATTRIBUTES)
        # In pre-receive the pushed objects are in a folder of their own.
        shared = dict.fromkeys(map(str, (repo.objects_dir, repo.common_dir / "objects")))
        (git_dir / "objects/info/alternates").write_bytes(as_lines(shared))
        if repo.is_shallow:
            shutil.copy(repo.common_dir / "shallow", git_dir)
        objects = {"GIT_OBJECT_DIRECTORY": str(repo.objects_dir)} if lasting else {}
        super().__init__(Git(folder, _NEUTRAL | objects | {"GIT_DIR": str(git_dir)}), repo.format)

    def replay(self, jobs: Sequence[tuple[str, str, str]]) -> list[str | None]:
        """For each `(old, new, onto)`, the tree `onto` with the change from `old` to `new`; None on a conflict."""
        results: dict[tuple[str, str, str], str | None] = {}
        for job in jobs:
            old, new, onto = job
            results[job] = new if onto in (old, new) else onto if old == new else None
        if hard := [job for job, result in results.items() if result is None]:
            self.repo.fetch_missing([(old, side) for old, *sides in hard for side in sides])
            # Git 2.39 has no `merge-tree --merge-base`: two commits on a common parent force the base.
            bases = {old: self.format.carrier(old) for old, _, _ in hard}
            sides = [[self.format.carrier(tree, [bases[old].id]) for tree in (onto, new)] for old, new, onto in hard]
            self.write([*bases.values(), *(commit for pair in sides for commit in pair)])
            for job, merged in zip(hard, self._merge([(ours.id, theirs.id) for ours, theirs in sides]), strict=True):
                results[job] = merged.tree if merged.is_clean else None
        return [results[job] for job in jobs]

    def merge(self, parents: Sequence[str]) -> Merged:
        """Git's own merge of two or more commits."""
        ours, *others = parents
        steps: list[Merged] = []
        for theirs in others:
            if self.repo.is_partial:
                bases = self.git("merge-base", "--all", ours, theirs, ok=(0, 1)).lines
                trees = {name: commit.tree for name, commit in self.commits([*bases, ours, theirs]).items()}
                self.repo.fetch_missing([(trees[base], trees[side]) for base in bases for side in (ours, theirs)])
            steps += self._merge([(ours, theirs)])
            if len(steps) < len(others):
                joined = self.format.carrier(steps[-1].tree, [ours, theirs])
                self.write([joined])
                ours = joined.id
        conflicts = tuple(path for step in steps for path in step.conflicts)
        return Merged(steps[-1].tree, all(step.is_clean for step in steps), conflicts)

    def _merge(self, pairs: Sequence[tuple[str, str]]) -> list[Merged]:
        flags = ("--write-tree", "--no-messages", "--name-only", "--allow-unrelated-histories")
        records = iter(self.git("merge-tree", *flags, "--stdin", stdin=as_lines(map(" ".join, pairs))).records)
        return [Merged(next(records), status == "1", tuple(takewhile(bool, records))) for status in records]


@contextmanager
def open_scratch(repo: Repo, lasting: bool = False) -> Iterator[Scratch]:
    """The objects that a scratch directory makes vanish with it, unless it is `lasting`."""
    with tempfile.TemporaryDirectory(prefix="gitproto-", ignore_cleanup_errors=True) as folder:
        yield Scratch(repo, Path(folder), lasting)
