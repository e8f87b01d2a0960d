"""A task from start to push, through the command line."""

import time

from tests.rig.forger import Forger


def test_two_rounds_with_findings_and_milestones(world):
    repo = world.project("--check", "grep -q fixed app.txt")
    repo.run("start", "Fix the login", "--milestone", "Fix it", "--milestone", "Test it")
    repo.edit(1, "attempt").run("submit", "-m", "First try.")
    raised = ["--blocking", "app.txt:1 not fixed", "--blocking", "no test", "--minor", "a typo"]
    repo.reviewer("review", "needs-fix", "-m", "Not yet.", *raised, "--done", "m1")
    status = repo.status()
    assert (status["state"], status["round"], status["turn"]) == ("NEEDS_FIX", 1, "worker")
    assert [finding["id"] for finding in status["findings"]] == ["R1-01", "R1-02", "R1-03"]
    assert (status["review_report"], status["checks"][0]["exit"]) == ("Not yet.", "1")

    repo.edit(1, "fixed")
    assert "R1-02 needs" in repo.run("submit", "-m", "Second.", "--fixed", "R1-01", exit=1).err
    repo.run("submit", "-m", "Second.", "--fixed", "r1-01", "--dispute", "R1-02=it is tested")
    assert "disputed: it is tested" in repo.run("status").out
    assert "-attempt\n+fixed" in repo.run("diff", "--since-last-round").out
    assert "-line 1\n+fixed" in repo.run("diff").out
    assert repo.reviewer("review", "approve", "-m", "Good.", "--json", exit=1).codes == {"findings", "milestones"}
    repo.reviewer("review", "approve", "-m", "Good.", "--close", "R1-01,R1-02", "--done", "M2")
    assert repo.status()["next"] == "gitproto commit -m MESSAGE"
    repo.run("commit", "-m", "Fix the login")
    assert repo.status()["next"].startswith("git push")
    repo.push()

    assert world.origin.git("show", "main:app.txt").startswith("fixed")
    assert [line["state"] for line in repo.run("log", "--json").json] == [None, "IDLE", "NEEDS_FIX", "APPROVED"]
    assert repo.git("log", "-1", "--format=%s", "dual-claude") == f"{status['task']}: APPROVED in round 2"
    assert world.origin.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


def test_stock_git_accepts_every_entry(repo):
    repo.land({"new.txt": "新\n"})
    repo.human("cancel", "-m", "因为")
    (signers := repo.world.folder / "signers").write_text(repo.run("signers").out)
    git = ("-c", f"gpg.ssh.allowedSignersFile={signers}")
    repo.git(*git, "verify-commit", *repo.git("rev-list", "dual-claude").split())
    rows = repo.git(*git, "log", "--format=%G? %GS %(trailers:key=Role,valueonly,separator=%x2C)", "dual-claude")
    assert set(rows.split("\n")) == {f"G {role} {role}" for role in ("worker", "reviewer", "human")}
    repo.git("fsck", "--strict")


def test_the_last_round_cannot_end_in_needs_fix(world):
    repo = world.project("--max-rounds", "1")
    repo.submit({"new.txt": "new\n"})
    assert "is the last" in repo.reviewer("review", "needs-fix", "-m", "Again.", exit=1).err
    assert repo.status()["state"] == "WORKER_DONE"


def test_no_approval_before_the_least_number_of_rounds(world):
    repo = world.project("--min-rounds", "2")
    repo.submit({"new.txt": "new\n"})
    assert repo.reviewer("review", "approve", "-m", "Good.", "--json", exit=1).codes == {"iteration"}
    repo.reviewer("review", "needs-fix", "-m", "Look again.")
    repo.run("submit", "-m", "Looked.")
    repo.reviewer("review", "approve", "-m", "Good.")


def test_starting_over_sheds_no_blocking_finding(repo):
    repo.submit({"new.txt": "new\n"})
    repo.reviewer("review", "reject", "-m", "No.", "--blocking", "unsafe", "--minor", "ugly")
    repo.git("switch", "-c", "fresh-start")
    assert [each["text"] for each in repo.run("start", "Again", "--json").json["findings"]] == ["unsafe"]
    repo.run("submit", "-m", "Same.", exit=1)
    repo.run("submit", "-m", "Same.", "--fixed", "R1-01")
    assert (
        repo.reviewer("review", "needs-fix", "-m", "No.", "--blocking", "x", "--json").json["findings"][0]["id"]
        == "R1-02"
    )


def test_commands_out_of_turn_change_nothing(repo):
    for command in (["submit"], ["review", "approve"], ["commit"], ["cancel"]):
        assert "no task was started" in repo.reviewer(*command, "-m", "Text.", exit=1).err
    repo.run("start", "Work")
    tip = repo.tip
    assert "still open" in repo.run("start", "More", exit=1).err
    assert "nothing has changed" in repo.run("submit", "-m", "Done.", exit=1).err
    assert "does not await a verdict" in repo.reviewer("review", "approve", "-m", "Good.", exit=1).err
    assert "only approved work" in repo.run("commit", "-m", "Text.", exit=1).err
    assert repo.tip == tip


