"""The file of results, a line for each record. It is also all that a resumed job knows."""

import json
import os
import threading
import zlib
from array import array
from pathlib import Path

from gitproto.errors import NotYet, WrongUsage
from gitproto.harness.bulk.records import Record
from gitproto.locks import try_lock
from gitproto.loose import Loose

_START = b'{"line": '


def digest(prompt: str) -> int:
    """Never 0, which stands for no answer."""
    return zlib.crc32(prompt.encode(errors="replace")) | 1


class Results:
    """Opening it drops errors, so that their records are tried again, and a last line that a kill cut short."""

    def __init__(self, path: Path, most_lines: int) -> None:
        self.path = path
        self._digests = array("L")
        self._writing = threading.Lock()
        self._descriptor = self._lock(path)
        if not self._load(most_lines):
            self._rewrite()
        os.lseek(self._descriptor, 0, os.SEEK_END)

    def close(self) -> None:
        with self._writing:
            os.close(self._descriptor)
            self._descriptor = -1

    def has_answer(self, line: int, prompt: str) -> bool:
        if line >= len(self._digests) or not self._digests[line]:
            return False
        if self._digests[line] != digest(prompt):
            raise self._of_another_job(f"answers another prompt or record for line {line}")
        return True

    def add_answer(self, record: Record, prompt: str, answer: str, model: str) -> None:
        self._add(record, {"answer": answer, "model": model, "digest": digest(prompt)})

    def add_error(self, record: Record, error: str) -> None:
        self._add(record, {"error": error})

    def _add(self, record: Record, outcome: dict[str, object]) -> None:
        row = json.dumps({"line": record.line, "record": record.value, **outcome}, ensure_ascii=False)
        data = f"{row}\n".encode(errors="backslashreplace")
        with self._writing:
            while data:
                data = data[os.write(self._descriptor, data) :]

    def _lock(self, path: Path) -> int:
        if (descriptor := try_lock(path)) is None:
            raise NotYet("locked", f"another run is writing {self.path}", "wait for it to end")
        return descriptor

    def _load(self, most_lines: int) -> bool:
        """Whether every line is an answer."""
        is_clean = True
        with self.path.open("rb") as rows:
            for number, row in enumerate(rows, 1):
                fields = Loose.parse(row)
                if _is_answer(row, fields) and (line := fields["line"].count) <= most_lines:
                    self._digests.extend([0] * (line + 1 - len(self._digests)))
                    self._digests[line] = fields["digest"].count & 0xFFFFFFFF
                elif _START.startswith(row[: len(_START)]) and (fields["error"] or not row.endswith(b"\n")):
                    is_clean = False
                else:
                    raise self._of_another_job(f"holds no result of this job on its line {number}")
        return is_clean

    def _rewrite(self) -> None:
        draft = self.path.with_name(f".{self.path.name}.draft")
        descriptor = self._lock(draft)
        with self.path.open("rb") as rows, draft.open("wb") as kept:
            kept.writelines(row for row in rows if _is_answer(row, Loose.parse(row)))
        os.fsync(descriptor)
        draft.replace(self.path)
        os.close(self._descriptor)
        self._descriptor = descriptor

    def _of_another_job(self, how: str) -> WrongUsage:
        return WrongUsage(f"{self.path} {how}", "name another file with --out, or move this one away to start over")


def _is_answer(row: bytes, fields: Loose) -> bool:
    return row.endswith(b"\n") and bool(fields["digest"])
