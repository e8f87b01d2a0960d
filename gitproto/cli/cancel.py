from gitproto.cli.options import Json, Message, MessageFile, TaskName, text_of
from gitproto.cli.output import present
from gitproto.task.cancel import cancel
from gitproto.task.protocol import ledger_here


def command(message: Message = None, file: MessageFile = None, task: TaskName = None, as_json: Json = False) -> None:
    """It needs the human key, and changes no file. The text says why."""
    ended = cancel(ledger_here(), task, text_of(message, file, "reason"))
    present(as_json, {"task": ended.id, "state": ended.state}, f"Cancelled {ended.id}.")
