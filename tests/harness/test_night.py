"""The night of 917 processes, and what kills do to the slots and the record. The `claude` is the real one."""

import os
import random
import signal
import sqlite3
import threading
import time
from contextlib import closing, suppress

import psutil
import pytest

from tests.rig import sandbox
from tests.rig.models import Error, steps, usage_limit
from tests.rig.world import until

CALLS = {"runner": "gitproto run --tier work Summarise", "shim": "claude -p --model opus Summarise </dev/null"}


@pytest.fixture
def here(here, server):
    """Each launch of the real program leaves a line in a log."""
    server.serve(here)
    real = here.world.folder / "agents/claude"
    target = real.resolve()
    real.unlink()
    here.script(real, f'date +%s.%N >> {here.path}/launches; exec {target} "$@"')
    here.write({"launches": ""})
    return here


def launches(here):
    return [float(line) for line in here.read("launches").split()]


def with_shims(here):
    variables = here.path / "variables"
    here.call("gitproto", "guard", stdin=b'{"hook_event_name": "SessionStart"}', CLAUDE_ENV_FILE=str(variables))
    return f". {variables}; "


def storm(here, way):
    """Ten at a time, and for ever."""
    loop = f"while :; do {CALLS[way]} >/dev/null 2>&1; echo $? >> statuses; sleep 0.5; done"
    here.write({"statuses": ""})
    return here.popen("sh", "-c", f"{with_shims(here)}for n in $(seq 10); do ({loop}) & done; wait")


def agents_of(here):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.name() == "claude" and process.environ().get("HOME") == str(here.home):
                found.append(process)
    return [process for process in found if process.ppid() not in {each.pid for each in found}]


def end(script):
    os.killpg(script.pid, signal.SIGKILL)
    script.communicate()


def records(here):
    with closing(sqlite3.connect(here.home / ".local/state/gitproto/harness.sqlite")) as db:
        return db.execute("SELECT ended, usd FROM calls").fetchall()


@pytest.mark.parametrize("way", sandbox.quick_or_thorough(["shim"], CALLS))
def test_the_night(here, server, way):
    reset, peak = [], []

    def script(request):
        peak.append(len(agents_of(here)))
        time.sleep(0.3)
        if len(server.requests) > 3 and not reset:
            reset.append(int(time.time()) + 12)
        return usage_limit(reset[0]) if reset and time.time() < reset[0] else "OK"

    server.script = script
    night = storm(here, way)
    try:
        until(lambda: "75" in here.read("statuses"), 90)
        seen = time.time()
        until(lambda: sum(each.time > reset[0] for each in server.requests) >= 3, 90)
    finally:
        end(night)
    assert server.busiest == max(peak) == 2
    assert [each for each in launches(here) if seen + 1 < each < reset[0]] == []
    assert sum(each < reset[0] for each in launches(here)) <= 6
    first, second = [each.time for each in server.requests if each.time > reset[0]][:2]
    assert second - first > 0.3, "one call goes first"


@pytest.mark.parametrize("way", sandbox.quick_or_thorough(["runner"], CALLS))
def test_a_limit_in_unknown_words_is_stopped_too(here, server, way):
    server.script = lambda _: Error(402, "Your allowance is resting; come back refreshed")
    night = storm(here, way)
    try:
        until(lambda: here.read("statuses").count("75") >= 15, 90)
    finally:
        end(night)
    assert 5 <= len(launches(here)) <= 10
    assert "allowance is resting" in here.run("breaker", exit=75).err


def test_the_shim_passes_other_calls_on_and_prints_as_the_cli_does(here, server):
    def run(command, **options):
        return here.sh(with_shims(here) + command, **options)

    assert "Claude Code" in run("claude --version").out
    assert "must name its model" in run("claude -p Hello", exit=1).err
    assert "must name its model" in run("codex exec Hello", exit=1).err
    assert server.requests == []
    assert run("echo Hello | claude -p --model haiku").out == "OK\n"
    assert run("claude -p Hello --model haiku --output-format json").json["result"] == "OK"
    assert '"type":"result"' in run("claude -p Hello --model haiku --output-format stream-json --verbose").out
    assert run("codex exec --skip-git-repo-check -m gpt-5.5 Hello").out == "OK\n"
    run("gitproto run --tier bulk Hello")
    assert len(records(here)) == len(server.requests) == 5


def test_a_run_inside_a_run_borrows_its_slot(here, server):
    here.variables["ANTHROPIC_API_KEY"] = here.variables.pop("CLAUDE_CODE_OAUTH_TOKEN")
    here.settings('limits.slots = 1\nagents.allow = ["sh *"]')
    here.write({"both.sh": "gitproto run --tier bulk One & claude -p --model haiku Two </dev/null & wait"})
    outer = steps("sh both.sh")
    server.script = lambda request: (time.sleep(0.5), "INNER")[1] if "haiku" in request.model else outer(request)
    here.run("run", "--tier", "work", "Delegate")
    assert server.requests[-1].results[0].count("INNER") == 2
    assert server.busiest == 1


def test_the_time_limit_ends_every_descendant(here, server):
    here.settings('limits.minutes = 0.08\nagents.allow = ["sh *"]')
    here.write({"stubborn.sh": "trap '' TERM; setsid sh -c 'echo $$ > pid; exec sleep 300' & sleep 300"})
    server.script = steps("sh stubborn.sh")
    assert here.run("run", "--tier", "work", "--json", "Hang", exit=3).json["fault"] == "timeout"
    pid = int(here.read("pid"))
    until(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == "zombie")


def test_kills_at_any_moment_strand_no_slot_and_lose_no_record(here, server):
    here.settings("limits.slots = 1")
    peak, chance = [], random.Random(1)
    server.script = lambda _: (peak.append(len(agents_of(here))), time.sleep(0.3), "OK")[2]
    begun = time.monotonic()
    here.run("run", "--tier", "bulk", "First")
    whole = time.monotonic() - begun
    for turn in range(12):
        runner = here.spawn("run", "--tier", "bulk", "Again")
        time.sleep(chance.uniform(0, min(whole, 1.2)))
        for pid in [runner.pid] if turn % 3 else [each.pid for each in agents_of(here)]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        runner.finish()
    here.run("run", "--tier", "bulk", "Last")
    assert max(peak) == 1
    assert len(records(here)) >= len(launches(here))
    assert all(ended and 0 < usd < 0.01 for ended, usd in records(here))


def test_parallel_calls_cannot_overshoot_the_budget_together(here, server):
    here.settings("[limits]\ncall_usd = 0.2\nday_usd = 0.21")
    release = threading.Event()
    server.script = lambda _: (release.wait(30), "OK")[1]
    first = here.spawn("run", "--tier", "work", "One")
    until(lambda: server.requests)
    assert "reserved by calls that are running" in here.run("run", "--tier", "work", "Two", exit=75).err
    release.set()
    assert first.finish().status == 0
    here.settings("limits.day_usd = 0.052")
    assert "is used up until" in here.run("run", "--tier", "work", "Three", exit=75).err


@pytest.mark.parametrize("damage", [b"", b"not a database" * 100])
def test_a_damaged_record_refuses_paid_calls_and_says_how_to_mend_it(here, server, damage):
    here.run("breaker")
    here.write({here.home / ".local/state/gitproto/harness.sqlite": damage})
    refused = here.run("run", "--tier", "work", "Hello", exit=3)
    assert launches(here) == []
    server.as_free_route(here).run("run", "--tier", "bulk", "Hello")
    here.sh(refused.err.split("`")[1])
    here.run("run", "--tier", "work", "Hello")
