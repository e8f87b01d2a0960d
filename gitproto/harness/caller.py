"""Makes the calls of one job, such as a task or an answer, within that job's own limit."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from gitproto.errors import GitprotoError, NotYet
from gitproto.harness import breaker
from gitproto.harness.call import CallFailed, Fault, Reply, Request, Route
from gitproto.harness.governor import settled_book
from gitproto.harness.runner import ask
from gitproto.settings import Limits
from gitproto.terminal import tell

T = TypeVar("T")
_THROTTLE_PAUSES = (20, 120)


@dataclass(frozen=True)
class Caller:
    """A patient one sleeps through a limit or throttling that ends before its deadline, and tells `on_pause`."""

    limits: Limits
    job: str = ""
    most_usd: float | None = None
    is_patient: bool = False
    deadline: float = math.inf
    on_pause: Callable[[str], object] = tell

    def ask(self, routes: Sequence[Route], request: Request) -> Reply:
        def attempt() -> Reply:
            left = None if self.most_usd is None else self.most_usd - self.spent()
            return ask(self.limits, routes, replace(request, job=self.job, most_usd=left))

        return self.outlast(attempt, _THROTTLE_PAUSES)

    def outlast(self, attempt: Callable[[], T], throttle_pauses: Sequence[float] = (), longest: float = math.inf) -> T:
        """Try again after each limit, or after the `longest` pause, and after throttling once for each pause."""
        pauses = list(throttle_pauses if self.is_patient else ())
        while True:
            try:
                return attempt()
            except NotYet as pause:
                if not self.is_patient or not pause.until:
                    raise
                self._pause(pause, min(pause.until, time.time() + longest))
            except CallFailed as error:
                if error.fault is not Fault.THROTTLED or not pauses:
                    raise
                self._pause(error, time.time() + pauses.pop(0))

    def _pause(self, cause: GitprotoError, until: float) -> None:
        """By the wall clock, which goes on while the machine sleeps, or until the human closes the breaker."""
        if until > self.deadline:
            raise cause
        self.on_pause(f"Paused, with nothing lost: {cause.message}")
        was_open = bool(breaker.open_now())
        while (left := until - time.time()) > 0 and (not was_open or breaker.open_now()):
            time.sleep(min(left, 2))
        self.on_pause("Going on.")

    def spent(self) -> float:
        with settled_book() as book:
            return book.spent_on(self.job)
