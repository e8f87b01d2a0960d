"""Why an entry is void, or a ledger cannot be trusted."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum

from gitproto.errors import Refused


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


PRECONDITIONS = tuple(Code)[:11]


@dataclass(frozen=True, slots=True)
class Violation:
    code: Code
    message: str
    entry: str = ""

    def __str__(self) -> str:
        return f"{self.entry[:12]}  {self.code}: {self.message}".lstrip()


def refusal(message: str, hint: str, violations: Sequence[Violation], most: int = 40) -> Refused:
    details = [
        *map(str, violations[:most]),
        *([f"and {len(violations) - most} more"] if len(violations) > most else []),
    ]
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
