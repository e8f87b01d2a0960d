"""Reads entries from git and checks their signatures, on every core."""

import os
from collections.abc import Callable, Sequence

from gitproto.errors import EnvironmentFailure
from gitproto.git.store import Store
from gitproto.ledger.ancestry import Place, next_place
from gitproto.ledger.encoding import decode
from gitproto.ledger.entry import BRANCH, Entry

_BATCH = 500


def read_entries(store: Store, ids: Sequence[str]) -> list[Entry]:
    def read(batch: Sequence[str]) -> list[Entry]:
        found = store.read(batch)
        if missing := [name for name in batch if name not in found]:
            raise _incomplete(missing[0])
        return [decode(store.format, name, found[name]) for name in batch]

    if len(ids) <= _BATCH:
        return read(ids)
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        batches = pool.map(read, [ids[at : at + _BATCH] for at in range(0, len(ids), _BATCH)])
        return [entry for batch in batches for entry in batch]


def place_entries(
    entries: Sequence[Entry], lane_ends: list[int], earlier: Callable[[str], Place | None] = lambda _: None
) -> dict[str, Place]:
    """Place entries that come parents first. Their other parents must be `earlier` ones."""
    places: dict[str, Place] = {}
    for entry in entries:
        parents = []
        for name in entry.parents:
            if (parent := places.get(name) or earlier(name)) is None:
                raise _incomplete(name)
            parents.append(parent)
        places[entry.id] = next_place(parents, lane_ends)
    return places


def _incomplete(missing: str) -> EnvironmentFailure:
    hint = (
        f"fetch all of it: `git fetch --unshallow origin {BRANCH}` in a shallow clone, else `git fetch origin {BRANCH}`"
    )
    return EnvironmentFailure(f"the ledger is incomplete here: {missing[:12]} is missing", hint)
