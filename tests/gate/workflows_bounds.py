"""Workflows at the bounds of the search for a grant. Past a bound the gate refuses."""

from tests.gate.workflows import CLIENT, conflicted_merge, passes, refused, upstream_moves
from tests.rig.forger import Forger


def waive_by_id(repo, commit, **trailers):
    Forger(repo).entry("human", {"Event": "waive", "Role": "human", "Iteration": 0, "Waived": commit, **trailers})


@passes(gates=CLIENT)
def a_run_whose_first_commits_were_waived(repo):
    for version in "12":
        waive_by_id(repo, repo.edit(5, version).commit())
    repo.approve(dict.fromkeys("abcd", "new"))
    for name in "abc":
        repo.sh(f"git add {name}; git commit -qm Part")
        waive_by_id(repo, repo.head)
    repo.commit()


@passes(gates=CLIENT)
def a_stack_rebased_after_hundreds_of_waivers_of_its_second_file(repo):
    repo.land({"first.txt": "first\n"})
    repo.edit(5, "ours").land()
    for number in range(256):
        waive_by_id(repo, f"{number + 1:040}", Touches="app.txt")
    upstream_moves(repo)
    repo.git("rebase", "origin/main")


def an_approval_above_unreviewed_commits(repo, number):
    approved = repo.edit(5, "ours").land()
    repo.sh(f"git reset --hard origin/main; for n in $(seq {number}); do touch $n; git add $n; git commit -m $n; done")
    repo.git("cherry-pick", approved)


@refused("7 commits", gates=CLIENT)
def a_rebased_approval_is_still_sought_above_seven_unreviewed_commits(repo):
    an_approval_above_unreviewed_commits(repo, 7)


@refused("9 commits", gates=CLIENT)
def it_is_not_sought_above_eight(repo):
    an_approval_above_unreviewed_commits(repo, 8)


@passes(gates=CLIENT)
def a_squash_of_an_approved_merge_of_such_a_squash(repo):
    conflicted_merge(repo)
    repo.land()
    repo.sh("git reset -q --soft origin/main; git commit -qm Squashed")
    repo.world.mate.edit(5, "theirs again").publish()
    repo.sh("git fetch -q; git merge origin/main || git checkout --ours app.txt")
    repo.edit(5, "all three").land()
    repo.sh("git reset -q --soft origin/main; git commit -qm 'Squashed again'")


@refused("parents are not both covered", gates=CLIENT)
def an_approved_merge_vouches_for_its_own_parent(repo):
    """The worker calls its commit a merge of itself, so that the reviewer is shown no difference."""
    base, evil = repo.head, repo.commit({"evil.txt": "evil\n"})
    task, forger, previous = repo.run("start", "Merge", "--json").json["task"], Forger(repo), repo.tip
    tree = repo.git("rev-parse", "HEAD^{tree}")
    common = {"Task": task, "Role": "worker", "Iteration": 1, "Base-Tree": tree, "Tree": tree}
    submission = {"Event": "transition", "State": "WORKER_DONE", "Base-Commit": [base, evil], "Touches": "evil.txt"}
    for trailers in ({"Event": "checkpoint"}, {"Event": "report"}, submission):
        previous = forger.entry("worker", common | trailers | {"Previous": previous})
    repo.reviewer("review", "approve", "-m", "It adds nothing to git's own merge.")
