"""Runs every check. One that fails is a problem itself, and stops no other."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gitproto.doctor import health
from gitproto.doctor.audit import Audit, Loaded
from gitproto.doctor.problem import Problem
from gitproto.errors import GitprotoError
from gitproto.settings import load_settings


@dataclass(frozen=True)
class Examination:
    problems: Sequence[Problem]
    always_loaded: Sequence[Loaded]
    notes: Sequence[str]


def examine() -> Examination:
    problems: list[Problem] = []
    loaded: list[Loaded] = []

    def audit() -> Iterable[Problem]:
        loaded.extend((found := Audit(Path.cwd())).loaded())
        return found.problems()

    checks: dict[str, Callable[[], Iterable[Problem]]] = {
        "git": health.programs,
        "settings": lambda: health.routes(load_settings()),
        "key": health.keys,
        "ledger": health.ledger,
        "spending": health.spending,
        "guard": health.own_hooks,
        "audit": audit,
    }
    for kind, check in checks.items():
        try:
            problems.extend(check())
        except (GitprotoError, OSError) as error:
            if all(problem.text != str(error) for problem in problems):
                problems.append(Problem(kind, str(error), getattr(error, "hint", "mend that")))
    return Examination(problems, loaded, list(health.notes()))
