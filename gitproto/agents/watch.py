"""Reviews each new submission in any worktree of a repository. The ledger is its only inbox."""

import os
import signal
import time
from dataclasses import replace
from typing import Any

from gitproto.agents.reviewer import Reviewer, review_headless
from gitproto.errors import GitprotoError
from gitproto.harness.caller import Caller
from gitproto.ledger.following import changes_of
from gitproto.settings import Limits
from gitproto.task.presence import Watcher, watcher_post
from gitproto.task.protocol import TaskLedger, awaiting_review
from gitproto.task.state import Task
from gitproto.terminal import tell

# The pauses after a review that gave no verdict. After the last, that submission is left to the human.
_PAUSES = (60, 600)
_IDLE = "waiting for a submission"


class Watch:
    def __init__(self, ledger: TaskLedger, reviewer: Reviewer, limits: Limits, notice: Watcher) -> None:
        self._ledger, self._reviewer, self._notice = ledger, reviewer, notice
        self._caller = Caller(limits, is_patient=True, deadline=notice.until, on_pause=self._pause)
        self._failures: dict[str, list[float]] = {}

    def run(self) -> None:
        """Until its time is up, or SIGTERM."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self._post(pid=os.getpid(), doing=_IDLE)
        for _ in changes_of(self._ledger, self._notice.until - time.time(), patience=30):
            for task in awaiting_review(self._ledger):
                if time.time() < self._notice.until and self._is_due(task.submission.entry):
                    self._review(task)
                    self._post(doing=_IDLE)

    def _is_due(self, submission: str) -> bool:
        failures = self._failures.get(submission)
        return not failures or (
            len(failures) <= len(_PAUSES) and time.time() > failures[-1] + _PAUSES[len(failures) - 1]
        )

    def _review(self, task: Task) -> None:
        self._post(doing=f"reviewing {task.id}")
        try:
            ruled = review_headless(self._ledger, self._reviewer, self._caller, task).task
            tell(f"{ruled.id} is {ruled.state} in round {ruled.iteration}.")
        except (GitprotoError, OSError) as error:
            tell("\n  ".join([f"No verdict on {task.id}: {error}", *getattr(error, "details", ())]))
            failures = self._failures.setdefault(task.submission.entry, [])
            failures.append(time.time())
            if len(failures) > len(_PAUSES):
                self._post(given_up={**self._notice.given_up, task.submission.entry: str(error)})

    def _pause(self, message: str) -> None:
        tell(message)
        self._post(doing=message[0].lower() + message[1:].rstrip("."))

    def _post(self, **news: Any) -> None:
        self._notice = replace(self._notice, **news)
        watcher_post(self._ledger.repo).update(self._notice)
