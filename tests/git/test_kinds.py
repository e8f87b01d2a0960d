"""The main flow in every kind of repository, on the system's git and a current one."""

import pytest

from tests.rig import sandbox
from tests.rig.world import World
from tests.task.test_rollback import checkpoint, files_of, roll_back, undo


def with_history(world, *options):
    first = world.plain_project()
    for number in range(3):
        first.publish({"other/far.txt": f"far {number}\n", "near/file.txt": "near\n"})
    return world.clone(*options, user="first")


def shallow(world):
    return with_history(world, "--depth=1").init()


def shallow_and_joining(world):
    first = world.project()
    first.land({"other/far.txt": "far\n"})
    first.push()
    first.run("sync")
    repo = world.clone("--depth=1", "--no-single-branch", user="first")
    repo.run("trust", first.root)
    return repo


def partial(world, spec="blob:none"):
    first = world.plain_project()
    first.publish({"other/far.txt": "far\n"})
    world.origin.git("config", "uploadpack.allowFilter", "true")
    repo = world.clone(f"--filter={spec}", "--sparse", user="first")
    assert "?" in repo.git("rev-list", "--objects", "--missing=print", "HEAD")
    return repo.init()


def sparse(world):
    repo = with_history(world)
    repo.git("sparse-checkout", "set", "--sparse-index", "near")
    return repo.init()


def linked_worktree(world):
    world.project().sh("git switch --detach; git worktree add ../linked main")
    return world.at("linked")


def submodule(world):
    library = world.empty("library")
    library.commit({"library.txt": "library\n"})
    repo = world.plain_project()
    repo.git("submodule", "add", library.path, "vendor")
    repo.publish()
    return repo.init()


def lfs(world):
    sandbox.program("git-lfs")
    repo = world.plain_project()
    repo.sh(f"git lfs install; git lfs track '*.bin'; git remote set-url origin {world.origin.path.as_uri()}")
    repo.publish({"big.bin": b"\0\xffone"})
    return repo.init()


KINDS = {
    "plain": lambda world: world.project(),
    "sha256": lambda world: world.plain_project("--object-format=sha256").init(),
    "reftable": lambda world: world.plain_project("--ref-format=reftable").init(),
    "treeless": lambda world: partial(world, "tree:0"),
    **{
        kind.__name__: kind for kind in (shallow, shallow_and_joining, partial, sparse, linked_worktree, submodule, lfs)
    },
}
PAIRS = [(kind, git) for kind in KINDS for git in ("system", "current") if (kind, git) != ("reftable", "system")]


@pytest.mark.parametrize(("kind", "git"), sandbox.sample(PAIRS, 5))
def test_the_main_flow(tmp_path, kind, git):
    world = World(tmp_path, git)
    repo = KINDS[kind](world)
    tracked = repo.git("ls-tree", "-r", "--name-only", "HEAD").split()
    repo.human("policy", "set", "--check", "grep -q ours app.txt && " + " && ".join(f"test -e {n}" for n in tracked))
    assert repo.status()["warnings"] == []

    repo.run("start", "Work")
    repo.edit(5, "draft").commit()
    assert "never submitted" in repo.push(exit=1).err
    assert repo.run("submit", "-m", "Done.", "--json").json["files"] == ["app.txt"]
    repo.reviewer("review", "needs-fix", "-m", "No.", "--blocking", "A draft.")
    repo.edit(5, "ours").run("submit", "-m", "Done.", "--fixed", "R1-01")
    assert "+ours" in repo.run("diff").out
    repo.reviewer("review", "approve", "-m", "Good.", "--close", "R1-01")
    repo.run("commit", "-m", "Ours")
    assert repo.git("status", "--porcelain") == ""

    target, clean = checkpoint(repo), files_of(repo)
    repo.commit({"notes.txt": None, "wrong.txt": "wrong\n"})
    wrecked = files_of(repo)
    roll_back(repo, target)
    undo(repo)
    assert files_of(repo) == wrecked
    roll_back(repo, target)
    assert (files_of(repo), repo.git("status", "--porcelain")) == (clean, "")

    world.mate.edit(25, "theirs").publish()
    repo.git("pull", "--rebase")
    repo.run("sync")
    world.origin.run("hook", "install", "--root", repo.root)
    repo.push()
    assert world.origin.head == repo.head
    repo.run("verify")
    (signers := tmp_path / "signers").write_text(repo.run("signers").out)
    repo.git("-c", f"gpg.ssh.allowedSignersFile={signers}", "verify-commit", "dual-claude")


def test_a_moved_submodule_is_reviewed_as_not_shown(world):
    repo = submodule(world)
    repo.git("config", "diff.ignoreSubmodules", "all")
    world.at("work/vendor").commit({"library.txt": "newer\n"})
    repo.submit()
    assert "# not shown: vendor (submodule)" in repo.run("diff").out
    repo.reviewer("review", "approve", "-m", "Good.")
    repo.run("commit", "-m", "Newer library")
    repo.push()


def test_lfs_content_is_listed_uploaded_and_rolled_back(world):
    repo = lfs(world)
    repo.submit({"big.bin": b"\0\xfftwo"})
    assert "# not shown: big.bin (LFS)" in repo.run("diff").out
    repo.reviewer("review", "approve", "-m", "Good.")
    repo.run("commit", "-m", "Two")
    repo.push()
    assert (world.clone(user="first").path / "big.bin").read_bytes() == b"\0\xfftwo"
    target = checkpoint(repo)
    repo.write({"big.bin": b"three"})
    roll_back(repo, target)
    assert (repo.path / "big.bin").read_bytes() == b"\0\xfftwo"


def test_paths_with_spaces_quotes_and_chinese(tmp_path):
    (folder := tmp_path / "我的 it's $HOME").mkdir()
    repo = World(folder).project("--check", "test -e '新 文件.txt'")
    repo.commit({"新 文件.txt": "新\n"})
    assert "never submitted: 新 文件.txt" in repo.push(exit=1).err
    repo.land()
    repo.push()
    assert repo.status()["warnings"] == []
