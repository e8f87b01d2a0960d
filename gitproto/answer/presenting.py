"""What no model writes: the consensus table, the index and the closing summary."""

import re
from collections.abc import Sequence
from typing import Literal
from urllib.parse import quote

from gitproto.answer.consensus import Standing, Thread
from gitproto.answer.reading.terms import after_term
from gitproto.answer.rules import Run
from gitproto.answer.schedule import Document, Side, steps
from gitproto.answer.words import Language, Term, title
from gitproto.templates import render
from gitproto.text import one_line, shorten

Status = Literal["running", "paused", "finished"]
_LONGEST_CELL = 600
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")


def consensus_page(run: Run, found: Sequence[Thread]) -> str:
    return _page("consensus", run, groups=_by_standing(found), after_term=after_term)


def index_page(run: Run, root: str, status: Status, why: str = "") -> str:
    firsts = {each.side: run.entries[run.name(each)] for each in steps(run.rounds)[0] if run.has(each)}
    models = {side: firsts[side].one("Model") if side in firsts else run.brief.models[side] for side in Side}
    return _page("index", run, root=root, status=status, why=why, steps=steps(run.rounds), models=models)


def summary(run: Run, found: Sequence[Thread], has_converged: bool) -> str:
    counts = _by_standing(found)
    serious = [
        f"{thread.finding.id} ({shorten(thread.finding.problem, 70)})"
        for severity in (Term.CRITICAL, Term.IMPORTANT)
        for thread in (*counts[Standing.DISPUTED], *counts[Standing.UNFIXED])
        if thread.finding.severity is severity
    ]
    return one_line(
        _page("summary", run, counts=counts, serious=serious[:3], more=len(serious[3:]), has_converged=has_converged)
    )


def _by_standing(found: Sequence[Thread]) -> dict[Standing, list[Thread]]:
    return {standing: [thread for thread in found if thread.standing is standing] for standing in Standing}


def _page(name: str, run: Run, **values: object) -> str:
    language = run.brief.language

    def link(target: Document | str, label: str = "") -> str:
        file = target if isinstance(target, str) else run.name(target)
        return f"[{label or file.removesuffix('.md')}]({quote(file)})"

    return render(
        "gitproto.answer",
        f"pages/{name}.md",
        run=run,
        link=link,
        cell=lambda text: _MARKUP.sub(r"\\\g<0>", shorten(text, _LONGEST_CELL)),
        term=lambda term: term.said_in(language),
        title=lambda document: title(document, language),
        say=lambda english, chinese: chinese if language is Language.CHINESE else english,
        **values,
    )
