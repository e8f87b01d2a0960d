"""Ids may be typed in part."""

from collections.abc import Sequence

from gitproto.errors import WrongUsage
from gitproto.text import some


def require_one(typed: str, matches: Sequence[str], what: str, hint: str) -> None:
    if len(matches) != 1:
        raise WrongUsage(f"{typed!r} {f'could be {some(matches)}' if matches else f'is not {what}'}", hint)
