from gitproto.cli.options import AnswerFolder, Json, Root
from gitproto.cli.output import present
from gitproto.ledger.verify import unsettled, verify
from gitproto.task.protocol import RULES, repo_here
from gitproto.text import count


def command(folder: AnswerFolder = None, root: Root = None, as_json: Json = False) -> None:
    """It checks every signature and precondition, and reads no cache."""
    if folder:
        from gitproto.answer.folder import verify_run

        run = verify_run(folder.absolute(), root)
        told = f"Verified {count(len(run.entries), 'document')}{'' if run.is_finished else ' of an unfinished run'}."
        present(as_json, {"documents": len(run.entries), "finished": run.is_finished, "violations": []}, told)
        return
    history = verify(repo_here(), RULES, root)
    if violations := history.violations():
        raise unsettled(violations, "it does not verify")
    entries, tasks, dismissed = len(history.entries), len(history.tracks), len(history.dismissed)
    facts = {"root": history.root, "entries": entries, "tasks": tasks, "dismissed": dismissed, "violations": []}
    aside = f" ({dismissed} dismissed by the human)" if dismissed else ""
    present(as_json, facts, f"Verified {count(entries, 'entry', 'entries')}{aside} in {count(tasks, 'task')}.")
