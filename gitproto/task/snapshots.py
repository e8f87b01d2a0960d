"""Moves submitted snapshots between clones. They hold untracked files, so they are sent only when the user says so."""

from gitproto.git.remote import Remote
from gitproto.git.repo import OWN_REFS
from gitproto.task.labels import Label
from gitproto.task.protocol import TaskLedger, awaiting_review, tasks_labelled
from gitproto.task.runs import MOST_COMPOSED
from gitproto.task.state import State, Task

SUBMITTED = f"{OWN_REFS}submitted/"


def send_snapshots(ledger: TaskLedger, remote: Remote) -> list[Task]:
    """Send those that await review, and this branch's newest approved ones, which CI may need after a rebase."""
    repo, there = ledger.repo, remote.refs(f"{SUBMITTED}*")
    on_branch = tasks_labelled(ledger, Label.BRANCH.of(repo.branch()), MOST_COMPOSED)
    sent, objects, refspecs = [], [], []
    for task in (*awaiting_review(ledger), *(task for task in on_branch if task.state is State.APPROVED)):
        submission = task.submission
        commits = list(dict.fromkeys((*submission.bases, *submission.kept_commits)))
        if _ref(task) not in there and repo.has(submission.change.base, submission.change.tree, *commits):
            base = repo.format.carrier(submission.change.base, note="base")
            objects += [base, repo.format.carrier(submission.change.tree, [base.id, *repo.independent(commits)])]
            refspecs.append(f"+{objects[-1].id}:{_ref(task)}")
            sent.append(task)
    if sent:
        repo.write(objects)
        remote.push(refspecs)
    return sent


def receive_snapshots(ledger: TaskLedger, remote: Remote) -> None:
    """Fetch those that await review, where the remote has them."""
    wanted = {_ref(task) for task in awaiting_review(ledger)}
    if wanted and (refs := wanted & remote.refs(f"{SUBMITTED}*").keys() - ledger.repo.refs(SUBMITTED).keys()):
        remote.fetch([f"+{ref}:{ref}" for ref in refs])


def _ref(task: Task) -> str:
    return f"{SUBMITTED}{task.submission.entry}"
