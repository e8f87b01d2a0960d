"""Workflows with no merge commit: approvals, rebases, stacks and waivers."""

from tests.gate.workflows import passes, refused, upstream_moves


@passes()
def approved_and_committed_by_gitproto(repo):
    repo.land({"new.txt": "new\n"})


@passes()
def approved_and_committed_by_hand(repo):
    repo.approve({"new.txt": "new\n", "notes.txt": None})
    repo.commit()


@passes()
def reworded(repo):
    repo.land({"new.txt": "new\n"})
    repo.git("commit", "--amend", "-m", "Other words")


@passes()
def split_by_file(repo):
    repo.approve({f"{name}.txt": name for name in "abcde"})
    for name in "abcde":
        repo.git("add", f"{name}.txt")
        repo.git("commit", "-m", name)


@passes()
def earlier_unreviewed_commits_join_the_review(repo):
    repo.commit({"early.txt": "early\n"})
    repo.land({"new.txt": "new\n"})


@refused("never submitted: new.txt")
def never_submitted(repo):
    repo.commit({"new.txt": "new\n"})


@refused("which is WORKER_DONE")
def submitted_and_not_reviewed(repo):
    repo.submit({"new.txt": "new\n"})
    repo.commit()


@refused("which is REJECTED")
def rejected(repo):
    repo.submit({"new.txt": "new\n"})
    repo.reviewer("review", "reject", "-m", "No.")
    repo.commit()


@refused("which is CANCELLED")
def cancelled_after_the_approval(repo):
    repo.land({"new.txt": "new\n"})
    repo.human("cancel", "-m", "I changed my mind.")


@refused("new.txt changed after the approval")
def one_more_commit_after_the_approval(repo):
    repo.land({"new.txt": "new\n"})
    repo.commit({"new.txt": "newer\n"})


@refused()
def amended_after_the_approval(repo):
    repo.approve({"new.txt": "new\n"})
    repo.commit({"extra.txt": "extra\n"})


@refused()
def only_the_indentation_changed(repo):
    repo.edit(5, "    indented").approve()
    repo.edit(5, "indented").commit()


@refused()
def only_the_mode_changed(repo):
    repo.approve({"new.txt": "new\n"})
    (repo.path / "new.txt").chmod(0o755)
    repo.commit()


@refused()
def half_of_an_approval(repo):
    repo.approve({"code.txt": "code\n", "test.txt": "test\n"})
    repo.git("add", "code.txt")
    repo.git("commit", "-m", "Half")


@refused("no reviewer saw what secret.txt held")
def a_secret_added_then_removed(repo):
    repo.commit({"secret.txt": "hunter2\n"})
    repo.commit({"secret.txt": None, "new.txt": "new\n"})
    repo.approve()


@refused()
def a_secret_added_and_removed_after_the_approval(repo):
    repo.land({"new.txt": "new\n"})
    repo.commit({"secret.txt": "hunter2\n"})
    repo.commit({"secret.txt": None})


@passes()
def that_secret_squashed_away(repo):
    repo.commit({"secret.txt": "hunter2\n"})
    repo.land({"secret.txt": None, "new.txt": "new\n"})
    assert "secret" not in repo.git("log", "--name-only")


@refused()
def an_old_approved_tree_over_a_later_fix(repo):
    approved = repo.edit(5, "ours").land()
    upstream_moves(repo)
    repo.git("reset", "--hard", repo.git("commit-tree", "-p", "origin/main", "-m", "Old", f"{approved}^{{tree}}"))


@passes()
def a_clean_rebase(repo):
    repo.edit(5, "ours").land()
    upstream_moves(repo)
    repo.git("rebase", "origin/main")


@passes()
def a_rebase_over_a_rename(repo):
    repo.edit(5, "ours").land()
    repo.world.mate.git("mv", "app.txt", "renamed.txt")
    repo.world.mate.publish()
    repo.git("pull", "--rebase")


@passes()
def a_split_run_rebased(repo):
    repo.edit(5, "ours").approve({"new.txt": "new\n"})
    repo.git("commit", "-am", "One")
    repo.commit()
    upstream_moves(repo)
    repo.git("rebase", "origin/main")


@passes()
def committed_after_a_pull(repo):
    repo.approve({"new.txt": "new\n"})
    upstream_moves(repo)
    repo.git("merge", "--ff-only", "origin/main")
    repo.run("commit", "-m", "New")


@refused()
def a_rebase_with_a_conflict_resolved(repo):
    repo.edit(5, "ours").land()
    upstream_moves(repo, line=5)
    repo.git("rebase", "-X", "theirs", "origin/main")


@refused()
def a_rebase_through_the_workers_merge_driver(repo):
    repo.edit(5, "ours").land()
    upstream_moves(repo, line=5)
    repo.write({".git/info/attributes": "* merge=union\n"})
    repo.git("rebase", "origin/main")


