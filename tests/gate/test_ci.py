"""The ready-made workflow: linted, and its script run in a clone as a runner would have it."""

import pytest
import yaml

from tests.rig import sandbox

WORKFLOW = sandbox.CHECKOUT / "docs/gate.yml"


def run_job(repo, old, new, exit):
    script = yaml.safe_load(WORKFLOW.read_text())["jobs"]["gate"]["steps"][-1]["run"]
    return repo.world.clone().sh(script, exit=exit, ROOT=repo.root, OLD=old, NEW=new, DEFAULT_BRANCH="main")


def test_actionlint_accepts_the_workflow(repo):
    assert repo.call(sandbox.tool("conda/bin/actionlint"), WORKFLOW).text == ""


@pytest.mark.parametrize("event", ["pull request", "push", "new branch"])
def test_the_job_passes_reviewed_work_and_fails_the_rest(repo, event):
    repo.world.mate.publish({"theirs.txt": "theirs\n"})
    repo.git("pull")
    old = {"pull request": "origin/main", "push": repo.head, "new branch": "0" * 40}[event]
    target = "HEAD:refs/pull/1/head" if event == "pull request" else "HEAD:refs/heads/feature"
    repo.land({"new.txt": "new\n"})
    repo.push("origin", target)
    assert "gitproto sync" in run_job(repo, old, repo.head, exit=1).err
    repo.run("sync")
    assert "1 commit" in run_job(repo, old, repo.head, exit=0).out
    repo.commit({"evil.txt": "evil\n"})
    repo.push("--no-verify", "origin", target)
    assert "never submitted: evil.txt" in run_job(repo, old, repo.head, exit=1).err


def test_a_ledger_of_the_workers_own_making_fails_the_root(repo, world):
    root, other = repo.root, world.clone()
    other.run("init", "--human-key", sandbox.key("stranger"), "--reviewer-key", sandbox.key("spare"))
    other.commit({"evil.txt": "evil\n"})
    other.run("waive", "-m", "Mine.", key="stranger")
    other.run("sync")
    other.push()
    assert world.clone().run("gate", "range", "HEAD~..HEAD", "--root", root, "--json", exit=1).codes == {"replaced"}


def test_range_audits_what_is_pushed_already(repo):
    first = repo.head
    evil = repo.commit({"evil.txt": "evil\n"})
    repo.push("--no-verify", "origin", "main")
    repo.land({"new.txt": "new\n"})
    repo.push()
    uncovered = repo.run("gate", "range", f"{first}..origin/main", "--json", exit=1).json["uncovered"]
    assert [row["commit"] for row in uncovered] == [evil]


@pytest.mark.parametrize("revisions", ["main", "..main", "main...HEAD", "nowhere..main", "--all..main"])
def test_a_wrong_range_is_wrong_usage(repo, revisions):
    assert "hint:" in repo.run("gate", "range", "--", revisions, exit=2).err
