"""Keeps model calls on the runner, one at a time, and keeps agents from the commands that are the human's."""

from gitproto.arguments import parse_arguments
from gitproto.guard.places import LEDGER_ADVICE
from gitproto.guard.shell.command import Command
from gitproto.harness import invocation

_RUNNERS = ("run", "loop", "answer")
_HUMANS = (["breaker", "close"], ["route", "add"], ["route", "remove"], ["uninstall"])
_WHERE_STATE_IS = ("HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "GITPROTO_CALL")
_TEXT_OPTIONS = "-m --message -F --file --tier --model --effort --each --out --max-paid --max-cost"
_USE_THE_RUNNER = (
    "Use `gitproto run --tier plan|work|bulk PROMPT`, which holds the call to the slots, the budget and the breaker."
)
_ONE_AT_A_TIME = (
    "it starts several model runs in parallel.\n"
    "Run them one after another. For many records use `gitproto run --tier bulk --each FILE PROMPT`."
)


class ModelRules:
    """It is shown the commands in their order, and remembers which jobs have a runner that nobody has waited for."""

    def __init__(self) -> None:
        self._running: set[tuple[int, ...]] = set()

    def objection(self, command: Command) -> str:
        if command.name == "wait" and "-n" not in command.args:
            self._running = {job for job in self._running if job[: len(command.job)] != command.job}
        if _is_headless(command):
            return f"it runs a headless {command.name} outside the runner.\n{_USE_THE_RUNNER}"
        return self._objection_to_gitproto(command) if command.name == "gitproto" else ""

    def _objection_to_gitproto(self, command: Command) -> str:
        given = parse_arguments(command.args, _TEXT_OPTIONS)
        if given.has("-h", "--help"):
            return ""
        if given.first in ("init", "trust") and given.has("--replace"):
            return f"it would replace the ledger dual-claude.\n{LEDGER_ADVICE}"
        if given.operands[:2] in _HUMANS:
            return (
                f"`gitproto {' '.join(given.operands[:2])}` changes the rules that hold you.\nAsk the human to run it."
            )
        if given.first not in _RUNNERS:
            return ""
        if moved := [name for name in _WHERE_STATE_IS if name in command.variables]:
            return f"setting {moved[0]} hides the machine's slots, budget and breaker.\nRun gitproto without it."
        if any(command.job[: len(job)] != job for job in self._running):
            return _ONE_AT_A_TIME
        self._running.add(command.job)
        return ""


def _is_headless(command: Command) -> bool:
    if command.name == "claude":
        return invocation.is_headless_claude(
            invocation.claude_arguments(command.args), False, command.stdin is not None
        )
    return command.name == "codex" and invocation.is_headless_codex(invocation.codex_arguments(command.args))
