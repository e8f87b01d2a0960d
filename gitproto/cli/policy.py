from dataclasses import fields
from functools import partial

from typer import Typer

from gitproto.cli import policy_options as options
from gitproto.cli.options import Json
from gitproto.cli.output import present, table
from gitproto.ledger.governing import change_policy
from gitproto.task.protocol import TaskLedger, ledger_here

command = Typer()


@command.command()
def show(as_json: Json = False) -> None:
    """Print the root, the keys and what an approval needs."""
    print_policy(ledger_here(), as_json)


@command.command("set")
def change(
    checks: options.Checks = None,
    setup: options.Setup = None,
    links: options.Links = None,
    formatter: options.Format = None,
    timeout: options.Timeout = None,
    min_rounds: options.MinRounds = None,
    max_rounds: options.MaxRounds = None,
    protect: options.Protect = None,
    as_json: Json = False,
) -> None:
    """Change the settings that are named. A list is replaced whole, and '' clears a setting."""
    changed = partial(
        options.with_options,
        checks=checks,
        setup=setup,
        links=links,
        format=formatter,
        timeout=timeout,
        min_rounds=min_rounds,
        max_rounds=max_rounds,
        protect=protect,
    )
    change_policy(ledger := ledger_here(), "change the settings", changed)
    print_policy(ledger, as_json)


def print_policy(ledger: TaskLedger, as_json: bool) -> None:
    policy = ledger.policy
    keys = [
        {"role": holder.role, "fingerprint": key.fingerprint, "standing": holder.standing, "key": str(key)}
        for key, holder in policy.keys.items()
    ]
    rows = [
        ("root", ledger.root),
        ("keys", "\n".join(f"{key['role']:<8}  {key['fingerprint']}  {key['standing']}" for key in keys)),
        ("checks", "\n".join(policy.checks) or "none"),
        ("setup", policy.setup),
        ("links", "\n".join(policy.links)),
        ("format", policy.format),
        ("timeout", f"{policy.timeout} s"),
        ("rounds", f"{policy.min_rounds} to {policy.max_rounds}"),
        ("protects", "\n".join(policy.protect) or "every ref but notes"),
    ]
    settings = {field.name: getattr(policy, field.name) for field in fields(policy)}
    present(as_json, {"root": ledger.root, **settings, "keys": keys}, *table(rows))
