"""What comes before a run's first call: its brief, its folder, and the announcement."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from gitproto import terminal
from gitproto.answer.brief import Brief, Mode, is_about_code, language_of, mode_of, name_of
from gitproto.answer.folder import LEDGER, RunFolder, has_run
from gitproto.answer.library import WORKFLOW
from gitproto.answer.schedule import Side, materials, steps
from gitproto.answer.words import consensus_name, title
from gitproto.errors import NotYet, WrongUsage
from gitproto.harness.call import Effort, Route
from gitproto.harness.cli_settings import codex_settings
from gitproto.harness.login import require_login
from gitproto.harness.prices import estimate_size
from gitproto.harness.routes import route_named
from gitproto.settings import Settings
from gitproto.text import count as counted
from gitproto.text import one_line

_USUAL_DOCUMENT = 12_000


@dataclass(frozen=True)
class Wishes:
    """What the user said. The rest is judged from the prompt."""

    rounds: int = 2
    name: str | None = None
    mode: Mode | None = None
    claude_model: str = "opus"
    codex_model: str = "codex"
    codex_effort: str | None = None
    reads_folder: bool | None = None


@dataclass(frozen=True)
class Forecast:
    """`usd` is for documents of a usual length, with no redo and no search."""

    mode: Mode
    rounds: int
    models: Mapping[Side, str]
    steps: list[str]
    calls: int
    usd: float


def brief_for(settings: Settings, prompt: str, wishes: Wishes) -> Brief:
    language, models = language_of(prompt), {Side.CLAUDE: wishes.claude_model, Side.CODEX: wishes.codex_model}
    one, other = (route_named(settings, model) for model in models.values())
    reads_folder = is_about_code(prompt) if wishes.reads_folder is None else wishes.reads_folder
    return Brief(
        one_line(wishes.name or "")[:100] or name_of(prompt, language),
        language,
        wishes.mode or mode_of(prompt),
        wishes.rounds,
        models,
        wishes.codex_effort or codex_settings()["model_reasoning_effort"].text or Effort.HIGH,
        is_one_model=_family(one) == _family(other),
        readable=str(Path.cwd()) * reads_folder,
    )


def routes_of(settings: Settings, brief: Brief) -> dict[Side, Route]:
    return {side: route_named(settings, model) for side, model in brief.models.items()}


def forecast(settings: Settings, brief: Brief, prompt: str) -> Forecast:
    routes, planned = routes_of(settings, brief), steps(brief.rounds)
    sizes = [
        (each.side, len(prompt.encode()) + _USUAL_DOCUMENT * (len(materials(each)) - 1)) for s in planned for each in s
    ]
    names = [f"{step[0].step:02} {title(step[0], brief.language)}" for step in planned]
    names.append(consensus_name(brief.rounds, brief.language).removesuffix(".md"))
    cost = sum(estimate_size(routes[side], size, has_tools=True) for side, size in sizes)
    return Forecast(brief.mode, brief.rounds, brief.models, names, len(sizes), cost)


def open_run(settings: Settings, parent: Path, prompt: str | None, wishes: Wishes, resumes: bool | None) -> RunFolder:
    """`resumes` says what to do where there is a run already; None asks. A missing side stops it here."""
    paths = (parent.absolute() / (WORKFLOW if number == 1 else f"{WORKFLOW}-{number}") for number in count(1))
    taken = []
    while (path := next(paths)).exists() and (has_run(path) or any(each.name != LEDGER for each in path.iterdir())):
        taken.append(path)
    if taken and resumes is None:
        resumes = _wants_to_resume(taken[-1])
    if resumes and (taken or prompt is None):
        folder = _run_of(taken, prompt, parent)
        if folder.run.due:
            _announce(
                settings, folder.run.brief, sum(not folder.run.has(d) for s in steps(folder.run.rounds) for d in s)
            )
        return folder
    assert prompt is not None
    brief = brief_for(settings, prompt, wishes)
    _announce(settings, brief, 4 * brief.rounds + 4)
    return RunFolder.create(path, brief, prompt)


def _wants_to_resume(path: Path) -> bool:
    if not terminal.is_attended():
        hint = "ask the user, then run it again with --resume to go on there, or with --new for a numbered folder"
        raise NotYet("question", f"{path} exists: resume that run, or start a new one?", hint)
    return terminal.choose(f"{path} exists. Resume that run, or start a new one?", ["resume", "new"]) == "resume"


def _run_of(taken: list[Path], prompt: str | None, parent: Path) -> RunFolder:
    for folder in map(RunFolder, filter(has_run, reversed(taken))):
        if prompt in (None, folder.prompt):
            return folder
    raise WrongUsage(f"there is no run {'of this prompt ' * bool(prompt)}to resume in {parent}", "start one with --new")


def _announce(settings: Settings, brief: Brief, calls: int) -> None:
    billed = [
        f"{side} ({route.model or route.name}) is {require_login(route)}"
        for side, route in routes_of(settings, brief).items()
    ]
    plan = f"{brief.mode.capitalize()} mode, {counted(brief.rounds, 'round')}, {counted(calls, 'call')}"
    terminal.tell(f"{plan} and a test call a side. {'; '.join(billed)}.")
    if brief.readable:
        terminal.tell(f"Both sides may read {brief.readable}")
    if brief.is_one_model:
        terminal.tell("warning: both sides are one model, and every document will say so.")


def _family(route: Route) -> str:
    """An alias is the same model as its newest full name."""
    found = re.search("fable|opus|sonnet|haiku", route.model)
    return found[0] if found else route.model
