"""The queue's database, which DBOS keeps: SQLite with no set-up, or the Postgres of the settings."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from urllib.parse import quote

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowStatus
from dbos import error as dbos_errors
from sqlalchemy.exc import SQLAlchemyError

from gitproto.errors import EnvironmentFailure, Refused, WrongUsage
from gitproto.folders import queue_file, settings_file, state_folder
from gitproto.harness.governor import settled_book
from gitproto.locks import locked
from gitproto.names import require_one
from gitproto.queue.job import Job, JobState, Outcome, job_folder, machine_id
from gitproto.queue.presence import worker_post
from gitproto.settings import Settings
from gitproto.text import one_line

APPLICATION, WORKFLOW, PROGRESS = "gitproto", "job", "progress"
# DBOS runs only the jobs of its own version, which it would otherwise take from the source. This never changes.
VERSION = "1"
SERIALIZER = DBOSPortableJSONSerializer()  # The default, pickle, would run whatever a shared database holds.
_UNFINISHED = ["ENQUEUED", "DELAYED", "PENDING"]


@dataclass(frozen=True)
class Listed:
    id: str
    kind: str
    state: JobState
    prompt: str
    added: float
    due: float
    folder: str
    machine: str
    work: str
    ended: float = 0
    result: str = ""
    usd: float = 0
    note: str = ""

    @property
    def summary(self) -> str:
        """Why a job needs the human takes several lines, which are clauses."""
        return self.result.replace("\n", "; ") if self.state is JobState.NEEDS_HUMAN else self.result


@contextmanager
def database(settings: Settings) -> Iterator[str]:
    """Its URL, once it is ready. The URL may hold a password, so no error repeats it."""
    url = settings.queue.url.replace("postgres://", "postgresql://", 1)
    if url and not url.startswith("postgresql"):
        raise WrongUsage(
            "queue.url is not a Postgres URL", f"write it as postgresql://USER@HOST/NAME in {settings_file()}"
        )
    logging.getLogger("dbos").disabled = True
    try:
        with locked(state_folder() / "queue.lock"):
            if not url:
                queue_file().touch(0o600)
            DBOS.migrate(url := url or f"sqlite:///{quote(str(queue_file()))}")
        yield url
    except (SQLAlchemyError, dbos_errors.DBOSException) as error:
        cause = one_line(str(getattr(error, "orig", None) or type(error).__name__))[:300]
        where = f"check queue.url in {settings_file()}" if settings.queue.url else f"check {queue_file()}"
        raise EnvironmentFailure(f"the queue's database failed: {cause}", where) from error


class Jobs:
    def __init__(self, client: DBOSClient) -> None:
        self._client = client

    def add(self, job: Job) -> str:
        name = f"job-{os.urandom(4).hex()}"
        options = EnqueueOptions(workflow_name=WORKFLOW, queue_name=job.queue, workflow_id=name, app_version=VERSION)
        if (delay := job.due - time.time()) > 0:
            options["delay_seconds"] = delay
        self._client.enqueue(options, replace(job, work=job.work or name).dump())
        return name

    def jobs(self, since: float = 0) -> list[Listed]:
        """Oldest first: those that are not over, and those that ended since then."""
        after = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(since))
        found = [*self._client.list_workflows(status=_UNFINISHED), *self._client.list_workflows(completed_after=after)]
        return sorted(map(self._listed, {each.workflow_id: each for each in found}.values()), key=lambda job: job.added)

    def has_work(self, queues: list[str]) -> bool:
        return bool(self._client.list_workflows(status=_UNFINISHED, queue_name=queues, limit=1, load_input=False))

    def job(self, name: str) -> Listed:
        return self._listed(self._named(name))

    def cancel(self, name: str) -> str:
        if (job := self.job(name)).state.is_over:
            raise Refused(f"{job.id} is {job.state} already", "`gitproto queue list` shows the others")
        self._client.cancel_workflow(job.id)
        return job.id

    def retry(self, name: str) -> str:
        if (job := self.job(name)).state not in (JobState.NEEDS_HUMAN, JobState.CANCELLED):
            raise Refused(f"{job.id} is {job.state}", "only a job that needs the human, or was cancelled, is retried")
        if later := [each for each in self.jobs(job.added - 1) if each.work == job.work and each.added > job.added]:
            raise Refused(
                f"{job.id} was retried already, as {later[-1].id}", f"see `gitproto queue show {later[-1].id}`"
            )
        return self.add(replace(_job_of(self._named(job.id)), due=0))

    def _named(self, name: str) -> WorkflowStatus:
        prefix = name if name.startswith("job-") else f"job-{name}"
        found = self._client.list_workflows(workflow_id_prefix=prefix, limit=4)
        require_one(name, [each.workflow_id for each in found], "a job", "`gitproto queue list` shows the ids")
        return found[0]

    def _listed(self, status: WorkflowStatus) -> Listed:
        job, added = _job_of(status), (status.created_at or 0) / 1000
        machine = status.executor_id or job.machine
        listed = Listed(
            status.workflow_id, job.kind, JobState.QUEUED, job.prompt, added, job.due, job.folder, machine, job.work
        )
        listed = replace(listed, ended=(status.completed_at or 0) / 1000)
        if status.status == "SUCCESS":
            ended = Outcome(**(status.output or {}))
            state = JobState.DONE if ended.is_done else JobState.NEEDS_HUMAN
            return replace(listed, state=state, result=ended.result, usd=ended.usd, note=ended.note)
        if status.status == "PENDING" and machine == machine_id() and worker_post().notice() is None:
            return replace(listed, state=JobState.PAUSED, result="its worker has stopped")
        if status.status == "PENDING":
            doing = str(self._client.get_event(status.workflow_id, PROGRESS, 0) or "")
            return replace(
                listed, state=JobState.PAUSED if doing.startswith("Paused") else JobState.RUNNING, result=doing
            )
        if status.status == "CANCELLED" and not job_folder(listed.id).exists():
            return replace(listed, state=JobState.CANCELLED)
        if status.status == "CANCELLED":
            with settled_book() as book:
                return replace(listed, state=JobState.CANCELLED, usd=book.queued(listed.id)[0])
        if status.status in _UNFINISHED:
            return listed
        return replace(
            listed, state=JobState.NEEDS_HUMAN, result=f"the queue gave up on it: {status.error or status.status}"
        )


def _job_of(status: WorkflowStatus) -> Job:
    assert status.input
    return Job.load(status.input["args"][0])


@contextmanager
def open_jobs(settings: Settings) -> Iterator[Jobs]:
    with database(settings) as url:
        client = DBOSClient(
            system_database_url=url, serializer=SERIALIZER, application_name=APPLICATION, retry_connection_errors=False
        )
        try:
            yield Jobs(client)
        finally:
            client.destroy()
