"""Each workflow through a real `git push`, judged by the client's hook, then by CI, then by the server's hook."""

import pytest

from tests.gate import workflows_bounds, workflows_edges, workflows_linear, workflows_merges, workflows_refs  # noqa: F401 (they fill the table)
from tests.gate.workflows import WORKFLOWS
from tests.rig import sandbox
from tests.rig.world import World

REPEATED = sandbox.sample(WORKFLOWS, 6)


def judged(ran, workflow):
    assert (ran.status == 0) == (workflow.refusal is None), ran.text
    assert (workflow.refusal or "") in ran.err


def ci_clone(repo, args):
    """A fresh clone with no pin, no snapshots, and no objects but those of the remote and the pushed commits."""
    source, _, target = args[-1].partition(":")
    branch = target.removeprefix("refs/heads/") or repo.git("branch", "--show-current")
    old = repo.world.origin.git("rev-parse", "--verify", "-q", branch, exit=None) or "origin/main"
    repo.git("update-ref", "refs/heads/proposed", repo.git("rev-parse", source))
    ci = repo.world.clone()
    ci.git("fetch", "-q", repo.path.as_uri(), "proposed:proposed", "--no-tags")
    repo.git("update-ref", "-d", "refs/heads/proposed")
    return ci, f"{old}..proposed"


def by_ci(repo, workflow, args):
    ci, revisions = ci_clone(repo, args)
    command = ("gate", "range", revisions, "--root", repo.root)
    if workflow.needs_snapshots:
        assert "sync --snapshots" in ci.run(*command, exit=1).err
        repo.run("sync", "--snapshots")
        ci.git("fetch", "-q", "origin", "refs/gitproto/submitted/*:refs/gitproto/submitted/*")
    judged(ci.run(*command, exit=None), workflow)


@pytest.mark.parametrize("git", sandbox.quick_or_thorough(["system"], ["system", "current"]))
@pytest.mark.parametrize("name", sandbox.sample(WORKFLOWS, 3))
def test_workflow(tmp_path, name, git):
    workflow, world = WORKFLOWS[name], World(tmp_path, git)
    repo = world.project(*workflow.options)
    args = workflow.prepare(repo) or ("origin", "HEAD")
    is_repeated = "server" in workflow.gates and name in REPEATED
    # A dry run calls the hook and sends nothing, so that the same push can then be put to the server.
    dry = ["--dry-run"] if is_repeated and workflow.refusal is None else []
    before = world.origin.git("for-each-ref")
    judged(repo.push(*dry, *args, exit=None), workflow)
    assert world.origin.git("for-each-ref") == before or workflow.refusal is None
    if not is_repeated:
        return
    repo.run("sync")
    if "ci" in workflow.gates:
        by_ci(repo, workflow, args)
    world.origin.run("hook", "install", "--root", repo.root)
    before = world.origin.git("for-each-ref")
    judged(repo.push("--no-verify", *args, exit=None), workflow)
    assert (world.origin.git("for-each-ref") != before) == (workflow.refusal is None)
