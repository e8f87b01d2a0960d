"""Reads JSON that another program or a model wrote, without believing its shape."""

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any


class Loose:
    """A JSON value in which whatever is missing, or of another type, reads as empty."""

    def __init__(self, value: Any) -> None:
        self.value = value

    @classmethod
    def parse(cls, data: bytes | str) -> "Loose":
        try:
            return cls(json.loads(data))
        except (ValueError, RecursionError):
            return cls(None)

    @classmethod
    def read(cls, file: Path) -> "Loose":
        return cls.parse(file.read_bytes() if file.is_file() else b"")

    @classmethod
    def each(cls, lines: Iterable[bytes]) -> Iterator["Loose"]:
        return filter(None, map(cls.parse, lines))

    def __getitem__(self, name: str) -> "Loose":
        return Loose(self.value.get(name) if isinstance(self.value, dict) else None)

    def __iter__(self) -> Iterator["Loose"]:
        return map(Loose, self.value if isinstance(self.value, list) else ())

    def __bool__(self) -> bool:
        return bool(self.value)

    def items(self) -> list[tuple[str, "Loose"]]:
        return [(name, self[name]) for name in self.value] if isinstance(self.value, dict) else []

    @property
    def text(self) -> str:
        """JSON can hold half of a surrogate pair, which UTF-8 cannot."""
        return self.value.encode(errors="replace").decode() if isinstance(self.value, str) else ""

    @property
    def number(self) -> float:
        return self.value if isinstance(self.value, int | float) and 0 <= self.value < 1e15 else 0

    @property
    def count(self) -> int:
        return math.floor(self.number)
