"""The guard beside two other guards, and the runner beside the CLI that it runs."""

import json
import sys
from functools import partial

from benchmarks.timing import Timing, medians, row, timed
from tests.rig import sandbox
from tests.rig.models import ModelServer

COMMANDS = {
    "`npm test`": "npm test -- --watch=false 2>&1 | tail -20",
    "a git command": "git add -A && git commit -m 'Retry on 503' && git push origin HEAD",
    "a 20 KB command": "cat > notes.txt <<'EOF'\n" + "A line of notes that goes on for a while.\n" * 500 + "EOF",
    "a trigger word": "git commit -m 'Retry on 503' -m 'Co-Authored-By: Claude' && gitproto status",
}


def bench_guard(world):
    repo, peers = world.project(), sandbox.tool("peers")
    installed = repo.call("python", "-P", "-c", "from gitproto.launcher import *; print(guard_command())").out.split()
    guards = [installed, ["gitproto", "guard"], [peers / "bin/bashgate", "hook"]]
    guards.append([peers / "node_modules/.bin/cc-safety-net", "hook", "--claude-code"])
    for name, command in COMMANDS.items():
        payload = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(repo.path), "tool_name": "Bash"}
        stdin = json.dumps(payload | {"tool_input": {"command": command}}).encode()
        ours, script, bashgate, net = medians(*(partial(timed, repo, *guard, stdin=stdin) for guard in guards))
        is_ordinary = "trigger" not in name
        yield row(f"The guard's hook, {name}", ours, "bashgate", bashgate, "0.5" * is_ordinary)
        yield row("", ours, "cc-safety-net", net, "0.5" * is_ordinary)
        if name == "`npm test`":
            yield row("The same as `gitproto guard`", script, "bashgate", bashgate, "1")


def bench_run(world):
    with ModelServer() as server:
        here = server.as_free_route(server.serve(world.at(".")))
        lean = ("--setting-sources", "user", "--strict-mcp-config", "--no-session-persistence")
        bare = partial(timed, here, "claude", "-p", "--model", "sonnet", *lean, stdin=b"Hello")
        ours, theirs = medians(partial(timed, here, "gitproto", "run", "--tier", "work", "Hello"), bare)
        yield row(
            "What `run` adds to `claude -p`", Timing(ours.seconds - theirs.seconds), f"a call: {theirs}", aim="150 ms"
        )
        [free] = medians(partial(timed, here, "gitproto", "run", "--tier", "bulk", "Hello"))
        yield row("A whole `run` on a free route", free, aim="150 ms")


def bench_each(world):
    here, records, width, seconds = world.at("."), 137_000, 32, 0.04
    here.write({"posts.jsonl": "".join(json.dumps({"id": n, "text": "A post. " * 40}) + "\n" for n in range(records))})
    with here.popen(sys.executable, sandbox.CHECKOUT / "benchmarks/endpoint.py", str(width), str(seconds)) as endpoint:
        try:
            url = f"http://127.0.0.1:{int(endpoint.stdout.readline())}/v1"
            here.run("route", "add", "desk", url, "--model", "local", "--concurrency", width + 8)
            ours = timed(here, "gitproto", "run", "--tier", "bulk", "--each", "posts.jsonl", "Rate: {{text}}")
        finally:
            endpoint.kill()
    assert here.read("posts.answers.jsonl").count("\n") == records
    allowed = Timing(records * seconds / width)
    yield row("`run --each`, 137,000 records", ours, "an endpoint that allows 800 a second", allowed, "1.11, 150 MB")
