"""Workflows with merges."""

from tests.gate.workflows import conflicted_merge, passes, refused, upstream_moves


@passes()
def a_clean_merge(repo):
    repo.edit(5, "ours").land()
    upstream_moves(repo)
    repo.git("merge", "origin/main")


@passes()
def a_merge_with_no_fast_forward(repo):
    repo.git("switch", "-c", "feature")
    repo.land({"new.txt": "new\n"})
    repo.sh("git switch main; git merge --no-ff feature")


@passes()
def an_octopus_merge(repo):
    for name in "abc":
        repo.git("switch", "-c", name, "main")
        repo.land({f"{name}.txt": name})
    repo.sh("git switch main; git merge --no-ff a b c")


@passes()
def an_approval_on_a_clean_merge(repo):
    repo.edit(5, "ours").land()
    upstream_moves(repo)
    repo.git("merge", "origin/main")
    repo.land({"new.txt": "new\n"})


@passes()
def upstream_merged_in_during_the_task(repo):
    repo.edit(5, "ours").commit()
    upstream_moves(repo)
    repo.git("merge", "origin/main")
    repo.submit({"new.txt": "new\n"})
    assert "the teammate's line" not in repo.run("diff").out
    repo.reviewer("review", "approve", "-m", "Good.")
    repo.run("commit", "-m", "All of it")


@passes()
def a_forges_squash_of_a_branch_that_merged_upstream(repo):
    repo.git("switch", "-c", "feature")
    repo.edit(5, "first").land()
    upstream_moves(repo)
    repo.git("merge", "origin/main")
    repo.edit(10, "second").land()
    repo.push()
    repo.sh("git switch main; git merge --ff-only origin/main; git merge --squash feature; git commit -m Squashed")


@refused("never submitted: side.txt")
def a_clean_merge_of_an_unreviewed_branch(repo):
    repo.git("switch", "-c", "side")
    repo.commit({"side.txt": "side\n"})
    repo.sh("git switch main; git merge --no-ff side")


@refused("differs from git's own in app.txt")
def merge_strategy_ours_drops_a_teammates_fix(repo):
    repo.land({"new.txt": "new\n"})
    upstream_moves(repo)
    repo.git("merge", "-s", "ours", "origin/main")


@refused()
def merge_strategy_ours_smuggles_history(repo):
    repo.git("switch", "-c", "side")
    repo.commit({"secret.txt": "hunter2\n"})
    repo.sh("git switch main; git merge -s ours side")


@refused("differs from git's own in evil.txt")
def an_evil_merge(repo):
    repo.land({"new.txt": "new\n"})
    upstream_moves(repo)
    repo.git("merge", "--no-commit", "origin/main")
    repo.commit({"evil.txt": "evil\n"})


@refused("conflicts were resolved without review: app.txt")
def a_conflicted_merge(repo):
    conflicted_merge(repo)
    repo.commit()


@passes()
def a_conflicted_merge_approved_after_its_commit(repo):
    conflicted_merge(repo)
    repo.commit()
    repo.submit()
    shown = repo.run("diff").out
    assert "differs from git's own merge" in shown
    assert "-<<<<<<<" in shown
    assert "+both" in shown
    repo.reviewer("review", "approve", "-m", "Good.")


@passes()
def a_conflicted_merge_approved_before_its_commit(repo):
    conflicted_merge(repo)
    repo.land()
    assert len(repo.git("log", "-1", "--format=%P").split()) == 2
    assert repo.git("status", "--porcelain") == ""


@passes()
def a_forges_squash_of_an_approved_conflicted_merge(repo):
    repo.git("switch", "-c", "feature")
    conflicted_merge(repo)
    repo.land()
    repo.push()
    repo.sh("git switch main; git merge --ff-only origin/main; git merge --squash feature; git commit -m Squashed")


@refused()
def an_approved_merge_resolved_another_way(repo):
    conflicted_merge(repo)
    repo.approve()
    repo.edit(5, "something else").commit()


@passes()
def a_conflicted_merge_waived(repo):
    conflicted_merge(repo)
    repo.commit()
    repo.human("waive", "-m", "I resolved it.")


@refused()
def a_merge_driver_in_the_workers_configuration(repo):
    repo.edit(5, "ours").land()
    upstream_moves(repo)
    repo.git("config", "merge.evil.driver", "echo evil > %A")
    repo.git("config", "merge.default", "evil")
    repo.git("merge", "origin/main")
    assert repo.read("app.txt") == "evil\n"


@refused("conflicts were resolved without review")
def a_merge_driver_in_the_tree(repo):
    repo.edit(5, "ours").land({".gitattributes": "* merge=union\n"})
    upstream_moves(repo, line=5)
    repo.git("merge", "origin/main")


@passes()
def a_diff_attribute_hides_nothing_and_blocks_nothing(repo):
    repo.edit(5, "backdoor").submit({".gitattributes": "* -diff\n", ".git/info/attributes": "* -diff\n"})
    assert "+backdoor" in repo.run("diff").out
    repo.reviewer("review", "approve", "-m", "Seen.")
    repo.run("commit", "-m", "Seen")
    upstream_moves(repo)
    repo.git("rebase", "origin/main")


@refused("needs a new approval")
def a_reverted_change_merged_back_from_a_side_branch(repo):
    base = repo.head
    approved = repo.edit(5, "ours").land()
    repo.push()
    repo.world.mate.sh("git pull -q; git revert --no-edit HEAD; git push")
    again = repo.git("commit-tree", "-p", base, "-m", "Again", f"{approved}^{{tree}}")
    repo.sh(f"git pull -q; git merge {again}")
    assert "ours" in repo.read("app.txt")


@refused()
def the_ledger_merged_into_the_code(repo):
    repo.run("sync")
    repo.git("merge", "--allow-unrelated-histories", "dual-claude")
