import os
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rig import sandbox
from tests.rig.world import World

YES = {"Type 'rollback'": "rollback"}


def files_of(repo):
    """Every path of the work tree, with its mode and its bytes or target."""
    found = {}
    for folder, folders, files in os.walk(repo.path):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (repo.path / folder / name for name in (*folders, *files)):
            mode = path.lstat().st_mode
            content = path.readlink() if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
            found[str(path.relative_to(repo.path))] = (oct(mode), content)
    return found


def everything(repo):
    return files_of(repo), (repo.path / ".git/index").read_bytes(), repo.head


def checkpoint(repo):
    return repo.run("checkpoint", "--json").json["checkpoint"]


def roll_back(repo, *args, **options):
    return repo.human("rollback", "confirm", *args, answers=YES, **options)


def undo(repo, **options):
    return repo.human("rollback", "undo", answers=YES, **options)


def awkward_change(repo):
    """Returns a checkpoint, and leaves the work tree changed from it in every awkward way."""
    repo.commit({".gitignore": "*.log\n", ".gitattributes": "*.bat text\n", "run.bat": "a\n", "shape": "a file\n"})
    repo.write(
        {"说明/文件.txt": "旧\n", "folder/inner.txt": "inner\n", "tool.sh": "echo\n", "kept.log": "ignored then\n"}
    )
    (repo.path / "link").symlink_to("app.txt")
    target = checkpoint(repo)
    repo.sh("rm shape link; rm -r folder; ln -s nowhere link; chmod 750 tool.sh")
    repo.write({"shape/inner.txt": "now a folder\n", "shape/build.tmp": b"\0ignored\xff", "folder": "now a file\n"})
    repo.write({".gitignore": "*.tmp\nnotes.txt\n", "big.tmp": "ignored now\n", "run.bat": "a\r\nb\r\n"})
    repo.commit({"说明/文件.txt": "新\n", "说明/新建.txt": "新建\n", "new\nline": "x", os.fsdecode(b"caf\xe9"): "y"})
    repo.write({"staged.txt": "only in the index\n"})
    repo.sh("git add staged.txt; rm staged.txt; echo secret > private.txt; chmod 600 private.txt; mkdir empty")
    return target


def test_rollback_then_undo_returns_every_byte_and_mode(repo):
    target = awkward_change(repo)
    before = everything(repo)
    assert roll_back(repo, target, "--json").json["no_longer_ignored"] == ["big.tmp"]
    assert (repo.read("shape"), repo.read("说明/文件.txt"), repo.read("folder/inner.txt")) == (
        "a file\n",
        "旧\n",
        "inner\n",
    )
    assert (repo.read("kept.log"), repo.read("big.tmp")) == ("ignored then\n", "ignored now\n")
    assert str((repo.path / "link").readlink()) == "app.txt"
    assert not (repo.path / "private.txt").exists()
    assert (repo.git("rev-list", "--count", "HEAD"), repo.git("diff", "--cached")) == ("2", "")
    repo.sh("git reflog expire --expire=now --all; git gc -q --prune=now")
    undo(repo)
    assert everything(repo) == before
    assert repo.git("show", ":staged.txt") == "only in the index"
    repo.run("verify")


NAMES = st.sampled_from(["a", "a/b", "a/b/c", "d", "d/文", "x.log", "a/y.log", ".gitignore"])
CONTENTS = st.sampled_from([None, "link", "run", "one\n", "two\r\n", "*.log\n", "a\n"])
EDITS = st.lists(st.tuples(NAMES, CONTENTS, st.booleans()), max_size=6)


def apply(repo, edits):
    for name, content, is_staged in edits:
        for part in [*reversed((repo.path / name).relative_to(repo.path).parents[:-1])]:
            if (repo.path / part).is_symlink() or (repo.path / part).is_file():
                (repo.path / part).unlink()
        repo.call("rm", "-rf", name)
        if content is not None:
            repo.write({name: content})
        if content in ("link", "run"):
            repo.call(*(["ln", "-sf", "d"] if content == "link" else ["chmod", "700"]), name)
        if is_staged:
            repo.git("add", "-Af", name, exit=None)


