import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rig import sandbox
from tests.rig.forger import Forger
from tests.rig.world import World


def submitted_for_all(repo, *clones):
    task = repo.submit({"new.txt": "new\n"})
    repo.run("sync", "--snapshots")
    for clone in clones:
        clone.run("sync")
    return task


def test_a_reviewer_on_another_machine(world):
    repo = world.project("--check", "grep -q new new.txt")
    far = world.trusting_clone(repo, user="reviewer")
    repo.submit({"new.txt": "new\n"})
    repo.run("sync")
    assert "refs/gitproto" not in world.origin.git("for-each-ref")
    far.reviewer("sync")
    assert "sync --snapshots" in far.reviewer("review", "approve", "-m", "Unseen.", exit=1).err
    repo.run("sync", "--snapshots")
    far.reviewer("sync")
    assert "+new" in far.reviewer("diff").out
    far.reviewer("review", "approve", "-m", "Good.")
    repo.run("checkpoint")
    repo.run("sync")
    far.reviewer("sync")
    assert (
        far.git("log", "-1", "--format=%(trailers:key=Event,key=Role)", "dual-claude") == "Event: merge\nRole: reviewer"
    )
    repo.run("sync")
    repo.run("commit", "-m", "New")
    repo.push()


def test_a_teammates_worker_key_is_added_by_the_human(repo, world):
    mate = world.trusting_clone(repo, user="mate")
    assert "gitproto key add worker" in mate.run("start", "Work", exit=1).err
    repo.human("key", "add", "worker", f"{Forger(mate).key('worker')}.pub")
    repo.run("sync")
    mate.run("sync")
    mate.land({"new.txt": "new\n"})
    mate.push()


@pytest.mark.parametrize(("loser", "state"), [("approval", "REJECTED"), ("rejection", "APPROVED")])
def test_two_verdicts_leave_no_approval_until_the_human_dismisses_one(repo, world, loser, state):
    other = world.trusting_clone(repo)
    submitted_for_all(repo, other)
    repo.reviewer("review", "approve", "-m", "Good.")
    other.reviewer("review", "reject", "-m", "Bad.")
    verdicts = {"approval": repo.tip, "rejection": other.tip}
    repo.commit()
    other.run("sync")
    assert "conflict" in repo.run("sync").err
    assert repo.status()["state"] == "CONFLICT"
    assert {each["entry"] for each in repo.run("verify", "--json", exit=1).json["violations"]} == {*verdicts.values()}
    repo.push(exit=1)
    repo.human("dismiss", verdicts[loser], "-m", "The other one stands.")
    repo.run("verify")
    assert repo.status()["state"] == state
    repo.push(exit=0 if state == "APPROVED" else 1)


def test_a_void_entry_cannot_make_a_conflict_and_is_not_passed_on(repo, world):
    other = world.trusting_clone(repo)
    submitted_for_all(repo, other)
    forged = Forger(other).approval("worker")
    assert "was not pushed" in other.run("sync", exit=1).err
    other.push("--no-verify", "origin", "dual-claude")
    repo.reviewer("review", "reject", "-m", "Bad.")
    repo.run("sync", exit=1)
    assert repo.status()["state"] == "REJECTED"
    repo.human("dismiss", forged, "-m", "Forged.")
    repo.run("sync")


def test_a_retired_key_that_forks_from_before_its_removal_gains_nothing(repo, world):
    thief = world.trusting_clone(repo)
    repo.human("key", "retire", sandbox.key("reviewer"))
    repo.run("sync")
    task = thief.approve({"evil.txt": "evil\n"})
    approval = thief.tip
    thief.commit()
    world.origin.run("hook", "install", "--root", repo.root)
    assert f"{approval[:12]}  signature" in thief.run("sync", exit=1).err
    assert "does not take it" in thief.push("--no-verify", "origin", "dual-claude", exit=1).err
    thief.push("--no-verify", "--force", "origin", f"{approval}:refs/heads/dual-claude", exit=1)
    thief.push("--no-verify", exit=1)
    assert thief.status("--task", task)["state"] == "WORKER_DONE"


