"""The commits that some tips add to a known history."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from gitproto.git.objects import Commit, FileChange
from gitproto.git.repo import Repo


class Span:
    """`new` holds those commits, parents first. A first commit's parent is a commit "" with the empty tree."""

    def __init__(self, repo: Repo, tips: Collection[str], known: Collection[str]) -> None:
        self.repo = repo
        self.tips = tips
        self.known = known
        self.new = repo.commits(repo.history(tips, known) if tips else [])
        self.boundary = [*dict.fromkeys(p for commit in self.new.values() for p in commit.parents if p not in self.new)]
        self._all = {"": Commit("", repo.format.empty_tree, ()), **repo.commits(self.boundary), **self.new}
        self.cut_off = {
            name
            for name in repo.cut_off_commits() & self.new.keys()
            if not all(parent in known and parent in self._all for parent in self.new[name].parents)
        }
        self._children: dict[str, list[Commit]] = {}
        self._by_tree: dict[str, list[Commit]] = {}
        for commit in self.new.values():
            if self.is_plain(commit):
                self._children.setdefault(self.parent(commit).id, []).append(commit)
                self._by_tree.setdefault(commit.tree, []).append(commit)

    def is_plain(self, commit: Commit) -> bool:
        """Whether this is a new commit with at most one parent, and that parent is known."""
        return commit.id in self.new and len(commit.parents) < 2 and commit.id not in self.cut_off

    def parent(self, commit: Commit) -> Commit:
        return self._all[commit.parents[0] if commit.parents else ""]

    def parents(self, commit: Commit) -> list[Commit]:
        return [self._all[name] for name in commit.parents]

    def changes(self, commit: Commit) -> list[FileChange]:
        return self._changes[commit.id]

    @cached_property
    def _changes(self) -> dict[str, list[FileChange]]:
        plain = [commit for commit in self.new.values() if self.is_plain(commit)]
        found = self.repo.changes_between([(self.parent(commit).tree, commit.tree) for commit in plain])
        return {commit.id: changes for commit, changes in zip(plain, found, strict=True)}

    def paths(self, commits: Iterable[Commit]) -> list[str]:
        return sorted({change.path for commit in commits for change in self.changes(commit)})

    def above(self, start: Commit) -> Iterator[Commit]:
        """The plain commits that lead up from this one, nearest first."""
        level = [start]
        while level := [child for commit in level for child in self._children.get(commit.id, ())]:
            yield from level

    def chains(self, start: Commit, tree: str) -> Iterator[list[Commit]]:
        """Each chain of plain commits that leads from `start` to this tree."""
        for commit in self._by_tree.get(tree, ()):
            chain = []
            while commit.id != start.id and self.is_plain(commit):
                chain.append(commit)
                commit = self.parent(commit)
            if chain and commit.id == start.id:
                yield chain[::-1]
