"""Gets one record answered: on a free route while any is up, else on a paid one within the job's limit, else later."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from gitproto.errors import NotYet, Refused
from gitproto.harness.call import CallFailed, Failure, Fault, Reply, Request, Route, Tokens, unless_empty
from gitproto.harness.endpoint import Server
from gitproto.harness.governor import settled_book
from gitproto.harness.runner import ask, note_free
from gitproto.settings import Limits
from gitproto.terminal import tell
from gitproto.text import usd

_TRIES, _THROTTLED_TRIES = 5, 11
_LONGEST_PAUSE = 30
_RECORDS_OWN = (Fault.BAD_REQUEST, Fault.EMPTY)


class Dispatch:
    """Many threads call `answer`. During an outage one of them probes or pays, and the others wait behind it."""

    def __init__(
        self,
        limits: Limits,
        routes: Sequence[Route],
        request: Request,
        most_paid: float,
        pricing: Callable[[Route], str],
    ) -> None:
        self._limits, self._routes, self._request = limits, routes, request
        self._most_paid, self._pricing = most_paid, pricing
        self._servers = [Server(route) for route in routes if route.is_free]
        self._paid = next((route for route in routes if not route.is_free), None)
        self._may_pay = bool(self._paid and most_paid)
        self._up: Server | None = None
        self._turn, self._counting = threading.Lock(), threading.Lock()
        self._pause, self._next_probe, self._pay_after, self._said = 0.5, 0.0, 0.0, ""
        self._unnoted: dict[Route, tuple[Tokens, int]] = {}
        self.concurrency = max((server.route.endpoint.concurrency for server in self._servers), default=1)

    def answer(self, prompt: str) -> Reply:
        """A reply that is a failure is the record's own."""
        request, tries = replace(self._request, prompt=prompt), 0
        while True:
            if (server := self._up) is None:
                with self._turn:
                    if self._up is None and (paid := self._during_outage(request)):
                        return paid
                continue
            reply = unless_empty(server.ask(request, self._limits.minutes * 60))
            if not reply.failure:
                self._count(server.route, reply.tokens)
            if not reply.failure or reply.failure.fault in _RECORDS_OWN:
                return reply
            # A record is at fault only if the server answers something else.
            if self._failure_of(server):
                self._up = None
            elif (tries := tries + 1) >= (_THROTTLED_TRIES if reply.failure.fault is Fault.THROTTLED else _TRIES):
                return reply
            else:
                time.sleep(min(0.05 * 2**tries, _LONGEST_PAUSE))

    def note_usage(self) -> None:
        with self._counting:
            unnoted, self._unnoted = self._unnoted, {}
        for route, (tokens, calls) in unnoted.items():
            note_free(self._routes, route, self._request, tokens, calls)

    def _count(self, route: Route, tokens: Tokens) -> None:
        with self._counting:
            total, calls = self._unnoted.get(route, (Tokens(), 0))
            self._unnoted[route] = total + tokens, calls + 1

    def _during_outage(self, request: Request) -> Reply | None:
        if self._servers and time.monotonic() >= self._next_probe and self._probe():
            return None
        if self._may_pay and time.time() >= self._pay_after:
            return self._pay(request)
        time.sleep(max(min(self._next_probe - time.monotonic(), 1), 0))
        return None

    def _probe(self) -> bool:
        for server in self._servers:
            probed = server.models()
            if not (failure := probed if isinstance(probed, Failure) else self._failure_of(server)):
                if self._said:
                    self._say(f"The free route {server.route.name} is up.")
                self._up, self._pause = server, 0.5
                return True
        if failure and failure.fault in (Fault.BAD_REQUEST, Fault.LOGIN):
            raise CallFailed(
                server.route, failure, "waiting would not mend that; check the options and the route's token"
            )
        if failure and not self._may_pay:
            way = "; --max-paid USD would pay meanwhile" if self._paid and not self._most_paid else ""
            self._say(f"The free route {server.route.name} is down ({failure.message}). Waiting for it{way}.")
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        self._next_probe = time.monotonic() + self._pause
        return False

    def _failure_of(self, server: Server) -> Failure | None:
        """A server can list its models and still answer nothing."""
        return server.ask(replace(self._request, prompt="Say OK."), 120, most_tokens=1).failure

    def _pay(self, request: Request) -> Reply | None:
        assert self._paid
        with settled_book() as book:
            left = self._most_paid - book.spent_on(request.job)
        if not self._said.startswith("Paying"):
            why = " while the free route is down" if self._servers else ""
            self._say(f"Paying{why}: {self._pricing(self._paid)}, and {usd(max(left, 0))} of --max-paid is left.")
        try:
            return ask(self._limits, [self._paid], replace(request, most_usd=left))
        except CallFailed as error:
            if error.fault in _RECORDS_OWN:
                return Reply(failure=Failure(error.fault, error.message))
            if not self._servers:
                raise
            self._stop_paying(error.message, None if error.fault in (Fault.LOGIN, Fault.CAP) else time.time() + 60)
        except (NotYet, Refused) as error:
            if not self._servers:
                raise
            self._stop_paying(error.message, error.until if isinstance(error, NotYet) else None)
        return None

    def _stop_paying(self, why: str, until: float | None) -> None:
        self._may_pay, self._pay_after = until is not None, until or 0
        self._say(f"Not paying: {why}. Waiting for the free route.")

    def _say(self, message: str) -> None:
        if message != self._said:
            tell(message)
        self._said = message
