from typing import Annotated

from typer import Option

from gitproto.cli.options import Json, Message, MessageFile, TaskName, ids_of, text_of
from gitproto.cli.output import listing, present, table
from gitproto.errors import WrongUsage
from gitproto.task.presence import reviewer_news
from gitproto.task.protocol import ledger_here
from gitproto.task.worker import Handover, submit
from gitproto.text import count


def command(
    message: Message = None,
    file: MessageFile = None,
    fixed: Annotated[list[str] | None, Option(metavar="ID", help="A finding that is fixed. Repeatable.")] = None,
    dispute: Annotated[list[str] | None, Option(metavar="ID=WHY", help="A finding that is wrong. Repeatable.")] = None,
    keep_commits: Annotated[
        bool, Option("--keep-commits", help="Have each commit reviewed, so that they can be pushed as they are.")
    ] = False,
    task: TaskName = None,
    as_json: Json = False,
) -> None:
    """The text is your report. Every open blocking finding needs an answer."""
    handover = Handover(
        text_of(message, file, "report"), ids_of(fixed), dict(map(_dispute, dispute or ())), keep_commits
    )
    done = submit(ledger := ledger_here(), task, handover)
    news = reviewer_news(ledger.repo, done.task.submission.entry)
    name, number = done.task.id, done.task.iteration
    facts = {"task": name, "state": done.task.state, "round": number, "files": done.files, "untracked": done.untracked}
    rows = [("new files", listing(done.untracked)), ("note", news), ("next", "gitproto wait")]
    present(
        as_json,
        facts | {"reviewer": news},
        f"Submitted {name} for round {number}: {count(len(done.files), 'file')}.",
        *table(rows),
    )


def _dispute(value: str) -> tuple[str, str]:
    name, _, why = value.partition("=")
    if len(ids := ids_of([name])) != 1 or not why.strip():
        raise WrongUsage(f"{value!r} is not a finding and a reason", "write it as --dispute R1-01='why it is wrong'")
    return ids[0], why
