"""The user's repository: where it is, and its refs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gitproto.environment import ssh_agent, withheld
from gitproto.errors import EnvironmentFailure, Refused, WrongUsage
from gitproto.git.objects import ObjectFormat
from gitproto.git.runner import Git, GitFailure, as_lines
from gitproto.git.store import Store

OWN_REFS = "refs/gitproto/"
_TRUE_HISTORY = {"GIT_NO_REPLACE_OBJECTS": "1", "GIT_GRAFT_FILE": f"{os.devnull}/none"}
_OPTIONS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.filesRefLockTimeout=2000",
    "reftable.lockTimeout=2000",
)
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@dataclass(frozen=True)
class RefMove:
    """Move a ref from `old` to `new`, where "" is no ref and an `old` of None is any value."""

    ref: str
    new: str
    old: str | None = None


class Repo(Store):
    """The repository around a folder. `git` runs none of the user's hooks; `users_git` is git as the user set it up."""

    def __init__(self, folder: Path) -> None:
        variables = {
            name: value
            for name, value in withheld().items()
            if name.startswith("GIT_") and name != "GIT_INDEX_FILE" and not name.endswith("_PATHSPECS")
        }
        asked = ("--git-dir", "--git-common-dir", "--show-object-format", "--is-shallow-repository")
        # Without a work tree git answers all but the last question, then exits 128.
        found = Git(folder, variables)(
            "rev-parse", "--path-format=absolute", *asked, "--git-path", "objects", "--show-toplevel", ok=(0, 128)
        )
        if "not a git repository" in found.complaint:
            raise Refused(f"{folder} is not in a git repository", "change to one, or make one with `git init`")
        if len(found.lines) < 5:
            raise GitFailure("rev-parse", found.complaint)
        git_dir, common_dir, object_format, shallow, objects, *top = found.lines
        if not Path(git_dir).is_dir():
            raise EnvironmentFailure("git did not name this repository's folder", "install git 2.39 or newer")
        self.git_dir, self.common_dir, self.objects_dir = Path(git_dir), Path(common_dir), Path(objects)
        self.is_shallow = shallow == "true"
        self.is_bare = not top
        self._folder = Path(top[0] if top else git_dir)
        variables |= {"GIT_DIR": git_dir} | ({"GIT_WORK_TREE": top[0]} if top else {})
        self.users_git = Git(self._folder, variables)
        # A partial clone may fetch a missing object in the middle of any command.
        login = ssh_agent() if self.is_partial else {}
        super().__init__(self.users_git.using(*_OPTIONS, **_TRUE_HISTORY, **login), ObjectFormat(object_format))

    @property
    def top(self) -> Path:
        self.require_work_tree()
        return self._folder

    def require_work_tree(self) -> None:
        if self.is_bare:
            raise Refused("this command needs a work tree", "run it inside one")

    @cached_property
    def is_partial(self) -> bool:
        return any((self.common_dir / "objects" / "pack").glob("*.promisor"))

    def cut_off_commits(self) -> set[str]:
        """The commits whose parents a shallow clone hides."""
        return set((self.common_dir / "shallow").read_text().split()) if self.is_shallow else set()

    def resolve(self, name: str) -> str:
        """The id that a revision names, or ""."""
        # To cat-file, a ref whose object is damaged is missing too.
        return self.resolve_all([name]).get(name) or self._parse(name)

    def _parse(self, name: str) -> str:
        return self.git("rev-parse", "--verify", "--quiet", "--end-of-options", name, ok=(0, 1, 128)).text

    def commit_named(self, name: str) -> str:
        """For a name that the user typed, on which cat-file might fail."""
        if found := self._parse(f"{name}^{{commit}}"):
            return found
        raise WrongUsage(f"{name!r} is not a commit in this repository", "check the name, or fetch it first")

    def tree_of(self, commit: str) -> str:
        return self.commits([commit])[commit].tree if commit else self.format.empty_tree

    def refs(self, *prefixes: str) -> dict[str, str]:
        lines = self.git("for-each-ref", "--format=%(refname) %(objectname)", *prefixes).lines
        return dict(line.split(" ") for line in lines)

    def branch(self) -> str:
        """The branch that is checked out, or "" when HEAD is detached."""
        return self.git("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)).text.removeprefix("refs/heads/")

    def setting(self, name: str) -> str:
        return self.users_git("config", "--get", name, ok=(0, 1)).text

    def require_no_operation(self, but_merge: bool = False) -> None:
        """Refuse while a merge, rebase, cherry-pick or revert is under way."""
        # A reftable repository keeps CHERRY_PICK_HEAD and REVERT_HEAD among its refs.
        refs = self.resolve_all(["CHERRY_PICK_HEAD", "REVERT_HEAD"])
        for mark, name in _OPERATIONS.items():
            if (mark in refs or (self.git_dir / mark).exists()) and not (but_merge and name == "merge"):
                hint = f"finish it with `git {name} --continue`, or end it with `git {name} --abort`"
                raise Refused(f"a {name} is under way", hint)

    def merge_heads(self) -> list[str]:
        file = self.git_dir / "MERGE_HEAD"
        return file.read_text().split() if file.exists() else []

    def move_refs(self, moves: Sequence[RefMove], reason: str) -> bool:
        """Move all of the refs or none. False means that someone else moved one first."""
        null = "0" * len(self.format.empty_tree)
        commands = ["start"]
        for move in moves:
            expected = "" if move.old is None else f" {move.old or null}"
            commands.append(f"update {move.ref} {move.new or null}{expected}")
        stdin = as_lines([*commands, "commit"])
        result = self.git("update-ref", "--no-deref", "-m", reason, "--stdin", stdin=stdin, ok=(0, 128), shielded=True)
        # A lost race and a stale lock file both exit 128.
        if result.status and all(move.old in (None, self.resolve(move.ref)) for move in moves):
            raise GitFailure("update-ref", result.complaint)
        return result.status == 0

    def move_head(self, old: str, new: str, reason: str) -> None:
        """Move the checked-out branch, or a detached HEAD, and touch no file."""
        ref = f"refs/heads/{branch}" if (branch := self.branch()) else "HEAD"
        if not self.move_refs([RefMove(ref, new, old)], reason):
            raise Refused("the branch moved in the meantime", "run the command again")

    def fetch_missing(self, pairs: Sequence[tuple[str, str]]) -> None:
        """In a partial clone, fetch the files in which these pairs of trees differ, a pair at a time."""
        if self.is_partial:
            stdin = as_lines(" ".join(pair) for pair in dict.fromkeys(pairs))
            self.git("diff-tree", "--stdin", "-r", "--shortstat", stdin=stdin, ok=(0, 128))


def create_bare(folder: Path, branch: str) -> None:
    """With no hook or template of the user's, and the same on every machine."""
    folder.mkdir(parents=True, exist_ok=True)
    git = Git(folder, {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"})
    git("init", "--quiet", "--bare", "--template=", f"--initial-branch={branch}", shielded=True)
