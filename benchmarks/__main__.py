"""Runs the benchmarks that are named, or all of them, on an installed wheel, and prints a Markdown table."""

import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tests.rig import sandbox

sandbox.enter()

from tests.rig import wheel  # noqa: E402 (gitproto is imported only inside the sandbox)
from tests.rig.world import World  # noqa: E402

TOPICS = ("ledger", "peers", "harness", "agents", "commands")


def main(words):
    with tempfile.TemporaryDirectory(prefix="gitproto-benchmarks-") as folder:
        programs = wheel.install(World(Path(folder))) / "bin"
        print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
        print("| What | gitproto | Peak memory | Beside | Ratio | Aim |\n|---|---|---|---|---|---|")
        for topic in TOPICS:
            for name, benchmark in vars(import_module(f"benchmarks.{topic}")).items():
                if name.startswith("bench_") and (not words or any(word in f"{topic} {name}" for word in words)):
                    world = World(Path(tempfile.mkdtemp(dir=folder)))
                    world.path = f"{programs}:{world.path}"
                    for row in benchmark(world):
                        print(row, flush=True)


main(sys.argv[1:])
