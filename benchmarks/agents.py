"""gitproto's own time around the real CLIs: the wall time, less the time in which any of them was at work."""

import time
from itertools import count

import psutil

from benchmarks.history import lengthen
from benchmarks.ledger import project
from benchmarks.timing import Timing, medians, middle, row, timed
from tests.rig import sandbox
from tests.rig.authors import authors
from tests.rig.browser import browser_page
from tests.rig.models import ModelServer
from tests.rig.replies import crew, opinion
from tests.rig.world import until

REVIEWER = {"GITPROTO_KEY": str(sandbox.key("reviewer"))}


def clocked(place, server):
    """Each CLI logs when it starts and ends."""
    server.serve(place)
    for link in list((place.world.folder / "agents").iterdir()):
        real, log = link.resolve(), place.world.folder / "spans"
        link.unlink()
        place.script(link, f'a=$(date +%s.%N); {real} "$@"; s=$?; echo $a $(date +%s.%N) >> {log}; exit $s')
    return place


def own_time(place, *command, **variables):
    """And the wall time."""
    place.write({place.world.folder / "spans": ""})
    wall, busy, reached = timed(place, *command, **variables), 0, 0
    for start, end in sorted(
        tuple(map(float, line.split())) for line in place.read(place.world.folder / "spans").splitlines()
    ):
        busy, reached = busy + max(end - max(start, reached), 0), max(reached, end)
    return Timing(wall.seconds - busy, wall.megabytes), wall


def bench_loop(world):
    with ModelServer() as server:
        repo, numbers = clocked(project(world, "--check", "true"), server), count()
        server.script = crew(repo.path)

        def loop():
            own, _ = own_time(repo, "gitproto", "loop", f"Goal {next(numbers)}", **REVIEWER)
            repo.git("reset", "-q", "--hard", "origin/main")
            return Timing(own.seconds / 2, own.megabytes)

        yield row("Own time in a round of `loop`", *medians(loop, runs=5), aim="1 s")


def bench_watcher(world):
    with ModelServer() as server:
        repo = server.serve(project(world))
        server.script = opinion
        repo.call("gitproto", "review", "auto", "--watch", "--detach", **REVIEWER)
        watcher = psutil.Process(until(lambda: repo.run("review", "status", "--json").json["pid"]))
        [notice] = repo.home.glob(".local/state/gitproto/clones/*/watcher.json")

        def notices():
            repo.edit(1, str(time.time())).submit()
            begun = time.perf_counter()
            until(lambda: "reviewing" in notice.read_text())
            seconds = time.perf_counter() - begun
            repo.run("wait")
            return Timing(seconds)

        yield row("A watcher notices a submission", *medians(notices, runs=5), aim="1 s")
        time.sleep(1)
        before = sum(watcher.cpu_times()[:4])
        time.sleep(35)
        yield row(
            "Its processor time, idle for 35 s",
            Timing(sum(watcher.cpu_times()[:4]) - before),
            "one core",
            Timing(35),
            "1/100",
        )
        repo.run("review", "stop")


def bench_answer(world):
    with ModelServer() as server:
        here, script = clocked(world.at("."), server), authors()
        command = ("gitproto", "answer", "Why is the sky blue?", "--new")
        server.script = script
        yield row("Own time in an `answer`, 2 rounds", *medians(lambda: own_time(here, *command)[0], runs=5), aim="2 s")
        server.script = lambda request: (time.sleep(3 if request.api == "claude" else 2), script(request))[1]
        own, wall = own_time(here, *command)
        yield row(
            "An `answer` whose model takes 3 s",
            wall,
            "each step's slower side",
            Timing(wall.seconds - own.seconds),
            "1.1",
        )


def bench_page(world):
    repo = project(world, "--check", "seq 200")
    repo.commit({"big.txt": "".join(f"line {n} of a change of a usual size\n" for n in range(300))})
    lengthen(repo, 300 * 14, keeps_trees=True)
    repo.run("status")
    [making] = medians(lambda: timed(repo, "gitproto", "report", "--since", "30d", "--html", "../page.html"), runs=3)
    yield row("`report --html`, 300 tasks", making)
    with browser_page() as page:
        timings = []
        for _ in range(3):
            begun = time.perf_counter()
            page.goto((world.folder / "page.html").as_uri())
            page.screenshot()
            timings.append(Timing(time.perf_counter() - begun))
        assert page.locator(".task").count() >= 300
    yield row(
        f"Chromium opens that page ({(world.folder / 'page.html').stat().st_size >> 20} MB)", middle(timings), aim="2 s"
    )
