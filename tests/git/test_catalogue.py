"""The lasting `cat-file` is never out of date, survives its own failure and ends with its repository."""

import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from gitproto.git.repo import Repo
from gitproto.git.runner import GitFailure
from tests.rig.world import World


def own_cat_files(place):
    running = psutil.process_iter(["cmdline"])
    return [each for each in running if {"cat-file", str(place.path)} <= {*(each.info["cmdline"] or ())}]


@pytest.mark.parametrize(("git", "options"), [("system", []), ("current", []), ("current", ["--ref-format=reftable"])])
def test_it_sees_what_others_write(tmp_path, monkeypatch, git, options):
    world = World(tmp_path, git)
    monkeypatch.setenv("PATH", world.path)
    place = world.empty("work", *options)
    repo = Repo(place.path)
    for number, tidying in enumerate(["true", "git pack-refs --all", "git gc -q --prune=now", "true"]):
        blob = repo.format.id_of("blob", data := b"%d\n" % number)
        assert not repo.has(blob) and repo.resolve("refs/heads/side") == ""
        head = place.commit({"file": data})
        place.sh(f"git branch side; {tidying}")
        assert (repo.resolve("HEAD"), repo.resolve("refs/heads/side"), repo.read([blob])) == (head, head, {blob: data})
        place.git("branch", "-D", "side")
    assert len(own_cat_files(place)) == 1
    del repo
    assert own_cat_files(place) == []


def test_many_threads_ask_more_than_a_pipe_holds(world):
    place = world.empty()
    head, repo = place.commit({"big": b"x" * 200_000}), Repo(place.path)
    names = [*(f"{n:040}" for n in range(1, 5000)), f"{head}:big"]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(repo.read, [names] * 3)) == [{names[-1]: b"x" * 200_000}] * 3


def test_a_damaged_object_is_an_error_and_the_next_question_is_answered(world):
    place = world.empty()
    head, repo = place.commit({"file": "".join(map(str, range(9999)))}), Repo(place.path)
    blob = place.git("rev-parse", "HEAD:file")
    (file := place.path / f".git/objects/{blob[:2]}/{blob[2:]}").chmod(0o644)
    file.write_bytes(file.read_bytes()[:-500])
    with pytest.raises(GitFailure) as failure:
        repo.read([blob])
    assert blob in failure.value.complaint
    assert repo.resolve("HEAD") == head


def test_one_that_died_while_a_command_waited_is_replaced(world):
    place = world.empty()
    head, repo = place.commit(), Repo(place.path)
    assert repo.has(head)
    own_cat_files(place)[0].kill()
    time.sleep(1.1)
    assert repo.has(head)


@pytest.mark.parametrize(("ref", "cause"), [("HEAD", "is empty"), ("dual-claude", "incomplete")])
def test_a_ref_whose_object_is_damaged_does_not_count_as_absent(repo, ref, cause):
    repo.run("start", "Work")
    repo.write({"new.txt": "new"})
    commit = repo.git("rev-parse", ref)
    repo.sh(f"file=.git/objects/{commit[:2]}/{commit[2:]}; rm -f $file; touch $file")
    assert cause in repo.run("submit", "-m", "Done.", exit=3).err
