from typing import Annotated

from typer import Argument, Option

from gitproto.cli.options import Json
from gitproto.cli.output import present
from gitproto.ledger.sync import remote_named, sync
from gitproto.task.protocol import ledger_here
from gitproto.task.snapshots import receive_snapshots, send_snapshots
from gitproto.terminal import tell
from gitproto.text import count


def command(
    remote_name: Annotated[
        str | None, Argument(metavar="[REMOTE]", help="The default is where `git push` goes.")
    ] = None,
    snapshots: Annotated[
        bool,
        Option("--snapshots", help="Also send submitted snapshots, untracked files included, for a remote reviewer."),
    ] = False,
    as_json: Json = False,
) -> None:
    """It fetches, verifies, joins and pushes. The ledger holds reports and check logs, and no code."""
    ledger = ledger_here()
    remote = remote_named(ledger.repo, remote_name)
    synced = sync(ledger, remote)
    sent = [task.id for task in send_snapshots(ledger, remote)] if snapshots else []
    receive_snapshots(ledger, remote)
    conflicts = ledger.index.violations()
    for conflict in conflicts:
        tell(f"warning: {conflict}; the human dismisses one side with `gitproto dismiss`")
    facts = {"received": synced.received, "sent": synced.sent, "snapshots": sent, "violations": conflicts}
    summary = f"Received {count(synced.received, 'entry', 'entries')} and sent {synced.sent}."
    present(as_json, facts, summary, *(f"Sent the snapshot of {name}." for name in sent))
