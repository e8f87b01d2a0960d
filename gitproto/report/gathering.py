"""Gathers the report from the ledgers, the queue and the record of spending."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gitproto.errors import GitprotoError
from gitproto.folders import queue_file
from gitproto.git.repo import Repo
from gitproto.harness.breaker import Opening, openings_since
from gitproto.harness.governor import settled_book
from gitproto.harness.usage import Usage, usage_since
from gitproto.ledger.ledger import open_ledger
from gitproto.ledger.pin import pinned_repositories, read_pin
from gitproto.queue.job import JobState, Kind, machine_id
from gitproto.queue.presence import worker_post
from gitproto.report.project import Need, Project, project_report
from gitproto.settings import Settings
from gitproto.task.protocol import RULES
from gitproto.text import count, shorten

if TYPE_CHECKING:
    from gitproto.queue.store import Listed

# A job that needs the human is listed for so long, whatever the report's own period.
_NEEDS_KEPT = 14 * 86400


@dataclass(frozen=True)
class Report:
    """`needs` are those of the queue and the machine; each project has its own."""

    since: int
    made: int
    needs: Sequence[Need]
    projects: Sequence[Project]
    jobs: Sequence["Listed"]
    limits: Sequence[Opening]
    usage: Sequence[Usage]

    @property
    def all_needs(self) -> list[tuple[str, Need]]:
        """Each with its project's folder."""
        return [*((each.folder, need) for each in self.projects for need in each.needs), *(("", n) for n in self.needs)]


def gather(settings: Settings, since: int, is_detailed: bool) -> Report:
    """In a repository: that one, and those of queued loops. Elsewhere: every one that this user has pinned."""
    needs: list[Need] = []
    jobs: list[Listed] = []
    limits: list[Opening] = []
    usage: list[Usage] = []
    try:
        jobs = _jobs(settings, min(since, int(time.time()) - _NEEDS_KEPT))
        needs += _needs_of(jobs)
        jobs = [job for job in jobs if not job.ended or job.ended >= since]
    except GitprotoError as error:
        needs.append(Need("queue", error.message, error.hint))
    try:
        with settled_book() as book:
            limits, usage = openings_since(book, since), usage_since(book, since)
    except GitprotoError as error:
        needs.append(Need("spending", error.message, error.hint))
    loops = [Path(job.folder) for job in jobs if job.kind == Kind.LOOP and job.machine == machine_id()]
    here = _pinned([Path.cwd()])
    repos = _pinned(loops if here else pinned_repositories()) | here
    projects = [_project(repo, since, is_detailed) for repo in repos.values()]
    return Report(since, int(time.time()), needs, projects, jobs, limits, usage)


def _jobs(settings: Settings, since: int) -> list["Listed"]:
    if not settings.queue.url and not queue_file().exists():
        return []
    from gitproto.queue.store import open_jobs

    with open_jobs(settings) as store:
        return store.jobs(since)


def _needs_of(jobs: Sequence["Listed"]) -> list[Need]:
    latest = {job.work: job for job in jobs}.values()
    needs = [
        Need(kind, f"{job.id}, {shorten(job.prompt, 60)}: {shorten(job.summary, 300)}", f"gitproto queue show {job.id}")
        for state, kind in ((JobState.NEEDS_HUMAN, "stopped job"), (JobState.PAUSED, "paused job"))
        for job in latest
        if job.state is state
    ]
    stranded = [job for job in jobs if not job.state.is_over and job.due < time.time() and job.machine == machine_id()]
    if stranded and worker_post().notice() is None:
        needs.append(Need("no worker", f"{count(len(stranded), 'job')} cannot go on", "gitproto queue work"))
    return needs


def _pinned(folders: Sequence[Path]) -> dict[Path, Repo]:
    found = {}
    for folder in filter(Path.is_dir, dict.fromkeys(folders)):
        try:
            repo = Repo(folder)
        except GitprotoError:
            continue
        if not repo.is_bare and read_pin(repo):
            found[repo.common_dir] = repo
    return found


def _project(repo: Repo, since: int, is_detailed: bool) -> Project:
    try:
        return project_report(open_ledger(repo, RULES), since, is_detailed)
    except GitprotoError as error:
        return Project(str(repo.top), [Need("broken ledger", error.message, error.hint)])
