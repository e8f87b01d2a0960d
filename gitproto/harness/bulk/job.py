"""Runs a prompt over a file: streamed, concurrent and resumable, with one result for each record."""

import hashlib
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from gitproto.errors import Refused, WrongUsage
from gitproto.harness.breaker import BULK_JOB
from gitproto.harness.bulk.dispatch import Dispatch
from gitproto.harness.bulk.prompting import MissingField, prompt_for
from gitproto.harness.bulk.records import Record, read_records
from gitproto.harness.bulk.results import Results
from gitproto.harness.call import Access, Request, Route
from gitproto.harness.prices import estimate_size
from gitproto.settings import Limits
from gitproto.terminal import tell
from gitproto.text import count, some, usd

_PROGRESS_SECONDS = 5
_MOST_ERRORS_TOLD = 20


@dataclass
class Tally:
    """`answered` includes the answers of earlier runs."""

    out: Path
    records: int = 0
    answered: int = 0
    errors: int = 0

    @property
    def left(self) -> int:
        return self.records - self.answered - self.errors

    def __str__(self) -> str:
        errors = f", {count(self.errors, 'error')}" if self.errors else ""
        return f"{self.answered:,} of {self.records:,} records answered{errors}"


def default_out(source: Path) -> Path:
    return source.with_name(f"{source.stem}.answers.jsonl")


def run_each(
    limits: Limits, routes: Sequence[Route], request: Request, source: Path, out: Path, most_paid: float
) -> Tally:
    """The request's prompt is the template. `most_paid` is for the whole job, over all its runs."""
    next(read_records(source), None)
    with closing(Results(out.resolve(), source.stat().st_size + 1)) as results:
        name = hashlib.sha256(os.fsencode(out.resolve())).hexdigest()[:12]
        job = _Job(replace(request, job=f"{BULK_JOB} {name}"), source, results, Tally(out))
        job.survey()
        if job.tally.left and not most_paid and not any(route.is_free for route in routes):
            hint = "allow that with --max-paid USD, or register a free model with `gitproto route add`"
            raise Refused(f"there is no free route, and {job.pricing(routes[0])}", hint)
        job.work(Dispatch(limits, routes, job.request, most_paid, job.pricing))
        return job.tally


class _Job:
    def __init__(self, request: Request, source: Path, results: Results, tally: Tally) -> None:
        self.request, self.tally = request, tally
        self._source, self._results = source, results
        self._mean_size = 0
        self._turn = threading.Lock()

    def survey(self) -> None:
        """Count what is left, and check that the answers so far are this job's."""
        size = usable = 0
        unusable = None
        for record, prompt in self._prompts():
            self.tally.records += 1
            if record.problem:
                unusable = unusable or record
                continue
            if not usable and isinstance(record.value, dict):
                tell(f"The first record is on line {record.line}, with the fields {some([*record.value], 10)}.")
            self.tally.answered += self._results.has_answer(record.line, prompt)
            size, usable = size + len(prompt.encode(errors="replace")), usable + 1
        if not usable:
            fields = (
                f"; its fields are {some([*unusable.value], 20)}" if unusable and type(unusable.value) is dict else ""
            )
            cause = f": on line {unusable.line} {unusable.problem}{fields}" if unusable else ""
            raise WrongUsage(f"{self._source} has no usable record{cause}", "check the file and the prompt")
        self._mean_size = size // usable
        if self.tally.answered:
            tell(f"{count(self.tally.answered, 'answer')} of an earlier run in {self.tally.out} will be kept.")

    def pricing(self, route: Route) -> str:
        cost = self.tally.left * estimate_size(route, self._mean_size, self.request.access is not Access.NONE)
        return f"the {count(self.tally.left, 'record')} left would cost about {usd(cost)} on {route.name}"

    def work(self, dispatch: Dispatch) -> None:
        pending = (each for each in self._prompts() if each[0].problem or not self._is_done(*each))
        errors: list[BaseException] = []
        has_stopped = threading.Semaphore(0)

        def drain() -> None:
            try:
                while not errors:
                    with self._turn:
                        item = next(pending, None)
                    if item is None:
                        break
                    self._settle(dispatch, *item)
            except BaseException as error:
                errors.append(error)
            has_stopped.release()

        for _ in range(dispatch.concurrency):
            threading.Thread(target=drain, daemon=True).start()
        begun, before, running = time.monotonic(), self.tally.answered, dispatch.concurrency
        shown = before
        try:
            while running and not errors:
                if has_stopped.acquire(timeout=_PROGRESS_SECONDS):
                    running -= 1
                elif shown != (shown := self.tally.answered):
                    dispatch.note_usage()
                    tell(f"{self.tally}, {(shown - before) / (time.monotonic() - begun):,.1f} a second")
        finally:
            dispatch.note_usage()
        if errors:
            tell(f"{self.tally}. Run the same command again to go on.")
            raise errors[0]

    def _is_done(self, record: Record, prompt: str) -> bool:
        return self._results.has_answer(record.line, prompt)

    def _settle(self, dispatch: Dispatch, record: Record, prompt: str) -> None:
        if not (problem := record.problem):
            if (reply := dispatch.answer(prompt)).failure is None:
                self._results.add_answer(record, prompt, reply.text, reply.model)
                with self._turn:
                    self.tally.answered += 1
                return
            problem = reply.failure.message
        self._results.add_error(record, problem)
        with self._turn:
            self.tally.errors += 1
            if self.tally.errors <= _MOST_ERRORS_TOLD:
                tell(f"line {record.line}: {problem}")

    def _prompts(self) -> Iterator[tuple[Record, str]]:
        for record in read_records(self._source):
            try:
                yield record, "" if record.problem else prompt_for(self.request.prompt, record.value)
            except MissingField as missing:
                yield replace(record, problem=str(missing)), ""
