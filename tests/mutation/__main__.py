"""Plants one mutant at a time in a fork, and lists those that no test notices and that are not known to be harmless."""

import os
import signal
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from tests.rig import sandbox

sandbox.enter()

import pytest  # noqa: E402

from gitproto.ledger import authority, encoding, sshsig  # noqa: E402
from gitproto.task import coverage, grants, landings, rules, runs  # noqa: E402
from tests.mutation.mutants import mutants_of  # noqa: E402
from tests.mutation.pushes import prepared_pushes  # noqa: E402

TESTS = {
    rules: "task/test_rules.py",
    runs: "gate/test_runs.py",
    authority: "ledger/test_authority.py",
    sshsig: "ledger/test_signatures.py",
    encoding: "ledger/test_signatures.py",
}
COVERAGE = (coverage, runs, grants, landings)
HARMLESS = {line for line in Path(__file__).with_name("harmless.txt").read_text().split("\n") if line[:1] not in "#"}
MUTANTS = [
    *(mutant for module in (rules, authority, *COVERAGE) for mutant in mutants_of(module)),
    *mutants_of(sshsig, {"signer_of", "is_canonical", "_open", "_in_process", "_ssh_keygen_accepts", "_signed_data"}),
    *mutants_of(encoding, {"decode", "_split_signature"}),
]
_NOT_PLANTED = 254
pushes = []


def survives(mutant):
    if (child := os.fork()) == 0:
        status = _NOT_PLANTED
        try:
            signal.alarm(120)
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            mutant.plant()
            status = 255
            if test := TESTS.get(mutant.module):
                os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
                status = 255 * bool(
                    pytest.main(["-xq", "--noconftest", "--assert=plain", f"{sandbox.CHECKOUT}/tests/{test}"])
                )
            if mutant.module in COVERAGE and (not test or not status):
                status = next((at for at, push in enumerate(pushes, 1) if not push.is_judged_rightly()), 0)
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status != _NOT_PLANTED, mutant
    if 0 < status <= len(pushes):  # A push that caught one mutant is likely to catch its neighbours.
        pushes.insert(0, pushes.pop(status - 1))
    return status == 0


def tried_at(number):
    return survives(MUTANTS[number])


def main(words):
    chosen = [n for n, mutant in enumerate(MUTANTS) if not words or any(word in str(mutant) for word in words)]
    tried = [n for n in chosen if str(MUTANTS[n]) not in HARMLESS]
    with tempfile.TemporaryDirectory() as folder:
        if any(MUTANTS[n].module in COVERAGE for n in tried):
            pushes.extend(prepared_pushes(Path(folder)))
        for each in {MUTANTS[n].module: MUTANTS[n] for n in tried}.values():
            assert survives(replace(each, after=each.before)), f"{each.module.__name__} fails with no change"
        with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
            survivors = 0
            for number, has_survived in zip(tried, pool.map(tried_at, tried, chunksize=4), strict=True):
                if has_survived:
                    survivors += 1
                    print(MUTANTS[number], flush=True)
    print(f"{len(chosen)} mutants: {len(chosen) - len(tried)} known to be harmless, {survivors} others survived")
    return bool(survivors)


sys.exit(main(sys.argv[1:]))
