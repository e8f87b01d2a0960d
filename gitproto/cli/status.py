import math
import sys
import time
from typing import Annotated

from typer import Option

from gitproto.cli.options import Json, TaskName
from gitproto.cli.output import listing, present, table
from gitproto.ledger.following import changes_of
from gitproto.task.brief import Brief, brief
from gitproto.task.protocol import ledger_here
from gitproto.task.rules import PASSED

_LONGEST_REPORT = 8000


def command(
    task: TaskName = None,
    watch: Annotated[bool, Option("--watch", help="Show it again whenever it changes, until Ctrl-C.")] = False,
    as_json: Json = False,
) -> None:
    ledger, shown = ledger_here(), None
    for _ in changes_of(ledger, math.inf) if watch else [None]:
        if shown != (shown := brief(ledger, task)):
            if watch and not as_json:
                print("\x1b[H\x1b[J" if sys.stdout.isatty() else "", end=f"{time.strftime('%H:%M:%S')}\n")
            show(shown, as_json)
            sys.stdout.flush()


def show(found: Brief, as_json: bool) -> None:
    progress = f"{found.state}, round {found.round} of at most {found.max_rounds}" if found.round else found.state
    turn = f": the {found.turn}'s turn" if found.state.is_open else ""
    findings = (f"{finding}\n  {finding.answer}" if finding.answer else str(finding) for finding in found.findings)
    checks = (
        f"passed: {check.command}"
        if check.exit == PASSED
        else f"FAILED (exit {check.exit}): {check.command}\n  git show {check.entry[:12]}:check.log"
        for check in found.checks
    )
    rows = [
        *(("WARNING", warning) for warning in found.warnings),
        ("task", found.task or "none in this worktree"),
        ("goal", found.goal or ""),
        ("state", f"{progress}{turn}" if found.task else ""),
        (
            "milestones",
            "\n".join(f"[{'x' if each.is_done else ' '}] {each.id} {each.text}" for each in found.milestones),
        ),
        ("worker", _beginning(found.worker_report)),
        ("checks", "\n".join(checks)),
        ("reviewer", _beginning(found.review_report)),
        ("findings", "\n".join(findings)),
        ("checkpoints", "\n".join(f"{each.entry[:12]}  {each.text}" for each in found.checkpoints)),
        ("changed", listing([f"{path} (since the approval)" for path in found.changed_since_approval])),
        ("to review", listing([name for name in found.awaiting_review if name != found.task])),
        ("note", found.reviewer),
        ("next", found.next),
    ]
    present(as_json, found, *table(rows))


def _beginning(report: str) -> str:
    return report if len(report) <= _LONGEST_REPORT else f"{report[:_LONGEST_REPORT]}\n[cut short; --json has it all]"
