"""Why an entry is void, or a ledger cannot be trusted."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from itertools import takewhile

from gitproto.errors import Refused
from gitproto.text import first_few


class Code(StrEnum):
    # The preconditions of APPROVED.
    SIGNATURE = "signature"
    ROLE = "role"
    SEQUENCE = "sequence"
    ITERATION = "iteration"
    CHECKPOINT = "checkpoint"
    WORKER_REPORT = "worker-report"
    REVIEW_REPORT = "review-report"
    TREE = "tree"
    CHECKS = "checks"
    FINDINGS = "findings"
    MILESTONES = "milestones"
    # Other faults of one entry.
    FORMAT = "format"
    CONFLICT = "conflict"
    # Faults of an answer's documents.
    READS = "reads"
    EDITED = "edited"
    MISSING = "missing"
    # Faults of the whole ledger.
    UNPINNED = "unpinned"
    DELETED = "deleted"
    REWOUND = "rewound"
    REPLACED = "replaced"
    POLICY_FORK = "policy-fork"


PRECONDITIONS = tuple(takewhile(lambda code: code is not Code.FORMAT, Code))
_MOST_LISTED = 40


@dataclass(frozen=True, slots=True)
class Violation:
    code: Code
    message: str
    entry: str = ""

    def __str__(self) -> str:
        return f"{self.entry[:12]}  {self.code}: {self.message}".lstrip()


def without_conflicts(violations: Iterable[Violation]) -> list[Violation]:
    """Those that make an entry void. A conflict only suspends its task."""
    return [violation for violation in violations if violation.code is not Code.CONFLICT]


def refusal(message: str, hint: str, violations: Sequence[Violation]) -> Refused:
    details = first_few([*map(str, violations)], _MOST_LISTED)
    return Refused(message, hint, details=details, facts={"violations": [asdict(item) for item in violations]})


class BrokenLedger(Refused):
    """Nothing in this ledger can be believed."""

    def __init__(self, code: Code, entry: str, message: str, hint: str) -> None:
        super().__init__(message, hint, facts={"violations": [asdict(Violation(code, message, entry))]})


class PolicyFork(BrokenLedger):
    def __init__(self, root: str, one: str, other: str) -> None:
        message = f"the policy was changed on two sides at once, in {one[:12]} and {other[:12]}"
        hint = f"`gitproto trust {root} --replace` archives this ledger and takes the remote's; then redo the change"
        super().__init__(Code.POLICY_FORK, other, message, hint)
