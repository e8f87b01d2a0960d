"""The --detach of a command."""

from collections.abc import Callable

from gitproto.background import detach, log_file
from gitproto.cli.errors import exit_status
from gitproto.cli.output import present, table


def here_or_detached(
    kind: str, action: Callable[[], None], is_detached: bool, as_json: bool, next_step: str = ""
) -> None:
    """The action must open the ledger anew, since a database connection does not survive a fork."""
    if not is_detached:
        action()
        return
    name = detach(kind, lambda: exit_status(lambda: action() or 0, as_json))  # type: ignore[func-returns-value]
    rows = [("log", str(log_file(name))), ("next", next_step or f"gitproto wait {name}")]
    present(as_json, {"id": name, "log": log_file(name)}, f"{name} is running in the background.", *table(rows))
