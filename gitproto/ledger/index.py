"""A cache that finds entries, so that everyday commands need not read a long ledger. It vouches for none."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from gitproto.database import Database, is_damage
from gitproto.errors import EnvironmentFailure
from gitproto.ledger.ancestry import Place
from gitproto.ledger.entry import Entry, Event
from gitproto.ledger.replay import History
from gitproto.ledger.violation import Code, Violation

# Change the name when the schema, the labels or the rules change.
INDEX_FILE = "index-1.sqlite"
# An entry's owner is its task, or else the entry itself.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS extent (root, tip, lane_ends);
CREATE TABLE IF NOT EXISTS entries (number INTEGER PRIMARY KEY, id UNIQUE, lane, reach, owner, event, time, is_void);
CREATE INDEX IF NOT EXISTS entries_by_owner ON entries (owner);
CREATE INDEX IF NOT EXISTS entries_by_event ON entries (event, is_void);
CREATE TABLE IF NOT EXISTS labels (label, number, owner, PRIMARY KEY (label, number)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS labels_by_owner ON labels (owner);
CREATE TABLE IF NOT EXISTS violations (code, message, entry, owner);
"""
_AMONG = "IN (SELECT value FROM json_each(?))"


class Index(Database):
    def __init__(self, file: Path | None) -> None:
        self._file = file
        super().__init__(file)
        with self._reporting():
            try:
                self._db.executescript(_SCHEMA)
            except sqlite3.DatabaseError as error:
                if file is None or not is_damage(error):
                    raise
                file.unlink(missing_ok=True)
                super().__init__(file)
                self._db.executescript(_SCHEMA)

    def _failure(self, error: sqlite3.Error) -> EnvironmentFailure:
        hint = "check that its folder is writable and has room; the file is a cache, and may be deleted"
        return EnvironmentFailure(f"the index {self._file} failed: {error}", hint)

    def _column(self, query: str, *values: object) -> list[str]:
        return [row[0] for row in self.rows(query, *values)]

    def extent(self, root: str) -> tuple[str, list[int]]:
        """The tip that is indexed under this root, or "", and the ends of its lanes."""
        rows = self.rows("SELECT tip, lane_ends FROM extent WHERE root = ?", root)
        return (rows[0][0], json.loads(rows[0][1])) if rows else ("", [])

    def clear(self) -> None:
        for table in ("extent", "entries", "labels", "violations"):
            self.rows(f"DELETE FROM {table}")

    def add(self, history: History[Any], new: Sequence[Entry], labels: Mapping[str, tuple[int, Iterable[str]]]) -> None:
        """Record new entries, and replace the labels and conflicts of their owners."""
        places, void = history.places, history.void
        rows = (
            (at.number, one.id, at.lane, _dump(at.reach), owner(one), _key(one.event), one.time, one.id in void)
            for one, at in ((entry, places[entry.id]) for entry in new)
        )
        self._db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        owners = json.dumps(list({owner(entry) for entry in new}))
        self.rows(f"DELETE FROM labels WHERE owner {_AMONG}", owners)
        labelled = ((label, number, name) for name, (number, each) in labels.items() for label in each)
        self._db.executemany("INSERT OR REPLACE INTO labels VALUES (?, ?, ?)", labelled)
        self.rows(f"DELETE FROM violations WHERE code = ? AND owner {_AMONG}", Code.CONFLICT, owners)
        self.rows(f"DELETE FROM violations WHERE entry {_AMONG}", json.dumps(list(history.dismissed)))
        faults = (
            (fault.code, _key(fault.message), fault.entry, owner(history.entries[fault.entry]))
            for fault in history.violations()
        )
        self._db.executemany("INSERT INTO violations VALUES (?, ?, ?, ?)", faults)

    def set_extent(self, root: str, tip: str, lane_ends: Sequence[int]) -> None:
        self.rows("DELETE FROM extent")
        self.rows("INSERT INTO extent VALUES (?, ?, ?)", root, tip, json.dumps(lane_ends))

    def place(self, entry: str) -> Place | None:
        return self._places("id = ?", entry).get(entry)

    def valid_entries(self, owners: Iterable[str]) -> dict[str, Place]:
        """All that a replay of these owners needs, parents first."""
        governing = self._places("event IN (?, ?) AND is_void = 0", Event.POLICY, Event.DISMISS)
        owned = self._places(f"owner {_AMONG} AND NOT is_void", json.dumps([_key(name) for name in owners]))
        return dict(sorted((governing | owned).items(), key=lambda item: item[1].number))

    def _places(self, condition: str, *values: object) -> dict[str, Place]:
        rows = self.rows(f"SELECT id, number, lane, reach FROM entries WHERE {condition}", *values)
        return {entry: Place(number, lane, _load(reach)) for entry, number, lane, reach in rows}

    def labelled(self, labels: Iterable[str], most: int = -1) -> list[str]:
        """The owners that have any of these labels, newest first, and at most so many for each label."""
        query = "SELECT number, owner FROM labels WHERE label = ? ORDER BY number DESC LIMIT ?"
        found = {row for label in labels for row in self.rows(query, label, most)}
        return [name for _, name in sorted(found, reverse=True)]

    def labels_from(self, prefix: str) -> list[str]:
        return self._column("SELECT DISTINCT label FROM labels WHERE label BETWEEN ? AND ? || '~'", prefix, prefix)

    def owners_by_prefix(self, prefix: str) -> list[str]:
        query = "SELECT DISTINCT owner FROM entries WHERE owner BETWEEN ? AND ? || 'zzzz' AND owner != id LIMIT 6"
        return self._column(query, _key(prefix), _key(prefix))

    def ids_by_prefix(self, prefix: str) -> list[str]:
        return self._column(
            "SELECT id FROM entries WHERE id BETWEEN ? AND ? || 'z' LIMIT 6", _key(prefix), _key(prefix)
        )

    def owner_of(self, entry: str) -> str:
        return "".join(self._column("SELECT owner FROM entries WHERE id = ?", entry))

    def owners_since(self, time: int) -> list[str]:
        return self._column("SELECT DISTINCT owner FROM entries WHERE time >= ?", time)

    def void_entries(self) -> list[str]:
        """Dismissed ones too."""
        return self._column("SELECT id FROM entries WHERE is_void ORDER BY number")

    def violations(self) -> list[Violation]:
        rows = self.rows("SELECT code, message, entry FROM violations ORDER BY rowid")
        return [Violation(Code(code), message, entry) for code, message, entry in rows]


def owner(entry: Entry) -> str:
    return _key(entry.task) or entry.id


def _key(text: str) -> str:
    """SQLite refuses the undecodable bytes that a forged entry may hold."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


@lru_cache(maxsize=64)
def _dump(reach: tuple[int, ...]) -> str:
    return json.dumps(reach)


@lru_cache(maxsize=64)
def _load(reach: str) -> tuple[int, ...]:
    return tuple(json.loads(reach))
