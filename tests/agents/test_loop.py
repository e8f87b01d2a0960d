"""`loop`, through the real CLIs."""

import os
import signal
import time

import pytest

from tests.rig import sandbox
from tests.rig.models import steps, usage_limit
from tests.rig.replies import crew, filled, role_of
from tests.rig.world import until

LOOP = ("loop", "Write the file", "--worker", "sonnet", "--reviewer", "codex")


def roles(server):
    return [role_of(each) for each in server.requests if not each.results]


def assert_committed(agent):
    assert agent.git("log", "--format=%s", "origin/main..") == "Write the file"
    assert agent.git("show", "--name-only", "--format=").split() == ["round-1.txt", "round-2.txt"]
    assert agent.status()["round"] == 2
    agent.run("verify")
    agent.push()


@pytest.mark.parametrize(("worker", "reviewer"), [("sonnet", "codex"), ("codex", "opus")])
def test_from_a_goal_to_a_commit(agent, server, worker, reviewer):
    agent.human("policy", "set", "--check", "test -f round-1.txt")
    server.script, pushed = crew(agent.path), agent.world.origin.head
    done = agent.reviewer("loop", "Write the file", "--worker", worker, "--reviewer", reviewer, "--json").json
    assert (done["state"], done["commit"], agent.world.origin.head) == ("APPROVED", agent.head, pushed)
    assert roles(server) == ["planner", "worker", "reviewer", "worker", "reviewer"]
    assert done["usd"] == pytest.approx(agent.run("usage", "--json").json["usd"])
    assert_committed(agent)


@sandbox.only_thorough
def test_killed_at_each_step_it_resumes(agent, server):
    script, killed = crew(agent.path), set()

    def killing(request):
        step = role_of(request), "round 2" in request.text, bool(request.results)
        if step not in killed:
            killed.add(step)
            os.kill(loop.pid, signal.SIGKILL)
            time.sleep(0.2)
        return script(request)

    server.script = killing
    while (loop := agent.spawn(*LOOP, "--max-cost", "2.5", key="reviewer")).finish().status == -signal.SIGKILL:
        agent.run("verify")
        until(lambda: not any(row["unsettled"] for row in agent.run("usage", "--json").json["rows"]))
    assert len(killed) >= 7
    calls = len(server.requests)
    agent.git("reset", "-q", "HEAD~")  # As if it was killed between the approval and the commit.
    for _ in range(2):
        agent.reviewer(*LOOP)
    assert len(server.requests) == calls
    assert_committed(agent)


def test_a_limit_pauses_it_and_costs_no_round(agent, server):
    script, reset = crew(agent.path), []

    def limited(request):
        if role_of(request) == "reviewer" and not reset:
            reset.append(int(time.time()) + 3)
            return usage_limit(reset[0])
        return script(request)

    server.script = limited
    assert "Paused" in agent.reviewer(*LOOP[:-1], "opus").err
    assert server.requests[-1].time > reset[0]
    assert_committed(agent)


def test_at_the_round_limit_it_ends_rejected(agent, server):
    agent.human("policy", "set", "--max-rounds", "2")
    server.script, head = crew(agent.path, good_from=9), agent.head
    ended = agent.reviewer(*LOOP, "--json", exit=1).json
    assert (ended["state"], ended["rounds"], agent.head) == ("REJECTED", 2, head)


def test_a_least_number_of_rounds_needs_no_idle_worker(agent, server):
    agent.human("policy", "set", "--min-rounds", "2")
    server.script = crew(agent.path, good_from=1)
    assert agent.reviewer(*LOOP, "--json").json["rounds"] == 2
    assert roles(server) == ["planner", "worker", "reviewer", "reviewer"]


def test_a_worker_may_run_the_checks_and_one_that_changes_nothing_stops_it(agent, server):
    agent.human("policy", "set", "--check", "python -c 'print(6 * 7)' && python -V")
    script, commands = crew(agent.path), steps("python -c 'print(6 * 7)' && python -V", "python setup.py")

    def idle(request):
        if role_of(request) != "worker":
            return script(request)
        return commands(request) if len(request.results) < 2 else filled(request, {"answers": [], "report": "Stuck."})

    server.script = idle
    stopped = agent.reviewer(*LOOP, exit=1)
    assert "changed nothing" in stopped.err and "denied: Bash python setup.py" in stopped.err
    assert "42" in server.requests[-1].results[0]
    assert agent.status()["state"] == "IDLE"


def test_nothing_is_spent_without_a_login_or_a_key_or_past_the_limit(agent, server):
    server.script = crew(agent.path)
    assert "no reviewer key" in agent.run(*LOOP, exit=1).err
    assert "job's limit" in agent.reviewer(*LOOP, "--max-cost", "0.01", exit=1).err
    del agent.variables["CLAUDE_CODE_OAUTH_TOKEN"]
    assert "is not given CLAUDE_CODE_OAUTH_TOKEN" in agent.reviewer(*LOOP, exit=3).err
    assert server.requests == []


def test_a_detached_loop_uses_the_reviewer_that_is_watching(agent, server):
    server.script = crew(agent.path)
    agent.reviewer("review", "auto", "--watch", "--detach")
    try:
        name = agent.run("loop", "Write the file", "--detach", "--json").json["id"]
        assert agent.run("wait", name, "--timeout", "0", "--json", exit=75).json["reason"] == "running"
        assert agent.run("wait", name).json["state"] == "APPROVED"
    finally:
        agent.run("review", "stop")
    assert_committed(agent)


def test_it_commits_nothing_of_the_users_and_an_old_goal_starts_anew(agent, server):
    server.script = crew(agent.path, good_from=1)
    agent.write({"mine.txt": "private"})
    assert "your own changes too: mine.txt" in agent.reviewer(*LOOP, exit=1).err
    agent.write({"mine.txt": None})
    first = agent.reviewer(*LOOP, "--json").json["task"]
    agent.push()
    agent.commit({"round-1.txt": "broken again"})
    agent.human("waive", "-m", "Mine")
    assert agent.reviewer(*LOOP, "--json").json["task"] != first
