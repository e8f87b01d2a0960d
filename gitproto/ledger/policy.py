"""The policy: who may sign as what, and what an approval needs. Each policy entry states all of it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from gitproto.errors import Refused
from gitproto.ledger.entry import Draft, Entry, Event
from gitproto.ledger.key import PublicKey, Role
from gitproto.text import one_line

FORMAT_VERSION = 1
MOST_ROUNDS = 99


@dataclass(frozen=True)
class Holder:
    """A key's place in the policy. A revoked key is retired too, and its entries are void from `revoked_from` on."""

    role: Role
    is_retired: bool = False
    revoked_from: str = ""

    @property
    def standing(self) -> str:
        return f"revoked-from={self.revoked_from}" if self.revoked_from else "retired" if self.is_retired else "current"


@dataclass(frozen=True)
class Policy:
    keys: Mapping[PublicKey, Holder] = field(default_factory=dict)
    checks: tuple[str, ...] = ()
    setup: str = ""
    links: tuple[str, ...] = ()
    format: str = ""
    timeout: int = 600
    min_rounds: int = 1
    max_rounds: int = 3
    protect: tuple[str, ...] = ()
    baseline: tuple[str, ...] = ()

    def role_of(self, key: PublicKey | None) -> Role | None:
        holder = self.keys.get(key) if key else None
        return holder.role if holder and not holder.is_retired else None

    @property
    def governor(self) -> Role:
        """Who sets the policy. An answer's ledger has no key but its dispatcher's."""
        return Role.DISPATCHER if {holder.role for holder in self.keys.values()} == {Role.DISPATCHER} else Role.HUMAN

    def protects(self, ref: str) -> bool:
        """A pattern matches a full ref name, or the short name of a branch or tag."""
        if not self.protect:
            return not ref.startswith("refs/notes/")
        names = (ref, ref.removeprefix("refs/heads/"), ref.removeprefix("refs/tags/"))
        return any(fnmatchcase(name, pattern) for pattern in self.protect for name in names)

    def faults(self) -> Iterator[str]:
        if self.governor not in map(self.role_of, self.keys):
            yield "no human key would be left"
        if not 1 <= self.min_rounds <= self.max_rounds <= MOST_ROUNDS:
            yield f"{self.min_rounds} to {self.max_rounds} rounds is not a range within 1 to {MOST_ROUNDS}"
        if not 1 <= self.timeout <= 86400:
            yield "the time limit must be from 1 second to 24 hours"
        for value in (*self.checks, *self.links, *self.protect, *filter(None, (self.setup, self.format))):
            if not value or one_line(value) != value:
                yield f"{value!r} is not one plain line; put a longer command in a script"
        for link in self.links:
            if {"", ".", "..", ".git"} & set(link.split("/")):
                yield f"{link!r} is not a folder inside the work tree"
        if not all(commit.isalnum() for commit in self.baseline):
            yield "the baseline is not a list of commits"

    def draft(self, subject: str) -> Draft:
        trailers: dict[str, str | tuple[str, ...]] = {
            "Format-Version": str(FORMAT_VERSION),
            "Key": tuple(f"{holder.role} {holder.standing} {key}" for key, holder in self.keys.items()),
            "Check": self.checks,
            "Setup": self.setup,
            "Link": self.links,
            "Formatter": self.format,
            "Timeout": str(self.timeout),
            "Min-Rounds": str(self.min_rounds),
            "Max-Rounds": str(self.max_rounds),
            "Protect": self.protect,
            "Baseline": self.baseline,
        }
        return Draft(Event.POLICY, f"policy: {subject}", trailers)


def require_known_format(entry: Entry) -> None:
    if (version := entry.number("Format-Version")) > FORMAT_VERSION:
        message = f"this ledger has format {version}, and this gitproto reads only format {FORMAT_VERSION}"
        raise Refused(message, "upgrade gitproto")


def revocation_points(entry: Entry) -> list[str]:
    """The entries that a policy entry's revocations name."""
    return re.findall(r" revoked-from=(\w+)", entry.trailers.get("Key", ""), re.ASCII)


def read_policy(entry: Entry) -> Policy:
    """The policy that an entry states, or ValueError."""
    keys = {}
    for line in entry.all("Key"):
        role, standing, key = line.split(" ", 2)
        word, _, revoked_from = standing.partition("=")
        if (word, bool(revoked_from)) not in (("current", False), ("retired", False), ("revoked-from", True)):
            raise ValueError(f"a key cannot be {standing!r}")
        keys[PublicKey.parse(key)] = Holder(Role(role), word != "current", revoked_from)
    if len(keys) < len(entry.all("Key")):
        raise ValueError("a key is listed twice")
    if entry.number("Format-Version") != FORMAT_VERSION:
        raise ValueError("it states no known format version")
    policy = Policy(
        keys,
        checks=entry.all("Check"),
        setup=entry.one("Setup"),
        links=entry.all("Link"),
        format=entry.one("Formatter"),
        timeout=entry.number("Timeout"),
        min_rounds=entry.number("Min-Rounds"),
        max_rounds=entry.number("Max-Rounds"),
        protect=entry.all("Protect"),
        baseline=entry.all("Baseline"),
    )
    for fault in policy.faults():
        raise ValueError(fault)
    return policy
