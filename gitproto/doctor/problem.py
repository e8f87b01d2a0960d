from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """`place` is a file, with a line where there is one."""

    kind: str
    text: str
    mend: str
    place: str = ""
