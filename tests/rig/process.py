"""Runs gitproto's command line in a forked process, which saves each call Python's start-up."""

import json
import os
import pty
import sys
import tempfile
import time
import traceback
from dataclasses import dataclass
from importlib import import_module

from gitproto.cli import app
from gitproto.environment import withheld
from gitproto.pseudoterminal import converse

for name in app.COMMANDS:
    import_module(f"gitproto.cli.{name}")

_CRASHED = 99


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        return self.out + self.err

    @property
    def codes(self):
        return {violation["code"] for violation in self.json["violations"]}


class Forked:
    """With `answers` it has a terminal. It leads a process group, and `prepare` runs in it first."""

    def __init__(self, args, folder, variables, stdin=b"", answers=None, prepare=None):
        self._answers = answers
        self._files = [tempfile.TemporaryFile() for _ in range(3)]  # noqa: SIM115
        self._files[0].write(stdin)
        self._files[0].seek(0)
        self.pid, self._terminal = (os.fork(), None) if answers is None else pty.fork()
        if self.pid == 0:
            status = _CRASHED
            try:
                self._become(folder, variables)
                if prepare:
                    prepare()
                status = app.run([str(arg) for arg in args])
            except BaseException:
                traceback.print_exc()
            finally:
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(status)

    def _become(self, folder, variables):
        if self._answers is None:
            os.setsid()
        for number, file in enumerate(self._files):
            if self._answers is None or number == 1:
                os.dup2(file.fileno(), number)
        sys.stdin, sys.stdout, sys.stderr = (open(n, mode, closefd=False) for n, mode in enumerate("rww"))  # noqa: SIM115
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(variables)
        tempfile.tempdir = None
        time.tzset()
        withheld.cache_clear()
        withheld()

    def finish(self):
        screen = "" if self._terminal is None else converse(self._terminal, self._answers)
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        texts = []
        for file in self._files:
            with file:
                file.seek(0)
                texts.append(file.read().decode(errors="surrogateescape"))
        assert status != _CRASHED, texts[2] + screen
        return Ran(status, texts[1], texts[2] + screen)
