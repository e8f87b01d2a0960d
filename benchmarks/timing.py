"""Times whole commands. Commands that are compared take turns, so that a slow moment hits them alike."""

import subprocess
import time
from dataclasses import dataclass
from statistics import median

from gitproto.pseudoterminal import run_attended

# A child's peak memory includes what it inherits, so GNU time, which is small, starts the command.
_TIME = "/usr/bin/time"


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float = 0

    def __str__(self):
        return f"{self.seconds * 1000:.0f} ms" if self.seconds < 1 else f"{self.seconds:.2f} s"


def timed(place, *command, stdin=b"", exit=0, answers=None, **variables):
    """With `answers` it has a terminal."""
    report, variables = place.world.folder / "memory", place.variables | variables
    whole = [_TIME, "--quiet", "--format=%M", f"--output={report}", *map(str, command)]
    begun = time.perf_counter()
    if answers is None:
        done = subprocess.run(whole, cwd=place.path, env=variables, input=stdin, capture_output=True)
        status, output = done.returncode, done.stdout[-1000:] + done.stderr
    else:
        status, output = run_attended(whole, place.path, variables, answers)
    seconds = time.perf_counter() - begun
    assert status == exit, (command, output[-3000:])
    return Timing(seconds, int(report.read_text()) / 1024)


def middle(timings):
    return Timing(median(one.seconds for one in timings), max(one.megabytes for one in timings))


def medians(*trials, runs=15):
    """The median of each trial, after one run that warms the caches."""
    rounds = [[trial() for trial in trials] for _ in range(runs + 1)][1:]
    return [middle(each) for each in zip(*rounds, strict=True)]


def row(what, ours, beside="", theirs=None, aim=""):
    ratio = ""
    if theirs:
        share = ours.seconds / theirs.seconds
        ratio = f"1/{1 / share:.0f}" if share < 0.1 else f"{share:.2f}"
        beside = f"{beside}: {theirs}"
    memory = f"{ours.megabytes:.0f} MB" if ours.megabytes else ""
    return f"| {what} | {ours} | {memory} | {beside} | {ratio} | {aim} |"
