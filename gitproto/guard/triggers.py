"""Tells, with no parser and no import, whether a command could be one that the guard denies."""

_WORDS = (
    *("claude", "codex", "gitproto", "no-veri", "hook", ".git", "git-dir", "git-path", "git_dir", "git-common-dir"),
    *("pre-push", "send-pack", "--mirror", "filter-branch", "filter-repo", "include.path", "--stdin", "refs/heads"),
    *(" dual", "dual-", ".local", ".config", "xdg_", "$'", "base64", "-section"),
    *("config -e", "config --edit", "config edit", "--local -e", "--local --edit"),
)
_HARMLESS = (".gitignore", ".github", ".gitattributes", ".gitmodules", ".gitkeep", ".gitlab")


def has_trigger(text: str) -> bool:
    bare = text.replace("\\\n", "").replace("\\", "").replace('"', "").lower()
    if "$'" not in bare:
        bare = bare.replace("'", "")
    for word in _HARMLESS:
        bare = bare.replace(word, "")
    return any(word in bare for word in _WORDS) or ("push" in bare and ("--all" in bare or "--branches" in bare))


def git_dir(folder: str) -> str:
    """The git directory of the work tree around a folder, or ""."""
    while folder:
        try:
            with open(f"{folder}/.git", errors="surrogateescape") as file:  # noqa: PTH123
                named = file.readline().removeprefix("gitdir: ").strip()
            return named if named.startswith("/") else f"{folder}/{named}"
        except IsADirectoryError:
            return f"{folder}/.git"
        except (OSError, ValueError):
            folder = folder.rpartition("/")[0]
    return ""


def is_on_ledger(folder: str) -> bool:
    """Whether the ledger's branch is checked out there."""
    try:
        with open(f"{git_dir(folder)}/HEAD", "rb") as file:  # noqa: PTH123
            return file.read() == b"ref: refs/heads/dual-claude\n"
    except OSError:
        return False
