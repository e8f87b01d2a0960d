"""The protocol as a table: a history, one more entry, and exactly the codes that it gets."""

from dataclasses import replace

import pytest

from gitproto.ledger.entry import Entry
from gitproto.ledger.policy import Policy
from gitproto.task.rules import step, suspend
from gitproto.task.state import State

BASE, TREE, OTHER = "a" * 40, "b" * 40, "c" * 40
POLICY = Policy(checks=("test",), min_rounds=1, max_rounds=2)


def entry(event, role, number=0, subject="t: words", **more):
    trailers = {"Task": "t", "Event": event, "Role": role, "Iteration": str(number)}
    trailers |= {name.replace("_", "-"): value for name, value in more.items()}
    return Entry(event, (), 0, subject, {name: value for name, value in trailers.items() if value is not None}, None)


def change(event, role, number, **more):
    return entry(event, role, number, **({"Base_Tree": BASE, "Tree": TREE} | more))


def start(**more):
    return entry("start", "worker", **({"State": "IDLE"} | more))


def to(state, number=1, role=None, **more):
    role = role or {"WORKER_DONE": "worker", "CANCELLED": "human", "IDLE": "human"}.get(state, "reviewer")
    return change("transition", role, number, State=state, **more)


def check(number=1, **more):
    return change("check", "reviewer", number, **({"Check": "test", "Exit": "0"} | more))


def submitted(number=1, **more):
    return [
        change("checkpoint", "worker", number),
        change("report", "worker", number),
        to("WORKER_DONE", number, **more),
    ]


def examined(number=1):
    return [check(number), change("report", "reviewer", number)]


STARTED = [start()]
DONE = [*STARTED, *submitted()]
READY = [*DONE, *examined()]
SENT_BACK = [*READY, to("NEEDS_FIX", Finding="R1-01 blocking bad\nR1-02 minor odd")]
AGAIN = [*SENT_BACK, *submitted(2, Fixed="R1-01"), *examined(2)]
APPROVED = [*READY, to("APPROVED")]
PLANNED = [start(Milestone="one\ntwo"), *READY[1:]]
CHECKPOINT, REPORT, SUBMISSION = submitted()

CASES = [
    ([], start(), ""),
    ([], start(State=None), ""),
    ([], start(State="WORKER_DONE"), "format"),
    ([], start(Task="no spaces"), "format"),
    ([], start(number=1), "iteration"),
    ([], start(Finding="R1-01 blocking inherited"), ""),
    ([], start(Finding="nonsense"), "findings"),
    ([], entry("start", "reviewer"), "role"),
    (STARTED, start(), "sequence"),
    ([], CHECKPOINT, "sequence"),
    ([], SUBMISSION, "sequence"),
    ([], to("CANCELLED", 0), "sequence"),
    ([], to("APPROVED"), "sequence review-report checkpoint worker-report checks"),
    ([], entry("checkpoint", "worker", Task=None, Tree=TREE), ""),
    ([], entry("checkpoint", "human", Task=None), "tree"),
    ([], entry("report", "worker", Task=None), "sequence"),
    ([], entry("waive", "human", Task=None, Waived=f"{BASE} {TREE}\n{OTHER}"), ""),
    ([], entry("waive", "human", Task=None, Waived="HEAD"), "format"),
    ([], entry("waive", "worker", Task=None), "role"),
    ([], entry("rollback", "worker", Task=None), "role"),
    ([], entry("rollback-request", "worker", Task=None), ""),
    (STARTED, entry("waive", "human"), "format"),
    (STARTED, entry("document", "worker"), "format"),
    (STARTED, to("DONE", 0, "worker"), "format"),
    (STARTED, change("report", "worker", 0, subject="t: APPROVED"), "format"),
    (STARTED, change("checkpoint", "worker", 0), ""),
    (STARTED, change("checkpoint", "human", 1), ""),
    (STARTED, change("checkpoint", "worker", 2), "iteration"),
    (STARTED, change("checkpoint", "reviewer", 0), "role sequence"),
    (STARTED, check(0), "sequence"),
    (STARTED, to("IDLE", 0), "sequence"),
    (STARTED, to("CANCELLED", 0), ""),
    (STARTED, to("CANCELLED", 1), "iteration"),
    (STARTED, to("CANCELLED", 0, "worker"), "role"),
    ([*STARTED, to("CANCELLED", 0)], to("CANCELLED", 0), "sequence"),
    ([*STARTED, to("CANCELLED", 0)], SUBMISSION, "sequence"),
    (STARTED, SUBMISSION, ""),
    (STARTED, to("WORKER_DONE", 2), "iteration"),
    (STARTED, to("WORKER_DONE", Tree=None), "tree"),
    (STARTED, to("WORKER_DONE", Base_Tree=None), "tree"),
    (STARTED, to("WORKER_DONE", Fixed="R1-01"), "findings"),
    (DONE, to("WORKER_DONE", 2), "sequence"),
    (DONE, change("checkpoint", "worker", 1), ""),
    (DONE, change("checkpoint", "worker", 2), "iteration"),
    (DONE, check(2), "iteration"),
    (DONE, change("check", "worker", 1), "role"),
    ([*DONE, to("IDLE")], SUBMISSION, ""),
    ([*SENT_BACK, *submitted(2, Fixed="R1-01"), to("IDLE", 2)], to("WORKER_DONE", 2, Fixed="R1-01"), ""),
    (DONE, to("REJECTED"), "review-report"),
    ([*DONE, REPORT], to("REJECTED"), "review-report"),
    ([*DONE, examined()[1]], to("REJECTED"), ""),
    (READY, to("APPROVED", subject="t: APPROVED"), ""),
    (READY, to("APPROVED", role="worker"), "role"),
    (READY, to("APPROVED", 2), "iteration"),
    (READY, to("APPROVED", Tree=OTHER), "tree"),
    (READY, to("NEEDS_FIX", Base_Tree=OTHER), "tree"),
    (READY, to("APPROVED", Finding="R1-01 minor odd"), ""),
    (READY, to("APPROVED", Finding="R1-01 blocking bad"), "findings"),
    (READY, to("NEEDS_FIX", Finding="R1-01 minor a\nR1-01 minor b"), "findings"),
    (READY, to("APPROVED", Closed="R1-01"), "findings"),
    (READY, to("APPROVED", Done="M1"), "milestones"),
    ([*STARTED, REPORT, SUBMISSION, *examined()], to("APPROVED"), "checkpoint"),
    ([*STARTED, change("checkpoint", "worker", 0), REPORT, SUBMISSION, *examined()], to("APPROVED"), "checkpoint"),
    ([*STARTED, CHECKPOINT, SUBMISSION, *examined()], to("APPROVED"), "worker-report"),
    ([*STARTED, CHECKPOINT, SUBMISSION, REPORT, *examined()], to("APPROVED"), "worker-report"),
    ([*STARTED, change("checkpoint", "worker", 1, Tree=OTHER), *READY[2:]], to("APPROVED"), "tree"),
    ([*READY, change("report", "reviewer", 1, Tree=OTHER)], to("APPROVED"), "tree"),
    ([*READY, check(Tree=OTHER)], to("APPROVED"), "tree checks"),
    ([*READY, check(Exit="1")], to("APPROVED"), "checks"),
    ([*READY, check(Exit="1"), check()], to("APPROVED"), ""),
    ([*READY, check(Check="other", Exit="1")], to("APPROVED"), ""),
    ([*DONE, examined()[1]], to("APPROVED"), "checks"),
    (PLANNED, to("APPROVED", Done="M1\nM2"), ""),
    (PLANNED, to("APPROVED", Done="M2"), "milestones"),
    ([*PLANNED, to("NEEDS_FIX", Done="M1"), *submitted(2), *examined(2)], to("APPROVED", 2, Done="M2"), ""),
    (SENT_BACK, to("APPROVED"), "sequence review-report checkpoint worker-report checks findings"),
    (SENT_BACK, to("WORKER_DONE", 2), "findings"),
    (SENT_BACK, to("WORKER_DONE", 2, Disputed="R1-01 it is right"), ""),
    (
        [*SENT_BACK, to("WORKER_DONE", 2, Fixed="R1-01"), *examined(2)],
        to("APPROVED", 2, Closed="R1-01"),
        "checkpoint worker-report",
    ),
    (AGAIN, to("APPROVED", 2), "findings"),
    (AGAIN, to("APPROVED", 2, Closed="R1-02"), "findings"),
    (AGAIN, to("APPROVED", 2, Closed="R1-01"), ""),
    (AGAIN[:-2], to("APPROVED", 2, Closed="R1-01"), "review-report checks"),
    (AGAIN, to("NEEDS_FIX", 2), "iteration"),
    (AGAIN, to("REJECTED", 2), ""),
    (AGAIN, to("REJECTED", 2, Finding="R1-01 minor again"), "findings"),
    (APPROVED, to("CANCELLED"), ""),
    (APPROVED, change("checkpoint", "worker", 1), "sequence"),
    (APPROVED, to("WORKER_DONE", 2), "sequence"),
    (APPROVED, to("REJECTED"), "sequence review-report"),
]


