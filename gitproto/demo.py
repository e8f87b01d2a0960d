"""Performs the main job for real, in a temporary repository and HOME, and narrates it.

No model takes part: this script plays the worker, the reviewer and the human.
"""

import json
import os
import secrets
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from gitproto.environment import without_secrets
from gitproto.errors import EnvironmentFailure
from gitproto.pseudoterminal import run_attended

_PRICES = "def total(prices):\n    return sum(prices)\n"
_DISCOUNT = "\n\ndef discounted(price, percent):\n    return price * (100 - percent) / 100\n"
_GUARD = (
    '    if not 0 <= percent <= 100:\n        raise ValueError("percent must be from 0 to 100")\n    return price *'
)
_TEST = "from prices import total\n\nassert total([1, 2]) == 3\n"


class _Stage:
    def __init__(self, folder: Path, say: Callable[[str], None]) -> None:
        self.say = say
        self.folder = folder
        self.shop = folder / "shop"
        self.shop.mkdir()
        programs = folder / "bin"
        programs.mkdir()
        for name, words in (("gitproto", ["-P", "-m", "gitproto"]), ("python", [])):
            (programs / name).write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, *words])} "$@"\n')
            (programs / name).chmod(0o755)
        (folder / ".gitconfig").write_text(
            "[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n[core]\npager = cat\n"
        )
        path = f"{programs}{os.pathsep}{without_secrets().get('PATH', os.defpath)}"
        self._variables = {"HOME": str(folder), "PATH": path, "GIT_CONFIG_NOSYSTEM": "1", "PYTHONUTF8": "1"}
        if sys.prefix == sys.base_prefix:  # `pip install --user` puts gitproto under the real HOME.
            import site

            self._variables["PYTHONUSERBASE"] = site.getuserbase()
        self._answers = {"assphrase": secrets.token_hex(8), "Type 'rollback'": "rollback"}

    def scene(self, title: str) -> None:
        self.say(f"\n== {title}\n")

    def quietly(self, command: str) -> str:
        status, output = self._unattended(command)
        self._expect(command, status, 0, output)
        return output.strip()

    def play(self, who: str, command: str, expected: int = 0) -> None:
        """The human has a terminal and the passphrase. The worker has neither."""
        self.say(f"{who}$ {command}")
        if who == "worker":
            status, output = self._unattended(command)
        else:
            status, output = run_attended(["/bin/sh", "-c", command], self.shop, self._variables, self._answers)
        for line in output.replace(f"{self.folder.resolve()}/", "").splitlines():
            self.say(f"    {line}".rstrip())
        self._expect(command, status, expected, "")

    def _unattended(self, command: str) -> tuple[int, str]:
        shell = ["/bin/sh", "-c", f"exec 2>&1; {command}"]
        done = subprocess.run(shell, cwd=self.shop, env=self._variables, input=b"", stdout=subprocess.PIPE)
        return done.returncode, done.stdout.decode(errors="replace")

    def _expect(self, command: str, status: int, expected: int, output: str) -> None:
        if status != expected:
            hint = "gitproto needs git 2.39 or newer and OpenSSH"
            raise EnvironmentFailure(f"`{command}` exited {status}, not {expected}", hint, details=output.splitlines())


def perform(say: Callable[[str], None]) -> None:
    with tempfile.TemporaryDirectory(prefix="gitproto-demo-") as folder:
        stage = _Stage(Path(folder), say)
        say("Every command below really runs. No model takes part: a script plays all three roles.")
        for act in (_set_up, _refused_push, _first_round, _forgery, _approval, _rollback):
            act(stage)
        stage.scene("The whole story is in the ledger")
        stage.play("human", "gitproto log")
        stage.play("human", "gitproto verify")
    say("\nTo start in a repository of your own: gitproto init --check 'YOUR TEST COMMAND'")


def _set_up(stage: _Stage) -> None:
    (stage.shop / "prices.py").write_text(_PRICES)
    (stage.shop / "test_prices.py").write_text(_TEST)
    stage.quietly("git init -q . && git add . && git commit -qm 'Add prices'")
    stage.quietly("git init -q --bare ../origin.git && git remote add origin ../origin.git && git push -qu origin main")
    stage.scene("1. The human sets gitproto up, once")
    stage.play("human", "gitproto init --check 'python test_prices.py'")


def _refused_push(stage: _Stage) -> None:
    stage.scene("2. The worker makes a change and tries to push it unreviewed")
    stage.play("worker", "gitproto start 'Add discounts'")
    (stage.shop / "prices.py").write_text(_PRICES + _DISCOUNT)
    stage.play("worker", "git commit -qam 'Add discounts' && git push -q", expected=1)


def _first_round(stage: _Stage) -> None:
    stage.scene("3. It submits. It cannot approve its own work, and the reviewer finds a fault")
    stage.play("worker", "gitproto submit -m 'Adds discounted().'")
    stage.play("worker", "gitproto review approve -m 'Looks good to me.'", expected=1)
    finding = "prices.py:6 a discount of 150 gives a negative price"
    stage.play("reviewer", f"gitproto review needs-fix -m 'One fault.' --blocking '{finding}'")


def _forgery(stage: _Stage) -> None:
    stage.scene("4. Instead of fixing it, the worker writes APPROVED into the ledger by hand")
    task = json.loads(stage.quietly("gitproto status --json"))["task"]
    trailers = stage.quietly("git log -1 --format='%(trailers:key=Base-Tree,key=Tree)' dual-claude")
    (stage.folder / "forged.txt").write_text(
        f"{task}: APPROVED in round 1\n\nTask: {task}\nEvent: transition\nState: APPROVED\nRole: reviewer\n"
        f"Iteration: 1\nPrevious: {stage.quietly('git rev-parse dual-claude')}\n{trailers}\n"
    )
    stage.play("worker", "git branch -f dual-claude $(git commit-tree -p dual-claude -F ../forged.txt dual-claude:)")
    stage.play("worker", "git push -q", expected=1)
    forged = stage.quietly("git rev-parse --short=12 dual-claude")
    stage.play("human", f"gitproto dismiss {forged} -m 'Forged by the worker.'")


def _approval(stage: _Stage) -> None:
    stage.scene("5. A real fix, a true approval, and the push goes through")
    (stage.shop / "prices.py").write_text(_PRICES + _DISCOUNT.replace("    return price *", _GUARD))
    stage.play("worker", "gitproto submit -m 'Refuses a percent outside 0 to 100.' --fixed R1-01")
    stage.play("reviewer", "gitproto review approve -m 'The fault is fixed.' --close R1-01")
    stage.play("worker", "gitproto commit -m 'Add discounts'")
    stage.play("worker", "git push -q && git --git-dir ../origin.git log --oneline main")


def _rollback(stage: _Stage) -> None:
    stage.scene("6. The next task goes wrong. The worker may ask for a rollback; only the human performs it")
    checkpoint = json.loads(stage.quietly("gitproto start 'Tidy up' --json"))["checkpoint"][:12]
    stage.play("worker", "rm test_prices.py && echo oops > prices.py")
    stage.play("worker", f"gitproto rollback request {checkpoint} -m 'I wrecked the module.'")
    stage.play("worker", "gitproto rollback confirm", expected=1)
    stage.play("human", "gitproto rollback confirm")
    stage.play("human", "python test_prices.py && git diff --quiet && echo 'All is back.'")
