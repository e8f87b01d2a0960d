"""The report as one HTML file, which has no script and loads nothing."""

import time

from gitproto.report.gathering import Report
from gitproto.templates import render
from gitproto.terminal import moment
from gitproto.text import escape, shorten, usd


def page_of(report: Report) -> str:
    return escape(
        render(
            "gitproto.report",
            "page.html",
            report=report,
            usd=usd,
            moment=moment,
            shorten=shorten,
            clock=lambda seconds: time.strftime("%b %d %H:%M", time.localtime(seconds)),
            runs_of=_runs_of,
        )
    )


def _runs_of(diff: str) -> list[tuple[str, str]]:
    """Lines of one colour are joined, since a page of many elements opens slowly."""
    runs: list[tuple[str, list[str]]] = []
    for line in diff.removesuffix("\n").split("\n"):
        is_header = line.startswith(("diff --git", "index ", "--- ", "+++ ", "@@"))
        kind = "at" if is_header else {"+": "add", "-": "cut"}.get(line[:1], "")
        if not runs or runs[-1][0] != kind:
            runs.append((kind, []))
        runs[-1][1].append(line)
    return [(kind, "\n".join(lines)) for kind, lines in runs]
