"""Reads the message of a failed call: whether it is a usage limit, and when that resets. No I/O."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from gitproto.harness.call import Failure, Fault

_LONGEST = 4000
# A stated time that is at most this old has just passed, and does not mean tomorrow.
_JUST_PAST = 3600
_FARTHEST = 400 * 86400
# Every call imports this module and few fail, so no pattern is compiled in advance.
_SIGNS = {
    Fault.THROTTLED: r"not your usage limit|rate limit (?:reached|exceeded) for",
    Fault.BAD_REQUEST: r"prompt is too long|context (?:limit|length|window)",
    Fault.LIMIT: r"(?:hit|reached|exceeded) your (?:(?!rate )[\w'-]+ ){0,4}(?:limit|quota)|(?<!rate )limit reached"
    r"|usage.limit|out of (?:extra )?(?:usage|credits)|credit balance is too low|quota exceeded|insufficient_quota"
    r"|upgrade to plus",
    Fault.LOGIN: r"not logged in|/login|invalid api key|\b401\b|unauthorized|missing environment var|log ?in again",
}
_BUSY = r"\b(?:429|529)\b|overloaded|at capacity|high demand|too many requests|rate.limit"
_EPOCH = r"\|(\d{10})\b"
_WHEN = r"(?s)(?:resets?|try again)\b(.{0,100})"
_SPAN = r"(\d{1,4}) ?(d|h|m|s)(?:ay|our|r|in|inute|ec|econd)?s?\b"
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_CLOCK = r"\b(\d{1,2})(?::(\d\d))? ?([ap])\.?m\b|\b(\d{1,2}):(\d\d)\b"
_ZONE = r"\(([A-Za-z]{2,20}(?:/[\w+-]{1,30}){0,2})\)"
_MONTH_NAMES = ("jan ene", "feb fev", "mar", "apr abr", "may mai", "jun", "jul", "aug ago", "sep set", "oct out", "nov")
_MONTHS = {name: number for number, names in enumerate((*_MONTH_NAMES, "dec dez dic"), 1) for name in names.split()}
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?:,? (?:de )?(\d{4})\b)?"
_MONTH_FIRST = rf"\b{_MONTH} (\d{{1,2}})(?:st|nd|rd|th)?\b(?!:){_YEAR}"
_DAY_FIRST = rf"\b(\d{{1,2}})\.? (?:de )?{_MONTH}{_YEAR}"


def read_failure(message: str, now: float) -> Failure:
    """Only for a call that failed: an answer may quote any of these words."""
    message = " ".join(message[:_LONGEST].replace("\u2019", "'").split())
    lower = message.lower()
    for fault, sign in _SIGNS.items():
        if re.search(sign, lower):
            return Failure(fault, message, reset_time(message, now) if fault is Fault.LIMIT else None)
    return Failure(Fault.THROTTLED if re.search(_BUSY, lower) else Fault.FAILED, message)


def reset_time(message: str, now: float) -> float | None:
    """In seconds since the epoch. A time with no zone is local, as both CLIs print it."""
    lower = message.lower()
    if epoch := re.search(_EPOCH, lower):
        return believable(float(epoch[1]), now)
    if not (when := re.search(_WHEN, lower)):
        return None
    if when[1].startswith(" in "):
        return believable(now + sum(int(number) * _SECONDS[unit] for number, unit in re.findall(_SPAN, when[1])), now)
    with suppress(ValueError, OverflowError):
        moments = list(_readings(when[1], _zone(message), now))
        recent = [moment for moment in moments if moment > now - _JUST_PAST]
        return believable(min(recent) if recent else max(moments), now)
    return None


def believable(moment: float, now: float) -> float | None:
    return moment if moment != now and abs(moment - now) < _FARTHEST else None


def _zone(message: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    for name in re.findall(_ZONE, message):
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(name)
    return None


def _readings(when: str, zone: tzinfo | None, now: float) -> Iterator[float]:
    """Every moment near now that these words could mean."""
    today = datetime.fromtimestamp(now, UTC).astimezone(zone).replace(tzinfo=None)
    clock, date = _clock(when), _date(when)
    if date:
        month, day, year = date
        # A date of up to a month ago is stale, and not next year's.
        start = today - timedelta(days=30)
        days = [datetime(year or start.year + ((month, day) < (start.month, start.day)), month, day)]
    else:
        days = [today + timedelta(days=offset) for offset in (-1, 0, 1)] if clock else []
    hour, minute = clock or (0, 0)
    for each in days:
        first, second = (datetime(*each.timetuple()[:3], hour, minute, tzinfo=zone, fold=n).timestamp() for n in (0, 1))
        if first < second:  # The hour comes twice as daylight saving ends.
            yield first if first > now else second
        else:
            yield first


def _clock(when: str) -> tuple[int, int] | None:
    if not (found := re.search(_CLOCK, when)):
        return None
    if found[3]:
        return int(found[1]) % 12 + (12 if found[3] == "p" else 0), int(found[2] or 0)
    return int(found[4]), int(found[5])


def _date(when: str) -> tuple[int, int, int] | None:
    """Month, day and year, or 0 for no year."""
    if found := re.search(_MONTH_FIRST, when):
        return _MONTHS[found[1]], int(found[2]), int(found[3] or 0)
    if found := re.search(_DAY_FIRST, when):
        return _MONTHS[found[2]], int(found[1]), int(found[3] or 0)
    return None
