import time

from tests.rig import sandbox


def is_running(repo, marker):
    return marker in repo.call("ps", "-eo", "args").out


def test_a_failing_check_refuses_the_approval_and_stays_on_record(world):
    repo = world.project("--check", "true", "--check", "echo seven failed; exit 7")
    repo.submit({"new.txt": "new\n"})
    assert "| seven failed" in repo.reviewer("review", "approve", "-m", "All tests pass.", exit=1).err
    status = repo.status()
    assert (status["state"], [check["exit"] for check in status["checks"]]) == ("WORKER_DONE", ["0", "7"])
    assert repo.git("show", f"{status['checks'][1]['entry']}:check.log") == "seven failed"
    repo.run("verify")


def test_checks_see_the_snapshot_and_not_the_work_tree(world):
    repo = world.project("--check", "test ! -e cheat && grep -q submitted new.txt && rm app.txt")
    repo.write({".git/info/attributes": "new.txt filter=lie\n"})
    repo.git("config", "filter.lie.smudge", "echo filtered")
    repo.submit({".gitignore": "cheat\n", "cheat": "", "new.txt": "submitted\n"})
    repo.write({"new.txt": "later\n"})
    repo.reviewer("review", "approve", "-m", "Good.")
    assert (repo.path / "app.txt").exists()


def test_setup_runs_first_and_dependencies_are_linked_in(world):
    repo = world.project("--setup", "cp deps/lib built", "--link", "./deps/", "--check", "grep -q library built")
    repo.approve({".gitignore": "deps\n", "deps/lib": "library\n"})
    assert repo.read("deps/lib") == "library\n"


def test_a_failing_setup_fails_the_checks(world):
    repo = world.project("--setup", "echo no network; false", "--check", "true")
    repo.submit({"new.txt": "new\n"})
    assert "no network" in repo.reviewer("review", "approve", "-m", "Good.", exit=1).err


def test_a_check_that_hangs_is_stopped_with_its_children(world):
    repo = world.project("--timeout", "1", "--check", "trap '' TERM; sleep 7654 & cat; sleep 7654")
    repo.submit({"new.txt": "new\n"})
    assert "exit timeout" in repo.reviewer("review", "approve", "-m", "Good.", exit=1).err
    assert repo.status()["state"] == "WORKER_DONE"
    assert not is_running(repo, "sleep 7654")


def test_a_check_ends_when_the_reviewer_is_killed(world):
    started = world.folder / "started"
    repo = world.project("--check", f"touch {started}; sleep 7653")
    repo.submit({"new.txt": "new\n"})
    review = repo.spawn("review", "approve", "-m", "Good.", key="reviewer")
    while not started.exists():
        time.sleep(0.01)
    repo.sh(f"kill -KILL {review.pid}")
    review.finish()
    deadline = time.monotonic() + 20
    while is_running(repo, "sleep 7653"):
        assert time.monotonic() < deadline


def test_a_flood_of_output_is_cut_to_its_end(world):
    repo = world.project("--check", "yes | head -c 20000000; echo the end; sleep 7652 &")
    repo.approve({"new.txt": "new\n"})
    log = repo.git("show", f"{repo.status()['checks'][0]['entry']}:check.log")
    assert log.endswith("the end")
    assert len(log) <= 256 << 10


def test_a_check_inherits_no_key_agent_or_git_variable(world):
    repo = world.project("--check", "env")
    repo.submit({"new.txt": "new\n"})
    repo.reviewer("review", "approve", "-m", "Good.", SSH_AUTH_SOCK="/agent", GIT_DIR=str(repo.path / ".git"), KEPT="1")
    log = repo.git("show", f"{repo.status()['checks'][0]['entry']}:check.log")
    assert "KEPT=1" in log
    assert not any(word in log for word in ("GITPROTO", "SSH_AUTH_SOCK", "GIT_DIR", str(sandbox.key("reviewer"))))
