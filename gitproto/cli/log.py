import time
from typing import Annotated

from typer import Option

from gitproto.cli.options import Json
from gitproto.cli.output import emit, say
from gitproto.cli.times import Since, past
from gitproto.task.chronicle import chronicle
from gitproto.task.protocol import ledger_here
from gitproto.text import one_line, shorten


def command(
    task: Annotated[str | None, Option(metavar="ID", help="Only this task, with its checkpoints.")] = None,
    since: Since = None,
    as_json: Json = False,
) -> None:
    lines = chronicle(ledger_here(), task, past(since) if since else 0)
    if as_json:
        emit(lines)
        return
    for line in lines:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(line.time))
        say(f"{line.entry[:12]}  {when}  {f'{one_line(line.task)}  ' if line.task else ''}{shorten(line.text, 160)}")