@settings(max_examples=sandbox.quick_or_thorough(6, 25))
@given(first=EDITS, second=EDITS)
def test_any_change_is_rolled_back_and_undone(tmp_path_factory, first, second):
    repo = World(tmp_path_factory.mktemp("rollback")).project()
    apply(repo, first)
    target, index = checkpoint(repo), repo.git("ls-files", "--stage")
    visible = repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
    then = {name: content for name, (_, content) in files_of(repo).items() if name in visible and content is not None}
    apply(repo, second)
    before = everything(repo)
    roll_back(repo, target)
    assert {name: files_of(repo).get(name, (None, None))[1] for name in then} == then
    assert repo.git("ls-files", "--stage") == index
    undo(repo)
    assert everything(repo) == before


def test_only_the_human_at_a_terminal_who_types_the_word(repo):
    target = checkpoint(repo)
    repo.write({"new.txt": "new\n"})
    repo.run("rollback", "request", target, "-m", "It went wrong.")
    assert "waits for the human" in repo.status()["warnings"][0]
    assert "terminal" in repo.human("rollback", "confirm", stdin=b"rollback\n", exit=1).err
    assert "no human key" in repo.run("rollback", "confirm", answers=YES, exit=1).err
    assert "not confirmed" in repo.human("rollback", "confirm", answers={"Type": "yes"}, exit=1).err
    assert (repo.path / "new.txt").exists()
    shown = roll_back(repo).err
    assert "It went wrong." in shown
    assert "remove   new.txt" in shown
    assert repo.status()["warnings"] == []


def test_paths_that_do_not_differ_are_not_touched(repo):
    target, before = checkpoint(repo), (repo.path / "notes.txt").stat()
    roll_back(repo.edit(1, "changed"), target)
    after = (repo.path / "notes.txt").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_undo_saves_what_it_replaces(repo):
    target = checkpoint(repo)
    repo.write({"notes.txt": "before the rollback\n"})
    roll_back(repo, target)
    repo.write({"notes.txt": "after the rollback\n"})
    saved = repo.human("rollback", "undo", "--json", answers=YES).json["saved"]
    assert (repo.read("notes.txt"), repo.read(f"{saved}/files/notes.txt")) == (
        "before the rollback\n",
        "after the rollback\n",
    )
    assert "no rollback to undo" in undo(repo, exit=1).err


def test_the_approval_of_undone_work_is_withdrawn(repo):
    kept = repo.land({"kept.txt": "kept\n"})
    target = checkpoint(repo)
    undone = repo.land({"new.txt": "new\n"})
    roll_back(repo, target)
    assert (repo.head, repo.status()["state"]) == (kept, "CANCELLED")
    repo.push("origin", f"{undone}:main", exit=1)
    repo.push()


def test_a_pending_submission_is_withdrawn_and_its_round_given_back(repo):
    repo.submit({"new.txt": "new\n"})
    roll_back(repo, repo.status()["checkpoints"][0]["entry"])
    assert (repo.status()["state"], repo.status()["round"]) == ("IDLE", 0)
    repo.write({"other.txt": "other\n"})
    assert repo.run("submit", "-m", "Another way.", "--json").json["round"] == 1


def test_pushed_commits_stay_on_the_branch(repo):
    target = checkpoint(repo)
    pushed = repo.land({"new.txt": "new\n"})
    repo.push()
    assert "its commits are on a remote" in roll_back(repo, target).err
    assert repo.head == pushed
    assert not (repo.path / "new.txt").exists()


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_no_rollback_during_a_merge_or_rebase(repo, operation):
    target = checkpoint(repo)
    repo.world.mate.edit(5, "theirs").publish()
    repo.edit(5, "ours").commit()
    repo.sh(f"git fetch; git {operation} origin/main", exit=1)
    assert f"a {operation} is under way" in roll_back(repo, target, exit=1).err


def test_a_nested_repository_is_left_alone(repo):
    target = checkpoint(repo)
    repo.world.empty("work/vendor/nested").commit({"theirs.txt": "theirs\n"})
    assert "left alone (submodule): vendor/nested" in roll_back(repo, target).err
    assert repo.read("vendor/nested/theirs.txt") == "theirs\n"


def test_only_a_checkpoint_can_be_named(repo):
    assert "not a valid checkpoint" in repo.run("rollback", "request", repo.root, "-m", "Why.", exit=2).err
    assert "not the id of an entry" in repo.run("rollback", "request", "HEAD", "-m", "Why.", exit=2).err
    assert "no rollback was requested" in roll_back(repo, exit=1).err
