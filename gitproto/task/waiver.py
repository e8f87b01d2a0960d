"""The human signs for commits that nobody reviewed."""

from collections.abc import Sequence
from contextlib import suppress

from gitproto.errors import Refused
from gitproto.git.objects import Commit
from gitproto.git.remote import default_remote
from gitproto.git.runner import GitFailure
from gitproto.git.snapshot import keep
from gitproto.ledger.append import append
from gitproto.ledger.entry import Draft, Event
from gitproto.ledger.key import Role
from gitproto.ledger.keyring import signer_for
from gitproto.task.base import pulled_commits
from gitproto.task.coverage import Coverage, judge
from gitproto.task.gate import parse_range, remote_history
from gitproto.task.labels import RECORDED_PATHS
from gitproto.task.protocol import TaskLedger
from gitproto.terminal import tell
from gitproto.text import count, shorten

# A larger waiver names its commits by id alone, and so does not survive a rebase.
MOST_REBASABLE = 500


def waive(ledger: TaskLedger, revisions: str | None, why: str) -> list[Commit]:
    """Waive the uncovered commits of a range, or one commit, or all that a push of this branch would be refused for."""
    repo = ledger.repo
    if revisions is None:
        coverage = _as_a_push_would(ledger, repo.commit_named("HEAD"))
    elif ".." in revisions:
        old, new = parse_range(repo, revisions)
        coverage = judge(ledger, [new], old)
    else:
        commit = repo.commit_named(revisions)
        coverage = judge(ledger, [commit], repo.commits([commit])[commit].parents)
    commits = [commit for commit in coverage.span.new.values() if commit.id in coverage.uncovered]
    if not commits:
        raise Refused("there is nothing to waive: every commit is covered", "commit the change first, or name a range")
    for listed in commits[-20:]:
        tell(f"  {listed.id[:7]}  {shorten(listed.subject, 70)}")
    tell(f"Waiving review of {count(len(commits), 'commit')}.")
    signer = signer_for(ledger.policy, Role.HUMAN)
    keep(repo, [commits[-1].tree], coverage.span.tips)
    append(ledger, signer, lambda: [_waiver(coverage, commits, why)])
    return commits


def _as_a_push_would(ledger: TaskLedger, head: str) -> Coverage:
    if remote := default_remote(ledger.repo):
        with suppress(GitFailure):  # Offline, the tracking refs have to do.
            *_, there = remote_history(ledger, remote, {})
            return judge(ledger, [head], there)
    return judge(ledger, [head], pulled_commits(ledger))


def _waiver(coverage: Coverage, commits: Sequence[Commit], why: str) -> Draft:
    span = coverage.span
    plain = [commit for commit in commits if span.is_plain(commit)] if len(commits) <= MOST_REBASABLE else []
    changes = {commit.id: f"{span.parent(commit).tree} {commit.tree} {span.parent(commit).id}" for commit in plain}
    # The first commit's paths lead the search after a rebase; the others are found from it.
    paths = list(dict.fromkeys(change.path for commit in plain for change in span.changes(commit)))
    trailers: dict[str, str | tuple[str, ...]] = {
        "Waived": tuple(f"{commit.id} {changes.get(commit.id, '')}" for commit in commits),
        "Upstream": tuple(span.boundary[-8:]),
        "Touches": tuple(paths[:RECORDED_PATHS]),
        "Branch": span.repo.branch(),
    }
    return Draft(Event.WAIVE, f"waive {count(len(commits), 'commit')}: {shorten(why, 50)}", trailers, why)
