"""Says why a commit is not covered, in the terms that tell its author what to do."""

from gitproto.git.objects import Commit
from gitproto.task.coverage import NEAR, Coverage
from gitproto.task.labels import Label
from gitproto.task.protocol import TaskLedger, tasks_labelled
from gitproto.task.state import State
from gitproto.text import some


def explain(ledger: TaskLedger, coverage: Coverage, commit: Commit) -> str:
    if fault := coverage.uncovered[commit.id]:
        return fault
    if not (changes := coverage.span.changes(commit)):
        return "an empty commit, never submitted"
    for task in tasks_labelled(ledger, Label.TREE.of(commit.tree), 1):
        if task.state is not State.APPROVED:
            return f"submitted as {task.id}, which is {task.state}"
        if not coverage.runs.unavailable:
            return f"{task.id} was approved as a change from another base"
    paths = [change.path for change in changes]
    near = coverage.grants.touching(paths, NEAR)
    for grant in near:
        if grant in coverage.runs.unavailable:
            return f"{some(paths)} may be covered by {grant.source}, whose snapshot is not here"
    for grant in near[:1]:
        if ledger.repo.has(grant.change.tree):
            differing = {change.path for change in ledger.repo.changes(grant.change.tree, commit.tree)}
            if changed := [path for path in paths if path in differing]:
                return f"{some(changed)} changed after the approval of {grant.source}"
            return f"only a part of what {grant.source} approved"
    return f"never submitted: {some(paths)}"
