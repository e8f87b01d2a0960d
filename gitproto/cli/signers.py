from gitproto.cli.options import Json
from gitproto.cli.output import present
from gitproto.ledger.governing import allowed_signers
from gitproto.task.protocol import ledger_here


def command(as_json: Json = False) -> None:
    """With it as gpg.ssh.allowedSignersFile, `git verify-commit` accepts the ledger's entries."""
    lines = allowed_signers(ledger_here().policy)
    present(as_json, lines, *lines)
