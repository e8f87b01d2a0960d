"""Options of the commands that call a model."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gitproto.cli.options import text_of
from gitproto.harness.call import Effort, Tier
from gitproto.terminal import is_attended

_LARGEST_PROMPT = 16 << 20

Prompt = Annotated[str | None, Argument(metavar="PROMPT", help="Or give it with -F, or on stdin.")]
TierName = Annotated[
    Tier | None, Option("--tier", case_sensitive=False, help="plan reads, work edits, bulk has no tools.")
]
Model = Annotated[str | None, Option("--model", metavar="M", help="A model or a route, in place of the tier's.")]
EffortName = Annotated[Effort | None, Option("--effort", case_sensitive=False, help="The reasoning effort.")]
Each = Annotated[
    Path | None, Option("--each", metavar="FILE", help="Ask about each record of a .jsonl, .csv, .tsv or text file.")
]
MaxPaid = Annotated[
    float, Option("--max-paid", metavar="USD", min=0, help="With --each: the most to pay, when no free route is up.")
]
WorkerModel = Annotated[str | None, Option("--worker", metavar="MODEL", help="The default is the work tier's.")]
MaxCost = Annotated[float | None, Option("--max-cost", metavar="USD", min=0, help="The most to spend in all.")]


def prompt_of(prompt: str | None, file: str | None) -> str:
    if prompt == "-" or (prompt is None and file is None and sys.stdin and not is_attended()):
        prompt, file = None, "-"
    return text_of(None if prompt is None else [prompt], file, "prompt", largest=_LARGEST_PROMPT)