def replayed(history, policy=POLICY):
    task = None
    for each in history:
        task = step(task, each, policy)
        assert not isinstance(task, list), task
    return task


def codes(history, last, policy=POLICY):
    outcome = step(replayed(history), last, policy)
    return {violation.code for violation in outcome} if isinstance(outcome, list) else set()


def test_the_table():
    assert [n for n, (history, last, wanted) in enumerate(CASES) if codes(history, last) != set(wanted.split())] == []


@pytest.mark.parametrize(
    ("least", "most", "state", "wanted"),
    [
        (3, 3, "APPROVED", {"iteration"}),
        (2, 2, "APPROVED", set()),
        (1, 1, "APPROVED", {"iteration"}),
        (3, 3, "NEEDS_FIX", set()),
    ],
)
def test_the_policys_rounds(least, most, state, wanted):
    assert codes(AGAIN, to(state, 2, Closed="R1-01"), replace(POLICY, min_rounds=least, max_rounds=most)) == wanted


def test_what_a_history_leaves():
    states = [replayed(each).state for each in (STARTED, DONE, SENT_BACK, APPROVED, [*APPROVED, to("CANCELLED")])]
    assert states == [State.IDLE, State.WORKER_DONE, State.NEEDS_FIX, State.APPROVED, State.CANCELLED]
    assert suspend(replayed(APPROVED)).state is State.CONFLICT
    task = replayed([*AGAIN, to("APPROVED", 2, Closed="R1-01")])
    assert [(each.is_open, each.answer) for each in task.findings] == [(False, "fixed"), (True, "")]
    assert [each.verdict.outcome for each in task.rounds] == ["NEEDS_FIX", "APPROVED"]
    assert step(None, entry("waive", "human", Task=None), POLICY) is None
    closed = [
        *READY,
        to("NEEDS_FIX", Finding="R1-01 minor a"),
        *submitted(2),
        *examined(2),
        to("NEEDS_FIX", 2, Closed="R1-01"),
    ]
    longer = replace(POLICY, max_rounds=3)
    assert step(replayed(closed, longer), to("WORKER_DONE", 3, Fixed="R1-01"), longer)[0].code == "findings"