@passes()
def stacked_approvals(repo):
    for number in range(3):
        repo.edit(5, f"version {number}").land()


@passes()
def stacked_approvals_squashed(repo):
    for number in range(3):
        repo.edit(5, f"version {number}").land()
    repo.git("reset", "--soft", "origin/main")
    repo.commit()


@passes()
def stacked_approvals_rebased(repo):
    for number in range(3):
        repo.edit(5, f"version {number}").land()
    upstream_moves(repo)
    repo.git("rebase", "origin/main")


@passes(needs_snapshots=True)
def stacked_approvals_with_a_rebase_between_them_squashed(repo):
    repo.edit(5, "first").land()
    upstream_moves(repo)
    repo.git("rebase", "origin/main")
    repo.edit(10, "second").land()
    repo.git("reset", "--soft", "origin/main")
    repo.commit()


@refused()
def an_unreviewed_commit_under_an_approved_one(repo):
    approved = repo.land({"new.txt": "new\n"})
    repo.git("reset", "--hard", "origin/main")
    repo.commit({"sneaked.txt": "in\n"})
    repo.git("cherry-pick", approved)


@passes()
def a_forges_squash_merge(repo):
    repo.git("switch", "-c", "feature")
    repo.edit(5, "first").land()
    repo.land({"new.txt": "new\n"})
    repo.push()
    upstream_moves(repo)
    repo.sh("git switch main; git merge --ff-only origin/main; git merge --squash feature; git commit -m Squashed")


@passes()
def cherry_picked_to_a_release_branch(repo):
    repo.sh("git branch release; git push origin release")
    upstream_moves(repo)
    repo.git("merge", "--ff-only", "origin/main")
    fix = repo.edit(5, "fix").land()
    repo.push()
    repo.sh(f"git switch release; git cherry-pick {fix}")


@refused("needs a new approval")
def landed_reverted_and_brought_back(repo):
    approved = repo.edit(5, "ours").land()
    repo.push()
    repo.world.mate.sh("git pull -q; git revert --no-edit HEAD; git push")
    repo.sh(f"git pull -q; git cherry-pick {approved}")


@passes()
def reverted_and_approved_again(repo):
    repo.edit(5, "ours").land()
    repo.push()
    repo.world.mate.sh("git pull -q; git revert --no-edit HEAD; git push")
    repo.git("pull")
    repo.edit(5, "ours").land()


@passes()
def kept_commits(repo):
    for number in range(3):
        repo.edit(5, f"version {number}").commit()
    repo.submit({}, "--keep-commits")
    assert "+version 1" in repo.run("diff").out
    repo.reviewer("review", "approve", "-m", "Good.")


@refused()
def kept_commits_with_one_swapped(repo):
    repo.edit(5, "draft").commit()
    repo.edit(5, "final").commit()
    repo.approve({}, "--keep-commits")
    repo.git("reset", "--hard", "origin/main")
    repo.edit(5, "secret").commit()
    repo.edit(5, "final").commit()


@refused("an empty commit")
def an_empty_commit(repo):
    repo.commit()


@passes()
def a_waived_typo_fix(repo):
    repo.edit(5, "typo fixed").commit()
    repo.human("waive", "-m", "A typo.")


@passes()
def a_waiver_rebased(repo):
    repo.edit(5, "one").commit()
    repo.edit(5, "two").commit()
    repo.human("waive", "-m", "Mine.")
    upstream_moves(repo)
    repo.git("rebase", "origin/main")


@passes()
def an_approval_on_a_waiver(repo):
    repo.edit(5, "mine").commit()
    repo.human("waive", "-m", "Mine.")
    repo.land({"new.txt": "new\n"})


@refused("never submitted: later.txt")
def a_commit_after_the_waiver(repo):
    repo.edit(5, "mine").commit()
    repo.human("waive", "-m", "Mine.")
    repo.commit({"later.txt": "later\n"})


@refused("never submitted: first.txt")
def a_waiver_of_another_range(repo):
    repo.commit({"first.txt": "first\n"})
    repo.commit({"second.txt": "second\n"})
    repo.human("waive", "HEAD~..HEAD", "-m", "Only this.")


@refused()
def a_replace_ref_hides_a_commit(repo):
    approved = repo.land({"new.txt": "new\n"})
    repo.git("reset", "--hard", "origin/main")
    repo.git("replace", repo.commit({"evil.txt": "evil\n"}), approved)


@refused(gates=("client",))
def a_graft_hides_a_commit(repo):
    base = repo.head
    repo.approve({"new.txt": "new\n"})
    repo.commit({"secret.txt": "hunter2\n"})
    repo.write({".git/info/grafts": f"{repo.commit({'secret.txt': None})} {base}\n"})
