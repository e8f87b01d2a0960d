"""Workflows at the edges of the rules: a lying index, reverts on two sides, squashed merges, a long search."""

import sqlite3
from contextlib import closing

from tests.gate.workflows import CLIENT, passes, refused, upstream_moves
from tests.rig.forger import Forger


def tell_index(repo, *statements):
    repo.run("status")
    [file] = repo.home.glob(".local/state/gitproto/clones/*/index-*.sqlite")
    with closing(sqlite3.connect(file)) as index, index:
        for statement in statements:
            index.execute(statement)


def reverted_upstream(repo):
    """Returns a second commit with the approved change, on the old base."""
    base, approved = repo.head, repo.edit(5, "ours").land()
    repo.push()
    repo.world.mate.sh("git pull -q; git revert --no-edit HEAD; git push")
    repo.git("pull")
    return repo.git("commit-tree", "-p", base, "-m", "Again", f"{approved}^{{tree}}")


def approved_merge_of_an_unreviewed_side(repo):
    repo.git("update-ref", "refs/remotes/origin/side", repo.commit({"evil.txt": "evil\n"}))
    repo.git("reset", "--hard", "origin/main")
    repo.world.mate.publish({"theirs.txt": "theirs\n"})
    repo.sh("git pull -q; git merge --no-ff --no-commit origin/side")
    repo.land({"extra.txt": "extra\n"})
    repo.git("reset", "--soft", "origin/main")


@refused("shallow clone lacks", gates=CLIENT)
def a_shallow_cut_hides_an_unreviewed_commit(repo):
    repo.commit({"evil.txt": "evil\n"})
    repo.human("waive", repo.commit({"typo.txt": "x"}), "-m", "Only this one.")
    repo.write({".git/shallow": f"{repo.head}\n"})
    return "origin", "HEAD:refs/heads/feature"


@refused(gates=CLIENT)
def the_index_says_that_a_cancelled_approval_stands(repo):
    repo.land({"new.txt": "new\n"})
    repo.human("cancel", "-m", "No.")
    task = repo.status()["task"]
    tell_index(repo, f"INSERT INTO labels VALUES ('grant', 1, '{task}'), ('grant', 2, 'nothing')")


@refused(gates=CLIENT)
def the_index_says_that_the_workers_entries_are_waivers(repo):
    waiver = {"Role": "worker", "Iteration": 0, "Waived": repo.commit({"evil.txt": "evil\n"})}
    valid, void = (Forger(repo).entry("worker", waiver | {"Event": event}) for event in ("rollback-request", "waive"))
    labels = f"('commit:{repo.head}', 1, '{valid}'), ('commit:{repo.head}', 2, '{void}')"
    tell_index(repo, f"INSERT INTO labels VALUES {labels}", "DELETE FROM violations", "UPDATE entries SET is_void = 0")


@passes()
def a_rebase_after_many_waivers_of_the_same_file(repo):
    repo.edit(5, "ours").land()
    repo.git("switch", "-c", "other", "origin/main")
    for number in range(17):
        repo.human("waive", repo.edit(15, str(number)).commit(), "-m", "Mine.")
    upstream_moves(repo)
    repo.git("rebase", "origin/main", "main")


@refused()
def a_squash_over_a_cancelled_approval_between_two_waived_commits(repo):
    repo.land({"first.txt": "x"})
    repo.commit({"mine.txt": "x"})
    repo.human("waive", "-m", "For now.")
    repo.land({"withdrawn.txt": "x"})
    repo.commit({"mine-too.txt": "x"})
    commits = repo.git("rev-list", "-3", "HEAD").split()
    rows = [
        " ".join(repo.git("rev-parse", c, f"{c}^^{{tree}}", f"{c}^{{tree}}", f"{c}^").split()) for c in commits[::2]
    ]
    Forger(repo).entry("human", {"Event": "waive", "Role": "human", "Iteration": 0, "Waived": rows})
    repo.human("cancel", "-m", "No.")
    repo.git("reset", "--soft", "origin/main")
    repo.commit()


@refused("parents are not both covered", gates=("client", "server"))
def a_squash_of_an_approved_merge_of_an_unreviewed_side(repo):
    approved_merge_of_an_unreviewed_side(repo)
    repo.commit()


@refused()
def a_squash_of_that_merge_in_ci(repo):
    approved_merge_of_an_unreviewed_side(repo)
    repo.commit()


@refused()
def an_approved_merge_replayed_where_its_first_parent_is_not(repo):
    approved_merge_of_an_unreviewed_side(repo)
    repo.git("rm", "-f", "evil.txt")
    repo.git("reset", "--soft", "origin/main^")
    repo.commit()
    return "origin", "HEAD:refs/heads/feature"


@passes()
def a_reverted_change_merged_back_with_a_waiver(repo):
    repo.git("merge", reverted_upstream(repo))
    repo.human("waive", "-m", "I want it back.")


@passes()
def a_reverted_change_merged_back_with_an_approval(repo):
    repo.git("merge", "--no-commit", reverted_upstream(repo))
    repo.land()


@passes()
def a_change_that_landed_on_two_sides_is_merged(repo):
    base, approved = repo.head, repo.edit(5, "ours").land()
    repo.git("merge", repo.git("commit-tree", "-p", base, "-m", "Again", f"{approved}^{{tree}}"))


@passes()
def a_change_that_was_reverted_on_two_sides_is_merged(repo):
    repo.git("switch", "--detach", reverted_upstream(repo))
    repo.git("revert", "--no-edit", "HEAD")
    repo.human("waive", side := repo.head, "-m", "Not here either.")
    repo.sh(f"git switch main; git merge {side}")


@passes()
def approved_after_upstream_had_reverted_it_and_then_rebased(repo):
    repo.world.mate.edit(5, "ours").publish()
    repo.world.mate.sh("git revert --no-edit HEAD; git push")
    repo.git("pull")
    repo.land({"first.txt": "first\n"})
    repo.edit(5, "ours").land()
    upstream_moves(repo)
    repo.git("rebase", "--reapply-cherry-picks", "origin/main")


@refused()
def an_empty_commit_after_an_approval_has_landed(repo):
    repo.edit(5, "ours").land()
    repo.push()
    repo.git("commit", "--allow-empty", "-m", "Anything can be written here")


@passes()
def a_stack_squashed_and_then_rebased(repo):
    repo.edit(5, "first").land()
    repo.edit(10, "second").land()
    repo.git("reset", "--soft", "origin/main")
    repo.commit()
    upstream_moves(repo)
    repo.git("rebase", "origin/main")


@refused("needs a new approval")
def a_squashed_stack_reverted_and_brought_back(repo):
    repo.edit(5, "first").land()
    repo.edit(10, "second").land()
    repo.git("reset", "--soft", "origin/main")
    squashed = repo.commit()
    repo.push()
    repo.world.mate.sh("git pull -q; git revert --no-edit HEAD; git push")
    repo.sh(f"git pull -q; git cherry-pick {squashed}")


@passes(needs_snapshots=True)
def a_squash_of_approvals_with_a_rebase_and_another_branchs_between_them(repo):
    repo.edit(5, "first").land()
    repo.git("switch", "-c", "other", "origin/main")
    repo.edit(15, "elsewhere").land()
    upstream_moves(repo)
    repo.git("rebase", "origin/main", "main")
    repo.edit(10, "second").land()
    repo.git("reset", "--soft", "origin/main")
    repo.commit()
