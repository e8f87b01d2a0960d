"""Whether a reviewer is at work on this repository. Kernel locks say so, and die with their holders."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from gitproto.git.repo import Repo
from gitproto.ledger.pin import clone_folder
from gitproto.locks import is_locked, locked_if_free
from gitproto.post import Notice, Post

NO_REVIEWER = (
    "No reviewer is running here. The human starts one, at a terminal, with `gitproto review auto --watch --detach`."
)


@dataclass(frozen=True)
class Watcher(Notice):
    """A headless reviewer that waits for submissions. `given_up` has the cause for each that it could not review."""

    model: str
    until: float
    doing: str = "starting"
    given_up: Mapping[str, str] = field(default_factory=dict)


def watcher_post(repo: Repo) -> Post[Watcher]:
    return Post(clone_folder(repo) / "watcher", Watcher)


def watcher_of(repo: Repo) -> Watcher | None:
    return watcher_post(repo).notice()


def attending(repo: Repo) -> AbstractContextManager[object]:
    """For any other holder of the reviewer key."""
    return locked_if_free(_other_reviewers_lock(repo))


def reviewer_news(repo: Repo, submission: str) -> str:
    """What a worker that waits for a verdict should know, or ""."""
    if (watcher := watcher_of(repo)) is None:
        return "" if is_locked(_other_reviewers_lock(repo)) else NO_REVIEWER
    if cause := watcher.given_up.get(submission):
        return f"The reviewer could not review it: {cause}. Tell the human."
    return f"The reviewer is {watcher.doing}" if watcher.doing.startswith("paused") else ""


def _other_reviewers_lock(repo: Repo) -> Path:
    return clone_folder(repo) / "reviewer.lock"
