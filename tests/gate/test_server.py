"""The gate as a pre-receive hook."""


def test_the_server_judges_by_its_own_ledger(repo, world):
    world.origin.script("hooks/pre-receive", "echo theirs $(cat)")
    world.origin.run("hook", "install", "--root", repo.root)
    repo.land({"new.txt": "new\n"})
    assert "no ledger to judge by" in repo.push(exit=1).err
    repo.run("sync")
    assert f"{repo.head} refs/heads/main" in repo.push().err
    repo.land({"more.txt": "more\n"})
    assert "run `gitproto sync` first" in repo.push(exit=1).err
    repo.push("--no-verify", "origin", "main", "dual-claude", exit=1)
    repo.run("sync")
    repo.push()


def test_the_server_takes_no_ledger_with_another_root(repo, world):
    world.origin.run("hook", "install", "--root", repo.root)
    other = world.clone().init("--max-rounds", "9")
    assert "does not descend from the root" in other.run("sync", exit=None).err
    assert world.origin.git("branch", "--list", "dual-claude") == ""
