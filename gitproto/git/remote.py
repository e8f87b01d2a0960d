"""Talking to a remote. Only these commands get the user's ssh-agent."""

from collections.abc import Collection, Mapping, Sequence

from gitproto.environment import ssh_agent
from gitproto.git.repo import Repo
from gitproto.git.runner import GitFailure, as_lines

# --unshallow, which is one more, would deepen every other branch too.
_WHOLE_HISTORY = f"--depth={2**31 - 2}"


class Remote:
    """A remote's name or URL."""

    def __init__(self, repo: Repo, name: str) -> None:
        self.repo = repo
        self.name = name
        self._git = repo.git.using(**ssh_agent())

    def refs(self, *patterns: str) -> dict[str, str]:
        """The remote's refs, as it says itself."""
        lines = self._git("ls-remote", "--refs", "--", self.name, *patterns).lines
        return {ref: object_id for object_id, ref in (line.split("\t") for line in lines)}

    def fetch(self, refspecs: Collection[str], whole: bool = False) -> None:
        """Fetch these refs and no others. One with no destination brings its objects and changes no ref."""
        flags = ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-gc", "--refmap="]
        flags += ["--no-recurse-submodules", *([_WHOLE_HISTORY] if whole and self.repo.is_shallow else [])]
        self._git("fetch", *flags, "--stdin", "--", self.name, stdin=as_lines(refspecs))

    def push(self, refspecs: Sequence[str]) -> bool:
        """Push past the pre-push hook. False means that the remote has moved on."""
        flags = ("--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
        result = self._git("push", *flags, "--", self.name, *refspecs, ok=(0, 1))
        raced = "[rejected]" in result.text or any(
            sign in result.complaint for sign in ("but expected", "already exists")
        )
        if result.status and not raced:
            raise GitFailure("push", result.complaint)
        return result.status == 0


def remote_names(repo: Repo) -> list[str]:
    return repo.git("remote").lines


def default_remote(repo: Repo) -> Remote | None:
    """Where `git push` would go."""
    if len(names := remote_names(repo)) < 2:
        return Remote(repo, names[0]) if names else None
    branch = repo.branch()
    chosen = map(repo.setting, (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote"))
    return Remote(repo, next((name for name in (*chosen, "origin") if name in names), names[0]))


def tracked_branches(repo: Repo) -> Mapping[str, list[str]]:
    """What the remotes' branches pointed at when last fetched, by their names there. Anyone can forge these."""
    found: dict[str, list[str]] = {}
    for ref, commit in repo.refs("refs/remotes").items():
        branch = ref.split("/", 3)[-1]
        if branch != "HEAD":
            found.setdefault(f"refs/heads/{branch}", []).append(commit)
    return found
