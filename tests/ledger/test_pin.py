"""A deleted, rewound or replaced branch is reported, with the way to restore it."""

import re

import pytest

from tests.rig import sandbox

KEYS = ("--human-key", sandbox.key("human"), "--reviewer-key", sandbox.key("reviewer"))
REPLACE = {"Type 'replace'": "replace"}


def replace_ledger(repo):
    other = repo.world.empty("other").init("--max-rounds", "9")
    repo.git("fetch", other.path, "+dual-claude:dual-claude")


TAMPERINGS = {
    "deleted": lambda repo: repo.git("branch", "-D", "dual-claude"),
    "rewound": lambda repo: repo.git("branch", "-f", "dual-claude", "dual-claude~"),
    "replaced": replace_ledger,
}


@pytest.mark.parametrize("code", TAMPERINGS)
def test_tampering_is_reported_and_the_hint_mends_it(repo, code):
    repo.land({"new.txt": "new\n"})
    repo.human("cancel", "-m", "Withdrawn.")
    TAMPERINGS[code](repo)
    repo.sh("git reflog expire --expire=now --all; git gc -q --prune=now")
    report = repo.run("verify", "--json", exit=1)
    assert report.codes == {code}
    assert f"was {code}" in repo.push(exit=1).err
    assert f"was {code}" in repo.run("start", "Work", exit=1).err
    assert "has a ledger already" in repo.run("init", *KEYS, exit=1).err
    repo.sh(re.search("`(.*)`", report.json["hint"])[1])
    repo.run("verify")
    assert repo.status()["state"] == "CANCELLED"


def test_an_unpinned_ledger_is_never_reported_as_verified(repo, world):
    repo.run("sync")
    clone = world.clone()
    assert clone.run("verify", "--json", exit=1).codes == {"unpinned"}
    assert "gitproto trust" in clone.run("init", *KEYS, exit=1).err
    clone.run("verify", "--root", repo.root)
    clone.run("trust", repo.root[:12], exit=2)
    clone.run("trust", repo.head, exit=1)
    clone.run("trust", repo.root)
    clone.run("verify")
    clone.commit({"new.txt": "new\n"})
    assert "not covered" in clone.push(exit=1).err


def test_init_refuses_where_only_the_remote_has_a_ledger(repo, world):
    clone = world.clone()
    repo.run("sync")
    assert "gitproto trust" in clone.run("init", *KEYS, exit=1).err


def test_init_replace_archives_the_ledger_and_covers_nothing_new(repo):
    repo.commit({"evil.txt": "evil\n"})
    old = repo.tip
    assert "terminal" in repo.run("init", "--replace", *KEYS, stdin=b"replace\n", exit=1).err
    repo.run("init", "--replace", "--max-rounds", "5", *KEYS, answers=REPLACE)
    assert repo.root != old
    assert repo.git("rev-parse", f"refs/gitproto/archive/{old}") == old
    assert "never submitted" in repo.push(exit=1).err


def test_trust_changes_a_pin_only_at_a_terminal(repo, world):
    clone = world.trusting_clone(repo)
    repo.run("init", "--replace", "--max-rounds", "5", *KEYS, answers=REPLACE)
    assert "another root" in repo.run("sync", exit=1).err
    world.origin.git("branch", "-D", "dual-claude")
    repo.run("sync")
    assert "pinned another root" in clone.run("trust", repo.root, exit=1).err
    clone.run("trust", repo.root, "--replace", exit=1)
    clone.run("trust", repo.root, "--replace", answers=REPLACE)
    assert clone.tip == repo.tip


def test_a_repository_that_was_moved_is_pinned_again_with_one_command(repo, world):
    repo.land({"new.txt": "new\n"})
    repo.path.rename(world.folder / "moved")
    moved = world.at("moved")
    assert "gitproto trust" in moved.push(exit=1).err
    moved.run("trust", moved.root)
    moved.push()
