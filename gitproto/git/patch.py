"""The difference between two trees as a reviewer reads it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gitproto.git.objects import SUBMODULE, FileChange
from gitproto.git.repo import Repo
from gitproto.git.runner import as_lines
from gitproto.git.scratch import Scratch, open_scratch

LARGEST_SHOWN = 32 << 20
_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:[0-9a-f]{64}\nsize \d+\n")


@dataclass(frozen=True)
class Unshown:
    path: str
    kind: str

    def __str__(self) -> str:
        return f"{self.path} ({self.kind})"


@dataclass(frozen=True)
class Patch:
    text: str
    files: tuple[str, ...]
    unshown: tuple[Unshown, ...]


def unshown_between(repo: Repo, old: str, new: str) -> list[Unshown]:
    repo.fetch_missing([(old, new)])
    return sorted(_unshown(repo, repo.changes(old, new)), key=lambda file: file.path)


def patch_between(scratch: Scratch, old: str, new: str) -> Patch:
    unshown = unshown_between(scratch.repo, old, new)
    changes = scratch.changes(old, new)
    if hidden := {file.path for file in unshown}:
        # Level the two trees at these paths, so that git can be told to treat all the rest as text.
        removals = as_lines((f"0 {change.old[1]}\t{change.path}" for change in changes if change.path in hidden), "\0")
        old, new = (_without(scratch, tree, removals) for tree in (old, new))
    flags = ("-r", "--patch", "--text", "--find-renames", "--ignore-submodules=none")
    text = scratch.git("diff-tree", *flags, old, new).output.decode(errors="backslashreplace")
    return Patch(text, tuple(change.path for change in changes), tuple(unshown))


def plain_patches(repo: Repo, pairs: Sequence[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """Many at once, for reading only: git decides what is binary. A pair that is not here is left out."""
    present = repo.sizes({tree for pair in pairs for tree in pair})
    stdin = as_lines(" ".join(pair) for pair in dict.fromkeys(pairs) if present.keys() >= {*pair})
    with open_scratch(repo) as scratch:
        output = scratch.git("diff-tree", "--stdin", "-r", "--patch", "--find-renames", stdin=stdin, ok=(0, 128)).output
    _, *pieces = re.split(r"(?m)^(\w{40,64}) (\w{40,64})\n", output.decode(errors="backslashreplace"))
    return {(old, new): text for old, new, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)}


def _without(scratch: Scratch, tree: str, removals: bytes) -> str:
    scratch.git("read-tree", tree)
    scratch.git("update-index", "-z", "--index-info", stdin=removals)
    return scratch.git("write-tree", "--missing-ok").text


def _unshown(repo: Repo, changes: Sequence[FileChange]) -> Iterator[Unshown]:
    """Each file is judged by what it becomes, so binary content that it once had hides nothing."""
    paths: dict[str, list[str]] = {}
    for change in changes:
        mode, blob = change.old if change.is_removed else change.new
        if mode == SUBMODULE:
            yield Unshown(change.path, "submodule")
        else:
            paths.setdefault(blob, []).append(change.path)
    batches: list[list[str]] = [[]]
    room = LARGEST_SHOWN
    for blob, size in repo.sizes(paths).items():
        if size > LARGEST_SHOWN:
            yield from (Unshown(path, f"over {LARGEST_SHOWN >> 20} MiB") for path in paths[blob])
            continue
        if size > room:
            batches.append([])
            room = LARGEST_SHOWN
        batches[-1].append(blob)
        room -= size
    for batch in batches:
        for blob, data in repo.read(batch).items():
            if kind := _opaque_kind(data):
                yield from (Unshown(path, kind) for path in paths[blob])


def _opaque_kind(data: bytes) -> str:
    if _LFS_POINTER.fullmatch(data):
        return "LFS"
    try:
        data.decode()
    except UnicodeDecodeError:
        return "binary" if b"\0" in data else ""
    return ""
