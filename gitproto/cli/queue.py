import os
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from gitproto.answer.schedule import MOST_ROUNDS
from gitproto.cli.detaching import here_or_detached
from gitproto.cli.model_options import Each, EffortName, MaxCost, Model, TierName, WorkerModel, prompt_of
from gitproto.cli.options import Detach, Json, MessageFile, ReviewerModel
from gitproto.cli.output import columns, present, say, table
from gitproto.cli.times import Since, future, past
from gitproto.errors import Refused, WrongUsage
from gitproto.folders import worktrees_folder
from gitproto.queue.job import Kind
from gitproto.queue.presence import Worker, worker_post
from gitproto.settings import load_settings
from gitproto.terminal import moment, tell
from gitproto.text import shorten, usd

command = Typer()
_KINDS = [Kind.RUN, Kind.LOOP, Kind.ANSWER]
JobName = Annotated[str, Argument(metavar="ID")]


@command.command()
def add(
    words: Annotated[
        list[str] | None,
        Argument(metavar="[run|loop|answer] PROMPT", help="The default is run.", autocompletion=lambda: _KINDS),
    ] = None,
    file: MessageFile = None,
    at: Annotated[str | None, Option(metavar="WHEN", help="Not before then: 23:30, 2h or 2027-01-31T23:30.")] = None,
    tier: TierName = None,
    model: Model = None,
    effort: EffortName = None,
    anywhere: Annotated[bool, Option("--anywhere", help="A run that needs no files: any machine may take it.")] = False,
    each: Each = None,
    max_paid: Annotated[float | None, Option(metavar="USD", min=0, help="As for `run --each`.")] = None,
    out: Annotated[Path | None, Option(metavar="PATH", help="As for `run --each` and `answer`.")] = None,
    worker: WorkerModel = None,
    reviewer: ReviewerModel = None,
    max_cost: MaxCost = None,
    rounds: Annotated[int | None, Option(metavar="N", min=1, max=MOST_ROUNDS, help="As for `answer`.")] = None,
    mode: Annotated[Literal["research", "general"] | None, Option(help="As for `answer`.")] = None,
    claude_model: Annotated[str | None, Option(metavar="M", help="As for `answer`.")] = None,
    codex_model: Annotated[str | None, Option(metavar="M", help="As for `answer`.")] = None,
    on_converge: Annotated[Literal["stop", "continue"] | None, Option(help="The default is continue.")] = None,
    as_json: Json = False,
) -> None:
    """Queue a run, a loop or an answer."""
    from gitproto.queue.adding import prepare
    from gitproto.queue.store import open_jobs

    words = words or []
    kind = Kind(words.pop(0)) if words and words[0] in _KINDS else Kind.RUN
    if len(words) > 1:
        raise WrongUsage("the prompt is more than one argument", "put it in quotes")
    given: dict[str, object] = {"tier": tier, "model": model, "effort": effort, "anywhere": anywhere or None}
    given |= {"each": each, "max_paid": max_paid, "out": out, "worker": worker, "reviewer": reviewer}
    given |= {"max_cost": max_cost, "rounds": rounds, "mode": mode, "on_converge": on_converge}
    given |= {"claude_model": claude_model, "codex_model": codex_model}
    settings, text = load_settings(), prompt_of(next(iter(words), None), file)
    ready = prepare(settings, Kind.EACH if each and kind is Kind.RUN else kind, text, given, future(at) if at else 0)
    with open_jobs(settings) as store:
        name = store.add(ready.job)
    for warning in ready.warnings:
        tell(f"warning: {warning}")
    when = f" for {moment(ready.job.due)}" if at else ""
    present(as_json, {"id": name, "warnings": ready.warnings}, f"Queued {name}{when}.")


@command.command()
def work(
    until_empty: Annotated[bool, Option("--until-empty", help="End when no job is left.")] = False,
    detach: Detach = False,
) -> None:
    """Run jobs as they come. It asks once for the passphrase, with which loops are reviewed."""
    from gitproto.queue.store import open_jobs
    from gitproto.queue.worker import reviewer_key, work

    settings, post = load_settings(), worker_post()
    with open_jobs(settings):
        pass  # A database that does not work must show before the worker detaches.
    if not post.take(Worker()):
        raise Refused("a worker is running on this machine already", "`gitproto queue stop` ends it")
    reviewer = reviewer_key(detach)

    def action() -> None:
        post.update(Worker(has_key=reviewer is not None, pid=os.getpid()))
        work(settings, reviewer, until_empty)
        sys.stdout.flush()
        os._exit(0)  # DBOS's threads would wait for their jobs, and record them as failed.

    here_or_detached("queue", action, detach, False, "gitproto queue list, gitproto queue stop")


@command.command()
def stop() -> None:
    """Stop this machine's worker. The next one resumes its jobs, except a paid run that was cut off."""
    say("The worker has stopped." if worker_post().stop() else "No worker was running.")


@command.command("list")
def list_jobs(since: Since = "7d", as_json: Json = False) -> None:
    """Show the jobs that are not over, and those that ended lately."""
    from gitproto.queue.store import open_jobs

    with open_jobs(load_settings()) as store:
        jobs = store.jobs(past(since or "7d"))
    rows = [
        (job.id, job.kind, job.state, shorten(job.prompt, 40), shorten(job.summary or moment(job.due or job.added), 90))
        for job in jobs
    ]
    present(as_json, jobs, *(columns(rows) or ["The queue is empty."]))


@command.command()
def show(name: JobName, as_json: Json = False) -> None:
    """Show one job, with its whole result."""
    from gitproto.queue.store import open_jobs

    with open_jobs(load_settings()) as store:
        job = store.job(name)
    rows = [("job", f"{job.id}, a {job.kind}"), ("state", job.state), ("cost", usd(job.usd)), ("note", job.note)]
    left = worktrees_folder() / job.work
    rows.append(("its files", str(left) if left.exists() else ""))
    present(as_json, job, *table([*rows, ("prompt", job.prompt), ("result", job.result)]))


@command.command()
def cancel(name: JobName) -> None:
    """Take a job off the queue, and end its process."""
    from gitproto.queue.store import open_jobs

    with open_jobs(load_settings()) as store:
        say(f"Cancelled {store.cancel(name)}.")


@command.command()
def retry(name: JobName) -> None:
    """Queue a job again that needed you. It goes on from where it stopped."""
    from gitproto.queue.store import open_jobs

    with open_jobs(load_settings()) as store:
        say(f"Queued {store.retry(name)}.")
