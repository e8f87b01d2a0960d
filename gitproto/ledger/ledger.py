"""An open ledger: finds entries through the index, and replays them from their signatures before it believes them."""

from collections.abc import Collection, Iterable, Sequence
from typing import Generic

from gitproto.git.repo import Repo
from gitproto.ledger.ancestry import Place
from gitproto.ledger.encoding import body_of
from gitproto.ledger.entry import LEDGER_REF, Entry, Event
from gitproto.ledger.index import INDEX_FILE, Index, owner
from gitproto.ledger.pin import Pin, clone_folder, lock_file, pinned_tip, require_pin, restorable, write_pin
from gitproto.ledger.policy import Policy, revocation_points
from gitproto.ledger.reading import place_entries, read_entries
from gitproto.ledger.replay import History, Rules, S, Track
from gitproto.ledger.violation import without_conflicts
from gitproto.locks import locked
from gitproto.names import require_one


class Ledger(Generic[S]):
    def __init__(self, repo: Repo, rules: Rules[S], root: str, index: Index) -> None:
        self.repo = repo
        self.rules = rules
        self.root = root
        self.index = index
        self._entries: dict[str, Entry] = {}
        self._policy: tuple[str, Policy] | None = None

    @property
    def tip(self) -> str:
        return self.index.extent(self.root)[0]

    @property
    def policy(self) -> Policy:
        if self._policy and self._policy[0] == self.tip:
            return self._policy[1]
        return self.replay([]).policy

    def replay(
        self, owners: Iterable[str], new: Sequence[Entry] = (), placed: dict[str, Place] | None = None
    ) -> History[S]:
        """Replay these tasks, and these entries outside any task, then the `new` entries that the index lacks."""
        tip, places = self.tip, self.index.valid_entries(owners)
        entries = self.entries(list(places))
        places |= placed or {}
        for entry in entries:
            places |= {name: place for name in revocation_points(entry) if (place := self.index.place(name))}
        history = History(self.root, [*entries, *new], places, self.rules)
        self._policy = tip, history.policy
        return history

    def track(self, task: str) -> Track[S] | None:
        return self.replay([task]).tracks.get(task)

    def states(self, tasks: Collection[str]) -> list[S]:
        tracks = self.replay(tasks).tracks if tasks else {}
        return [tracks[task].state for task in tasks if task in tracks]

    def valid(self, ids: Collection[str]) -> list[Entry]:
        """Those of these entries that replay accepts."""
        if not ids:
            return []
        history = self.replay(map(self.index.owner_of, ids))
        return [history.entries[name] for name in ids if name in history.entries and name not in history.void]

    def entries(self, ids: Sequence[str]) -> list[Entry]:
        """Entries as they are written, valid or not."""
        unread = [name for name in ids if name not in self._entries]
        self._entries.update((entry.id, entry) for entry in read_entries(self.repo, unread))
        return [self._entries[name] for name in ids]

    def body(self, entry: str) -> str:
        return self.bodies([entry])[entry]

    def bodies(self, entries: Sequence[str]) -> dict[str, str]:
        return {name: body_of(data) for name, data in self.repo.read(entries).items()}

    def entry_named(self, prefix: str) -> str:
        found = self.index.ids_by_prefix(prefix.lower()) if len(prefix) >= 4 else []
        hint = "`gitproto log` and `gitproto verify` show the ids"
        require_one(prefix, [name[:12] for name in found], "the id of an entry", hint)
        return found[0]

    def follow_branch(self) -> None:
        """Bring the index and the pin up to the branch. The caller holds the lock."""
        pin = require_pin(self.repo)
        self.root = pin.root
        tip = pinned_tip(self.repo, pin)
        if tip != self.tip:
            with restorable(pin):
                self.move_index(tip)
        if tip != pin.tip:
            write_pin(self.repo, Pin(pin.root, tip))

    def refresh(self) -> None:
        if not require_pin(self.repo).tip == self.tip == self.repo.resolve(LEDGER_REF):
            with locked(lock_file(self.repo)):
                self.follow_branch()

    def move_index(self, tip: str) -> None:
        with self.index.transaction():
            self.advance(tip)

    def advance(self, tip: str) -> None:
        """Make the index describe the ledger that ends in `tip`. The caller holds a transaction."""
        indexed = self.tip
        if tip == indexed:
            return
        if indexed and self.repo.is_ancestor(indexed, tip):
            self.absorb(self.unseen(tip))
        else:
            self._rebuild(read_entries(self.repo, self.repo.history([tip])))

    def unseen(self, tip: str) -> list[Entry]:
        # With wrong dates git may list some entries that the indexed tip does reach.
        ids = [name for name in self.repo.history([tip], [self.tip]) if not self.index.place(name)]
        return read_entries(self.repo, ids)

    def absorb(self, new: Sequence[Entry]) -> History[S]:
        """Judge and index entries that end in a descendant of the tip. The caller holds a transaction."""
        tip, lane_ends = self.index.extent(self.root)
        if self._may_bear_on_earlier(tip, new):
            return self._rebuild([*read_entries(self.repo, self.repo.history([tip] if tip else [])), *new])
        self._entries.update((entry.id, entry) for entry in new)
        placed = place_entries(new, lane_ends, self.index.place)
        return self._record(self.replay({owner(entry) for entry in new}, new, placed), new, lane_ends)

    def _may_bear_on_earlier(self, tip: str, new: Sequence[Entry]) -> bool:
        """A policy does if it revokes a key or has entries beside it, and a dismissal if it ends a conflict."""
        governing = [entry for entry in new if entry.event in (Event.POLICY, Event.DISMISS)]
        if not governing:
            return False
        if not tip or [entry.parents for entry in new] != [(tip,), *((entry.id,) for entry in new[:-1])]:
            return True
        void = {violation.entry for violation in without_conflicts(self.index.violations())}
        return any(holder.revoked_from for holder in self.policy.keys.values()) or any(
            revocation_points(entry) or not void.issuperset(entry.all("Dismisses")) for entry in governing
        )

    def _rebuild(self, entries: Sequence[Entry]) -> History[S]:
        lane_ends: list[int] = []
        history = History(self.root, entries, place_entries(entries, lane_ends), self.rules)
        self.index.clear()
        return self._record(history, entries, lane_ends)

    def _record(self, history: History[S], new: Sequence[Entry], lane_ends: list[int]) -> History[S]:
        places = history.places
        labels = {
            task: (places[track.line[0]].number, self.rules.labels(track.state))
            for task, track in history.tracks.items()
        }
        for entry in new:
            if not entry.task and entry.id not in history.void:
                labels[entry.id] = places[entry.id].number, self.rules.labels(entry)
        self.index.add(history, new, labels)
        self.index.set_extent(self.root, new[-1].id, lane_ends)
        self._policy = new[-1].id, history.policy
        return history


def lasting_index(repo: Repo) -> Index:
    clone_folder(repo).mkdir(parents=True, exist_ok=True)
    return Index(clone_folder(repo) / INDEX_FILE)


def open_ledger(repo: Repo, rules: Rules[S]) -> Ledger[S]:
    """The clone's own ledger, checked against its pin."""
    ledger = Ledger(repo, rules, require_pin(repo).root, lasting_index(repo))
    ledger.refresh()
    return ledger
