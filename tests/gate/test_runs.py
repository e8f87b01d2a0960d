"""Which grants the search strings together. Trees are given as files, and the pool comes newest first."""

from types import SimpleNamespace

import pytest

from gitproto.git.repo import Repo
from gitproto.git.scratch import open_scratch
from gitproto.task.grants import Grant
from gitproto.task.runs import Runs
from gitproto.task.span import Span
from gitproto.task.state import Change
from tests.rig.world import World

LOST = "1" * 40


@pytest.fixture
def found(tmp_path):
    """The names of the grants in each run from `start` to `end`."""
    repo = Repo(World(tmp_path).empty().path)

    def tree(files):
        if files == LOST:
            return LOST
        repo.write(objects := repo.format.flat_tree({name: text.encode() for name, text in files.items()}))
        return objects[-1].id

    def search(start, end, only="ABC", **changes):
        known = [Grant(name, Change(*map(tree, change)), (), "main") for name, change in changes.items()]
        grants = SimpleNamespace(starting_at=lambda base: [grant for grant in known if grant.change.base == base])
        pool = [grant for grant in known if grant.source in only]
        below = repo.format.carrier(tree(start))
        repo.write([below, above := repo.format.carrier(tree(end), [below.id])])
        span = Span(repo, [above.id], [below.id])
        with open_scratch(repo) as scratch:
            levels = Runs(scratch, grants, span).search(span.parent(span.new[above.id]), pool)
            return ["".join(grant.source for grant in run.grants) for runs in levels for run in runs]

    return search


@pytest.mark.parametrize("only", ["A", "AB"])
def test_grants_that_join_are_composed_once(found, only):
    one, two, three = ({"a": text} for text in "123")
    assert found(one, three, only, B=(two, three), A=(one, two)) == ["AB"]


def test_grants_that_undo_each_other_are_not_repeated(found):
    one, two, three = ({"a": text} for text in "123")
    assert found(one, three, C=(three, two), B=(two, three), A=(one, two)) == ["AB"]


def test_a_grant_is_not_used_again_after_another_undid_it(found):
    before, changed, undone = {"a": "1"}, {"a": "2"}, {"a": "1", "b": "new"}
    assert found(before, changed | {"b": "new"}, A=(before, changed), B=(changed, undone)) == ["BA"]


def test_nothing_is_laid_on_a_snapshot_that_is_not_here(found):
    start, base = {"a": "1", "up": "stream"}, {"a": "1"}
    assert found(start, start | {"b": "new"}, B=(base, base | {"b": "new"}), A=(base, LOST)) == ["B"]


def test_a_grant_that_has_landed_covers_no_empty_commit(found):
    assert found({"a": "2"}, {"a": "2"}, A=({"a": "1"}, {"a": "2"})) == []
