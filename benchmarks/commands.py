"""Every command and hook, on a small input and on one ten times the usual size."""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass

from typer.main import get_command

from benchmarks.history import lengthen
from benchmarks.ledger import project
from benchmarks.timing import middle, timed
from gitproto.cli.app import COMMANDS, app_for
from tests.rig import sandbox
from tests.rig.authors import authors, document
from tests.rig.forger import Forger
from tests.rig.models import ModelServer
from tests.rig.replies import crew
from tests.rig.world import World

_RUNS = 3
_QUEUE = """
import sys
from gitproto.queue.job import Job
from gitproto.queue.store import open_jobs
from gitproto.settings import load_settings
with open_jobs(load_settings()) as store:
    for n in range(int(sys.argv[1])):
        store.cancel(store.add(Job("run", f"job {n}")))
"""


@dataclass(frozen=True)
class Size:
    entries: int
    files: int
    lines: int
    text: int
    jobs: int


SMALL, LARGE = Size(0, 0, 10, 200, 2), Size(10_000, 50_000, 5000, 100_000, 1000)


class Tour:
    """One pass through all the commands, which leaves the repository ready for the next."""

    def __init__(self, world, server, size):
        self.timings, self.stock = defaultdict(list), defaultdict(list)
        self._size, self._server = size, server
        self._repo = repo = server.serve(project(world, "--check", "true"))
        files = {f"src/{n // 2500}/{n // 50 % 50}/{n}.txt": f"file {n}\n" for n in range(size.files)}
        world.mate.publish(files)
        repo.git("pull", "-q")
        lengthen(repo, size.entries)
        repo.write(
            {"../text": "A sentence of a report.\n" * (size.text // 24), "../posts.txt": "A post.\n" * size.lines}
        )
        repo.call(sys.executable, "-c", _QUEUE, str(size.jobs))
        repo.run("sync")
        world.origin.call("gitproto", "hook", "install", "--root", repo.root)
        coder = crew(None, good_from=1)
        filler = "".join(f"Fact {n} follows from the same source [1].\n\n" for n in range(size.text // 42))
        writer = authors(lambda it: document(it).replace("- salt", f"{filler}- salt"))
        server.script = lambda request: (
            writer(request)
            if "one of two" in request.text
            else coder(request)
            if "working folder" in request.text or "milestones" in request.text
            else "OK"
        )

    def time(self, label, *words, key=None, place=None, **options):
        """The command is the label, up to any remark in brackets, and then the words."""
        variables = {"GITPROTO_KEY": str(sandbox.key(key))} if key else {}
        command = label.partition(" (")[0].split()
        command = command if command[0] == "git" else ["gitproto", *command]
        self.timings[label].append(timed(place or self._repo, *command, *words, **options, **variables))

    def beside(self, label, *command):
        self.stock[label].append((" ".join(command[:2]), timed(self._repo, *command)))

    def run(self, number):
        for part in (self._task, self._human, self._clones, self._models, self._night):
            part(number)

    def _change(self, mark):
        self._repo.write({"change.txt": "".join(f"line {n} of {mark}\n" for n in range(self._size.lines))})

    def _task(self, number):
        time, text = self.time, ("-F", "../text")
        time("--help")
        time("start", "Change it")
        self._change(number)
        time("checkpoint")
        self.beside("checkpoint", "git", "status")
        time("submit", *text)
        time("status")
        time("wait", "--role", "reviewer")
        time("diff")
        self.beside("diff", "git", "diff", "HEAD")
        time("review needs-fix", *text, "--blocking", "Wrong", key="reviewer")
        self._repo.run("submit", *text, "--fixed", "R1-01")
        time("review approve", *text, "--close", "R1-01", key="reviewer")
        time("status (once approved)")
        time("commit", "-m", "Change it")
        time("sync")
        time("gate range", "origin/main..HEAD")
        time("git push (the pre-push hook)", "--dry-run")
        self.beside("git push (the pre-push hook)", "git", "push", "--dry-run", "--no-verify")
        time("git push (the pre-receive hook)", "--no-verify")
        time("log")
        self.beside("log", "git", "log", "--oneline", "dual-claude")
        time("verify")

    def _human(self, number):
        time, repo, why = self.time, self._repo, ("-m", "Why")
        checkpoint = repo.run("checkpoint", "--json").json["checkpoint"]
        self._change("a mistake")
        time("rollback request", checkpoint, *why)
        time("rollback confirm", key="human", answers={"Type": "rollback"})
        time("rollback undo", key="human", answers={"Type": "rollback"})
        repo.commit()
        time("waive", *why, key="human")
        repo.submit({"other.txt": str(number)})
        time("dismiss", Forger(repo).approval("worker"), *why, key="human")
        time("review reject", "-F", "../text", key="reviewer")
        time("cancel", *why, key="human")
        time("policy set", "--timeout", 100 + number, key="human")
        time("policy show")
        key = sandbox.make_key(repo.world.folder / f"key-{number}")
        time("key add", "worker", key, key="human")
        time("key retire", key, key="human")
        time("signers")
        time("as", "reviewer", "--", "true", key="reviewer")
        time("hook install")

    def _clones(self, number):
        repo = self._repo
        repo.run("sync")
        self.time("trust", repo.root, place=repo.world.clone("--no-checkout"))
        keys = ("--human-key", sandbox.key("human"), "--reviewer-key", sandbox.key("reviewer"))
        self.time("init", *keys, place=repo.world.empty(f"new-{number}"))
        self.time("demo")

    def _models(self, number):
        time, repo = self.time, self._repo
        self._change(f"a review {number}")
        repo.submit()
        time("review auto", key="reviewer")
        repo.run("commit", "-m", "Reviewed")
        time("review auto (--watch --detach)", "--watch", "--detach", key="reviewer")
        time("review status")
        time("review stop")
        time("loop", f"Goal {number}", key="reviewer")
        repo.git("reset", "-q", "--hard", "HEAD~")
        time("answer", "-F", "../text", "--new", "--out", "..", "--mode", "general", "--rounds", "1")
        time("verify (an answer)", "../dual-model-answer")
        time("run", "--tier", "work", "-F", "../text")
        time("shim", "claude", "-p", "--model", "haiku", "Hello")
        time("route add", "desk", f"{self._server.url}/v1")
        time("run (--each)", "--tier", "bulk", "--each", "../posts.txt", "--out", f"../out-{number}", "Rate")
        time("route list")
        time("usage")
        time("breaker")
        time("breaker close", answers={})
        time("install")
        events = {
            "SessionStart": {},
            "StopFailure": {},
            "PreToolUse": {"tool_input": {"command": "ls\n" * self._size.lines}},
        }
        for event, more in events.items():
            time(f"guard ({event})", stdin=json.dumps({"hook_event_name": event, **more}).encode())
        time("doctor")
        time("uninstall")

    def _night(self, number):
        time = self.time
        time("queue add", "--tier", "bulk", "Hello")
        time("queue work", "--until-empty")
        time("queue list")
        time("queue cancel", job := self._repo.run("queue", "add", "--tier", "bulk", "Hello", "--json").json["id"])
        time("queue show", job)
        time("queue retry", job)
        time("queue work (--detach)", "--detach")
        time("queue stop")
        time("report")
        time("report (--html)", "--html", "../page.html")
        time("route remove", "desk")

    def revoke(self):
        """Last, since each later change of policy would rebuild the index."""
        for number in range(_RUNS):
            key = self._repo.world.folder / f"key-{number}"
            self.time("key revoke", key, "--from", self._repo.tip, key="human")


def command_lines():
    for name in COMMANDS:
        inner = getattr(get_command(app_for(name)).commands[name], "commands", {})
        yield from [f"{name} {word}" for word in inner] or [name]


def bench_commands(world):
    tours = []
    for name, size in (("small", SMALL), ("large", LARGE)):
        (world.folder / name).mkdir()
        inner = World(world.folder / name)
        inner.path = world.path
        with ModelServer() as server:
            tours.append(tour := Tour(inner, server, size))
            for number in range(_RUNS):
                tour.run(number)
                server.requests.clear()
            tour.revoke()
    small, large = tours
    untimed = {*command_lines()} - {label.partition(" (")[0] for label in small.timings}
    assert untimed == {"gate pre-push", "gate pre-receive"}, untimed  # Git runs those.
    yield "\n| Command | Small | Large | Peak memory, large | Stock git, large |\n|---|---|---|---|---|"
    for label in small.timings:
        stock = (
            large.stock[label] and f"`{large.stock[label][0][0]}`: {middle([each for _, each in large.stock[label]])}"
        )
        words, _, remark = label.partition(" (")
        big = middle(large.timings[label])
        title = f"`{words}` ({remark}" if remark else f"`{words}`"
        yield f"| {title} | {middle(small.timings[label])} | {big} | {big.megabytes:.0f} MB | {stock or ''} |"
