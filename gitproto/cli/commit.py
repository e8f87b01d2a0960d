from gitproto.cli.options import Json, Message, MessageFile, TaskName, text_of
from gitproto.cli.output import listing, present, table
from gitproto.task.commit import commit
from gitproto.task.protocol import ledger_here
from gitproto.text import count


def command(message: Message = None, file: MessageFile = None, task: TaskName = None, as_json: Json = False) -> None:
    """One commit takes the place of the task's unpushed ones. No file in the work tree changes."""
    done = commit(ledger_here(), task, text_of(message, file, "commit message"))
    rows = [
        ("replaces", f"{count(done.replaced, 'commit')}, kept at {done.old_tip[:12]}" if done.replaced else ""),
        ("unreviewed", listing(done.left_over)),
        ("next", "git push"),
    ]
    present(as_json, done, f"Committed the approved change as {done.commit[:12]}.", *table(rows))
