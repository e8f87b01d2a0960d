"""Runs the policy's checks in a scratch checkout, where no ignored file of the worker's can change their result."""

import os
from pathlib import Path

from gitproto.errors import Refused
from gitproto.git.checkout import checked_out
from gitproto.git.repo import Repo
from gitproto.ledger.policy import Policy
from gitproto.task.rules import PASSED
from gitproto.task.shell import Outcome, run_shell
from gitproto.terminal import tell


def run_checks(repo: Repo, policy: Policy, tree: str) -> dict[str, Outcome]:
    """A set-up that fails, as the worker's change can make it, fails every check."""
    if not policy.checks:
        return {}
    with checked_out(repo, tree) as checkout:
        for link in policy.links:
            # A worktree that a job was given has no dependencies of its own.
            source = next(filter(Path.exists, (repo.top / link, repo.common_dir.parent / link)), repo.top / link)
            if problem := _link(source, checkout, link):
                return dict.fromkeys(policy.checks, Outcome("setup", problem.encode()))
        if policy.setup:
            tell(f"setup: {policy.setup}")
            if (setup := run_shell(policy.setup, checkout, policy.timeout)).status != PASSED:
                return dict.fromkeys(policy.checks, Outcome("setup", setup.log))
        outcomes = {}
        for command in policy.checks:
            tell(f"check: {command}")
            outcomes[command] = run_shell(command, checkout, policy.timeout)
        return outcomes


def _link(source: Path, checkout: Path, link: str) -> str:
    """Link a dependency folder in, or say what in the snapshot is in the way."""
    if not source.exists():
        hint = "install the dependencies in this worktree, or drop the link with `gitproto policy set`"
        raise Refused(f"the policy links {link} into the checks, and {source} does not exist", hint)
    target = checkout / link
    way = [checkout / parent for parent in Path(link).parents]
    if any(folder.is_symlink() or folder.is_file() for folder in way):
        return f"the snapshot has a file where the folder above {link} should be"
    if not target.is_symlink() and target.is_dir() and not any(target.iterdir()):
        target.rmdir()  # A submodule is checked out as an empty folder.
    if os.path.lexists(target):
        return f"the snapshot holds {link}, which the policy links in; add it to .gitignore"
    target.parent.mkdir(parents=True, exist_ok=True)
    target.symlink_to(source)
    return ""
