"""Times as people type them."""

import re
import time
from datetime import datetime, timedelta
from typing import Annotated

from typer import Option

from gitproto.errors import WrongUsage

Since = Annotated[str | None, Option(metavar="WHEN", help="An age (12h, 3d) or a date (2027-01-31).")]
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_CENTURY = 36500 * 86400
_SPAN = re.compile(r"\+?(\d{1,6}(?:\.\d+)?) ?([smhdw])", re.IGNORECASE)


def duration(text: str) -> float:
    if span := _SPAN.fullmatch(text.strip()):
        return min(float(span[1]) * _SECONDS[span[2].lower()], _CENTURY)
    raise WrongUsage(f"{text!r} is not a length of time", "write it as 90s, 30m, 12h or 3d")


def past(when: str) -> int:
    if _SPAN.fullmatch(when):
        return max(int(time.time() - duration(when)), 0)
    try:
        return max(int(datetime.fromisoformat(when).timestamp()), 0)
    except ValueError as error:
        raise WrongUsage(f"{when!r} is not an age or a date", "write it as 30m, 12h, 3d, 2w or 2027-01-31") from error


def future(when: str) -> float:
    """A time of day is the next such."""
    if _SPAN.fullmatch(when):
        return time.time() + duration(when)
    try:
        if clock := re.fullmatch(r"(\d{1,2}):(\d\d)", when):
            today = datetime.now().replace(hour=int(clock[1]), minute=int(clock[2]), second=0, microsecond=0)
            return (today if today > datetime.now() else today + timedelta(days=1)).timestamp()
        return datetime.fromisoformat(when).timestamp()
    except ValueError as error:
        raise WrongUsage(f"{when!r} is not a time", "write it as 23:30, 2h or 2027-01-31T23:30") from error
