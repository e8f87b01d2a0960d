"""A SQLite file whose errors are told as gitproto's own."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gitproto.errors import EnvironmentFailure


class Database(ABC):
    def __init__(self, file: Path | None) -> None:
        """With no file it lasts as long as the process."""
        with self._reporting():
            self._db = sqlite3.connect(file or ":memory:", timeout=120, isolation_level=None)

    def close(self) -> None:
        self._db.close()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._reporting():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def transaction(self, keep: bool = True) -> Iterator[None]:
        self.rows("BEGIN IMMEDIATE")
        try:
            with self._reporting():
                yield
            if keep:
                self.rows("COMMIT")
        finally:
            self._db.rollback()

    @abstractmethod
    def _failure(self, error: sqlite3.Error) -> EnvironmentFailure: ...

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._failure(error) from error


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT"))
