"""Makes a job of what the user typed, and finds at bedtime what would stop it at night."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gitproto.answer.opening import Wishes, brief_for, routes_of
from gitproto.errors import WrongUsage
from gitproto.harness.bulk.records import read_records
from gitproto.harness.call import Route, Tier
from gitproto.harness.login import LOGIN_HINTS, billing
from gitproto.harness.routes import routes_for
from gitproto.queue.job import ANYWHERE, Job, Kind, machine_id
from gitproto.queue.presence import worker_post
from gitproto.settings import Settings
from gitproto.task.presence import watcher_of
from gitproto.task.protocol import ledger_here, repo_here

_OPTIONS = {
    Kind.RUN: {"tier", "model", "effort", "anywhere"},
    Kind.EACH: {"tier", "model", "effort", "each", "out", "max_paid"},
    Kind.LOOP: {"worker", "reviewer", "max_cost"},
    Kind.ANSWER: {"rounds", "mode", "claude_model", "codex_model", "out", "max_cost", "on_converge"},
}


@dataclass(frozen=True)
class Prepared:
    job: Job
    warnings: Sequence[str]


def prepare(settings: Settings, kind: Kind, prompt: str, given: dict[str, object], due: float) -> Prepared:
    """A job stays on this machine unless it needs no files."""
    options = {name: str(v.absolute()) if isinstance(v, Path) else v for name, v in given.items() if v is not None}
    for name in sorted(options.keys() - _OPTIONS[kind]):
        raise WrongUsage(f"--{name.replace('_', '-')} does not go with this kind of job ({kind})", "leave it out")
    job = Job(kind, prompt, options, str(Path.cwd()), machine_id(), due=due)
    if kind is Kind.LOOP:
        repo = ledger_here().repo
        job = replace(job, folder=str(repo.top), options=options | {"commit": repo.commit_named("HEAD")})
    elif kind is Kind.EACH:
        next(read_records(Path(str(options["each"]))), None)
    elif kind is Kind.RUN and (options.get("anywhere") or options.get("tier") == Tier.BULK):
        job = replace(job, folder="", machine=ANYWHERE)
    routes = _first_routes(settings, job)
    job = replace(job, is_free=all(route.is_free for route in routes))
    return Prepared(job, list(_warnings(job, routes)))


def wishes_of(job: Job) -> Wishes:
    names = ("rounds", "mode", "claude_model", "codex_model")
    return Wishes(**{name: job.options[name] for name in names if name in job.options})


def _first_routes(settings: Settings, job: Job) -> list[Route]:
    options = job.options
    if job.kind == Kind.ANSWER:
        return list(routes_of(settings, brief_for(settings, job.prompt, wishes_of(job))).values())
    if job.kind == Kind.LOOP:
        named = routes_for(settings, Tier.PLAN, options["reviewer"])[:1] if "reviewer" in options else []
        return [routes_for(settings, Tier.WORK, options.get("worker"))[0], *named]
    return routes_for(settings, options.get("tier"), options.get("model"))[:1]


def _warnings(job: Job, routes: Sequence[Route]) -> Iterator[str]:
    worker = worker_post().notice()
    if worker is None:
        yield "no worker is running on this machine; start one with `gitproto queue work`"
    if job.kind == Kind.LOOP:
        repo = repo_here()
        if not (worker and worker.has_key) and not watcher_of(repo):
            yield "the reviewer key is locked; start `gitproto queue work` at a terminal, and type the passphrase"
        if repo.git("status", "--porcelain").output:
            yield "the loop starts from HEAD in a worktree of its own, without your uncommitted changes"
    for route in {route.provider: route for route in routes}.values():
        if not billing(route):
            yield f"{route.provider} is not installed here, or has no login; {LOGIN_HINTS[route.provider]}"
