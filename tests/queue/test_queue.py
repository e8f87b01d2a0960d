"""The queue, with real workers and the real CLIs."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import psutil
import pytest

from gitproto.queue.job import Job
from tests.rig import sandbox
from tests.rig.authors import asked, authors
from tests.rig.models import usage_limit
from tests.rig.replies import crew, role_of
from tests.rig.world import until

REVIEWER = {"GITPROTO_KEY": str(sandbox.key("reviewer"))}


@pytest.fixture(autouse=True)
def imported_once():
    import_module("gitproto.queue.store")


def add(place, *args):
    return place.run("queue", "add", "--json", *args).json["id"]


def jobs(place):
    return {job["id"]: job for job in place.run("queue", "list", "--json").json}


@contextmanager
def working(place, *options, **variables):
    with place.popen("gitproto", "queue", "work", *options, **variables) as worker:
        try:
            yield worker
        finally:
            worker.kill()


def drain(place, **variables):
    return place.call("gitproto", "queue", "work", "--until-empty", **variables)


@sandbox.only_thorough
def test_a_night_with_a_limit_and_a_kill(agent, server):
    server.as_free_route(agent).write({"../posts.txt": "one\ntwo\nthree\n"})
    loops = [add(agent, "loop", f"Write file {n}", "--reviewer", "opus") for n in range(3)]
    answer = add(agent, "answer", "Why is the sky blue?", "--rounds", "1", "--mode", "general", "--out", "..")
    bulk = add(agent, "--tier", "bulk", "--each", "../posts.txt", "Rate")
    coder, writer = crew(None), authors()
    reset, is_limited, free_times, is_killed = [], threading.Event(), [], threading.Event()

    def script(request):
        if request.api == "chat":
            assert is_limited.wait(60)
            time.sleep(0.3)
            free_times.append(time.time())
            return "fine"
        if request.api == "claude" and len(server.requests) > 8 and not reset:
            reset.append(int(time.time()) + 7)
            is_limited.set()
            return usage_limit(reset[0])
        if (
            "round 2" in request.text
            and "file 2" in request.text
            and role_of(request) == "worker"
            and not is_killed.is_set()
        ):
            is_killed.set()
            time.sleep(3)
        return writer(request) if "one of two authors" in request.text else coder(request)

    server.script = script
    with working(agent, **REVIEWER):
        until(lambda: "paused job" in agent.run("report").out.lower(), 60)
        assert is_killed.wait(120)
    drain(agent, **REVIEWER)

    ended = jobs(agent)
    assert [ended[name]["state"] for name in (*loops, answer, bulk)] == ["done"] * 5
    assert max(free_times) < reset[0], "free work went on while the breaker was open"
    assert "cut off by a kill" in ended[loops[2]]["note"]
    repeated = sum(n - 1 for n in Counter(asked(r).key for r in server.requests if "one of two" in r.text).values())
    assert repeated <= 1 + int(ended[answer]["note"][-1:] or 0)
    for name in loops:
        assert agent.git("show", "--name-only", "--format=", f"gitproto/{name}").split() == [
            "round-1.txt",
            "round-2.txt",
        ]
        agent.push("origin", f"gitproto/{name}")
    assert (agent.git("status", "--porcelain"), len(agent.git("worktree", "list").split("\n"))) == ("", 1)
    agent.run("verify", "../dual-model-answer")
    report = agent.run("report", "--json").json
    assert (report["needs"], len(report["projects"][0]["stories"]), len(report["limits"])) == ([], 3, 1)


@sandbox.only_thorough
def test_a_paid_run_that_a_kill_cut_off_is_left_to_the_human(agent, server):
    name = add(agent, "--tier", "work", "Tidy up")
    server.script = lambda _: (time.sleep(5), "late")[1]
    with working(agent):
        until(lambda: server.requests)
    drain(agent)
    assert "was not repeated" in agent.run("report").out
    assert (jobs(agent)[name]["state"], len(server.requests)) == ("needs-human", 1)
    server.script = lambda _: "Tidy."
    again = agent.run("queue", "retry", name).out.split()[1].rstrip(".")
    drain(agent)
    assert "retried already" in agent.run("queue", "retry", name, exit=1).err
    assert "Tidy." in agent.run("queue", "show", again).out
    assert "Nothing needs you" in agent.run("report").out


def test_cancelling_a_running_job_ends_its_process(agent, server):
    running, later = add(agent, "--tier", "work", "Hang"), add(agent, "--tier", "work", "Later", "--at", "2h")
    server.script = lambda _: (time.sleep(60), "late")[1]
    with working(agent) as worker:
        until(lambda: server.requests)
        children = psutil.Process(worker.pid).children(recursive=True)
        assert [job["state"] for job in jobs(agent).values()] == ["running", "queued"]
        assert "already" in agent.run("queue", "work", exit=1).err
        agent.run("queue", "cancel", running)
        until(lambda: not any(each.is_running() and each.status() != "zombie" for each in children))
        agent.run("queue", "cancel", later[4:9])
        agent.run("queue", "stop")
        assert worker.wait() == 0
    assert [job["state"] for job in jobs(agent).values()] == ["cancelled"] * 2


def test_add_warns_of_what_would_stop_the_job_and_refuses_nonsense(agent):
    del agent.variables["CLAUDE_CODE_OAUTH_TOKEN"]
    warned = agent.run("queue", "add", "loop", "Fix it").err
    assert all(cause in warned for cause in ("no worker is running", "reviewer key is locked", "has no login"))
    assert "no tier or model" in agent.run("queue", "add", "Hello", exit=2).err
    assert "--rounds does not go" in agent.run("queue", "add", "loop", "Fix it", "--rounds", "2", exit=2).err
    assert "is not a time" in agent.run("queue", "add", "--tier", "work", "Hello", "--at", "25:00", exit=2).err
    refused = agent.settings('queue.url = "postgresql://me:hunter2@127.0.0.1:9/q"').run("queue", "list", exit=3)
    assert "database failed" in refused.err and "hunter2" not in refused.text


def test_a_job_that_fell_due_with_no_worker_runs_under_the_next_version(here, server):
    name = add(server.as_free_route(here), "--tier", "bulk", "Hello", "--at", "0.2s")
    newer = here.world.folder / "newer"
    shutil.copytree(sandbox.CHECKOUT / "gitproto", newer / "gitproto")
    module = newer / "gitproto/queue/worker.py"
    changed = module.read_text().replace(
        "        return perform(", "        print('a newer workflow')\n        return perform("
    )
    module.write_text(changed)
    assert "a newer workflow" in drain(here, PYTHONPATH=str(newer)).out
    assert jobs(here)[name]["result"] == "OK"


def test_a_stored_job_may_lack_fields_or_have_more():
    assert Job.load(json.loads('{"kind": "run", "prompt": "Hello", "colour": 1}')) == Job("run", "Hello")


@pytest.fixture
def postgres():
    programs = next(Path("/usr/lib/postgresql").glob("*/bin"), None)
    sandbox.need(programs and os.geteuid() == 0, "Debian's PostgreSQL, and root")
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, "postgres")

        def run(*command):
            subprocess.run(
                [programs / command[0], *command[1:]],
                user="postgres",
                cwd=folder,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        run("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "data")
        run("pg_ctl", "-D", "data", "-l", "log", "-o", f"-c listen_addresses='' -c fsync=off -k {folder}", "start")
        try:
            yield f"postgresql://postgres@/postgres?host={folder}"
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


JOBS = 200
_MANY = f"""
from gitproto.queue.adding import prepare
from gitproto.queue.job import Kind
from gitproto.queue.store import open_jobs
from gitproto.settings import load_settings
with open_jobs(load_settings()) as store:
    for n in range({JOBS}):
        store.add(prepare(load_settings(), Kind.RUN, f"job {{n}}", {{"tier": "bulk"}}, 0).job)
