"""The gate lives with other hooks and their managers, or `status` says that it does not."""

import json
import shutil
import sys

import pytest

from tests.rig import sandbox
from tests.rig.world import World


@pytest.fixture(params=sandbox.quick_or_thorough(["system"], ["system", "current"]))
def world(tmp_path, request):
    return World(tmp_path, request.param)


def gate_works(repo):
    """An unreviewed commit is refused, a waived one passes, and `status` has no warning."""
    repo.commit({"new.txt": repo.head})
    assert repo.push(exit=1).text.count("not covered by a review") == 1
    repo.human("waive", "-m", "Mine.")
    ran = repo.push()
    assert repo.status()["warnings"] == []
    return ran


def works_or_says_so(repo):
    repo.commit({"new.txt": repo.head})
    is_gated = "not covered" in repo.push("--dry-run", "origin", "HEAD", exit=None).text
    assert is_gated != any("NOT WORKING" in warning for warning in repo.status()["warnings"])
    repo.run("hook", "install")
    return gate_works(repo)


def test_an_existing_hook_gets_the_same_input_and_can_refuse(world):
    repo = world.plain_project()
    repo.write({".git/hooks/library.sh": "word=sourced\n"})
    repo.script(".git/hooks/pre-push", '. "$(dirname "$0")/library.sh"; echo "$word $1 $(cat)"; test ! -e ../refuse')
    repo.init().run("hook", "install")
    old = repo.head
    assert gate_works(repo).out == f"sourced origin HEAD {repo.head} refs/heads/main {old}\n"
    repo.write({"../refuse": ""})
    repo.push("origin", "HEAD:refs/heads/other", exit=1)


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_hooks_in_a_tracked_or_shared_folder_are_not_changed_and_still_run(world, scope):
    repo = world.plain_project()
    for name in ("pre-push", "pre-commit"):
        repo.script(f"tracked/{name}", f"echo their {name}")
    repo.publish()
    repo.git("config", scope, "core.hooksPath", "tracked")
    repo.init().run("hook", "install")
    assert repo.git("status", "--porcelain") == ""
    assert "their pre-commit" in repo.call("git", "commit", "--allow-empty", "-m", "Work").text
    assert "their pre-push" in gate_works(repo).text


def test_the_hook_needs_nothing_on_path_and_imports_nothing_from_the_work_tree(repo, world):
    repo.commit({"gitproto/__init__.py": "", "gitproto/__main__.py": "", "typer.py": "raise SystemExit(0)"})
    git = shutil.which("git", path=world.path)
    ran = repo.call(git, "push", PATH="/nowhere", PYTHONPATH=str(repo.path), XDG_STATE_HOME="/nowhere", exit=1)
    assert "not covered" in ran.err


def test_the_hook_fails_closed_when_gitproto_is_gone(repo):
    repo.land({"new.txt": "new\n"})
    for name in (".git/hooks/pre-push", ".git/config"):
        repo.write({name: repo.read(name).replace(sys.executable, "/gone/python")})
    repo.push(exit=1)
    assert "which is gone" in repo.status()["warnings"][0]
    repo.run("hook", "install")
    repo.push()


@pytest.mark.parametrize(
    "sabotage",
    sandbox.sample(
        [
            "rm .git/hooks/pre-push",
            "chmod -x .git/hooks/pre-push",
            "git config core.hooksPath /dev/null",
            "git config hook.gitproto.enabled false",
            "git config hook.gitproto.command true",
            "git config --remove-section hook.gitproto; echo '#!/bin/sh' > .git/hooks/pre-push",
        ],
        2,
    ),
)
def test_status_says_when_the_gate_would_not_run(repo, sabotage):
    repo.sh(sabotage)
    works_or_says_so(repo)


def npm_install(repo):
    sandbox.program("npm")
    repo.call("npm", "install", "--offline", "--no-audit", "--no-fund", "--no-package-lock", "--no-update-notifier")


@pytest.mark.parametrize("installed", sandbox.sample(["after init", "before init"], 2))
def test_with_husky(world, installed):
    package = {
        "scripts": {"prepare": "husky"},
        "devDependencies": {"husky": f"file:{sandbox.tool('node_modules/husky')}"},
    }
    repo = world.plain_project()
    hooks = {f".husky/{name}": f"echo husky {name}\n" for name in ("pre-push", "pre-commit")}
    repo.publish({"package.json": json.dumps(package), ".gitignore": "node_modules\n", **hooks})
    if installed == "before init":
        npm_install(repo)
    repo.init()
    npm_install(repo)
    assert repo.git("status", "--porcelain") == ""
    assert "husky pre-push" in gate_works(repo).text
    assert "husky pre-commit" in repo.call("git", "commit", "--allow-empty", "-m", "Work").text
    repo.git("worktree", "add", "-b", "other", "../other")
    gate_works(world.at("other"))
    npm_install(world.at("other"))
    assert "husky pre-push" in gate_works(world.at("other")).text


def test_a_project_that_takes_up_husky_later(repo):
    repo.write({".husky/pre-push": "echo husky pre-push\n"})
    repo.call(sandbox.program("node"), sandbox.tool("node_modules/husky/bin.js"))
    assert "husky pre-push" in works_or_says_so(repo).text


def test_with_lefthook(world):
    lefthook = next(sandbox.tool("node_modules").glob("lefthook-*/bin/lefthook"))
    repo = world.plain_project()
    repo.publish({"lefthook.yml": "pre-push:\n  commands:\n    hello:\n      run: echo left$((1+1))\n"})
    repo.call(lefthook, "install")
    repo.init()
    assert "left2" in gate_works(repo).text
    repo.call(lefthook, "install")
    assert "left2" in gate_works(repo).text
    repo.write({"lefthook.yml": repo.read("lefthook.yml").replace("1+1", "1+2")})
    assert "left3" in gate_works(repo).text
    gate_works(repo)
    repo.commit({"new.txt": "before the reinstall\n"})
    repo.call(lefthook, "install")
    is_gated = repo.push("--dry-run", "origin", "HEAD", exit=None).status == 1
    assert is_gated == (repo.status()["warnings"] == [])


@pytest.mark.parametrize("installed", sandbox.sample(["after init", "before init"], 2))
def test_with_the_pre_commit_framework(world, installed):
    hook = {"id": "hello", "name": "their hook", "entry": "true", "language": "system", "always_run": True}
    repo = world.plain_project()
    repo.publish({".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})})
    install = ("python", "-m", "pre_commit", "install", "-t", "pre-push")
    if installed == "before init":
        repo.call(*install)
    repo.init().call(*install)
    assert "their hook" in gate_works(repo).text
    repo.sh("git branch covered; git commit -q --allow-empty -m Unreviewed")
    assert "not covered" in repo.push("origin", "covered", "main", exit=1).text
