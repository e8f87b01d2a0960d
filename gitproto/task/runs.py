"""Finds chains of commits that give exactly what replaying some grants onto their start gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from gitproto.git.objects import Commit
from gitproto.git.scratch import Scratch
from gitproto.task.grants import Grant, Grants
from gitproto.task.span import Span
from gitproto.task.state import Change

MOST_COMPOSED = 32
_MOST_ATTEMPTS = 64
_MOST_ENDS = 64


@dataclass(frozen=True)
class Run:
    commits: Sequence[Commit]
    grants: tuple[Grant, ...]


@dataclass(frozen=True)
class _Attempt:
    """Replay `change` onto `origin`. Grants that join end to start are one change; `origin` holds any before them."""

    origin: str
    change: Change
    grants: tuple[Grant, ...]

    @property
    def needs_merging(self) -> bool:
        return self.origin != self.change.base


class Runs:
    def __init__(self, scratch: Scratch, grants: Grants, span: Span) -> None:
        self._scratch = scratch
        self._grants = grants
        self._span = span
        self._rebuilt: set[tuple[str, str, str]] = set()
        self.unavailable: set[Grant] = set()

    def search(self, start: Commit, pool: Sequence[Grant]) -> Iterator[list[Run]]:
        """The runs that begin with one of these grants: first those of one grant, then those of two, and so on."""
        attempts = [_Attempt(start.tree, grant.change, (grant,)) for grant in pool]
        for _ in range(MOST_COMPOSED):
            if not attempts:
                return
            results = self._replay(start, attempts)
            yield [
                Run(chain, attempt.grants)
                for attempt, tree in results
                if tree
                for chain in self._span.chains(start, tree)
            ]
            longer = (next_one for attempt, tree in results for next_one in self._extend(attempt, tree, pool))
            attempts = list(islice(longer, _MOST_ATTEMPTS))

    def _extend(self, attempt: _Attempt, tree: str | None, pool: Sequence[Grant]) -> Iterator[_Attempt]:
        last = attempt.grants[-1]
        for grant in self._grants.starting_at(last.change.tree):
            if grant not in attempt.grants:
                yield _Attempt(attempt.origin, Change(attempt.change.base, grant.change.tree), (*attempt.grants, grant))
        # The branch may have been rebased or merged between two approvals. The pool comes newest first.
        if tree and last in pool:
            later = [grant for grant in pool[: pool.index(last)] if grant.branch == last.branch]
            if later and later[-1].change.base != last.change.tree and later[-1] not in attempt.grants:
                yield _Attempt(tree, later[-1].change, (*attempt.grants, later[-1]))

    def _replay(self, start: Commit, attempts: Sequence[_Attempt]) -> list[tuple[_Attempt, str | None]]:
        """The attempts that change something without a conflict, each with its tree, or None if that is unknown."""
        hard = [attempt for attempt in attempts if attempt.needs_merging]
        present = self._present(hard)
        if lacking := [one for one in hard if one.change.base in present and one.change.tree not in present]:
            self._rebuild(start, lacking)
            present = self._present(hard)
        doable = [one for one in attempts if not one.needs_merging or {one.change.base, one.change.tree} <= present]
        trees = self._scratch.replay([(one.change.base, one.change.tree, one.origin) for one in doable])
        unknown = [one for one in hard if not {one.change.base, one.change.tree} <= present]
        self.unavailable.update(one.grants[-1] for one in unknown)
        return [
            *((one, tree) for one, tree in zip(doable, trees, strict=True) if tree not in (None, one.origin)),
            *((one, None) for one in unknown if one.change.base in present),
        ]

    def _present(self, attempts: Sequence[_Attempt]) -> set[str]:
        return set(self._scratch.sizes({tree for one in attempts for tree in (one.change.base, one.change.tree)}))

    def _rebuild(self, start: Commit, attempts: Sequence[_Attempt]) -> None:
        """Replay the commits backwards onto each base. If that gives the snapshot, its signed id exists afterwards."""
        ends = [commit.tree for commit in islice(self._span.above(start), _MOST_ENDS)]
        jobs = {(one.origin, end, one.change.base) for one in attempts for end in ends} - self._rebuilt
        self._rebuilt |= jobs
        self._scratch.replay(list(jobs))
