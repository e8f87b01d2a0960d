"""Histories written wholly by hand, each lacking one precondition of APPROVED and nothing else."""

import pytest

from tests.rig import sandbox
from tests.rig.forger import Forger


def two_rounds(base, tree):
    """A valid task, as named steps of (signer, trailers)."""
    steps = {"start": ("worker", {"Event": "start", "State": "IDLE", "Iteration": 0, "Goal": "g", "Milestone": "m"})}
    for number in (1, 2):
        common = {"Iteration": number, "Base-Tree": base, "Tree": tree}
        answer = {"Fixed": "R1-01"} if number == 2 else {}
        ruling = {"State": "NEEDS_FIX", "Finding": "R1-01 blocking wrong"}
        if number == 2:
            ruling = {"State": "APPROVED", "Closed": "R1-01", "Done": "M1"}
        steps |= {
            f"checkpoint {number}": ("worker", {"Event": "checkpoint", **common}),
            f"report {number}": ("worker", {"Event": "report", **common}),
            f"submission {number}": ("worker", {"Event": "transition", "State": "WORKER_DONE", **common, **answer}),
            f"check {number}": ("reviewer", {"Event": "check", "Check": "true", "Exit": 0, **common}),
            f"review {number}": ("reviewer", {"Event": "report", **common}),
            f"verdict {number}": ("reviewer", {"Event": "transition", **ruling, **common}),
        }
    return steps


def forge(repo, step="", change=None):
    """Write the task with one step changed, or left out if `change` is None. Returns the last entry."""
    repo.commit({"new.txt": "new\n"})
    forger, previous = Forger(repo), ""
    for name, (role, trailers) in two_rounds(*repo.git("rev-parse", "HEAD~^{tree}", "HEAD^{tree}").split()).items():
        if name != step or change is not None:
            trailers = {
                "Task": "forged",
                "Role": role,
                "Previous": previous,
                **trailers,
                **(change if name == step else {}),
            }
            previous = forger.entry(trailers.pop("signer", role), trailers)
    return previous


OTHER = "1" * 40
CASES = {
    "unsigned": ("signature", "verdict 2", {"signer": None}),
    "signed by a key outside the policy": ("signature", "verdict 2", {"signer": "stranger"}),
    "the worker claims the reviewer's role": ("role", "verdict 2", {"signer": "worker"}),
    "the worker approves in its own name": ("role", "verdict 2", {"signer": "worker", "Role": "worker"}),
    "the human approves": ("role", "verdict 2", {"signer": "human", "Role": "human"}),
    "the reviewer's key with another role": ("role", "verdict 2", {"Role": "human"}),
    "another previous entry": ("sequence", "verdict 2", {"Previous": OTHER}),
    "no previous entry": ("sequence", "verdict 2", {"Previous": None}),
    "the iteration of an earlier round": ("iteration", "verdict 2", {"Iteration": 1}),
    "only an earlier round's checkpoint": ("checkpoint", "checkpoint 2", None),
    "only an earlier round's report": ("worker-report", "report 2", None),
    "only an earlier round's review": ("review-report", "review 2", None),
    "a verdict on another snapshot": ("tree", "verdict 2", {"Tree": OTHER}),
    "a verdict on another base": ("tree", "verdict 2", {"Base-Tree": OTHER}),
    "a checkpoint of another snapshot": ("tree", "checkpoint 2", {"Tree": OTHER}),
    "a review of another snapshot": ("tree", "review 2", {"Tree": OTHER}),
    "only an earlier round's check": ("checks", "check 2", None),
    "a failed check": ("checks", "check 2", {"Exit": 1}),
    "another check than the policy's": ("checks", "check 2", {"Check": "echo fine"}),
    "an open blocking finding": ("findings", "verdict 2", {"Closed": None}),
    "a new blocking finding": ("findings", "verdict 2", {"Finding": "R2-01 blocking still wrong"}),
    "a milestone not ticked": ("milestones", "verdict 2", {"Done": None}),
}


def test_the_history_that_lacks_nothing_is_accepted(world):
    repo = world.project("--check", "true")
    forge(repo)
    assert repo.run("verify", "--json").json["violations"] == []
    repo.push()
    assert world.origin.head == repo.head


@pytest.mark.parametrize("case", sandbox.sample(CASES, 2))
def test_a_missing_precondition_is_named_and_the_push_refused(world, case):
    repo = world.project("--check", "true")
    code, step, change = CASES[case]
    approval = forge(repo, step, change)
    violations = repo.run("verify", "--json", exit=1).json["violations"]
    assert {(each["code"], each["entry"]) for each in violations} == {(code, approval)}
    assert f"{approval[:12]}  {code}:" in repo.push(exit=1).err
    assert repo.status("--task", "forged")["state"] == "WORKER_DONE"


@pytest.mark.parametrize("limits", [("--min-rounds", "3"), ("--max-rounds", "1")])
def test_an_approval_outside_the_round_limits_is_void(world, limits):
    repo = world.project("--check", "true", *limits)
    forge(repo)
    assert "iteration" in repo.run("verify", "--json", exit=1).codes
    repo.push(exit=1)


def test_the_cases_cover_all_eleven_preconditions():
    assert len({code for code, _, _ in CASES.values()}) == 11


def test_a_dismissed_forgery_covers_nothing_and_work_goes_on(repo):
    repo.submit({"new.txt": "new\n"})
    repo.commit()
    forged = Forger(repo).approval("worker")
    assert "void" in repo.status()["warnings"][0]
    assert "VOID (role, review-report)" in repo.run("log").out
    repo.run("dismiss", forged, "-m", "Mine.", exit=1)
    repo.human("dismiss", forged[:8], "-m", "Forged.")
    repo.run("verify")
    assert "which is WORKER_DONE" in repo.push(exit=1).err
    repo.reviewer("review", "approve", "-m", "Good.")
    repo.push()


def test_a_void_entry_shuts_the_gate_for_approved_work_too(repo):
    repo.land({"new.txt": "new\n"})
    Forger(repo).commit(None, "Hello\n")
    assert "the gate stays shut" in repo.push(exit=1).err


def test_a_valid_entry_cannot_be_dismissed(repo):
    repo.submit({"new.txt": "new\n"})
    repo.reviewer("review", "reject", "-m", "No.")
    rejection = repo.tip
    assert "only void or conflicting" in repo.human("dismiss", rejection, "-m", "Why not.", exit=1).err
    Forger(repo).entry("human", {"Event": "dismiss", "Role": "human", "Iteration": 0, "Dismisses": rejection})
    assert repo.run("verify", "--json", exit=1).codes == {"sequence"}
    assert repo.status()["state"] == "REJECTED"


@pytest.mark.parametrize("event", ["waive", "dismiss", "policy", "rollback"])
@pytest.mark.parametrize("claimed", ["worker", "human"])
def test_the_worker_cannot_sign_the_humans_events(repo, event, claimed):
    commit = repo.commit({"new.txt": "new\n"})
    Forger(repo).entry("worker", {"Event": event, "Role": claimed, "Iteration": 0, "Waived": commit})
    assert "role" in repo.run("verify", "--json", exit=1).codes
    repo.push(exit=1)
