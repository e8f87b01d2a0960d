from gitproto.cli.options import Json, Root
from gitproto.cli.output import answer
from gitproto.ledger.verify import unsettled, verify
from gitproto.task.protocol import RULES, repo_here
from gitproto.text import count


def command(root: Root = None, as_json: Json = False) -> None:
    """It checks every signature and precondition, and reads no cache."""
    history = verify(repo_here(), RULES, root)
    if violations := history.violations():
        raise unsettled(violations, "it does not verify")
    entries, tasks, dismissed = len(history.entries), len(history.tracks), len(history.dismissed)
    facts = {"root": history.root, "entries": entries, "tasks": tasks, "dismissed": dismissed, "violations": []}
    aside = f" ({dismissed} dismissed by the human)" if dismissed else ""
    answer(as_json, facts, f"Verified {count(entries, 'entry', 'entries')}{aside} in {count(tasks, 'task')}.")
