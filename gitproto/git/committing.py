"""Puts a given tree on the user's branch as a commit of the user's own."""

from collections.abc import Sequence

from gitproto.environment import ssh_agent
from gitproto.errors import EnvironmentFailure, Refused
from gitproto.git.objects import FileChange
from gitproto.git.repo import Repo
from gitproto.git.runner import as_lines


def make_commit(repo: Repo, tree: str, parents: Sequence[str], message: str) -> str:
    """Run the commit-msg hook, but not pre-commit, which could change the tree. Sign if the user always does."""
    file = repo.git_dir / "COMMIT_EDITMSG"
    file.write_text(f"{message}\n", encoding="utf-8")
    hook = repo.users_git("hook", "run", "--ignore-missing", "commit-msg", "--", str(file), ok=range(256))
    if hook.status:
        details = hook.complaint.splitlines()
        raise Refused("the commit-msg hook refused the message", "change it and commit again", details=details)
    signs = repo.git("config", "--type=bool", "commit.gpgSign", ok=(0, 1)).text == "true"
    git = repo.git.using(**ssh_agent()) if signs else repo.git
    flags = [*(["-S"] if signs else []), *(word for parent in parents for word in ("-p", parent))]
    return git("commit-tree", *flags, tree, stdin=repo.git("stripspace", stdin=file.read_bytes()).output).text


def require_free_index(repo: Repo) -> None:
    if (lock := repo.git_dir / "index.lock").exists():
        raise EnvironmentFailure(
            f"{lock} exists", "wait for the other git command, or delete the file if none is running"
        )


def reset_index(repo: Repo, but: Sequence[FileChange]) -> None:
    """Make the index match HEAD, except for these staged changes, and end a merge that is under way."""
    repo.git("reset", "--quiet", "--mixed", shielded=True)
    if but:
        rows = as_lines((f"{' '.join(change.new)}\t{change.path}" for change in but), end="\0")
        repo.git("update-index", "-z", "--index-info", stdin=rows, shielded=True)
