"""The options of `init` and `policy set`."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Annotated, Any

from typer import Option

from gitproto.ledger.policy import Policy

Checks = Annotated[
    list[str] | None, Option("--check", metavar="CMD", help="A command that must pass before an approval. Repeatable.")
]
Setup = Annotated[str | None, Option(metavar="CMD", help="A command that prepares the checkout for the checks.")]
Links = Annotated[
    list[str] | None,
    Option("--link", metavar="DIR", help="A dependency folder to link into that checkout. Repeatable."),
]
Format = Annotated[str | None, Option("--format", metavar="CMD", help="A command that `submit` runs first.")]
Timeout = Annotated[int | None, Option(metavar="S", help=f"Seconds for each command (at first {Policy.timeout}).")]
MinRounds = Annotated[
    int | None, Option(metavar="N", help=f"No approval before round N (at first {Policy.min_rounds}).")
]
MaxRounds = Annotated[int | None, Option(metavar="N", help=f"Round N is the last (at first {Policy.max_rounds}).")]
Protect = Annotated[
    list[str] | None, Option(metavar="GLOB", help="Gate only these refs (at first all but notes). Repeatable.")
]


def with_options(policy: Policy, **given: str | int | list[str] | None) -> Policy:
    """The policy with each option that was given. An empty value clears a setting."""
    changes: dict[str, Any] = {}
    for name, value in given.items():
        if isinstance(value, list):
            values = filter(None, map(str.strip, value))
            changes[name] = tuple(
                dict.fromkeys(str(PurePosixPath(each)) if name == "links" else each for each in values)
            )
        elif value is not None:
            changes[name] = value.strip() if isinstance(value, str) else value
    return replace(policy, **changes)
