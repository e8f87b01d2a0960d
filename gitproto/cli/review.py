import time
from collections.abc import Callable
from typing import Annotated

from typer import Option, Typer

from gitproto.cli.options import Detach, Json, Message, MessageFile, ReviewerModel, TaskName, ids_of, text_of
from gitproto.cli.output import listing, present, say, table
from gitproto.errors import Refused, WrongUsage
from gitproto.task.protocol import ledger_here, repo_here, task_to_review
from gitproto.task.review import Reviewed, Verdict, require_pending, review
from gitproto.task.state import State
from gitproto.terminal import moment, tell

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
        _show(review(ledger_here(), task, verdict), as_json)

    return give


def _show(ruled: Reviewed, as_json: bool) -> None:
    name, state, number = ruled.task.id, ruled.task.state, ruled.task.iteration
    facts = {"task": name, "state": state, "round": number, "findings": ruled.raised, "not_shown": ruled.unshown}
    rows = [("findings", "\n".join(map(str, ruled.raised))), ("not shown", listing([*map(str, ruled.unshown)]))]
    present(as_json, facts, f"{name} is {state} in round {number}.", *table(rows))


command.command("approve", help="Approve the submission, if every check passes.")(_giving(State.APPROVED))
command.command("needs-fix", help="Send it back for another round.")(_giving(State.NEEDS_FIX))
command.command("reject", help="End the task without an approval.")(_giving(State.REJECTED))


@command.command()
def auto(
    reviewer: ReviewerModel = None,
    watch: Annotated[bool, Option("--watch", help="Review each new submission, in any worktree.")] = False,
    length: Annotated[
        str | None, Option("--for", metavar="TIME", help="With --watch: forget the key after this (12h).")
    ] = None,
    detach: Detach = False,
    task: TaskName = None,
    as_json: Json = False,
) -> None:
    """Have a fresh read-only model review the submission."""
    # The other verdicts need no harness, and start sooner without it.
    from gitproto.agents.reviewer import review_headless, unlock_reviewer
    from gitproto.agents.watch import Watch
    from gitproto.cli.detaching import here_or_detached
    from gitproto.cli.times import duration
    from gitproto.harness.caller import Caller
    from gitproto.settings import load_settings
    from gitproto.task.presence import Watcher, watcher_post

    if (task and watch) or (length and not watch):
        raise WrongUsage("--for goes with --watch, and --task without it", "leave one out")
    ledger, settings, seconds = ledger_here(), load_settings(), duration(length or "12h")
    if not watch:
        require_pending(pending := task_to_review(ledger, task))
    unlocked = unlock_reviewer(ledger, settings, reviewer, detaches=detach)
    if watch:
        if not watcher_post(ledger.repo).take(notice := Watcher(unlocked.name, time.time() + seconds)):
            raise Refused("a reviewer is watching this repository already", "see `gitproto review status`")
        tell(f"{unlocked.name} reviews each submission until {moment(notice.until)}.")

    def action() -> None:
        if watch:
            Watch(ledger_here(), unlocked, settings.limits, notice).run()
        else:
            _show(
                review_headless(ledger_here(), unlocked, Caller(settings.limits, is_patient=detach), pending), as_json
            )

    here_or_detached("review", action, detach, as_json, "gitproto review status, gitproto review stop" * watch)


@command.command()
def status(as_json: Json = False) -> None:
    """Show the headless reviewer that is watching. Exit 1 if there is none."""
    from gitproto.task.presence import NO_REVIEWER, watcher_of

    if (watcher := watcher_of(repo_here())) is None:
        raise Refused("no reviewer is watching this repository", NO_REVIEWER.partition(". ")[2])
    rows = [("until", moment(watcher.until)), ("gave up", "\n".join(watcher.given_up.values()))]
    present(as_json, watcher, f"The reviewer ({watcher.model}) is {watcher.doing}.", *table(rows))


@command.command()
def stop() -> None:
    """Stop the headless reviewer, which forgets the key."""
    from gitproto.task.presence import watcher_post

    say("The reviewer has stopped." if watcher_post(repo_here()).stop() else "No reviewer was watching.")
