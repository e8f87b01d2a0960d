"""Real repositories, remotes and users in a temporary folder."""

import subprocess
import time
from functools import cached_property
from itertools import count

from tests.rig import sandbox
from tests.rig.process import Forked, Ran

LINES = "".join(f"line {number}\n" for number in range(1, 31))
_GITCONFIG = """
[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
[gc]
auto = 0
[maintenance]
auto = false
"""


class World:
    def __init__(self, folder, git="system"):
        self.folder = folder
        self.path = str(sandbox.folder() / "bin")
        if git == "current":
            (folder / "bin").mkdir()
            for name in ("git", "git-receive-pack", "git-upload-pack"):
                (folder / "bin" / name).symlink_to(sandbox.tool(f"conda/bin/{name}"))
            self.path = f"{folder / 'bin'}:{self.path}"
        (folder / "tmp").mkdir()
        self._numbers = count(1)

    def at(self, name, user="first"):
        """A folder, as one user sees it. Each user has a HOME of their own."""
        home = self.folder / f"home-{user}"
        if not home.exists():
            home.mkdir()
            (home / ".gitconfig").write_text(_GITCONFIG)
        variables = {"HOME": str(home), "PATH": self.path, "LANG": "C.UTF-8", "TMPDIR": str(self.folder / "tmp")}
        return Clone(self, self.folder / name, variables | {"GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"})

    def empty(self, name="work", *options, user="first"):
        self.at(".", user).git("init", "-q", *options, name)
        return self.at(name, user)

    def plain_project(self, *git_options):
        """One pushed commit, and no gitproto."""
        self.origin = self.empty("origin.git", "--bare", *git_options, user="server")
        repo = self.empty("work", *git_options)
        repo.commit({"app.txt": LINES, "notes.txt": "notes\n"}, "First")
        repo.git("remote", "add", "origin", self.origin.path)
        repo.git("push", "-qu", "origin", "main")
        return repo

    def project(self, *options):
        return self.plain_project().init(*options)

    def clone(self, *options, user=None):
        name = f"clone-{next(self._numbers)}"
        self.at(".", user or name).git("clone", "-q", *options, self.origin.path.as_uri(), name)
        return self.at(name, user or name)

    def trusting_clone(self, repo, user="first"):
        """By default the same user's, so that the worker key is in the policy."""
        repo.run("sync")
        clone = self.clone(user=user)
        clone.run("trust", repo.root)
        return clone

    @cached_property
    def mate(self):
        """A teammate who does not use gitproto."""
        return self.clone()


class Clone:
    def __init__(self, world, path, variables):
        self.world = world
        self.path = path
        self.variables = variables

    @property
    def home(self):
        return self.world.folder / self.variables["HOME"]

    def call(self, *command, exit=0, stdin=b"", **variables):
        done = subprocess.run(command, cwd=self.path, env=self.variables | variables, input=stdin, capture_output=True)
        ran = Ran(done.returncode, *(data.decode(errors="surrogateescape") for data in (done.stdout, done.stderr)))
        return _expect(ran, exit, command)

    def git(self, *args, **options):
        return self.call("git", *args, **options).out.strip()

    def sh(self, script, **options):
        return self.call("sh", "-ec", script, **options)

    def spawn(self, *args, key=None, stdin=b"", answers=None, prepare=None, **variables):
        if key:
            variables["GITPROTO_KEY"] = str(sandbox.key(key) if isinstance(key, str) else key)
        return Forked(args, self.path, self.variables | variables, stdin, answers, prepare)

    def run(self, *args, exit=0, **options):
        """Run gitproto, by default as a worker: with no key named and no terminal."""
        return _expect(self.spawn(*args, **options).finish(), exit, args)

    def reviewer(self, *args, **options):
        return self.run(*args, key="reviewer", **options)

    def human(self, *args, **options):
        return self.run(*args, key="human", **options)

    def init(self, *options):
        self.run("init", "--human-key", sandbox.key("human"), "--reviewer-key", sandbox.key("reviewer"), *options)
        return self

    @property
    def root(self):
        return self.git("rev-list", "--max-parents=0", "dual-claude")

    @property
    def tip(self):
        return self.git("rev-parse", "dual-claude")

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def status(self, *args):
        return self.run("status", "--json", *args).json

    def read(self, name):
        return (self.path / name).read_text()

    def write(self, files):
        """None deletes a file."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def settings(self, text):
        self.write({self.home / ".config/gitproto/config.toml": text})
        return self

    def popen(self, *command, **variables):
        """Start a real process, in a session of its own."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=self.path, env=self.variables | variables, start_new_session=True, **pipes)

    def script(self, name, body):
        self.write({name: f"#!/bin/sh\n{body}\n"})
        (self.path / name).chmod(0o755)
        return self.path / name

    def edit(self, number, text, name="app.txt"):
        """Replace one line of a file."""
        lines = self.read(name).split("\n")
        lines[number - 1] = text
        self.write({name: "\n".join(lines)})
        return self

    def commit(self, files=None, message="Work"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.head

    def submit(self, files=None, *options):
        """Start a task and submit the work tree. Returns the task's id."""
        task = self.run("start", "Change it", "--json").json["task"]
        self.write(files or {})
        self.run("submit", "-m", "Done.", *options)
        return task

    def approve(self, files=None, *options):
        task = self.submit(files, *options)
        self.reviewer("review", "approve", "-m", "Good.")
        return task

    def land(self, files=None):
        """Get the work tree approved and commit it."""
        self.approve(files)
        self.run("commit", "-m", "Reviewed work")
        return self.head

    def push(self, *args, exit=0):
        return self.call("git", "push", *(args or ("origin", "HEAD")), exit=exit)

    def publish(self, files=None, message="A teammate's work"):
        """Commit on top of origin's main and push, as someone with no gate does."""
        self.commit(files, message)
        self.git("pull", "-q", "--rebase")
        self.push()
        return self.head


def _expect(ran, status, command):
    assert "Traceback" not in ran.err, ran.err
    assert status is None or ran.status == status, f"{command} exited {ran.status}:\n{ran.text}"
    return ran


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return found
