"""A tree's files in a temporary folder, as the only commit of a repository of their own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gitproto.git.repo import Repo
from gitproto.git.scratch import Scratch
from gitproto.temporary import temporary_folder


@contextmanager
def checked_out(repo: Repo, tree: str) -> Iterator[Path]:
    repo.fetch_missing([(repo.format.empty_tree, tree)])
    with temporary_folder() as folder:
        scratch, commit = Scratch(repo, folder, lasting=False), repo.format.carrier(tree)
        scratch.write([commit])
        scratch.git.using("checkout.workers=0")("read-tree", "--reset", "-u", tree)
        (folder / ".git/HEAD").write_text(f"{commit.id}\n")
        yield folder
