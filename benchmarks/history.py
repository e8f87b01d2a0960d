"""Makes a long ledger quickly, by signing copies of one real task under new names."""

import os

from gitproto.git.objects import ObjectFormat
from gitproto.ledger.encoding import body_of, decode, encode
from gitproto.ledger.entry import Draft, Event
from gitproto.ledger.key import Role
from gitproto.ledger.signing import KeyFile
from tests.rig import sandbox

FORMAT = ObjectFormat.SHA1
LOG = b"tests/test_login.py::test_gives_up PASSED\n" * 200
REPORT = "The client retried for ever on a 401. It now gives up after the third try, and a test covers that.\n" * 4


def lengthen(repo, entries, keeps_trees=False):
    """Every task takes two rounds, on the same branch, worktree and file, which is the index's worst case."""
    first = repo.tip
    repo.run("start", "Stop the endless retry", "--milestone", "A test that fails without it")
    repo.edit(1, "tried").run("submit", "-m", REPORT)
    repo.reviewer("review", "needs-fix", "-m", REPORT, "--blocking", "app.txt:1 has no test")
    repo.edit(1, "fixed").run("submit", "-m", REPORT, "--fixed", "R1-01")
    repo.reviewer("review", "approve", "-m", REPORT, "--close", "R1-01", "--done", "M1")
    repo.run("commit", "-m", "Stop the endless retry")
    repo.push()
    model = []
    for name in repo.git("rev-list", "--reverse", f"{first}..dual-claude").split():
        data = repo.call("git", "cat-file", "commit", name).out.encode()
        model.append((decode(FORMAT, name, data), body_of(data)))
    keys = {Role.WORKER: repo.home / ".local/share/gitproto/keys/worker", Role.REVIEWER: sandbox.key("reviewer")}
    signers = {role: KeyFile.read(path).signer(role) for role, path in keys.items()}
    objects, tip = {}, repo.tip
    for number in range(entries // len(model)):
        previous, trees = "", {tree: tree for entry, _ in model for tree in _trees(entry) if keeps_trees}
        for entry, body in model:
            draft, signer = _renamed(entry, body, f"task-{number}", trees), signers[Role(entry.role)]
            made = encode(FORMAT, draft, signer.role, signer.sign, [tip], previous)
            objects |= {item.id: item for item in made}
            previous = tip = made[-1].id
    repo.git("index-pack", "--stdin", stdin=FORMAT.pack(list(objects.values())))
    repo.git("update-ref", "refs/heads/dual-claude", tip)
    repo.git("repack", "-adq")


def _trees(entry):
    return entry.one("Tree"), entry.one("Base-Tree")


def _renamed(entry, body, task, trees):
    given = {"Task", "Event", "State", "Role", "Iteration", "Previous"}
    trailers = {name: entry.all(name) for name in entry.trailers if name not in given}
    for name in trailers.keys() & {"Tree", "Base-Tree"}:
        trailers[name] = trees.setdefault(entry.one(name), os.urandom(20).hex())
    subject = entry.subject.replace(entry.task, task)
    log = {"check.log": LOG} if entry.event == Event.CHECK else {}
    return Draft(Event(entry.event), subject, trailers, body, task, entry.number("Iteration"), entry.one("State"), log)
