"""Works out what a change starts from: the newest covered ancestors of HEAD.

This asks no remote, and goes by the tracking refs. A forged one only moves the base: the gate asks the remote itself.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gitproto.git.objects import Commit
from gitproto.git.remote import tracked_branches
from gitproto.git.repo import OWN_REFS
from gitproto.git.scratch import open_scratch
from gitproto.ledger.entry import LEDGER_REF
from gitproto.ledger.policy import Policy
from gitproto.task.coverage import judge
from gitproto.task.protocol import TaskLedger

# Anyone with a fork can put commits on a forge's pull request refs.
_NEVER_THERE = (OWN_REFS, "refs/pull/", "refs/merge-requests/")


@dataclass(frozen=True)
class Base:
    """With several `commits`, `tree` is git's own merge of them. `above` are the commits from there up to HEAD."""

    commits: tuple[str, ...]
    tree: str
    upstream: tuple[str, ...]
    above: Sequence[Commit]
    uncovered: Collection[str]


def counts_as_there(policy: Policy, ref: str) -> bool:
    """Whether the commits on this ref of a remote are covered by being there."""
    return policy.protects(ref) and ref != LEDGER_REF and not ref.startswith(_NEVER_THERE)


def pulled_commits(ledger: TaskLedger) -> list[str]:
    policy = ledger.policy
    return [tip for ref, tips in tracked_branches(ledger.repo).items() if counts_as_there(policy, ref) for tip in tips]


def find_base(ledger: TaskLedger, head: str, ignoring: str = "") -> Base:
    """`ignoring` names a task whose approval is not to count."""
    repo = ledger.repo
    tips = [*filter(None, [head]), *repo.merge_heads()]
    coverage = judge(ledger, tips, pulled_commits(ledger), ignoring)
    above: dict[str, Commit] = {}
    for commit in coverage.span.new.values():
        if commit.id in coverage.uncovered or any(parent in above for parent in commit.parents):
            above[commit.id] = commit
    parents = [
        parent for commit in above.values() if commit.id not in coverage.span.cut_off for parent in commit.parents
    ]
    commits = repo.independent([name for name in (*parents, *tips) if name not in above])
    if len(commits) > 1:
        with open_scratch(repo, lasting=True) as scratch:
            tree = scratch.merge(commits).tree
    else:
        tree = repo.tree_of("".join(commits))
    upstream = tuple(name for name in coverage.span.boundary if name not in commits)
    return Base(tuple(commits), tree, upstream[-8:], list(above.values()), coverage.uncovered)
