from pathlib import Path
from typing import Annotated

from typer import Option

from gitproto.cli import policy_options as options
from gitproto.cli.options import Json
from gitproto.cli.output import present, table
from gitproto.ledger.entry import BRANCH
from gitproto.ledger.founding import found_ledger
from gitproto.ledger.key import Role
from gitproto.ledger.policy import Policy
from gitproto.task.protocol import repo_here

KeyPath = Annotated[Path | None, Option(metavar="FILE", help="Register this existing key, or its public half.")]


def command(
    checks: options.Checks = None,
    setup: options.Setup = None,
    links: options.Links = None,
    formatter: options.Format = None,
    timeout: options.Timeout = None,
    min_rounds: options.MinRounds = None,
    max_rounds: options.MaxRounds = None,
    protect: options.Protect = None,
    human_key: KeyPath = None,
    reviewer_key: KeyPath = None,
    replacing: Annotated[bool, Option("--replace", help="Archive the ledger that is here and start over.")] = False,
    as_json: Json = False,
) -> None:
    """The first time, it makes your keys and asks for a passphrase that locks them."""
    policy = options.with_options(
        Policy(max_rounds=max(Policy.max_rounds, min_rounds or 0)),
        checks=checks,
        setup=setup,
        links=links,
        format=formatter,
        timeout=timeout,
        min_rounds=min_rounds,
        max_rounds=max_rounds,
        protect=protect,
    )
    given = {role: path for role, path in ((Role.HUMAN, human_key), (Role.REVIEWER, reviewer_key)) if path}
    founded = found_ledger(repo_here(), policy, given, replacing)
    rows = [
        ("root", founded.root),
        ("checks", "\n".join(policy.checks) or "none; add one with `gitproto policy set --check CMD`"),
        ("hook", str(founded.hook)),
        ("next", "gitproto start GOAL"),
    ]
    present(as_json, {"root": founded.root, "hook": founded.hook}, f"Started the ledger on {BRANCH}.", *table(rows))
