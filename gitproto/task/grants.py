"""Finds the approvals and waivers that might cover a commit, and replays each from its signed entries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gitproto.ledger.entry import Entry, Event
from gitproto.task.labels import Label
from gitproto.task.protocol import TaskLedger
from gitproto.task.state import Change, State, Task


@dataclass(frozen=True, slots=True)
class Grant:
    """Leave to make one change. The history of the commits `since` was there before it was given.

    A grant from an approved merge leads from the parent in `since` to the result. It holds only on top of that parent,
    and only if the other parents, `merged`, are covered.
    """

    source: str
    change: Change
    since: tuple[str, ...]
    branch: str
    merged: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class _Granted:
    """All that one approval or waiver allows. Its grants come newest first."""

    grants: Sequence[Grant] = ()
    commits: frozenset[str] = frozenset()
    merge: tuple[str, frozenset[str]] | None = None


class Grants:
    def __init__(self, ledger: TaskLedger, ignoring: str = "") -> None:
        self._ledger = ledger
        self._loaded = {ignoring: _Granted()}

    def naming(self, commits: Iterable[str]) -> set[str]:
        """The commits that were waived, or kept by an approval, under their own ids."""
        return {commit for granted in self._find(map(Label.COMMIT.of, commits)) for commit in granted.commits}

    def approve_merge(self, tree: str, parents: Iterable[str]) -> bool:
        return (tree, frozenset(parents)) in [granted.merge for granted in self._find([Label.TREE.of(tree)])]

    def starting_at(self, tree: str) -> list[Grant]:
        return [grant for grant in self._grants([Label.BASE.of(tree)], 256) if grant.change.base == tree]

    def touching(self, paths: Iterable[str], most: int) -> list[Grant]:
        return self._grants(map(Label.PATH.of, paths), most)

    def newest(self, most: int) -> list[Grant]:
        return self._grants([Label.GRANT], most)

    def _grants(self, labels: Iterable[str], most: int) -> list[Grant]:
        return [grant for granted in self._find(labels, most) for grant in granted.grants]

    def _find(self, labels: Iterable[str], most: int | None = None) -> list[_Granted]:
        owners = self._ledger.index.labelled(labels, most or -1)[:most]
        if unread := [name for name in owners if name not in self._loaded]:
            history = self._ledger.replay(unread)
            for name in unread:
                track, entry = history.tracks.get(name), history.entries.get(name)
                if track and track.state.state is State.APPROVED:
                    self._loaded[name] = self._approved(track.state)
                elif entry and entry.event == Event.WAIVE and name not in history.void:
                    self._loaded[name] = _waived(entry)
                else:
                    self._loaded[name] = _Granted()
        return [self._loaded[name] for name in owners]

    def _approved(self, task: Task) -> _Granted:
        submission, kept = task.submission, frozenset(task.submission.kept_commits)
        bases, tree = submission.bases, submission.change.tree
        if not submission.is_merge:
            return _Granted([Grant(task.id, submission.change, bases + submission.upstream, task.branch)], kept)
        # The reviewer saw a merge against git's own result, not against Base-Tree, so that tree grants nothing.
        squashed = [
            Grant(task.id, Change(parent.tree, tree), (name,), task.branch, tuple(sorted(set(bases) - {name})))
            for name, parent in self._ledger.repo.commits(bases).items()
        ]
        return _Granted(squashed, kept, (tree, frozenset(bases)))


def _waived(waiver: Entry) -> _Granted:
    rows = [line.split() for line in waiver.all("Waived")]
    since, branch = waiver.all("Upstream"), waiver.one("Branch")
    grants = [Grant(waiver.id[:12], Change(*row[1:3]), (*row[3:], *since), branch) for row in rows if len(row) > 2]
    return _Granted(grants[::-1], frozenset(row[0] for row in rows))
