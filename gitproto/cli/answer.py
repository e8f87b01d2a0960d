from pathlib import Path
from typing import Annotated

from typer import Option

from gitproto.answer.brief import Mode
from gitproto.answer.dispatcher import Dispatcher, OnConverge
from gitproto.answer.folder import RunFolder
from gitproto.answer.opening import Wishes, brief_for, forecast, open_run, routes_of
from gitproto.answer.schedule import MOST_ROUNDS
from gitproto.cli.detaching import here_or_detached
from gitproto.cli.model_options import MaxCost, Prompt, prompt_of
from gitproto.cli.options import Detach, Json, MessageFile
from gitproto.cli.output import present, table
from gitproto.errors import WrongUsage
from gitproto.harness.call import Effort
from gitproto.harness.caller import Caller
from gitproto.settings import load_settings
from gitproto.text import usd


def command(
    prompt: Prompt = None,
    file: MessageFile = None,
    rounds: Annotated[int, Option(metavar="N", min=1, max=MOST_ROUNDS, help="Rounds of review and revision.")] = 2,
    out: Annotated[Path, Option(metavar="PARENT", help="Where the folder dual-model-answer goes.")] = Path(),
    name: Annotated[
        str | None, Option("--name", metavar="TEXT", help="The title. The default is from the prompt.")
    ] = None,
    mode: Annotated[
        Mode | None, Option(case_sensitive=False, help="research searches the web and cites. The default is judged.")
    ] = None,
    claude_model: Annotated[str, Option(metavar="M", help="Any model or route.")] = "opus",
    codex_model: Annotated[str, Option(metavar="M", help="Any model or route; codex is your Codex setting.")] = "codex",
    codex_effort: Annotated[
        Effort | None, Option(case_sensitive=False, help="The default is your setting, or high.")
    ] = None,
    read_folder: Annotated[
        bool | None,
        Option("--read-folder/--no-read-folder", help="Let both read this folder, as for a prompt about code."),
    ] = None,
    max_cost: MaxCost = None,
    on_converge: Annotated[
        OnConverge, Option(case_sensitive=False, help="What to do when a round finds nothing important.")
    ] = OnConverge.ASK,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the run that is there, with its own settings.")
    ] = False,
    new: Annotated[bool, Option("--new", help="Leave the run that is there, and use a numbered folder.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the plan and its cost, and call nothing.")] = False,
    detach: Detach = False,
    as_json: Json = False,
) -> None:
    """They answer apart, review each other, revise, and end with a table of consensus and disputes."""
    if resume and new:
        raise WrongUsage("--resume and --new exclude each other", "choose one")
    settings, wishes = load_settings(), Wishes(rounds, name, mode, claude_model, codex_model, codex_effort, read_folder)
    text = None if resume and prompt is None and file is None and not dry_run else prompt_of(prompt, file)
    if dry_run and text:
        plan = forecast(settings, brief_for(settings, text, wishes), text)
        rows = [("mode", plan.mode), *plan.models.items(), ("steps", "\n".join(plan.steps))]
        present(as_json, plan, *table(rows), f"{plan.calls} calls: about {usd(plan.usd)}, before searches and redos.")
        return
    path = open_run(settings, out, text, wishes, resume or (False if new else None)).path

    def action() -> None:
        folder, caller = RunFolder(path), Caller(settings.limits, most_usd=max_cost, is_patient=detach)
        done = Dispatcher(folder, routes_of(settings, folder.run.brief), caller, on_converge).run()
        present(as_json, done, *map(str, done.deliverables), done.summary)

    here_or_detached("answer", action, detach, as_json)
