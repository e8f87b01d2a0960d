"""One job, as a program of its own, so that cancelling it ends all that it started.

Its stdin is a socket to the worker, which sends the job, and signs for the reviewer: the key never leaves the worker.
"""

import json
import math
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue

from gitproto.errors import GitprotoError, Refused, WrongUsage
from gitproto.files import replace_file
from gitproto.folders import worktrees_folder
from gitproto.harness.call import Tier
from gitproto.harness.caller import Caller
from gitproto.harness.governor import settled_book
from gitproto.harness.order import Order, run_once, run_records
from gitproto.queue.job import Job, Kind, Outcome, job_folder
from gitproto.settings import Settings, load_settings
from gitproto.terminal import tell

_Sign = Callable[[bytes], bytes]


def main(name: str) -> None:
    line = Connection(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    told, signatures = json.loads(line.recv_bytes()), SimpleQueue[bytes]()

    def listen() -> None:
        """The job ends with its worker, which starts it again when it is back."""
        with suppress(EOFError, OSError):
            while True:
                signatures.put(line.recv_bytes())
        os._exit(1)

    def sign(payload: bytes) -> bytes:
        line.send_bytes(payload)
        return signatures.get()

    threading.Thread(target=listen, daemon=True).start()
    _Performance(name, Job.load(told["job"]), told["key"], sign).run()


class _Performance:
    def __init__(self, name: str, job: Job, reviewer_key: str, sign: _Sign) -> None:
        self._name, self._job, self._key, self._sign = name, job, reviewer_key, sign
        self._tidy: Callable[[], object] = lambda: None

    def run(self) -> None:
        try:
            is_done, result = True, self._perform(load_settings())
        except GitprotoError as error:
            is_done, result = False, "\n".join([error.message, *error.details, f"hint: {error.hint}"])
        except OSError as error:
            is_done, result = False, str(error)
        outcome = Outcome(is_done, result)
        with suppress(GitprotoError), settled_book() as book:
            cost, cut_off = book.queued(self._name)
            note = f"paid calls that were cut off by a kill, and made again: {cut_off}" if cut_off and is_done else ""
            outcome = replace(outcome, usd=cost, note=note)
        replace_file(job_folder(self._name) / "outcome.json", json.dumps(asdict(outcome)).encode())
        with suppress(OSError):  # A folder that the job has left files in stays.
            self._tidy()

    def _perform(self, settings: Settings) -> str:
        job = self._job
        if not job.folder:
            (empty := worktrees_folder() / job.work).mkdir(parents=True, exist_ok=True)
            self._tidy = empty.rmdir
        os.chdir(job.folder or empty)
        caller = Caller(settings.limits, most_usd=job.options.get("max_cost"), is_patient=True)
        if job.kind == Kind.LOOP:
            return self._loop(settings, caller)
        if job.kind == Kind.ANSWER:
            return self._answer(settings, caller)
        if job.kind not in (Kind.RUN, Kind.EACH):
            raise WrongUsage(f"this gitproto does not know jobs of the kind {job.kind!r}", "upgrade it, and retry")
        # A free route may be back before the limit ends.
        return caller.outlast(partial(self._order, settings), longest=60 if job.is_free else math.inf)

    def _order(self, settings: Settings) -> str:
        options = self._job.options
        tier = Tier(options["tier"]) if "tier" in options else None
        order = Order(self._job.prompt, tier, options.get("model"), options.get("effort"))
        if self._job.kind == Kind.EACH:
            out = Path(options["out"]) if "out" in options else None
            tally = run_records(settings, order, Path(options["each"]), out, options.get("max_paid", 0))
            return f"{tally}, in {tally.out}"
        with settled_book() as book:
            if book.has_paid_for(self._name):
                hint = f"see what it did, and `gitproto queue retry {self._name}` if it is to be paid for again"
                raise Refused("it was cut off after its paid call had started, and was not repeated", hint)
        tell("Running.")
        return run_once(settings, order).text

    def _loop(self, settings: Settings, caller: Caller) -> str:
        from gitproto.agents.loop import hire, run_loop
        from gitproto.agents.reviewer import reviewer_with
        from gitproto.git.worktree import add_worktree, remove_worktree
        from gitproto.ledger.key import PublicKey, Role
        from gitproto.ledger.signing import Signer
        from gitproto.task.presence import watcher_of
        from gitproto.task.protocol import ledger_here

        job, home = self._job, ledger_here()
        crew = hire(settings, job.options.get("worker"), job.options.get("reviewer"))
        if self._key and home.policy.role_of(key := PublicKey.parse(self._key)) is Role.REVIEWER:
            signer = partial(Signer, Role.REVIEWER, key, self._sign)
            crew = replace(crew, reviewer=reviewer_with(settings, signer, job.options.get("reviewer"), crew.worker[0]))
        elif not watcher_of(home.repo):
            hint = f"start `gitproto queue work` at a terminal, then `gitproto queue retry {self._name}`"
            raise Refused("the worker has no unlocked reviewer key for this repository", hint)
        folder, branch = worktrees_folder() / job.work, f"gitproto/{job.work}"
        add_worktree(home.repo, folder, branch, job.options["commit"])
        os.chdir(folder)
        try:
            done = run_loop(ledger_here(), crew, caller, job.prompt)
        except GitprotoError as error:
            error.details = [*error.details, f"its worktree is {folder}"]
            error.hint = error.hint.replace("`gitproto loop`", f"`gitproto queue retry {self._name}`")
            raise
        self._tidy = lambda: remove_worktree(home.repo, folder)
        return f"{done} Its branch is {branch}."

    def _answer(self, settings: Settings, caller: Caller) -> str:
        from gitproto.answer.dispatcher import Dispatcher, OnConverge
        from gitproto.answer.folder import RunFolder
        from gitproto.answer.opening import open_run, routes_of
        from gitproto.queue.adding import wishes_of

        job, noted = self._job, job_folder(self._job.work) / "answer"
        if not noted.exists():
            made = open_run(settings, Path(job.options.get("out", ".")), job.prompt, wishes_of(job), resumes=False)
            replace_file(noted, os.fsencode(made.path))
        folder = RunFolder(Path(os.fsdecode(noted.read_bytes())))
        choice = OnConverge(job.options.get("on_converge", OnConverge.CONTINUE))
        done = Dispatcher(folder, routes_of(settings, folder.run.brief), caller, choice).run()
        return f"{done.summary} It is in {done.folder}"


if __name__ == "__main__":
    main(sys.argv[1])
