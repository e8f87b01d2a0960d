"""A machine that misbehaves: each case gives a clear message or the right result, and nothing is lost."""

import json
import os
import signal
import subprocess
import time

import pytest

from tests.rig import sandbox
from tests.rig.authors import authors
from tests.rig.forger import Forger
from tests.rig.replies import crew
from tests.rig.world import World, until


@pytest.fixture
def disk(tmp_path):
    """A small file system of its own."""
    mounted = subprocess.run(["sh", "-c", f"mount -t tmpfs -o size=12m none {tmp_path}"], capture_output=True)
    sandbox.need(mounted.returncode == 0, "root, to mount a file system")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize("room", [0, 8, 24, 48])
def test_a_full_disk(disk, room):
    repo = World(disk).project()
    repo.run("start", "Work")
    repo.write({"new.txt": "precious", "../room": b"x" * 1024 * room})
    repo.sh("cat /dev/zero > ../filler || rm ../room")
    full = repo.call("gitproto", "submit", "-m", "Done", exit=None)
    assert full.status == 0 or (full.status == 3 and any(word in full.err for word in ("space", "full", "room"))), (
        full.err
    )
    repo.write({"../filler": None})
    if repo.status()["state"] == "IDLE":
        repo.run("submit", "-m", "Done")
    repo.reviewer("review", "approve", "-m", "Good")
    repo.run("verify")
    assert repo.read("new.txt") == "precious"


def test_a_read_only_home(disk):
    repo = World(disk).project()
    repo.land({"new.txt": "new"})
    repo.run("run", "--tier", "bulk", "Hello", exit=3)
    home = repo.home
    repo.sh(f"mount --bind {home} {home} && mount -o remount,bind,ro {home}")
    for reading in ("status", "verify", "log"):
        repo.call("gitproto", reading)
    repo.push()
    tip = repo.tip
    for writing in (["start", "More"], ["install"], ["queue", "list"], ["breaker", "--json"]):
        ran = repo.call("gitproto", *writing, exit=None)
        assert (ran.status, str(home) in ran.err) == (3, True) or writing[0] == "breaker", ran.text
    assert repo.tip == tip


def test_a_stale_index_lock(repo):
    repo.write({".git/index.lock": ""})
    repo.approve({"new.txt": "new"})
    head = repo.head
    assert "index.lock" in repo.run("commit", "-m", "Work", exit=3).err
    assert repo.head == head
    repo.write({".git/index.lock": None})
    repo.run("commit", "-m", "Work")
    assert repo.git("status", "--porcelain") == ""
    repo.push()


@pytest.mark.parametrize("days", [-400, 400])
def test_a_clock_that_jumps(agent, server, days):
    def jump():
        true = time.time
        time.time = lambda: true() + days * 86400

    agent.run("start", "Work")
    agent.edit(1, "new").run("submit", "-m", "Done", prepare=jump)
    agent.reviewer("review", "approve", "-m", "Good")
    agent.run("commit", "-m", "Work", prepare=jump)
    agent.push()
    agent.run("verify")
    agent.settings("limits.day_usd = 0.051").run("run", "--tier", "work", "Hello", prepare=jump)
    after = agent.run("run", "--tier", "work", "--json", "Hello", exit=None)
    assert after.status == 0 or after.json["until"] < time.time() + 86401


def test_ctrl_c_during_a_check_and_a_call(agent, server):
    agent.human("policy", "set", "--check", f"touch {agent.world.folder}/began; sleep 60")
    agent.submit({"new.txt": "new"})
    server.script, tip = lambda _: time.sleep(60), agent.tip
    for command, has_begun in (
        (["review", "approve", "-m", "Good"], (agent.world.folder / "began").exists),
        (["run", "--tier", "work", "Hello"], lambda: server.requests),
    ):
        with agent.popen("gitproto", *command, GITPROTO_KEY=str(sandbox.key("reviewer"))) as process:
            until(has_begun)
            os.killpg(process.pid, signal.SIGINT)
            assert (process.wait(), b"Traceback" in process.stdout.read()) == (130, False)
    assert agent.tip == tip
    assert [row["unsettled"] for row in agent.run("usage", "--json").json["rows"]] == [0]
    until(lambda: not any((agent.world.folder / "tmp").glob("gitproto-*")))


