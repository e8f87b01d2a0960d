"""The worker of one machine. DBOS hands it jobs, and after a kill hands it again those that it had begun."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

from dbos import DBOS

from gitproto.environment import without_secrets
from gitproto.errors import GitprotoError, Refused
from gitproto.harness.book import QUEUED_JOB
from gitproto.launcher import own_command
from gitproto.ledger.keyring import unattended_reviewer
from gitproto.ledger.signing import Signer, WrongPassphrase
from gitproto.queue.job import ANYWHERE, job_folder, machine_id, queue_name
from gitproto.queue.store import APPLICATION, PROGRESS, SERIALIZER, VERSION, WORKFLOW, database, open_jobs
from gitproto.settings import Settings
from gitproto.terminal import tell
from gitproto.text import shorten

_FREE_JOBS_AT_ONCE = 4
_POLL_SECONDS = 0.25
_KEEPING_AWAKE = (["caffeinate", "-i"], ["systemd-inhibit", "--what=idle:sleep", "--who=gitproto", "--why=queue"])


def reviewer_key(detaches: bool) -> Signer | None:
    """A worker can do without one, but not go on after a mistyped passphrase."""
    try:
        return unattended_reviewer(None, detaches)
    except WrongPassphrase:
        raise
    except Refused as error:
        tell(f"warning: {error.message}. A loop runs only where a reviewer is watching.")
        return None


def work(settings: Settings, reviewer: Signer | None, until_empty: bool) -> None:
    """Until SIGTERM. The jobs that are running then end too, and go on when a worker is next started here."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    machine = machine_id()
    widths = {
        queue_name(place, is_free): _FREE_JOBS_AT_ONCE if is_free else settings.limits.slots
        for place in (machine, ANYWHERE)
        for is_free in (False, True)
    }
    _register(lambda name, stored: _attend(name, stored, reviewer))
    awake = _keep_awake()
    with database(settings) as url, open_jobs(settings) as store:
        DBOS(
            config={
                "name": APPLICATION,
                "system_database_url": url,
                "application_version": VERSION,
                "executor_id": machine,
                "serializer": SERIALIZER,
                "log_level": "CRITICAL",
            }
        )
        DBOS.listen_queues(list(widths))
        DBOS.launch()
        for name, width in widths.items():
            DBOS.register_queue(name, worker_concurrency=width, polling_interval_sec=_POLL_SECONDS)
        tell(f"Working on the queue{'' if awake else '; this machine cannot be kept awake from here'}.")
        with suppress(KeyboardInterrupt):
            while not until_empty or store.has_work(list(widths)):
                time.sleep(_POLL_SECONDS if until_empty else 60)


def _register(attend: Callable[[str, dict[str, Any]], dict[str, Any]]) -> None:
    """The names and the one step are part of what is stored."""

    @DBOS.step(name="perform")
    def perform(name: str, stored: dict[str, Any]) -> dict[str, Any]:
        return attend(name, stored)

    @DBOS.workflow(name=WORKFLOW)
    def job(stored: dict[str, Any]) -> dict[str, Any]:
        return perform(str(DBOS.workflow_id), stored)


def _attend(name: str, stored: dict[str, Any], reviewer: Signer | None) -> dict[str, Any]:
    """A job that ended just before a kill has left its outcome, and is not run again."""
    folder = job_folder(name)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (file := folder / "outcome.json").exists():
        tell(f"{name} begins: {shorten(str(stored.get('prompt')), 60)}")
        _supervise(name, stored, reviewer)
    cut_short = {"is_done": False, "result": f"its process was ended: {_last_line(name)}"}
    outcome: dict[str, Any] = json.loads(file.read_bytes()) if file.exists() else cut_short
    tell(f"{name} {'is done' if outcome['is_done'] else 'stopped'}: {shorten(outcome['result'], 100)}")
    return outcome


def _supervise(name: str, stored: dict[str, Any], reviewer: Signer | None) -> None:
    ours, theirs = Pipe()
    command = own_command(name, module="gitproto.queue.performing")
    with (job_folder(name) / "log").open("ab") as log, theirs:
        variables = without_secrets() | {QUEUED_JOB: name}
        child = subprocess.Popen(
            command, cwd="/", env=variables, stdin=theirs.fileno(), stdout=log, stderr=log, start_new_session=True
        )
    # Closing our end ends the job, and the end of its process closes the other.
    with child, ours, suppress(EOFError, OSError, GitprotoError):
        ours.send_bytes(json.dumps({"job": stored, "key": str(reviewer.key) if reviewer else ""}).encode())
        doing = ""
        while True:
            if ours.poll(2 * _POLL_SECONDS):
                payload = ours.recv_bytes()
                ours.send_bytes(reviewer.sign(payload) if reviewer else b"")
            elif any(DBOS.list_workflows(workflow_ids=[name], status="CANCELLED", load_input=False)):
                return
            elif doing != (doing := _last_line(name)):
                DBOS.set_event(PROGRESS, doing)


def _last_line(name: str) -> str:
    with (job_folder(name) / "log").open("rb") as log:
        log.seek(max(os.fstat(log.fileno()).st_size - 2000, 0))
        return log.read().decode(errors="replace").strip().rpartition("\n")[2]


def _keep_awake() -> subprocess.Popen[bytes] | None:
    """For as long as the pipe to it is open."""
    for command in _KEEPING_AWAKE:
        if shutil.which(command[0]):
            quiet = subprocess.DEVNULL
            keeper = subprocess.Popen(
                [*command, "cat"], env=without_secrets(), stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
            )
            with suppress(subprocess.TimeoutExpired):
                keeper.wait(0.3)
                continue
            return keeper
    return None
