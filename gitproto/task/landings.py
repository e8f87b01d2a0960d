"""Tells whether a grant's change has landed before. Once that was reverted, the grant is used up."""

from collections.abc import Collection, Sequence

from gitproto.git.scratch import Scratch
from gitproto.task.grants import Grant


def landings(scratch: Scratch, grant: Grant, tips: Collection[str]) -> list[str]:
    """The commits under `tips`, and newer than the grant, that hold its change. Oldest first."""
    change, repo = grant.change, scratch.repo
    if all(not tip or tip in grant.since for tip in tips) or not scratch.has(change.base, change.tree):
        return []
    paths = [file.path for file in scratch.changes(change.base, change.tree)]
    commits = list(repo.commits(repo.history(tips, grant.since, touching=paths)).values())
    holding = holds(scratch, grant, [commit.tree for commit in commits])
    return [commit.id for commit, held in zip(commits, holding, strict=True) if held]


def holds(scratch: Scratch, grant: Grant, trees: Sequence[str]) -> list[bool]:
    """For each tree, whether the grant's change is in it already."""
    replayed = scratch.replay([(grant.change.base, grant.change.tree, tree) for tree in trees])
    return [result == tree for result, tree in zip(replayed, trees, strict=True)]
