"""Git objects as values, built and parsed in memory."""

import hashlib
import struct
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

SUBMODULE = "160000"
_ABSENT = "000000"
_PACK_TYPES = {"commit": 1, "tree": 2, "blob": 3}


@dataclass(frozen=True, slots=True)
class GitObject:
    id: str
    kind: str
    data: bytes


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    tree: str
    parents: tuple[str, ...]
    subject: str = ""

    @classmethod
    def parse(cls, commit_id: str, data: bytes) -> "Commit":
        head, _, message = data.decode(errors="replace").partition("\n\n")
        tree, *lines = head.split("\n")
        parents = []
        for line in lines:
            if not line.startswith("parent "):
                break
            parents.append(line[7:])
        return cls(commit_id, tree[5:], tuple(parents), message.partition("\n")[0])


@dataclass(frozen=True, slots=True)
class FileChange:
    """One path that differs between two trees. Each side is a mode and an id, as `git ls-tree` gives them."""

    path: str
    old: tuple[str, str]
    new: tuple[str, str]

    @property
    def is_added(self) -> bool:
        return self.old[0] == _ABSENT

    @property
    def is_removed(self) -> bool:
        return self.new[0] == _ABSENT


class ObjectFormat(StrEnum):
    """The hash that names a repository's objects."""

    SHA1 = "sha1"
    SHA256 = "sha256"

    @property
    def empty_tree(self) -> str:
        return self.id_of("tree", b"")

    def id_of(self, kind: str, data: bytes) -> str:
        return hashlib.new(self, b"%s %d\0%s" % (kind.encode(), len(data), data)).hexdigest()

    def object(self, kind: str, data: bytes) -> GitObject:
        return GitObject(self.id_of(kind, data), kind, data)

    def flat_tree(self, files: Mapping[str, bytes]) -> list[GitObject]:
        """The blobs of these files, then the tree that holds them."""
        blobs = {name: self.object("blob", data) for name, data in sorted(files.items())}
        rows = (b"100644 %s\0%s" % (name.encode(), bytes.fromhex(blob.id)) for name, blob in blobs.items())
        return [*blobs.values(), self.object("tree", b"".join(rows))]

    def carrier(self, tree: str, parents: Sequence[str] = (), note: str = "snapshot", when: int = 0) -> GitObject:
        """An unsigned commit whose only job is to carry a tree."""
        return self.object("commit", f"{commit_head(tree, parents, 'gitproto', when)}\n{note}\n".encode())

    def pack(self, objects: Sequence[GitObject]) -> bytes:
        """Objects of any kinds as one pack, so that one git process can store them all."""
        pack = bytearray(struct.pack(">4sII", b"PACK", 2, len(objects)))
        for item in objects:
            byte, size = _PACK_TYPES[item.kind] << 4 | len(item.data) & 15, len(item.data) >> 4
            while size:
                pack.append(byte | 128)
                byte, size = size & 127, size >> 7
            pack.append(byte)
            pack += zlib.compress(item.data, 1)
        return bytes(pack + hashlib.new(self, pack).digest())


def commit_head(tree: str, parents: Sequence[str], name: str, when: int | None = None) -> str:
    """The header lines of a commit, dated now unless `when` is given."""
    person = f"{name} <{name}@gitproto.invalid> {int(time.time()) if when is None else when} +0000"
    lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents), f"author {person}", f"committer {person}"]
    return "\n".join(lines) + "\n"


def is_null(object_id: str) -> bool:
    """Whether this is the all-zero id by which git says that a ref does not exist."""
    return not object_id.strip("0")
