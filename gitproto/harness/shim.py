"""Stands in for `claude` and `codex` on an agent's PATH, and holds a script's headless calls to the runner's rules."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gitproto.arguments import Arguments
from gitproto.environment import withheld
from gitproto.errors import Refused, shell_status
from gitproto.harness import breaker, claude, invocation
from gitproto.harness.book import Booking
from gitproto.harness.call import Access, Provider, Reply, Request, Route
from gitproto.harness.governor import governed, read_transcript
from gitproto.harness.process import Launch, run_process
from gitproto.harness.programs import require_program
from gitproto.harness.slots import Slot
from gitproto.loose import Loose
from gitproto.settings import load_settings


def stand_in(provider: Provider, words: Sequence[str]) -> int:
    """Returns the program's exit status. Cost and limits are only in its events, so those are always asked for."""
    program, is_claude = require_program(provider), provider is Provider.CLAUDE
    given = invocation.claude_arguments(words) if is_claude else invocation.codex_arguments(words)
    if not (
        invocation.is_headless_claude(given, os.isatty(0) and os.isatty(1), True)
        if is_claude
        else invocation.is_headless_codex(given)
    ):
        os.execv(program, [program, *words])
    route, limits = _route(provider, given), load_settings().limits
    wants_events = given.value("--output-format") == "stream-json" if is_claude else given.has("--json")
    status = 1

    def perform(slot: Slot, booking: Booking) -> Reply:
        nonlocal status
        command = [program, *(_claude_words(words, given, booking.usd) if is_claude else _codex_words(words, given))]
        variables = {name: value for name, value in withheld().items() if not name.startswith("GITPROTO_")}
        on_output = _writer(1) if wants_events else len
        launch = Launch(command, Path.cwd(), None, variables, on_output, _writer(2))
        ending = run_process(launch, slot, booking, limits.minutes * 60)
        reply = read_transcript(booking, ending)
        status = 124 if ending.status is None else shell_status(ending.status)
        if not wants_events:
            _print_as_asked(given, booking, reply, is_claude)
        return reply

    stdin_size = os.fstat(0).st_size if not os.isatty(0) else 0
    request = Request(" ".join(words) + " " * min(stdin_size, 32 << 20), Path.cwd(), Access.READ, job="shim")
    breaker.refuse_if_limited(governed(limits, route, request, perform))
    return status


def _route(provider: Provider, given: Arguments) -> Route:
    model = given.value("--model", "-m")
    if provider is Provider.CODEX:
        settings = dict(setting.partition("=")[::2] for setting in given.values("-c", "--config"))
        model = model or settings.get("model", "").strip("\"'")
    if (invocation.is_detached_codex if provider is Provider.CODEX else invocation.is_detached_claude)(given):
        raise Refused("a session in the background or the cloud escapes the slots", "use `gitproto queue add`")
    if not model:
        hint = "add --model, or better: `gitproto run --tier plan|work|bulk PROMPT`"
        raise Refused(f"a headless {provider} must name its model, or it inherits the dearest", hint)
    return Route(model, provider, model)


def _claude_words(words: Sequence[str], given: Arguments, usd: float) -> list[str]:
    """The last of an option counts."""
    with suppress(ValueError):
        usd = min(usd, float(given.value("--max-budget-usd")))
    end = words.index("--") if given.dashes is not None else len(words)
    return [*words[:end], "--print", *claude.STREAM, *claude.budget_option(usd), *words[end:]]


def _codex_words(words: Sequence[str], given: Arguments) -> list[str]:
    at = words.index(given.first)
    command = ["exec", *([] if given.has("--json") else ["--json"]), *(["review"] if given.first == "review" else [])]
    return [*words[:at], *command, *words[at + 1 :]]


def _print_as_asked(given: Arguments, booking: Booking, reply: Reply, is_claude: bool) -> None:
    if given.value("--output-format") == "json":
        with booking.transcript.open("rb") as lines:
            events = [event.value for event in Loose.each(lines)]
        results = [event for event in events if isinstance(event, dict) and event.get("type") == "result"]
        shown = [events] if given.has("--verbose") else results[-1:]
        reply = replace(reply, text="".join(json.dumps(each, ensure_ascii=False) for each in shown))
    if reply.text:
        _writer(1)(f"{reply.text}\n".encode(errors="replace"))
    elif reply.failure:
        print(f"{'Error' if is_claude else 'ERROR'}: {reply.failure.message}", file=sys.stderr)


def _writer(descriptor: int) -> Callable[[bytes], None]:
    def write(data: bytes) -> None:
        with suppress(BrokenPipeError):
            while data:
                data = data[os.write(descriptor, data) :]

    return write
