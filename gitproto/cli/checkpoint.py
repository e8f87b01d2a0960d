from gitproto.cli.options import Json, Message, MessageFile, TaskName, text_of
from gitproto.cli.output import present
from gitproto.task.protocol import ledger_here
from gitproto.task.worker import checkpoint


def command(message: Message = None, file: MessageFile = None, task: TaskName = None, as_json: Json = False) -> None:
    """It touches none of your files, nor the index or the branch."""
    entry = checkpoint(ledger_here(), task, text_of(message, file, "note", is_optional=True))
    present(as_json, {"checkpoint": entry.id, "tree": entry.one("Tree")}, f"Took checkpoint {entry.id[:12]}.")
