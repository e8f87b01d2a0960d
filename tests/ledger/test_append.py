import pytest


def test_sixteen_processes_lose_no_entry(repo):
    repo.run("start", "Work")
    running = [repo.spawn("checkpoint", "-m", f"number {number}", "--json") for number in range(16)]
    entries = {process.finish().json["checkpoint"] for process in running}
    assert len(entries) == 16
    assert entries < set(repo.git("rev-list", "dual-claude").split())
    assert repo.run("verify", "--json").json["entries"] == 3 + 16


def test_processes_that_share_no_lock_lose_no_entry(repo):
    """Each has a state folder of its own, as another OS user would, so only the compare-and-swap orders them."""
    folders = [{"XDG_STATE_HOME": str(repo.world.folder / f"state-{number}")} for number in range(16)]
    repo.git("remote", "remove", "origin")
    repo.run("start", "Work")
    for folder in folders:
        repo.run("trust", repo.root, **folder)
    running = [repo.spawn("checkpoint", "-m", f"number {n}", **folder) for n, folder in enumerate(folders)]
    assert [process.finish().status for process in running] == [0] * 16
    assert repo.run("verify", "--json").json["entries"] == 3 + 16


@pytest.mark.parametrize("command", ["start", "review"])
def test_of_racing_commands_that_exclude_each_other_one_wins(repo, command):
    if command == "review":
        repo.submit({"new.txt": "new\n"})
    args = (
        [("start", "Work")] * 6
        if command == "start"
        else [("review", v, "-m", "So.") for v in ("approve", "reject") * 3]
    )
    running = [repo.spawn(*each, key="reviewer") for each in args]
    assert sorted(process.finish().status for process in running) == [0, 1, 1, 1, 1, 1]
    repo.run("verify")


def test_a_stale_ref_lock_is_named_and_nothing_is_half_written(repo):
    tip = repo.tip
    repo.write({".git/refs/heads/dual-claude.lock": ""})
    assert "dual-claude.lock" in repo.run("start", "Work", exit=3).err
    repo.write({".git/refs/heads/dual-claude.lock": None})
    assert (repo.tip, repo.status()["task"]) == (tip, None)
    repo.run("start", "Work")