def test_a_killed_review_leaves_no_checkout_behind(repo):
    repo.human("policy", "set", "--check", f"mkdir -p built/in; chmod 500 built; touch {repo.path}/../began; sleep 60")
    repo.submit({"new.txt": "new"})
    review, temporary = repo.spawn("review", "approve", "-m", "Good", key="reviewer"), repo.world.folder / "tmp"
    until((repo.world.folder / "began").exists)
    assert any(temporary.glob("gitproto-*/new.txt"))
    os.killpg(review.pid, signal.SIGKILL)
    review.finish()
    until(lambda: not any(temporary.iterdir()))


def test_a_c_locale_and_paths_with_spaces_and_chinese(tmp_path, server):
    (folder := tmp_path / "我的 项目 100%?").mkdir()
    repo = server.serve(World(folder).project())
    repo.variables |= {"LANG": "C", "LC_ALL": "C", "GITPROTO_KEY": str(sandbox.key("reviewer"))}
    coder, writer = crew(None, good_from=1), authors()
    server.script = lambda request: writer(request) if "one of two authors" in request.text else coder(request)
    repo.write({"../问题.txt": "\ufeff天空为什么是蓝的？\r\n"})
    repo.call("gitproto", "install")
    repo.call("gitproto", "queue", "add", "loop", "写一个文件")
    repo.call("gitproto", "queue", "work", "--until-empty")
    assert "写一个文件" in (report := repo.call("gitproto", "report", "--html", "../报告.html").out)
    assert "Nothing needs you" in report
    answered = repo.call("gitproto", "answer", "-F", "../问题.txt", "--rounds", "1", "--mode", "general", "--out", "..")
    assert "共识与分歧" in answered.out
    assert sorted(path.name for path in tmp_path.iterdir()) == [folder.name]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("gitproto checkpoint -F /dev/zero", "larger than 1 MiB"),
        ("gitproto run --tier bulk < /dev/zero", "larger than 16 MiB"),
        ("GITPROTO_KEY=/dev/zero gitproto checkpoint", "not an SSH key"),
        (
            "mkdir -p ${C%/*}; (printf a=; yes [ | head -c 900000) > $C; gitproto usage",
            "not valid TOML",
        ),
        (
            "yes [ | head -n 900000 | tr -d '\\n' > deep.jsonl; gitproto run --tier bulk --each deep.jsonl Hi",
            "not JSON",
        ),
        ("(echo claude; cat /dev/zero) | gitproto guard", "denies"),
    ],
    ids=range(6),
)
def test_past_a_limit_it_refuses_within_a_memory_cap(repo, script, cause):
    assert cause in repo.sh(f"ulimit -v 500000; C=~/.config/gitproto/config.toml; {script}", exit=2).err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("claude " + "$(" * 500_000, "nested more than 60"),
        ("claude " + "x " * 2_500_000, "longer than"),
        ("claude --version; " + "for a in 1 2; do " * 40 + "true" + "; done" * 40, "100,000 steps"),
        ("claude --version; a=aaaaaaaa; " + "a=$a$a; " * 60, "expands to more than"),
    ],
    ids=["deep", "long", "loops", "doubling"],
)
def test_past_a_limit_the_guard_denies_within_a_memory_cap(here, command, cause):
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": command}}).encode()
    assert cause in here.sh("ulimit -v 500000; gitproto guard", stdin=payload, exit=2).err


def test_a_huge_entry_is_void_within_a_memory_cap(repo):
    Forger(repo).commit(None, "huge\n\n" + "A: b\n" * 12_000_000)
    assert "larger than 4 MiB" in repo.sh("ulimit -v 500000; gitproto verify", exit=1).err
