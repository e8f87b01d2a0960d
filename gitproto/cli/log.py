import time
from typing import Annotated

from typer import Option

from gitproto.cli.options import AnswerFolder, Json, Root
from gitproto.cli.output import emit, say
from gitproto.cli.times import Since, past
from gitproto.errors import WrongUsage
from gitproto.task.chronicle import chronicle, entry_by_entry
from gitproto.task.protocol import ledger_here
from gitproto.text import one_line, shorten


def command(
    folder: AnswerFolder = None,
    task: Annotated[str | None, Option(metavar="ID", help="Only this task, with its checkpoints.")] = None,
    since: Since = None,
    root: Root = None,
    as_json: Json = False,
) -> None:
    if folder:
        from gitproto.answer.folder import replay_run

        lines = entry_by_entry(replay_run(folder.absolute(), root))
    elif root:
        raise WrongUsage("--root goes with the folder of an answer", "in a clone, run `gitproto trust ROOT` first")
    else:
        lines = chronicle(ledger_here(), task, past(since) if since else 0)
    if as_json:
        emit(lines)
        return
    for line in lines:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(line.time))
        say(f"{line.entry[:12]}  {when}  {f'{one_line(line.task)}  ' if line.task else ''}{shorten(line.text, 160)}")
