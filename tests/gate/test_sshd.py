"""Real sshd on loopback, with the worker, the reviewer and the server as three OS users."""

import os
import shutil
import socket
import subprocess
import sysconfig
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.rig import sandbox
from tests.rig.world import Clone, World

SYSTEM_PYTHON = "/usr/bin/python3"


class Account(Clone):
    """A folder as another OS user sees it."""

    def call(self, *command, **options):
        user = self.variables["USER"]
        return super().call(
            sandbox.program("setpriv"), f"--reuid={user}", "--regid=65534", "--clear-groups", *command, **options
        )


@pytest.fixture
def machine():
    """A folder that other users can reach, with gitproto installed in it, and a way to add users."""
    sandbox.need(os.geteuid() == 0, "root, to add users")
    version = subprocess.run([SYSTEM_PYTHON, "-V"], capture_output=True, text=True).stdout
    sandbox.need(f" {sysconfig.get_python_version()}." in version, "a system Python of this version")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", folder / "venv"], check=True)
        [packages] = folder.glob("venv/lib/*/site-packages")
        unused = shutil.ignore_patterns("*.pth", "mypy*", "pip", "pygit2*", "hypothesis", "_pytest", "virtualenv")
        shutil.copytree(sysconfig.get_path("purelib"), packages, dirs_exist_ok=True, ignore=unused)
        for name in ("gitproto", "hooks"):
            shutil.copytree(sandbox.CHECKOUT / name, packages / name, dirs_exist_ok=True)
        shutil.copytree(sandbox.folder() / "bin", folder / "programs", symlinks=True)
        (folder / "programs/gitproto").write_text(f'#!/bin/sh\nexec {folder}/venv/bin/python -m gitproto "$@"\n')
        world = World(folder)
        world.path = str(folder / "programs")
        (folder / "tmp").chmod(0o1777)

        def account(role):
            user, place = f"gp-{role}-{os.getpid()}", world.at(f"home-{role}", role)
            subprocess.run(["useradd", "-M", "-N", "-p", "*", "-s", "/bin/sh", "-d", place.path, user], check=True)
            stack.callback(subprocess.run, ["userdel", "--force", user], capture_output=True)
            for path in (place.path, place.path / ".gitconfig"):
                shutil.chown(path, user)
            place.path.chmod(0o700)
            made = Account(world, place.path, place.variables | {"USER": user})
            made.sh("mkdir .ssh; for key in .ssh/id_ed25519 signing; do ssh-keygen -qt ed25519 -N '' -f $key; done")
            return made

        yield world, account, stack


def start_sshd(world, stack, clients):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    host_key, authorized = sandbox.make_key(world.folder / "host"), world.folder / "authorized"
    authorized.write_text("".join(client.read(".ssh/id_ed25519.pub") for client in clients))
    options = [f"ListenAddress=127.0.0.1:{port}", f"HostKey={host_key}", f"AuthorizedKeysFile={authorized}"]
    options += ["StrictModes=no", "PidFile=none", "PasswordAuthentication=no", f"SetEnv=PATH={world.path}"]
    Path("/run/sshd").mkdir(exist_ok=True)
    command = [sandbox.program("sshd"), "-D", "-e", "-f", os.devnull, *(f"-o{option}" for option in options)]
    server = stack.enter_context(subprocess.Popen(command))
    stack.callback(server.terminate)
    for client in clients:
        client.write({".ssh/known_hosts": f"[127.0.0.1]:{port} {host_key.with_suffix('.pub').read_text()}"})
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return port
        time.sleep(0.02)
    raise AssertionError("sshd did not start")


@sandbox.only_thorough
def test_a_reviewed_push_lands_and_no_verify_is_refused(machine):
    world, account, stack = machine
    server, worker, reviewer = map(account, ("server", "worker", "reviewer"))
    url = f"ssh://{server.variables['USER']}@127.0.0.1:{start_sshd(world, stack, [worker, reviewer])}/~/shop.git"
    server.git("init", "-q", "--bare", "shop.git")

    # The human works from the reviewer's account. The worker's account holds no key but its own.
    reviewer.sh(f"""
        git clone -q {url} shop; cd shop; echo one > app.txt; git add .; git commit -qm First; git push -q origin main
        ssh-keygen -qt ed25519 -N '' -f ../human
        gitproto init --human-key ../human --reviewer-key ../signing --check 'grep -q two app.txt'
        echo '{worker.read("signing.pub").strip()}' > ../worker.pub
        GITPROTO_KEY=../human gitproto key add worker ../worker.pub; gitproto sync
    """)
    root = server.git("-C", "shop.git", "rev-list", "--max-parents=0", "dual-claude")
    server.sh(f"cd shop.git; gitproto hook install --root {root}")
    worker.sh(f"git clone -q {url} shop; cd shop; gitproto trust {root}")
    worker.sh(f"cat {reviewer.path}/signing", exit=1)

    def work(script, **options):
        return worker.sh(f"cd shop; {script}", GITPROTO_KEY=str(worker.path / "signing"), **options)

    work("gitproto start Two; echo two > app.txt; git commit -qam Two")
    work("gitproto submit -m Done; gitproto sync --snapshots")
    assert "remote: error: 1 commit for refs/heads/main is not covered" in work("git push --no-verify", exit=1).err
    assert "no reviewer key" in work("gitproto review approve -m Mine", exit=1).err
    reviewer.sh("cd shop; gitproto sync; GITPROTO_KEY=../signing gitproto review approve -m Good; gitproto sync")
    work("gitproto sync; git push")
    assert server.git("-C", "shop.git", "show", "main:app.txt") == "two"
    assert "not covered" in work("echo evil > app.txt; git commit -qam Evil; git push --no-verify", exit=1).err
    assert "only move forward" in work("git push --no-verify origin :dual-claude", exit=1).err
    assert server.git("-C", "shop.git", "show", "main:app.txt") == "two"
