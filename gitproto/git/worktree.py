"""A linked worktree for one job."""

import shutil
from pathlib import Path

from gitproto.git.repo import Repo
from gitproto.git.runner import Git


def add_worktree(repo: Repo, folder: Path, branch: str, commit: str) -> None:
    """One that is there stays as it is, unless a kill left it half made."""
    if (folder / ".git").exists() and (Repo(folder).git_dir / "index").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    start = [branch] if repo.resolve(f"refs/heads/{branch}") else ["--no-track", "-b", branch, commit]
    _outside(repo)("worktree", "add", "--quiet", "--force", "--force", str(folder), *start, shielded=True)


def remove_worktree(repo: Repo, folder: Path) -> None:
    """Git keeps one that has changes."""
    _outside(repo)("worktree", "remove", str(folder), ok=(0, 128))


def _outside(repo: Repo) -> Git:
    """Without the variables that tie git to this work tree."""
    return Git(repo.top, {}, repo.git.options)
