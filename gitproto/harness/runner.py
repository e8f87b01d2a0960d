"""The one way in which a model is called."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from gitproto.errors import EnvironmentFailure, WrongUsage
from gitproto.folders import settings_file
from gitproto.harness import breaker, claude, codex
from gitproto.harness.book import Booking, open_book
from gitproto.harness.call import CallFailed, Failure, Fault, Provider, Reply, Request, Route, Tokens, unless_empty
from gitproto.harness.governor import governed, read_transcript
from gitproto.harness.login import LOGIN_HINTS
from gitproto.harness.process import Launch, run_process
from gitproto.harness.programs import require_program
from gitproto.harness.slots import Slot
from gitproto.settings import Limits
from gitproto.terminal import tell
from gitproto.text import shorten, some

_HINTS = {
    Fault.CAP: "split the work, or have the human raise limits.call_usd",
    Fault.TIMEOUT: "split the work, or have the human raise limits.minutes",
    Fault.THROTTLED: "this is no usage limit; try again in a few minutes",
    Fault.BAD_REQUEST: "shorten or mend the request",
}


def ask(limits: Limits, routes: Sequence[Route], request: Request) -> Reply:
    """The answer of the first route that is up. A free route that fails gives way to the next; a paid one does not."""
    for route, following in zip(routes, [*routes[1:], None], strict=True):
        reply = unless_empty((_ask_free if route.is_free else _ask_paid)(limits, route, request))
        if (failure := reply.failure) is None:
            if route.is_free:
                note_free(routes, route, request, reply.tokens)
            return reply
        if not route.is_free or following is None:
            break
        cost = "" if following.is_free else ", which costs money"
        tell(f"The free route {route.name} is down ({failure.message}). Using {following.name}{cost}.")
    assert failure
    if not route.is_free:
        breaker.refuse_if_limited(reply)
    hints = _HINTS | {Fault.LOGIN: LOGIN_HINTS[route.provider]}
    if request.most_usd is not None and request.most_usd < limits.call_usd:
        hints[Fault.CAP] = "the job's own limit is used up; run it again with a higher one"
    raise CallFailed(route, failure, hints.get(failure.fault, "mend that before you try again"))


def report_denials(reply: Reply) -> None:
    """A headless run succeeds even when its tools were denied."""
    if reply.denials:
        denied = some([shorten(denial, 80) for denial in dict.fromkeys(reply.denials)], 5)
        tell(f"warning: the model was denied: {denied}. Commands are allowed by agents.allow in {settings_file()}.")


def note_free(routes: Sequence[Route], route: Route, request: Request, tokens: Tokens, calls: int = 1) -> None:
    """Free routes go on even when the record is damaged."""
    with suppress(EnvironmentFailure, OSError), open_book() as book:
        book.note_free(route, request, next((each for each in routes if not each.is_free), None), tokens, calls)


def _ask_free(limits: Limits, route: Route, request: Request) -> Reply:
    from gitproto.harness.endpoint import Server

    server = Server(route)
    if isinstance(probed := server.models(), Failure):
        return Reply(failure=probed)
    return replace(server.ask(request, limits.minutes * 60), usd=0)


def _ask_paid(limits: Limits, route: Route, request: Request) -> Reply:
    if route.provider is Provider.ENDPOINT:
        from gitproto.harness.endpoint import Server

        server = Server(route)
        return governed(limits, route, request, lambda *_: server.ask(request, limits.minutes * 60))
    if route.provider is Provider.CODEX and len(codex.framed(request)) > codex.LONGEST_PROMPT:
        raise WrongUsage(f"Codex takes a prompt of at most {codex.LONGEST_PROMPT:,} characters", "shorten it")
    return governed(limits, route, request, partial(_run_cli, limits, route, request, require_program(route.provider)))


def _run_cli(limits: Limits, route: Route, request: Request, program: str, slot: Slot, booking: Booking) -> Reply:
    cli = claude if route.provider is Provider.CLAUDE else codex
    with tempfile.TemporaryDirectory(prefix="gitproto-") as scratch, tempfile.TemporaryFile() as prompt:
        prompt.write(cli.framed(request).encode(errors="replace"))
        prompt.seek(0)
        words, folder = cli.arguments(route, request, booking.usd, Path(scratch))
        launch = Launch([program, *words], folder, prompt, cli.VARIABLES)
        return read_transcript(booking, run_process(launch, slot, booking, limits.minutes * 60))
