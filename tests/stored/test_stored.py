"""What format 1 stored opens in every later release. The bundles are never made again."""

from pathlib import Path

HERE = Path(__file__).parent


def test_a_ledger(world):
    world.at(".").git("clone", "-q", "-b", "main", HERE / "ledger-1.bundle", "old")
    repo = world.at("old")
    root = repo.git("rev-list", "--max-parents=0", "origin/dual-claude")
    assert repo.run("verify", "--root", root, "--json").json["entries"] == 16
    assert repo.run("gate", "range", "HEAD~2..HEAD", "--root", root, "--json").json["commits"] == 2


def test_an_answer(here):
    here.git("clone", "-q", "--bare", HERE / "answer-1.bundle", ".ledger")
    ledger = here.world.at("here/.ledger")
    root, _, *documents = ledger.git("log", "--reverse", "--format=%H %s", "dual-claude").split("\n")
    for entry, _, name in (line.partition(" ") for line in documents):
        here.write({name: ledger.call("git", "show", f"{entry}:text.md").out})
    assert here.run("verify", ".", "--root", root.split()[0], "--json").json["documents"] == 10
