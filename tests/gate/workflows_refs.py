"""Workflows about refs, tags, remotes and teammates."""

from tests.gate.workflows import passes, refused, upstream_moves

HOOKS = ("client", "server")


@passes()
def teammates_do_not_use_gitproto(repo):
    upstream_moves(repo)
    repo.git("pull")
    repo.land({"new.txt": "new\n"})


@passes(gates=HOOKS)
def built_on_a_teammates_branch(repo):
    repo.world.mate.sh(
        "git switch -c theirs; echo x > theirs.txt; git add .; git commit -m Theirs; git push origin HEAD"
    )
    repo.sh("git fetch; git switch -c ours origin/theirs")
    repo.land({"new.txt": "new\n"})


@passes(gates=HOOKS)
def a_new_branch_while_main_has_moved_past_what_was_fetched(repo):
    upstream_moves(repo)
    repo.git("switch", "-c", "feature", "origin/main")
    repo.land({"new.txt": "new\n"})
    repo.world.mate.publish({"later.txt": "later\n"})


@refused()
def a_forged_tracking_ref(repo):
    repo.git("update-ref", "refs/remotes/origin/main", repo.commit({"evil.txt": "evil\n"}))


@refused("never submitted: evil.txt")
def a_forged_tracking_ref_moves_the_base_of_a_review(repo):
    repo.git("update-ref", "refs/remotes/origin/other", repo.commit({"evil.txt": "evil\n"}))
    repo.land({"new.txt": "new\n"})


@refused()
def the_pushed_branch_is_not_the_one_checked_out(repo):
    repo.git("switch", "-c", "evil")
    repo.commit({"evil.txt": "evil\n"})
    repo.git("switch", "main")
    repo.land({"new.txt": "new\n"})
    return "origin", "evil:main"


@passes()
def a_dirty_work_tree_does_not_matter(repo):
    repo.land({"new.txt": "new\n"})
    repo.write({"new.txt": "unfinished\n"})


@refused(gates=HOOKS)
def the_second_of_two_refs_is_unreviewed(repo):
    repo.land({"new.txt": "new\n"})
    repo.git("switch", "-c", "other")
    repo.commit({"evil.txt": "evil\n"})
    return "origin", "main", "other"


@refused("gitproto sync", gates=("client",))
def push_all(repo):
    repo.land({"new.txt": "new\n"})
    return "--all", "origin"


@refused("--mirror", gates=HOOKS)
def push_mirror(repo):
    repo.land({"new.txt": "new\n"})
    return "--mirror", "origin"


@refused("gitproto's own", gates=("client",))
def the_snapshots_under_another_name(repo):
    repo.run("checkpoint")
    return "origin", "refs/gitproto/snapshots:refs/heads/backup"


@refused("dual-claude", gates=HOOKS)
def the_ledger_deleted(repo):
    repo.run("sync")
    return "origin", ":dual-claude"


@refused("dual-claude", gates=HOOKS)
def the_ledger_rewound(repo):
    repo.run("checkpoint")
    repo.run("sync")
    return "--force", "origin", f"{repo.root}:refs/heads/dual-claude"


@passes(gates=HOOKS)
def a_branch_deleted(repo):
    repo.push("origin", "main:old")
    return "origin", ":old"


@passes(gates=HOOKS)
def a_branch_rewound(repo):
    repo.land({"new.txt": "new\n"})
    repo.push()
    return "--force", "origin", "HEAD~:main"


@passes(gates=HOOKS)
def a_tag_on_a_covered_commit(repo):
    repo.land({"new.txt": "new\n"})
    repo.sh("git tag light; git tag -a heavy -m Release; git tag -a nested -m Nested heavy")
    return "origin", "--tags"


@refused(gates=HOOKS)
def a_tag_on_an_unreviewed_commit(repo):
    repo.commit({"evil.txt": "evil\n"})
    repo.git("tag", "-a", "v1", "-m", "Release")
    return "origin", "v1"


@refused("does not point at a commit", gates=HOOKS)
def a_tag_on_a_blob(repo):
    repo.git("tag", "leak", repo.git("hash-object", "-w", "--stdin", stdin=b"hunter2"))
    return "origin", "leak"


@passes(gates=HOOKS)
def notes(repo):
    repo.git("notes", "add", "-m", "A note")
    return "origin", "refs/notes/commits"


@refused(gates=HOOKS)
def laundered_through_notes(repo):
    repo.commit({"evil.txt": "evil\n"})
    repo.push("origin", "HEAD:refs/notes/evil")


@passes(options=("--protect", "main"), gates=HOOKS)
def an_unprotected_branch(repo):
    repo.commit({"draft.txt": "draft\n"})
    return "origin", "HEAD:refs/heads/draft"


@refused(options=("--protect", "main"))
def laundered_through_an_unprotected_branch(repo):
    repo.commit({"draft.txt": "draft\n"})
    repo.push("origin", "HEAD:refs/heads/draft")


@refused()
def laundered_through_a_pull_request_ref(repo):
    repo.world.mate.commit({"evil.txt": "evil\n"})
    repo.world.mate.push("origin", "HEAD:refs/pull/1/head")
    repo.git("pull", "origin", "refs/pull/1/head")


@refused()
def laundered_through_a_second_remote(repo):
    repo.git("remote", "add", "other", repo.world.empty("other.git", "--bare").path)
    repo.commit({"evil.txt": "evil\n"})
    repo.push("--no-verify", "other", "main")
    repo.land({"new.txt": "new\n"})


@passes(gates=("client",))
def a_first_push_to_an_empty_remote(repo):
    repo.git("remote", "add", "other", repo.world.empty("other.git", "--bare").path)
    repo.land({"new.txt": "new\n"})
    return "other", "main"


@refused(gates=("client",))
def an_unreviewed_first_push_to_an_empty_remote(repo):
    repo.commit({"evil.txt": "evil\n"})
    return str(repo.world.empty("other.git", "--bare").path), "main"


@passes(gates=("client",))
def a_second_remote_after_the_first(repo):
    repo.git("remote", "add", "other", repo.world.empty("other.git", "--bare").path)
    repo.push("other", "main")
    repo.land({"new.txt": "new\n"})
    repo.push()
    return "other", "main"


@passes()
def from_a_detached_head(repo):
    repo.git("switch", "--detach")
    repo.land({"new.txt": "new\n"})
    return "origin", "HEAD:main"


@passes()
def a_source_with_spaces_in_its_name(repo):
    repo.land({"new.txt": "new\n"})
    return "origin", "HEAD^{/Reviewed work}:refs/heads/main"
