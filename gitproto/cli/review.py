from collections.abc import Callable
from typing import Annotated

from typer import Option, Typer

from gitproto.cli.options import Json, Message, MessageFile, TaskName, ids_of, text_of
from gitproto.cli.output import answer, listing, table
from gitproto.task.protocol import ledger_here
from gitproto.task.review import Verdict, review
from gitproto.task.state import State

command = Typer()


def _giving(state: State) -> Callable[..., None]:
    def give(
        message: Message = None,
        file: MessageFile = None,
        blocking: Annotated[
            list[str] | None, Option(metavar="TEXT", help="A finding that must be answered. Repeatable.")
        ] = None,
        minor: Annotated[list[str] | None, Option(metavar="TEXT", help="A finding that may stay. Repeatable.")] = None,
        close: Annotated[list[str] | None, Option(metavar="ID", help="A finding that is settled. Repeatable.")] = None,
        done: Annotated[list[str] | None, Option(metavar="ID", help="A milestone that is met. Repeatable.")] = None,
        task: TaskName = None,
        as_json: Json = False,
    ) -> None:
        verdict = Verdict(
            state, text_of(message, file, "report"), blocking or (), minor or (), ids_of(close), ids_of(done)
        )
        ruled = review(ledger_here(), task, verdict)
        name, number = ruled.task.id, ruled.task.iteration
        facts = {"task": name, "state": state, "round": number, "findings": ruled.raised, "not_shown": ruled.unshown}
        rows = [("findings", "\n".join(map(str, ruled.raised))), ("not shown", listing([*map(str, ruled.unshown)]))]
        answer(as_json, facts, f"{name} is {state} in round {number}.", *table(rows))

    return give


command.command("approve", help="Approve the submission, if every check passes.")(_giving(State.APPROVED))
command.command("needs-fix", help="Send it back for another round.")(_giving(State.NEEDS_FIX))
command.command("reject", help="End the task without an approval.")(_giving(State.REJECTED))
