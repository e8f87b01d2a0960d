"""Whether a reviewer is at work on this repository. Kernel locks say so, and die with their holders."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from gitproto.background import Post
from gitproto.files import is_locked, try_lock
from gitproto.git.repo import Repo
from gitproto.ledger.pin import clone_folder

NO_REVIEWER = (
    "No reviewer is running here. The human starts one, at a terminal, with `gitproto review auto --watch --detach`."
)


@dataclass(frozen=True)
class Watcher:
    """A headless reviewer that waits for submissions. `given_up` has the cause for each that it could not review."""

    model: str
    until: float
    pid: int = 0
    doing: str = "starting"
    given_up: Mapping[str, str] = field(default_factory=dict)


def watcher_post(repo: Repo) -> Post:
    return Post(clone_folder(repo) / "watcher")


def watcher_of(repo: Repo) -> Watcher | None:
    return Watcher(**notice) if (notice := watcher_post(repo).notice()) else None


@contextmanager
def attending(repo: Repo) -> Iterator[None]:
    """For any other holder of the reviewer key."""
    descriptor = try_lock(_other_reviewers_lock(repo))
    try:
        yield
    finally:
        if descriptor is not None:
            os.close(descriptor)


def reviewer_news(repo: Repo, submission: str) -> str:
    """What a worker that waits for a verdict should know, or ""."""
    if (watcher := watcher_of(repo)) is None:
        return "" if is_locked(_other_reviewers_lock(repo)) else NO_REVIEWER
    if cause := watcher.given_up.get(submission):
        return f"The reviewer could not review it: {cause}. Tell the human."
    return f"The reviewer is {watcher.doing}" if watcher.doing.startswith("paused") else ""


def _other_reviewers_lock(repo: Repo) -> Path:
    return clone_folder(repo) / "reviewer.lock"
