"""Runs atheris on the parsers, all at once: `python -m tests.fuzz [SECONDS] [NAME]...`.

An input that breaks one is written to tests/fuzz/found, where the tests run it from then on.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.rig import sandbox

FOUND = Path(__file__).with_name("found")


def fuzz(name, seconds):
    import atheris

    with atheris.instrument_imports(include=["gitproto"]):
        from tests.fuzz import targets
    target = getattr(targets, name)
    corpus = Path(tempfile.mkdtemp(dir=sandbox.folder()))
    for number, sample in enumerate(targets.SAMPLES[target]):
        (corpus / str(number)).write_bytes(sample)
    options = [f"-max_total_time={seconds}", f"-artifact_prefix={FOUND}/{name}-", "-timeout=20", "-rss_limit_mb=1024"]
    atheris.Setup([name, str(corpus), *options], target)
    atheris.Fuzz()


def main(seconds="600", *names):
    from tests.fuzz.targets import SAMPLES

    FOUND.mkdir(exist_ok=True)
    logs = {name: sandbox.folder() / f"{name}.log" for name in names or [target.__name__ for target in SAMPLES]}
    command = [sys.executable, "-m", "tests.fuzz", "--one"]
    running = {
        name: subprocess.Popen([*command, name, seconds], stdout=(out := log.open("wb")), stderr=out)
        for name, log in logs.items()
    }
    for name, process in running.items():
        tail = 30 if process.wait() else 1
        print(f"{name}:", "\n".join(logs[name].read_text(errors="replace").splitlines()[-tail:]), flush=True)
    return any(process.returncode for process in running.values())


sandbox.enter()
sys.exit(fuzz(*sys.argv[2:]) if sys.argv[1:2] == ["--one"] else main(*sys.argv[1:]))
