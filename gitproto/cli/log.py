import re
import time
from datetime import datetime
from typing import Annotated

from typer import Option

from gitproto.cli.options import Json
from gitproto.cli.output import emit, say
from gitproto.errors import WrongUsage
from gitproto.task.chronicle import chronicle
from gitproto.task.protocol import ledger_here
from gitproto.text import one_line, shorten

_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 604800}


def command(
    task: Annotated[str | None, Option(metavar="ID", help="Only this task, with its checkpoints.")] = None,
    since: Annotated[str | None, Option(metavar="WHEN", help="An age (12h, 3d) or a date (2027-01-31).")] = None,
    as_json: Json = False,
) -> None:
    lines = chronicle(ledger_here(), task, _moment(since) if since else 0)
    if as_json:
        emit(lines)
        return
    for line in lines:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(line.time))
        say(f"{line.entry[:12]}  {when}  {f'{one_line(line.task)}  ' if line.task else ''}{shorten(line.text, 160)}")


def _moment(when: str) -> int:
    if age := re.fullmatch(r"(\d{1,6}) ?([mhdw])", when.lower()):
        return int(time.time()) - int(age[1]) * _SECONDS[age[2]]
    try:
        return int(datetime.fromisoformat(when).timestamp())
    except ValueError as error:
        raise WrongUsage(f"{when!r} is not an age or a date", "write it as 30m, 12h, 3d, 2w or 2027-01-31") from error
