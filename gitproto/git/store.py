"""Batched reads and writes on an object database."""

import os
import re
from collections.abc import Collection, Iterable, Sequence

from gitproto.git.catalogue import Catalogue
from gitproto.git.objects import Commit, FileChange, GitObject, ObjectFormat
from gitproto.git.runner import Git, GitFailure, as_lines

_DIFF_RECORD = re.compile(rb"\w+ \w+\n|:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]*)\0")
_MOST_PATHSPECS = 200
_FEW = 16


class Store:
    def __init__(self, git: Git, object_format: ObjectFormat) -> None:
        self.git = git
        self.format = object_format
        self._catalogue = Catalogue(git)

    def read(self, ids: Sequence[str]) -> dict[str, bytes]:
        """The content of those objects that exist."""
        return {name: found.data for name, found in self._catalogue.look_up(ids, with_data=True).items()}

    def write(self, objects: Sequence[GitObject]) -> None:
        self.git("unpack-objects", "-q", stdin=self.format.pack(objects))

    def sizes(self, ids: Collection[str]) -> dict[str, int]:
        """The size of those objects that exist."""
        return {name: found.size for name, found in self._catalogue.look_up(ids).items()}

    def has(self, *ids: str) -> bool:
        """Whether all of these objects exist."""
        return self.sizes(set(ids)).keys() == set(ids)

    def resolve_all(self, names: Collection[str]) -> dict[str, str]:
        """The id of those revisions that exist."""
        return {name: found.id for name, found in self._catalogue.look_up(names).items()}

    def commits(self, ids: Iterable[str]) -> dict[str, Commit]:
        """Commits as their objects state them: a shallow clone's cut-off commit keeps its parents."""
        return {name: Commit.parse(name, data) for name, data in self.read(list(ids)).items()}

    def history(self, tips: Iterable[str], known: Iterable[str] = (), touching: Collection[str] = ()) -> list[str]:
        """The commits that `tips` reach and `known` do not, parents first. Known commits need not exist here.

        With `touching`, those that change none of these paths may be left out.
        """
        revisions = as_lines([*tips, *(f"^{commit}" for commit in known)])
        paths = ["--full-history", "--", *touching] if 0 < len(touching) <= _MOST_PATHSPECS else []
        git = self.git.using(GIT_LITERAL_PATHSPECS="1")
        return git(
            "rev-list", "--topo-order", "--reverse", "--ignore-missing", "--stdin", *paths, stdin=revisions
        ).lines

    def is_ancestor(self, ancestor: str, commit: str) -> bool:
        """Whether `commit` is or descends from `ancestor`; not if either is missing."""
        return (
            ancestor == commit or self.git("merge-base", "--is-ancestor", ancestor, commit, ok=(0, 1, 128)).status == 0
        )

    def independent(self, commits: Collection[str]) -> list[str]:
        """Those commits that no other one reaches, in their order."""
        distinct = list(dict.fromkeys(commits))
        if len(distinct) < 2:
            return distinct
        if len(distinct) < _FEW:  # This walks only recent history, but once for each commit.
            kept = self.git("merge-base", "--independent", *distinct).lines
            return [commit for commit in distinct if commit in kept]
        reached = set(self.git("rev-list", "--stdin", stdin=as_lines(f"{commit}^@" for commit in distinct)).lines)
        return [commit for commit in distinct if commit not in reached]

    def changes(self, old: str, new: str) -> list[FileChange]:
        return self.changes_between([(old, new)])[0] if old != new else []

    def changes_between(self, pairs: Sequence[tuple[str, str]]) -> list[list[FileChange]]:
        """What differs within each pair of trees."""
        flags = ("-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none")
        result = self.git("diff-tree", "--stdin", *flags, stdin=as_lines(" ".join(pair) for pair in pairs))
        found: list[list[FileChange]] = []
        for record in _DIFF_RECORD.finditer(result.output):
            if record[1]:
                old_mode, new_mode, old_id, new_id, path = map(os.fsdecode, record.groups())
                found[-1].append(FileChange(path, (old_mode, old_id), (new_mode, new_id)))
            else:
                found.append([])
        if len(found) != len(pairs):  # With --stdin, git complains of a missing tree and still exits 0.
            raise GitFailure("diff-tree", result.complaint)
        return found