def test_tasks_in_two_worktrees_run_side_by_side(repo):
    repo.git("worktree", "add", "-b", "other", "../other")
    other = repo.world.at("other")
    first, second = repo.submit({"a.txt": "a\n"}), other.submit({"b.txt": "b\n"})
    assert repo.status()["awaiting_review"] == [first, second]
    repo.reviewer("review", "approve", "--task", second, "-m", "Good.")
    assert (repo.status()["state"], other.status()["state"]) == ("WORKER_DONE", "APPROVED")
    assert "could be" in repo.run("status", "--task", "change", exit=2).err


def test_a_checkpoint_touches_nothing_and_survives_gc(repo):
    repo.write({"staged.txt": "staged\n"})
    repo.git("add", "staged.txt")
    repo.write({"staged.txt": "changed\n", "untracked.txt": "untracked\n"})
    repo.world.empty("work/nested")
    index, head = (repo.path / ".git/index").read_bytes(), repo.head
    entry = repo.run("checkpoint", "--json").json["checkpoint"]
    assert ((repo.path / ".git/index").read_bytes(), repo.head) == (index, head)
    repo.sh("git reset -q --hard; git reflog expire --expire=now --all; git gc -q --prune=now")
    trailers = Forger(repo).trailers(entry)
    assert repo.git("show", f"{trailers['Tree']}:untracked.txt") == "untracked"
    assert repo.git("show", f"{trailers['Index-Tree']}:staged.txt") == "staged"


def test_submit_formats_first_and_lists_new_files(world):
    repo = world.project("--format", "echo tidy > new.txt")
    repo.run("start", "Work")
    repo.write({"new.txt": "messy\n"})
    assert repo.run("submit", "-m", "Done.", "--json").json["untracked"] == ["new.txt"]
    assert "+tidy" in repo.run("diff").out


def test_commit_takes_the_approved_tree_and_leaves_later_work_alone(repo):
    old = repo.commit({"early.txt": "early\n"})
    repo.approve({"new.txt": "approved\n"})
    repo.write({"new.txt": "later\n", "staged.txt": "only in the index\n"})
    repo.sh("git add staged.txt; rm staged.txt")
    repo.script(".git/hooks/pre-commit", "exit 1")
    repo.script(".git/hooks/commit-msg", 'echo "Seen-By: hook" >> "$1"')
    assert repo.status()["changed_since_approval"] == ["new.txt"]
    repo.run("commit", "-m", "Subject", "-m", "Body")
    assert (repo.git("show", "HEAD:new.txt"), repo.read("new.txt")) == ("approved", "later\n")
    assert repo.git("show", ":staged.txt") == "only in the index"
    assert repo.git("log", "--format=%B", "origin/main..") == "Subject\n\nBody\nSeen-By: hook"
    assert "refs/gitproto/" in repo.git("for-each-ref", "--contains", old)
    repo.push()
    assert "already" in repo.run("commit", "-m", "Twice", exit=1).err


def test_commit_does_not_drop_a_later_tasks_commit(repo):
    first = repo.approve({"a.txt": "a\n"})
    repo.run("commit", "-m", "First")
    later = repo.land({"b.txt": "b\n"})
    assert "reviewed since" in repo.run("commit", "--task", first, "-m", "Again", exit=1).err
    assert repo.head == later


def test_wait_returns_on_the_callers_turn_and_exits_75_otherwise(repo):
    assert repo.reviewer("wait", "--timeout", "0", "--json", exit=75).json["reason"] == "running"
    repo.run("wait", "--timeout", "0")
    reviewer = repo.spawn("wait", "--json", "--timeout", "60", key="reviewer")
    time.sleep(0.2)
    task = repo.submit({"new.txt": "new\n"})
    assert reviewer.finish().json["task"] == task
    worker = repo.spawn("wait", "--json", "--timeout", "60")
    repo.reviewer("review", "needs-fix", "-m", "No.")
    assert worker.finish().json["state"] == "NEEDS_FIX"


def test_commands_work_from_a_subfolder(repo):
    repo.write({"deep/er/file.txt": "x\n"})
    deep = repo.world.at("work/deep/er")
    deep.land({"../../top.txt": "top\n"})
    deep.push()
    assert repo.git("show", "--format=", "--name-only").split() == ["deep/er/file.txt", "top.txt"]


def test_log_filters_by_task_and_time(repo):
    first = repo.approve({"a.txt": "a\n"})
    repo.submit({"b.txt": "b\n"})
    assert {line["task"] for line in repo.run("log", "--task", first, "--json").json} == {first}
    assert repo.run("log", "--since", "2999-01-01").out == ""
    assert repo.run("log", "--since", "1h").out == repo.run("log").out
    repo.run("log", "--since", "a while", exit=2)
