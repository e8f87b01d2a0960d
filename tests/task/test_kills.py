"""SIGKILL at any moment leaves a ledger that verifies, and loses no file."""

import os
import random
import signal
import sys
import time
from contextlib import suppress

import pytest

from tests.rig import sandbox
from tests.task.test_rollback import YES, awkward_change, everything, files_of, roll_back, undo

_EFFECTS = {"os.rename", "os.remove", "os.symlink", "os.mkdir", "subprocess.Popen", "shutil.copyfile"}


def dying_at(step):
    """Has a process kill its group just before its nth effect on the world."""

    def prepare():
        left = [step]

        def count(event, _):
            if event in _EFFECTS:
                left[0] -= 1
                if left[0] < 0:
                    os.killpg(0, signal.SIGKILL)

        sys.addaudithook(count)

    return prepare


def killed_after(process, seconds):
    time.sleep(seconds)
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    return process.finish()


@pytest.mark.parametrize(("seed", "tasks"), sandbox.quick_or_thorough([(0, 2)], [(0, 6), (1, 6)]))
def test_submit_and_review_killed_at_random_moments(world, seed, tasks):
    repo, chance = world.project("--check", "true"), random.Random(seed)
    for number in range(tasks):
        repo.run("start", "Work")
        repo.write({"new.txt": f"version {number}\n"})
        files = files_of(repo)
        for command, before, after in (
            ("submit", "IDLE", "WORKER_DONE"),
            ("review approve", "WORKER_DONE", "APPROVED"),
        ):
            longest = 0.04
            while (state := repo.status()["state"]) == before:
                killed_after(repo.spawn(*command.split(), "-m", "Text.", key="reviewer"), chance.uniform(0, longest))
                longest *= 1.5
                repo.run("verify")
            assert (state, files_of(repo)) == (after, files)
        repo.run("commit", "-m", "Work")
    repo.push()
    assert len(repo.git("rev-list", "dual-claude").split()) == 1 + tasks * 8


@pytest.mark.parametrize("first", range(sandbox.quick_or_thorough(1, 4)))
def test_a_rollback_killed_at_any_step_finishes_when_run_again(repo, first):
    """Each try gets a little further than the last, and starts from what the last one left."""
    target = awkward_change(repo)
    before = everything(repo)
    for command, args in (("confirm", [target]), ("undo", [])):
        rollbacks = repo.git("log", "--oneline", "--grep=^Event: rollback$", "dual-claude")
        for step in range(first, 400, 4):
            ran = repo.human("rollback", command, *args, answers=YES, prepare=dying_at(step), exit=None)
            assert ran.status == -signal.SIGKILL, ran.text
            if repo.git("log", "--oneline", "--grep=^Event: rollback$", "dual-claude") != rollbacks:
                break
        for step in range(14 + first, 400):
            if not repo.status()["warnings"]:
                break
            repo.human("rollback", command, *args, answers=YES, prepare=dying_at(step), exit=None)
        repo.run("verify")
        if command == "confirm":
            assert (repo.read("shape"), repo.read("folder/inner.txt")) == ("a file\n", "inner\n")
    assert everything(repo) == before


def test_a_rollback_killed_at_random_moments(repo):
    target, chance = awkward_change(repo), random.Random(1)
    before = everything(repo)
    for _ in range(8):
        tip, delay = repo.tip, chance.uniform(0.02, 0.2)

        def alarm(delay=delay):
            signal.signal(signal.SIGALRM, lambda *_: os.killpg(0, signal.SIGKILL))
            signal.setitimer(signal.ITIMER_REAL, delay)

        repo.human("rollback", "confirm", target, answers=YES, prepare=alarm, exit=None)
        repo.run("verify")
        if repo.status()["warnings"]:
            roll_back(repo)
        if repo.tip != tip:
            undo(repo)
        assert everything(repo) == before