def test_an_approval_beside_a_stricter_policy_must_satisfy_it(repo, world):
    other = world.trusting_clone(repo)
    other.approve({"new.txt": "new\n"})
    repo.human("policy", "set", "--check", "true")
    repo.run("sync")
    assert other.run("sync", "--json", exit=1).codes == {"checks"}


def test_policy_changes_on_both_sides_are_refused_with_the_way_out(repo, world):
    other = world.trusting_clone(repo)
    repo.human("policy", "set", "--max-rounds", "4")
    other.human("policy", "set", "--max-rounds", "5")
    repo.run("sync")
    tip = other.tip
    assert f"gitproto trust {repo.root} --replace" in other.run("sync", exit=1).err
    assert (other.tip, other.run("policy", "show", "--json").json["max_rounds"]) == (tip, 5)
    other.run("trust", repo.root, "--replace", answers={"Type": "replace"})
    assert other.tip == repo.tip


def test_a_remote_that_lost_entries_gets_them_back(repo, world):
    repo.approve({"new.txt": "new\n"})
    repo.run("sync")
    world.origin.git("branch", "-f", "dual-claude", repo.root)
    assert repo.run("sync", "--json").json["sent"] == 7
    assert world.origin.tip == repo.tip


def test_clones_that_sync_at_once_all_get_through(repo, world):
    clones = [repo, *(world.trusting_clone(repo) for _ in range(3))]
    for number, clone in enumerate(clones):
        clone.run("start", f"Task {number}")
    running = [clone.spawn("sync") for clone in clones]
    assert [(ran.status, ran.err) for ran in (process.finish() for process in running)] == [(0, "")] * 4
    assert world.origin.run("verify", "--root", repo.root, "--json").json["tasks"] == 4


ACTIONS = ["sync", "sync", "sync", "checkpoint", "own task", "approve", "needs-fix", "submit", "cancel", "dismiss"]


def act(clone, action, task):
    """The rules may refuse any of these; what matters is that the clones agree afterwards."""
    if action == "sync":
        clone.run("sync", "--snapshots")
    elif action == "own task":
        clone.run("start", "Mine", exit=None)
    elif action in ("approve", "needs-fix"):
        clone.reviewer("review", action, "-m", f"From {clone.path.name}.", "--task", task, exit=None)
    elif action == "dismiss":
        for violation in clone.run("verify", "--json", exit=None).json["violations"][:1]:
            clone.human("dismiss", violation["entry"], "-m", "The other one stands.")
    else:
        clone.write({"new.txt": clone.tip})
        clone.human(action, "-m", f"From {clone.path.name}.", "--task", task, exit=None)


@settings(max_examples=sandbox.quick_or_thorough(2, 12))
@given(
    st.lists(st.tuples(st.integers(0, 2), st.sampled_from(ACTIONS)), min_size=8, max_size=18), st.permutations(range(3))
)
def test_three_clones_reach_one_state_in_any_order(tmp_path_factory, steps, order):
    world = World(tmp_path_factory.mktemp("clones"))
    repo = world.project()
    clones = [repo, world.trusting_clone(repo), world.trusting_clone(repo)]
    task = submitted_for_all(*clones)
    for number, action in steps:
        act(clones[number], action, task)
    written = {entry for clone in clones for entry in clone.git("rev-list", "dual-claude").split()}
    # The same entries, joined in another order by way of another remote.
    mirror = world.empty("mirror.git", "--bare")
    witness = world.clone(user="first")
    witness.run("trust", repo.root)
    for number in reversed(order):
        mirror.git("fetch", clones[number].path, "+dual-claude:dual-claude")
        witness.run("sync", mirror.path)
    for number in (*order, *order):
        clones[number].run("sync")
    assert len({clone.tip for clone in clones}) == 1
    assert written <= set(repo.git("rev-list", "dual-claude").split())
    views = []
    for clone in (*clones, witness, world.trusting_clone(repo)):
        status, violations = clone.status("--task", task), clone.run("verify", "--json", exit=None).json["violations"]
        assert {violation["code"] for violation in violations} <= {"conflict"}
        assert bool(violations) == (status["state"] == "CONFLICT")
        views.append((status["state"], status["round"], status["review_report"], violations))
    assert views == views[:1] * 5
