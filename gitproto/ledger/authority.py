"""Which policies bind an entry, and whether they accept its signer. No I/O.

Invariants:
- Valid policy entries form one chain from the root, each signed by a human key of the one before. A ledger in which
  they fork is refused whole, since nothing could say which side to believe.
- An entry must satisfy the newest policy among its ancestors, and every policy that is concurrent with it.
- The newest policy's revocations void a key's entries, except the root and the ancestors of the entry that they name.
  A policy entry voided in this way binds nothing.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from gitproto.ledger.ancestry import Place
from gitproto.ledger.entry import BRANCH, Entry, Event
from gitproto.ledger.key import Role
from gitproto.ledger.policy import Policy, read_policy, require_known_format
from gitproto.ledger.violation import BrokenLedger, Code, PolicyFork, Violation


@dataclass(frozen=True, slots=True)
class _Link:
    entry: Entry
    place: Place
    policy: Policy


class Authority:
    def __init__(self, root: str, entries: Sequence[Entry], places: Mapping[str, Place]) -> None:
        self._places = places
        self._faults: dict[str, list[Violation]] = {}
        self._chain = [self._root_link(root, entries)]
        for entry in entries:
            if entry.event == Event.POLICY and entry.id != root:
                self._faults[entry.id] = list(self._extend(entry))
        self.policy = self._chain[-1].policy
        self._revoked = {key: holder.revoked_from for key, holder in self.policy.keys.items() if holder.revoked_from}
        self._root = root
        self._chain = [link for link in self._chain if not self._is_revoked(link.entry)]

    def policies_over(self, entry: Entry) -> list[Policy]:
        """Empty if the entry does not descend from the root."""
        place, chain = self._places[entry.id], self._chain
        if place.reaches(chain[-1].place):
            return [chain[-1].policy]
        unseen = bisect_left(chain, True, key=lambda link: not place.reaches(link.place))
        later = bisect_left(chain, True, lo=unseen, key=lambda link: link.place.reaches(place))
        return [link.policy for link in chain[unseen - 1 : later]] if unseen else []

    def unmet(self, entry: Entry, policies: Sequence[Policy]) -> Iterator[Violation]:
        if entry.event == Event.POLICY:
            yield from self._faults.get(entry.id, ())
        else:
            yield from _unauthentic(entry, policies)
        if self._is_revoked(entry):
            yield Violation(Code.SIGNATURE, "its key was revoked")

    def _is_revoked(self, entry: Entry) -> bool:
        if not self._revoked or entry.signer not in self._revoked or entry.id == self._root:
            return False
        first = self._revoked[entry.signer]
        return first == entry.id or first not in self._places or not self._places[first].reaches(self._places[entry.id])

    def _root_link(self, root: str, entries: Sequence[Entry]) -> _Link:
        entry = next((entry for entry in entries if entry.id == root), None)
        hint = "check the root id; `gitproto policy show` prints it in a clone that you trust"
        if entry is None:
            raise BrokenLedger(Code.REPLACED, root, f"this {BRANCH} does not descend from the root {root[:12]}", hint)
        require_known_format(entry)
        try:
            policy = read_policy(entry)
            if entry.parents or entry.event != Event.POLICY or any(_unfit_for_policy(entry, [policy])):
                raise ValueError("it is not a first policy entry signed by its own human key")
        except ValueError as error:
            raise BrokenLedger(
                Code.REPLACED, root, f"{root[:12]} is not the root of a ledger: {error}", hint
            ) from error
        return _Link(entry, self._places[root], policy)

    def _extend(self, entry: Entry) -> Iterator[Violation]:
        place = self._places[entry.id]
        base = next((link for link in reversed(self._chain) if place.reaches(link.place)), None)
        if faults := list(_unfit_for_policy(entry, [base.policy] if base else [])):
            yield from faults
            return
        require_known_format(entry)
        try:
            policy = read_policy(entry)
        except ValueError as error:
            yield Violation(Code.FORMAT, f"it states no usable policy: {error}")
            return
        if entry.signer and entry.signer in policy.keys and policy.keys[entry.signer].revoked_from:
            yield Violation(Code.SIGNATURE, "a key cannot sign its own revocation")
        elif base is self._chain[-1]:
            self._chain.append(_Link(entry, place, policy))
        else:
            raise PolicyFork(self._chain[0].entry.id, self._chain[-1].entry.id, entry.id)


def _unfit_for_policy(entry: Entry, policies: Sequence[Policy]) -> Iterator[Violation]:
    yield from _unauthentic(entry, policies)
    if entry.role != (policies[0].governor if policies else Role.HUMAN):
        yield Violation(Code.ROLE, "only the human sets policy")


def _unauthentic(entry: Entry, policies: Sequence[Policy]) -> Iterator[Violation]:
    yield from entry.flaws
    yield from _misshapen(entry)
    if not policies:
        yield Violation(Code.SEQUENCE, "it does not descend from the root")
    if entry.signer is None:
        yield Violation(Code.SIGNATURE, "it has no valid signature")
        return
    for policy in policies:
        if (role := policy.role_of(entry.signer)) is None:
            standing = "retired" if entry.signer in policy.keys else "not in the policy"
            yield Violation(Code.SIGNATURE, f"its key {entry.signer.fingerprint} is {standing}")
        elif role != entry.role:
            yield Violation(Code.ROLE, f"it claims the role {entry.role!r}, but a {role} key signed it")


def _misshapen(entry: Entry) -> Iterator[Violation]:
    event = entry.event
    if not event or not entry.role or entry.number("Iteration") < 0:
        yield Violation(Code.FORMAT, "it needs one each of Event, Role and Iteration")
    if (len(entry.parents) > 1) != (event == Event.MERGE):
        yield Violation(Code.FORMAT, "merge entries, and no others, have two parents")
    if "Task" in entry.trailers:
        if not entry.task or event in (Event.POLICY, Event.DISMISS, Event.MERGE):
            yield Violation(Code.FORMAT, "its Task trailer is out of place")
    elif entry.number("Iteration") > 0:
        yield Violation(Code.ITERATION, "outside a task the iteration is 0")
    if "State" in entry.trailers and event not in (Event.START, Event.TRANSITION):
        yield Violation(Code.FORMAT, "only a start or a transition has a State")
