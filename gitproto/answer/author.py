"""One side of a run. Each of its calls is a fresh read-only process that is given exactly its materials."""

import json
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gitproto.answer.brief import Brief, Mode
from gitproto.answer.schedule import Document, Kind, Side
from gitproto.answer.words import Language, Term, headings_of
from gitproto.errors import EnvironmentFailure, Refused
from gitproto.files import replace_file
from gitproto.harness.call import Access, CallFailed, Effort, Fault, Provider, Reply, Request, Route
from gitproto.harness.caller import Caller
from gitproto.templates import render

_REDOS = 2
_NEVER_RETRIED = (Fault.CAP, Fault.LOGIN, Fault.LIMIT)
# Codex takes no more than a million characters. Past this, a material is read from its file.
_LONGEST_INLINE = 900_000


@dataclass(frozen=True)
class Assignment:
    """`materials` are labels with their texts, and `ids` the findings to answer or rule on.

    `quota` is how long a revision's notes and memo may be, judging by the body that it revises.
    """

    document: Document
    materials: Sequence[tuple[str, str]]
    ids: Sequence[str]
    quota: int
    faults_of: Callable[[str], list[str]]


@dataclass(frozen=True)
class Written:
    text: str
    model: str


@dataclass(frozen=True)
class Author:
    """Each reply is kept in `stash` the moment it comes, so that a resumed run does not pay for it again."""

    side: Side
    route: Route
    brief: Brief
    caller: Caller
    stash: Path
    say: Callable[[str], None]

    def prove(self) -> None:
        """A login that is there may be refused, and a model may claim a search that it never made."""
        if (proof := self.stash / f"{self.side} works").exists():
            return
        self.say("test call")
        with tempfile.TemporaryDirectory(prefix="gitproto-") as scratch:
            reply = self._ask(replace(self._request(self._prompt("smoke"), Path(scratch)), effort=self._smoke_effort))
        if self._is_research and not reply.searches:
            hint = "turn its web search on, or use --mode general; research without the web would only look checked"
            raise EnvironmentFailure(f"{self.route.name} did not really search the web", hint)
        replace_file(proof, b"")
        self.say("works")

    def write(self, assignment: Assignment) -> Written:
        """A document with faults goes back to its author. Nobody else edits it."""
        files = [self.stash / f"{assignment.document.step} {self.side} {n}.json" for n in range(1 + _REDOS)]
        redo, faults = "", [""]
        for number, file in enumerate(files):
            if not file.exists():
                self.say(f"redo {number} of {_REDOS}: {faults[0]}" if number else "writing")
                reply = self._call(assignment, redo)
                replace_file(file, json.dumps([reply.text, reply.model]).encode())
            written = Written(*json.loads(file.read_bytes()))
            if not (faults := assignment.faults_of(written.text)):
                self.say("accepted")
                return written
            redo = self._prompt("redo", attempt=written.text[: _LONGEST_INLINE // 4], faults=faults)
        for file in files:
            file.unlink()
        hint = "run it again with --resume for three more tries"
        raise Refused(
            f"{self.side}'s document for step {assignment.document.step} failed its checks 3 times",
            hint,
            details=faults,
        )

    @property
    def _is_research(self) -> bool:
        return self.brief.mode is Mode.RESEARCH

    @property
    def _smoke_effort(self) -> Effort | None:
        return None if self.route.provider is Provider.ENDPOINT else Effort.LOW

    def _call(self, assignment: Assignment, redo: str) -> Reply:
        document, language = assignment.document, self.brief.language
        with tempfile.TemporaryDirectory(prefix="gitproto-") as scratch:
            staged, room = [], _LONGEST_INLINE - len(redo)
            for label, text in assignment.materials:
                (file := Path(scratch, f"{label}.md")).write_text(text, encoding="utf-8")
                fits = len(text) <= room or self.route.provider is Provider.ENDPOINT
                staged.append((label, text if fits else None, file))
                room -= len(text) * fits
            text = self._prompt(
                "review" if document.kind is not Kind.ANSWER else "revision" if document.number > 1 else "answer",
                materials=staged,
                document=document,
                ids=assignment.ids,
                quota=assignment.quota,
                is_final=document.kind is Kind.FINAL,
                is_chinese=language is Language.CHINESE,
                headings=headings_of(document.kind, language),
                w={term.name: term.said_in(language) for term in Term},
            )
            return self._ask(self._request(f"{text}\n{redo}", Path(scratch)))

    def _ask(self, request: Request) -> Reply:
        try:
            return self.caller.ask([self.route], request)
        except CallFailed as error:
            if error.fault in _NEVER_RETRIED:
                raise
            self.say(f"trying once more: {error.message}")
            return self.caller.ask([self.route], request)

    def _request(self, text: str, scratch: Path) -> Request:
        return Request(
            text,
            scratch,
            Access.READ,
            effort=self.brief.codex_effort if self.route.provider is Provider.CODEX else None,
            instructions=self._prompt("instructions", readable=self.brief.readable),
            also_readable=[Path(self.brief.readable)] if self.brief.readable else [],
            uses_web=self._is_research,
        )

    def _prompt(self, name: str, **values: object) -> str:
        tag = os.urandom(4).hex()
        return render("gitproto.answer", f"prompts/{name}.md", tag=tag, is_research=self._is_research, **values)
