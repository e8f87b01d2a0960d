"""Derives state from entries, by rules that it is given. No I/O.

Invariants:
- An entry is judged by its ancestors and by the policies that bind it, never by the order of replay or by dates. So
  every clone that has the same entries derives the same state.
- A void entry changes no state.
- A task's entries depend on no other task's. Replaying one task with the policy and dismiss entries gives the state
  that the whole ledger gives.
- Where a task went on in two clones, the side with more transitions wins if it has all of the other's. Otherwise the
  two conflict, and the task is suspended until the human dismisses one.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Generic, Protocol, TypeVar

from gitproto.ledger.ancestry import Place
from gitproto.ledger.authority import Authority
from gitproto.ledger.entry import Entry, Event
from gitproto.ledger.key import Role
from gitproto.ledger.policy import Policy
from gitproto.ledger.violation import Code, Violation

S = TypeVar("S")


class Rules(Protocol[S]):
    """A protocol. `S` is the state of one task."""

    def step(self, state: S | None, entry: Entry, policy: Policy, /) -> S | list[Violation] | None:
        """The state after the entry (None outside a task), or every violation."""

    def suspend(self, state: S, /) -> S:
        """The state of a task whose transitions conflict."""

    def labels(self, subject: S | Entry, /) -> Iterable[str]:
        """Words by which the index finds a task, or an entry outside any task."""


@dataclass(frozen=True, slots=True)
class Track(Generic[S]):
    """A task at one point of the ledger. `line` is its start and its transitions, `rivals` those in conflict."""

    state: S
    latest: str
    line: tuple[str, ...]
    rivals: tuple[str, ...] = ()


class History(Generic[S]):
    """The replay of these entries, which come parents first."""

    def __init__(self, root: str, entries: Sequence[Entry], places: Mapping[str, Place], rules: Rules[S]) -> None:
        self.root = root
        self.entries = {entry.id: entry for entry in entries}
        self.places = places
        self.void: dict[str, list[Violation]] = {}
        self._rules = rules
        self._authority = Authority(root, entries, places)
        self.policy = self._authority.policy
        self._steps: dict[str, list[tuple[Place, Track[S]]]] = {}
        self._heads: dict[str, list[tuple[Place, Track[S]]]] = {}
        self._before: dict[str, Track[S] | None] = {}
        self.dismissed: dict[str, list[Place]] = {}
        for entry in entries:
            if faults := self._apply(entry):
                self.void[entry.id] = [
                    Violation(fault.code, fault.message, entry.id) for fault in dict.fromkeys(faults)
                ]
        self.tracks = {task: track for task in self._heads if (track := self._track(task, None))}

    def conflicts(self) -> Iterator[Violation]:
        for task, track in self.tracks.items():
            for rival in track.rivals:
                yield Violation(Code.CONFLICT, f"{task} has another transition from the same state", rival)

    def violations(self) -> list[Violation]:
        """Those that still wait for the human."""
        void = [fault for entry, faults in self.void.items() if entry not in self.dismissed for fault in faults]
        return [*void, *self.conflicts()]

    def _apply(self, entry: Entry) -> list[Violation]:
        place, event, task = self.places[entry.id], entry.event, entry.task
        policies = self._authority.policies_over(entry)
        faults = list(self._authority.unmet(entry, policies))
        if event in (Event.POLICY, Event.MERGE):
            return faults
        if event == Event.DISMISS:
            faults += self._undismissable(entry, place)
            for target in () if faults else entry.all("Dismisses"):
                self.dismissed.setdefault(target, []).append(place)
            return faults
        if not event:
            return faults

        track = self._track(task, place)
        latest = track.latest if track else ""
        if track and track.rivals:
            faults.append(
                Violation(Code.SEQUENCE, "the task has conflicting transitions, and the human must dismiss one")
            )
        elif entry.trailers.get("Previous", "") != latest:
            faults.append(
                Violation(Code.SEQUENCE, f"Previous is not the task's latest valid entry ({latest[:12] or 'none'})")
            )
        state = None
        for policy in policies:
            outcome = self._rules.step(track.state if track else None, entry, policy)
            if isinstance(outcome, list):
                faults += outcome
            else:
                state = outcome
        if state is not None and not faults:
            self._advance(entry, place, track, state)
        return faults

    def _advance(self, entry: Entry, place: Place, track: Track[S] | None, state: S) -> None:
        line = track.line if track else ()
        if track is None or entry.event == Event.TRANSITION:
            line += (entry.id,)
            self._before[entry.id] = track
        step, task = (place, Track(state, entry.id, line)), entry.task
        self._steps.setdefault(task, []).append(step)
        self._heads[task] = [*(head for head in self._heads.get(task, ()) if not place.reaches(head[0])), step]

    def _track(self, task: str, viewer: Place | None) -> Track[S] | None:
        """The task as the ancestors of an entry leave it, or as the whole ledger does."""
        heads = self._heads.get(task, [])
        if viewer and not all(viewer.reaches(place) for place, _ in heads):
            heads = []
            for place, track in reversed(self._steps[task]):
                if viewer.reaches(place) and not any(head.reaches(place) for head, _ in heads):
                    heads.append((place, track))
        if len(heads) == 1 and not self.dismissed:
            return heads[0][1]
        tracks = [kept for _, track in heads if (kept := self._without_dismissed(track, viewer))]
        if not tracks:
            return None
        longest = max(tracks, key=lambda track: (len(track.line), track.latest))
        rivals = sorted({rival for one, other in combinations(tracks, 2) for rival in _parting(one.line, other.line)})
        if not rivals:
            return longest
        return Track(self._rules.suspend(longest.state), longest.latest, longest.line, tuple(rivals))

    def _without_dismissed(self, track: Track[S], viewer: Place | None) -> Track[S] | None:
        for transition in track.line:
            if any(viewer is None or viewer.reaches(place) for place in self.dismissed.get(transition, ())):
                return self._before[transition]
        return track

    def _undismissable(self, dismissal: Entry, place: Place) -> Iterator[Violation]:
        if dismissal.role != Role.HUMAN:
            yield Violation(Code.ROLE, "only the human dismisses an entry")
        for name in dismissal.all("Dismisses"):
            if name in self.entries and name not in self.void:
                track = self._track(self.entries[name].task, place)
                if not track or name not in track.rivals:
                    yield Violation(Code.SEQUENCE, f"{name[:12]} is neither void nor in conflict")


def _parting(one: Sequence[str], other: Sequence[str]) -> Sequence[str]:
    """The first two transitions in which two lines differ."""
    return next((pair for pair in zip(one, other, strict=False) if pair[0] != pair[1]), ())