"""


@sandbox.only_thorough
def test_two_machines_share_jobs_on_postgres(agent, server, postgres):
    desktop = server.serve(agent.world.at(".", "desktop"))
    for machine in (agent, desktop):
        server.as_free_route(machine, f'[queue]\nurl = "{postgres}"')
    tied = add(agent, "--tier", "work", "In the repository")
    agent.call("python", "-c", _MANY)
    is_shared = threading.Event()

    def script(request):
        """One worker takes four free jobs at a time, so a fifth is the other's."""
        if sum(each.api == "chat" for each in server.requests) > 4:
            is_shared.set()
        assert is_shared.wait(60)
        return "OK"

    server.script = script
    with working(desktop, "--until-empty") as other:
        until(lambda: server.requests)
        assert jobs(desktop)[tied]["state"] == "queued"
        drain(agent)
        assert other.wait(60) == 0
    ended = jobs(desktop)
    assert sorted(each.prompt for each in server.requests if each.api == "chat") == sorted(
        f"job {n}" for n in range(JOBS)
    )
    assert Counter(job["state"] for job in ended.values()) == {"done": JOBS + 1}
    assert len({job["machine"] for name, job in ended.items() if name != tied}) == 2
    assert ended[tied]["machine"] == agent.read(agent.home / ".local/state/gitproto/machine")


def test_status_can_be_watched(repo):
    with repo.popen("gitproto", "status", "--watch") as watch:
        try:
            assert any(b"none in this worktree" in line for line in watch.stdout)
            repo.run("start", "Watch this")
            assert any(b"Watch this" in line for line in watch.stdout)
        finally:
            watch.send_signal(signal.SIGINT)
        assert b"Traceback" not in watch.stdout.read()
