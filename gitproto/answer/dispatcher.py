"""Takes a run through its steps, both sides at once. It writes no answer and judges none."""

import shutil
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TypeVar

from gitproto import terminal
from gitproto.answer.author import Assignment, Author, Written
from gitproto.answer.consensus import threads
from gitproto.answer.folder import Paper, RunFolder
from gitproto.answer.library import Library
from gitproto.answer.presenting import Status, consensus_page, index_page, summary
from gitproto.answer.rules import CONTINUED, CONVERGED
from gitproto.answer.schedule import Document, Kind, Side, materials, steps
from gitproto.answer.words import INDEX, Language, title
from gitproto.errors import GitprotoError, NotYet
from gitproto.harness.call import Provider, Route
from gitproto.harness.caller import Caller
from gitproto.locks import locked_if_free
from gitproto.text import shorten

T = TypeVar("T")
_TRANSPORTS = {Provider.CLAUDE: "claude -p", Provider.CODEX: "codex exec", Provider.ENDPOINT: "http"}


class OnConverge(StrEnum):
    ASK = "ask"
    STOP = "stop"
    CONTINUE = "continue"


@dataclass(frozen=True)
class Delivered:
    folder: Path
    deliverables: list[Path]
    rounds: int
    summary: str
    usd: float


class Dispatcher:
    def __init__(
        self, folder: RunFolder, routes: Mapping[Side, Route], caller: Caller, on_converge: OnConverge
    ) -> None:
        self._folder, self._library = folder, Library(folder)
        self._routes, self._on_converge = routes, on_converge
        self._most_usd = caller.most_usd
        self._callers = {side: replace(caller, job=f"answer {folder.root[:12]} {side}") for side in Side}
        self._heading, self._doing, self._telling = "", dict[Side, str](), threading.Lock()

    def run(self) -> Delivered:
        folder = self._folder
        with locked_if_free(folder.state_folder.with_suffix(".lock")) as is_ours:
            if not is_ours:
                raise NotYet("locked", f"the run in {folder.path} is going on already", "wait for it to end")
            try:
                folder.restore()
                if not folder.run.is_finished:
                    self._go_on()
            except GitprotoError as error:
                with suppress(OSError):
                    self._write_index("paused", error.message)
                error.hint += "" if "--resume" in error.hint else "; then the same command with --resume goes on"
                raise
        return self._delivered()

    def _go_on(self) -> None:
        folder = self._folder
        self._write_index("running")
        if folder.run.due:
            self._heading = "Checking both sides"
            _raise_first(self._together({side: self._author(side).prove for side in Side})[1])
        while folder.run.due:
            if folder.run.may_stop and self._is_quiet(2 * folder.run.due[0].round):
                folder.decide(CONVERGED if self._wants_to_stop() else CONTINUED)
            self._step(folder.run.due)
            self._write_index("running")
        run, library = folder.run, self._library
        reads = [name for name in run.entries if not name.startswith("01")]
        page = consensus_page(run, threads(library.answers(), library.reviews()))
        consensus = library.with_frontmatter(page, "consensus", round=run.rounds, reads=reads)
        index = library.with_frontmatter(index_page(run, folder.root, "finished"), "index")
        folder.add([Paper(run.consensus, consensus, run.rounds, tuple(reads)), Paper(INDEX, index, run.rounds)])
        shutil.rmtree(folder.state_folder, ignore_errors=True)

    def _step(self, due: list[Document]) -> None:
        run, library = self._folder.run, self._library
        self._heading = f"Step {due[0].step} of {2 * run.rounds + 3}, {title(due[0], Language.ENGLISH)}"
        self._doing = dict.fromkeys(Side, "accepted") | {document.side: "waiting" for document in due}
        work = {}
        for document in due:
            given = [(material.label, library.material(material)) for material in materials(document)]
            ids, quota = library.open_ids(document), library.quota(document)
            assignment = Assignment(document, given, ids, quota, partial(library.faults, document))
            work[document.side] = partial(self._author(document.side).write, assignment)
        written, errors = self._together(work)
        # Codex can read the whole disk, so neither first answer is put in the folder before the other is in.
        if written and not (errors and due[0].step == 1):
            self._folder.add([self._paper(each, written[each.side]) for each in due if each.side in written])
        _raise_first(errors)

    def _paper(self, document: Document, written: Written) -> Paper:
        run, is_answer = self._folder.run, document.kind is Kind.ANSWER
        text = self._library.with_frontmatter(
            written.text,
            document.kind,
            round=document.round,
            version=document.number if is_answer else None,
            author=document.side,
            model=written.model,
            transport=_TRANSPORTS[self._routes[document.side].provider],
            reads=run.reads(document),
            targets=document.target and run.name(document.target),
            supersedes=run.name(document.predecessor) if is_answer and document.predecessor else None,
        )
        return Paper(run.name(document), text, document.round, run.reads(document), written.model)

    def _author(self, side: Side) -> Author:
        """Each side may spend half of what is left, so that both together cannot overshoot."""
        caller = self._callers[side]
        if self._most_usd is not None:
            payers = sum(not route.is_free for route in self._routes.values()) or 1
            caller = replace(caller, most_usd=caller.spent() + (self._most_usd - self._spent()) / payers)
        folder = self._folder
        return Author(side, self._routes[side], folder.run.brief, caller, folder.state_folder, partial(self._say, side))

    def _together(self, work: Mapping[Side, Callable[[], T]]) -> tuple[dict[Side, T], list[Exception]]:
        """One side's failure does not waste the other's call."""
        results: dict[Side, T] = {}
        errors: list[Exception] = []

        def perform(side: Side) -> None:
            try:
                results[side] = work[side]()
            except Exception as error:
                self._say(side, "stopped")
                errors.append(error)

        running = [threading.Thread(target=perform, args=[side], daemon=True) for side in work]
        for thread in running:
            thread.start()
        for thread in running:
            thread.join()
        return results, errors

    def _say(self, side: Side, doing: str) -> None:
        with self._telling:
            self._doing[side] = shorten(doing, 100)
            cells = (f"{each}: {self._doing.get(each, 'waiting')}".ljust(20) for each in Side)
            terminal.tell(f"{self._heading:<28}  {' | '.join(cells)}".rstrip())

    def _is_quiet(self, step: int) -> bool:
        return not any(review.is_serious for each, review in self._library.reviews().items() if each.step == step)

    def _wants_to_stop(self) -> bool:
        if self._on_converge is not OnConverge.ASK:
            return self._on_converge is OnConverge.STOP
        run = self._folder.run
        question = f"round {run.due[0].round} of {run.rounds} brought no critical or important finding: stop early?"
        if not terminal.is_attended():
            hint = "ask the user, then run it again with --resume and --on-converge stop or --on-converge continue"
            raise NotYet("question", f"{question} One revision and the final review still run.", hint)
        return terminal.choose(question.capitalize(), [OnConverge.STOP, OnConverge.CONTINUE]) == OnConverge.STOP

    def _write_index(self, status: Status, why: str = "") -> None:
        if not (folder := self._folder).run.is_finished:
            folder.write(
                INDEX, self._library.with_frontmatter(index_page(folder.run, folder.root, status, why), "index")
            )

    def _spent(self) -> float:
        return sum(caller.spent() for caller in self._callers.values())

    def _delivered(self) -> Delivered:
        run, path, library = self._folder.run, self._folder.path, self._library
        names = [*(run.name(document) for step in steps(run.rounds)[-2:] for document in step), run.consensus]
        told = summary(run, threads(library.answers(), library.reviews()), self._is_quiet(2 * run.rounds + 2))
        return Delivered(path, [path / name for name in names], run.rounds, told, self._spent())


def _raise_first(errors: list[Exception]) -> None:
    """A failure that needs the user outranks one that only needs time."""
    for error in sorted(errors, key=lambda each: isinstance(each, NotYet)):
        raise error
