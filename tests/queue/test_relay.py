"""The recipe of docs/relay, with real nginx and sshd. Three machines are network namespaces.

The laptop is the tests' own. It can reach only the server, and the model listens on the desktop's loopback.
"""

import os
import re
import shlex
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.rig import sandbox
from tests.rig.world import until

SERVER, LAPTOP, DESKTOP, TOKEN = "10.77.1.1", "10.77.1.2", "10.77.2.2", "a-long-relay-token"
_MODEL = """
from tests.rig.models import ModelServer
model = ModelServer(("127.0.0.1", 8080))
model.script = lambda request: f"from the desktop, with the token {request.headers.get('Authorization')}"
model.serve_forever()
"""


class Machine:
    def __init__(self, stack):
        self._stack = stack
        self.pid = self._start("unshare", "--net", "sleep", "600").pid
        until(lambda: Path(f"/proc/{self.pid}/ns/net").readlink() != Path("/proc/self/ns/net").readlink())
        self.ip("link set lo up")

    def start(self, *command, **options):
        return self._start(sandbox.program("nsenter"), "--target", str(self.pid), "--net", *command, **options)

    def ip(self, words):
        assert self.start("ip", *words.split()).wait() == 0

    def _start(self, *command, **options):
        process = self._stack.enter_context(subprocess.Popen(command, **options))
        self._stack.callback(process.terminate)
        return process


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def filled(name, **values):
    return re.sub(
        r"@([A-Z_]+)@", lambda found: str(values[found[1]]), (sandbox.CHECKOUT / "docs/relay" / name).read_text()
    )


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((SERVER, port)) == 0


@pytest.fixture
def relay(here):
    sandbox.need(os.geteuid() == 0 and [name for _, name in socket.if_nameindex()] == ["lo"], "a network namespace")
    folder = here.path
    with ExitStack() as stack:
        server, desktop = Machine(stack), Machine(stack)
        ip(f"link add laptop type veth peer name wan netns {server.pid}")
        stack.callback(ip, "link delete laptop")
        server.ip(f"link add lan type veth peer name desktop netns {desktop.pid}")
        links = (
            (ip, "laptop", LAPTOP),
            (server.ip, "wan", SERVER),
            (server.ip, "lan", "10.77.2.1"),
            (desktop.ip, "desktop", DESKTOP),
        )
        for run, link, address in links:
            run(f"address add {address}/24 dev {link}")
            run(f"link set {link} up")
        desktop.ip("route add default via 10.77.2.1")

        subject = f"-subj /CN=relay -addext subjectAltName=IP:{SERVER}"
        here.sh(f"openssl req -x509 -newkey ed25519 -nodes -keyout tls.key -out tls.crt -days 2 {subject}")
        host, tunnel = (sandbox.make_key(folder / name) for name in ("host", "tunnel"))
        values = {
            "SERVER": SERVER,
            "TOKEN": TOKEN,
            "CERTIFICATE": folder / "tls.crt",
            "CERTIFICATE_KEY": folder / "tls.key",
        }
        values |= {
            "TUNNEL_USER": "root",
            "TUNNEL_KEY": tunnel,
            "KNOWN_HOSTS": folder / "known",
            "MODEL": "127.0.0.1:8080",
        }
        nginx = f"daemon off; pid {folder}/pid; events {{}} http {{ access_log off; {filled('nginx.conf', **values)} }}"
        sshd = f"HostKey {host}\nAuthorizedKeysFile {tunnel}.pub\nStrictModes no\nPidFile none\nUsePAM yes\n"
        here.write({"nginx.conf": nginx, "sshd.conf": sshd + filled("sshd.conf", **values), "token": f"{TOKEN}\r\n"})
        here.write({"known": f"{SERVER} {here.read('host.pub')}"})
        Path("/run/sshd").mkdir(exist_ok=True)
        server.start(sandbox.program("nginx"), "-e", folder / "nginx.log", "-c", folder / "nginx.conf")
        server.start(sandbox.program("sshd"), "-D", "-f", folder / "sshd.conf")
        desktop.start(sys.executable, "-c", _MODEL, cwd=sandbox.CHECKOUT)
        until(lambda: is_listening(443) and is_listening(22))
        unit = filled("gitproto-tunnel.service", **values).replace("\\\n", "")
        yield desktop, desktop.start(*shlex.split(re.search("ExecStart=(.*)", unit)[1]))


def test_the_laptop_reaches_the_desktops_model_and_pays_when_it_cannot(here, server, relay):
    desktop, tunnel = relay
    server.serve(here).write({"wrong": "another-token"})
    route = ("route", "add", "desk", f"https://{SERVER}/v1", "--free", "--token-file")
    until(lambda: here.run(*route, "token", "--ca-file", "tls.crt", exit=None).status == 0)
    assert "status 401" in here.run(*route, "wrong", "--ca-file", "tls.crt", exit=3).err
    assert "certificate verify failed" in here.run(*route, "token", exit=3).err
    assert not is_listening(18080)
    assert here.run("run", "--tier", "bulk", "Hello").out == "from the desktop, with the token None\n"

    desktop.ip(f"route add blackhole {SERVER}")
    silent = here.run("run", "--tier", "bulk", "Hello")
    assert "no answer in 7.5 s). Using haiku, which costs money" in silent.err
    desktop.ip(f"route delete blackhole {SERVER}")
    tunnel.terminate()
    time.sleep(0.3)
    assert "Using haiku, which costs money" in here.run("run", "--tier", "bulk", "Hello").err
    assert len(server.requests) == 2
