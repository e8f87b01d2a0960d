from pathlib import Path
from typing import Annotated

from typer import Option

from gitproto.cli.model_options import Each, EffortName, MaxPaid, Model, Prompt, TierName, prompt_of
from gitproto.cli.options import Json, MessageFile
from gitproto.cli.output import present
from gitproto.errors import WrongUsage
from gitproto.harness.order import Order, run_once, run_records
from gitproto.settings import load_settings


def command(
    prompt: Prompt = None,
    tier: TierName = None,
    model: Model = None,
    effort: EffortName = None,
    file: MessageFile = None,
    each: Each = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="With --each: the results. The default is NAME.answers.jsonl.")
    ] = None,
    max_paid: MaxPaid = 0,
    as_json: Json = False,
) -> None:
    """A tier or a model must be named. With --each, {{record}} or {{FIELD}} in the prompt places the record."""
    if not each and (out or max_paid):
        raise WrongUsage("--out and --max-paid go with --each", "add --each FILE, or leave them out")
    order = Order(prompt_of(prompt, file), tier, model, effort)
    if each:
        tally = run_records(load_settings(), order, each, out, max_paid)
        present(as_json, tally, f"{tally}, in {tally.out}")
    else:
        reply = run_once(load_settings(), order)
        facts = {"text": reply.text, "model": reply.model, "usd": reply.usd, "tokens": reply.tokens}
        present(as_json, facts | {"denials": reply.denials}, reply.text)
