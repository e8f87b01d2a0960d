"""Cuts the tests off from the machine: a cleared environment, a temporary HOME, listed programs and no network."""

import atexit
import ctypes
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from itertools import cycle, product
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
TOOLS = CHECKOUT / ".tools"
_FOLDER = "GITPROTO_TEST_SANDBOX"
_PROGRAMS = """
    awk basename bash cat chmod chromium cp cut date dirname echo env expr false find git git-lfs git-receive-pack
    git-upload-pack gpg gpgconf grep head id ip kill ln ls mkdir mktemp mount mv nginx node npm nsenter openssl printf
    ps readlink rm sed seq setpriv setsid sh shfmt sleep sort ssh ssh-add ssh-agent ssh-keygen sshd tail test touch tr
    true umount uname unshare useradd userdel wc xargs yes
""".split()  # noqa: SIM905
_CLONE_NEWNET = 0x40000000
_KEYS = ("human", "reviewer", "stranger", "spare")


def enter():
    """Worker processes inherit the sandbox that the first process made."""
    if _FOLDER in os.environ:
        return
    made = Path(tempfile.mkdtemp(prefix="gitproto-tests-"))
    atexit.register(shutil.rmtree, made)
    for name in ("bin", "home", "keys"):
        (made / name).mkdir()
    for name in _PROGRAMS:
        if found := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
            (made / "bin" / name).symlink_to(found)
    for name, words in (("gitproto", ["-P", "-m", "gitproto"]), ("python", [])):
        (made / "bin" / name).write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, *words])} "$@"\n')
        (made / "bin" / name).chmod(0o755)
    kept = {name: value for name, value in os.environ.items() if name.startswith(("PYTEST_", "GITPROTO_TEST_"))}
    os.environ.clear()
    os.environ.update(kept, HOME=str(made / "home"), PATH=str(made / "bin"), LANG="C.UTF-8", **{_FOLDER: str(made)})
    for name in _KEYS:
        make_key(made / "keys" / name)
    _leave_network()


def _leave_network():
    """Where a network namespace can be made, which takes root on Linux, the tests have only loopback."""
    if sys.platform == "linux" and shutil.which("ip") and ctypes.CDLL(None).unshare(_CLONE_NEWNET) == 0:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def folder():
    return Path(os.environ[_FOLDER])


def key(name):
    return folder() / "keys" / name


def make_key(path, kind="ed25519", passphrase=""):
    options = ["-b", "2048"] if kind == "rsa" else []
    subprocess.run(
        ["ssh-keygen", "-q", "-t", kind, *options, "-N", passphrase, "-C", path.name, "-f", path], check=True
    )
    return path


IS_THOROUGH = bool(os.environ.get("GITPROTO_TEST_THOROUGH"))


def quick_or_thorough(quick, thorough):
    """CI repeats some tests on more inputs than `make test` has time for."""
    return thorough if IS_THOROUGH else quick


def sample(items, every):
    """All of them in CI. Otherwise one in so many."""
    return list(items)[:: quick_or_thorough(every, 1)]


only_thorough = pytest.mark.skipif(not IS_THOROUGH, reason="slow; set GITPROTO_TEST_THOROUGH=1")


def pairs(many, few):
    """Every pair in CI. Otherwise each value once."""
    return list(quick_or_thorough(zip(many, cycle(few)), product(many, few)))


def need(is_there, what):
    """Skip a test whose tool is missing, except in CI."""
    if not is_there:
        (pytest.fail if IS_THOROUGH else pytest.skip)(f"needs {what}")


def tool(path):
    need((TOOLS / path).exists(), f"{path} from `make tools`")
    return TOOLS / path


def program(name):
    need(found := shutil.which(name), name)
    return Path(found).resolve()
