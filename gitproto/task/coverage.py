"""The four coverage rules: already there, an approved run, a clean merge, a waiver.

Each commit is judged as if its parents were covered, so that a refusal names only the commits that are at fault. A
tip is covered when no commit in its span is uncovered. Where the search for a grant is bounded, it errs by refusing.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

from gitproto.git.objects import Commit
from gitproto.git.scratch import Scratch, open_scratch
from gitproto.task.grants import Grant, Grants
from gitproto.task.landings import holds, landings
from gitproto.task.protocol import TaskLedger
from gitproto.task.runs import Run, Runs
from gitproto.task.span import Span
from gitproto.task.state import Change
from gitproto.text import some

NEAR, FAR, NEWEST = 16, 256, 16
# Past so many uncovered commits the answer is plain, and only the cheap search goes on.
_PATIENCE = 8


class Coverage:
    """`uncovered` gives each such commit, parents first, with its fault; "" where no grant came near it."""

    def __init__(self, scratch: Scratch, grants: Grants, span: Span, within: Sequence[Grant] = ()) -> None:
        self.span = span
        self.grants = grants
        self.runs = Runs(scratch, grants, span)
        self.uncovered: dict[str, str] = {}
        self._scratch = scratch
        self._within = within
        self._covered = grants.naming(span.new)
        self._accepted: dict[str, Run] = {}
        self._faults: dict[str, str] = {}
        self._searched: set[tuple[str, tuple[Grant, ...]]] = set()
        self._squashable: dict[tuple[str, Grant], bool] = {}
        self._bottoms: dict[str, Commit] = {}
        for commit in span.new.values():
            if (fault := self._fault(commit)) is not None:
                self.uncovered[commit.id] = fault
        self._refuse_merges_that_reland()

    def _fault(self, commit: Commit) -> str | None:
        if commit.id in self.span.cut_off:
            return "this shallow clone lacks its history; run `git fetch --unshallow`"
        if len(commit.parents) > 1:
            return None if commit.id in self._covered else self._merge_fault(commit)
        parent = self.span.parent(commit)
        self._bottoms[commit.id] = self._bottoms.get(parent.id, parent)
        searches = self._searches(commit)
        while commit.id not in self._covered:
            if (search := next(searches, None)) is None:
                return self._faults.get(commit.id, "")
            self._search(commit, *search)
        return None

    def _searches(self, commit: Commit) -> Iterator[tuple[Commit, Sequence[Grant]]]:
        """Starts for a run through this commit, each with grants to try there. The likely and cheap come first."""
        span, grants = self.span, self.grants
        starts = dict.fromkeys([span.parent(commit), self._bottoms[commit.id]])
        pools: list[Callable[[Commit], list[Grant]]] = [
            lambda start: grants.starting_at(start.tree),
            lambda start: (
                grants.starting_at(run.grants[-1].change.tree) if (run := self._accepted.get(start.id)) else []
            ),
        ]
        if len(self.uncovered) < _PATIENCE:
            pools.append(lambda _: grants.touching(span.paths([commit]), NEAR))
            pools.append(lambda start: grants.touching(span.paths(span.above(start)), FAR))
            pools.append(lambda _: grants.newest(NEWEST))  # Upstream may have renamed every file.
        return ((start, pool(start)) for pool in pools for start in starts)

    def _search(self, commit: Commit, start: Commit, pool: Sequence[Grant]) -> None:
        if (start.id, tuple(pool)) in self._searched:
            return
        for runs in self.runs.search(start, pool):
            for run in runs:
                if run.commits[-1].id in self._accepted:
                    continue
                if fault := self._stray_versions(run) or self._spent(start, run):
                    self._faults |= {member.id: fault for member in run.commits}
                else:
                    self._covered.update(member.id for member in run.commits)
                    self._accepted[run.commits[-1].id] = run
            if commit.id in self._covered:
                return
        self._searched.add((start.id, tuple(pool)))

    def _stray_versions(self, run: Run) -> str:
        """Every version of a file inside the run must be the one at its start or the one at its end."""
        versions: dict[str, list[tuple[str, str]]] = {}
        for commit in run.commits if len(run.commits) > 1 else ():
            for change in self.span.changes(commit):
                versions.setdefault(change.path, [change.old]).append(change.new)
        stray = [path for path, seen in versions.items() if set(seen) - {seen[0], seen[-1]}]
        return f"no reviewer saw what {some(stray)} held in between; `gitproto commit` squashes it" if stray else ""

    def _spent(self, start: Commit, run: Run) -> str:
        grants = list(run.grants)
        if len(grants) > 1:  # CI lacks the snapshots between approvals, and can still tell that their sum has landed.
            since = tuple(commit for grant in grants for commit in grant.since)
            grants.append(Grant(grants[-1].source, Change(start.tree, run.commits[-1].tree), since, ""))
        for grant in grants:
            if grant.merged and not self._merge_may_be_squashed(start, grant):
                return f"{grant.source} approved a merge, and its parents are not both covered here"
            if landed := landings(self._scratch, grant, [start.id]):
                return _reverted(grant, landed[0])
        return ""

    def _merge_may_be_squashed(self, start: Commit, grant: Grant) -> bool:
        """Its other parents are judged in turn, and it cannot vouch for them."""
        repo = self.span.repo
        if grant in self._within or not repo.is_ancestor(grant.since[0], start.id) or not repo.has(*grant.merged):
            return False
        if (key := (start.id, grant)) not in self._squashable:
            others = Span(repo, grant.merged, [*self.span.known, start.id])
            self._squashable[key] = not Coverage(self._scratch, self.grants, others, [*self._within, grant]).uncovered
        return self._squashable[key]

    def _merge_fault(self, commit: Commit) -> str | None:
        if self.grants.approve_merge(commit.tree, commit.parents):
            return None
        merged = self._scratch.merge(commit.parents)
        if not merged.is_clean:
            return f"a merge whose conflicts were resolved without review: {some(merged.conflicts)}"
        if stray := [change.path for change in self._scratch.changes(merged.tree, commit.tree)]:
            return f"a merge that differs from git's own in {some(stray)}"
        return None

    def _refuse_merges_that_reland(self) -> None:
        """A reverted change could come back on a side branch that starts from before it first landed."""
        merges = [
            commit
            for commit in self.span.new.values()
            if len(commit.parents) > 1 and commit.id not in self._covered and commit.id not in self.uncovered
        ]
        for grant in {grant for run in self._accepted.values() for grant in run.grants} if merges else ():
            if len(landings(self._scratch, grant, self.span.tips)) < 2:
                continue
            for merge in merges:
                parents = self.span.parents(merge)
                held, *held_before = holds(self._scratch, grant, [commit.tree for commit in (merge, *parents)])
                lacking = [parent.id for parent, has in zip(parents, held_before, strict=True) if held and not has]
                landed = landings(self._scratch, grant, lacking)
                if landed and not self.grants.approve_merge(merge.tree, merge.parents):
                    self.uncovered[merge.id] = _reverted(grant, landed[0])


def _reverted(grant: Grant, landed: str) -> str:
    return f"{grant.source} landed as {landed[:7]} and was undone, so it needs a new approval"


def judge(ledger: TaskLedger, tips: Collection[str], there: Collection[str], ignoring: str = "") -> Coverage:
    """The coverage of these commits, given that the baseline and the commits `there` are covered."""
    span = Span(ledger.repo, tips, [*ledger.policy.baseline, *there])
    with open_scratch(ledger.repo) as scratch:
        return Coverage(scratch, Grants(ledger, ignoring), span)
