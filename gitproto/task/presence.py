"""Whether a reviewer is at work on this repository. Kernel locks say so, and die with their holders."""

import json
import os
import signal
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from gitproto.errors import NotYet, Refused
from gitproto.files import is_locked, replace_file, try_lock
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


def watcher_of(repo: Repo) -> Watcher | None:
    with suppress(OSError, ValueError, TypeError):
        if is_locked(_lock(repo, "watcher")):
            return Watcher(**json.loads(_notice(repo).read_bytes()))
    return None


def take_post(repo: Repo, watcher: Watcher) -> None:
    """It is this process's, or its fork's, until that ends."""
    for _ in range(20):  # Someone who only looks holds the lock for an instant.
        if try_lock(_lock(repo, "watcher")) is not None:
            post_notice(repo, watcher)
            return
        time.sleep(0.01)
    raise Refused("a reviewer is watching this repository already", "see `gitproto review status`")


def post_notice(repo: Repo, watcher: Watcher) -> None:
    replace_file(_notice(repo), json.dumps(asdict(watcher)).encode())


def stop_watcher(repo: Repo) -> bool:
    """False if there was none."""
    deadline, was_there = time.monotonic() + 20, False
    while watcher := watcher_of(repo):
        if time.monotonic() > deadline:
            raise NotYet("running", "the reviewer has not stopped yet", f"run it again, or `kill -9 {watcher.pid}`")
        if watcher.pid and not was_there:
            was_there = True
            with suppress(ProcessLookupError):
                os.kill(watcher.pid, signal.SIGTERM)
        time.sleep(0.02)
    return was_there


@contextmanager
def attending(repo: Repo) -> Iterator[None]:
    """For any other holder of the reviewer key."""
    descriptor = try_lock(_lock(repo, "reviewer"))
    try:
        yield
    finally:
        if descriptor is not None:
            os.close(descriptor)


def reviewer_news(repo: Repo, submission: str) -> str:
    """What a worker that waits for a verdict should know, or ""."""
    if (watcher := watcher_of(repo)) is None:
        return "" if is_locked(_lock(repo, "reviewer")) else NO_REVIEWER
    if cause := watcher.given_up.get(submission):
        return f"The reviewer could not review it: {cause}. Tell the human."
    return f"The reviewer is {watcher.doing}" if watcher.doing.startswith("paused") else ""


def _lock(repo: Repo, name: str) -> Path:
    return clone_folder(repo) / f"{name}.lock"


def _notice(repo: Repo) -> Path:
    return clone_folder(repo) / "watcher.json"
