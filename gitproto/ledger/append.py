"""Appends entries: all of a command's or none, and only those that replay accepts."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gitproto.errors import NotYet, Refused
from gitproto.git.objects import GitObject
from gitproto.git.repo import OWN_REFS, RefMove, Repo
from gitproto.ledger.encoding import decode, encode, trailers_of
from gitproto.ledger.entry import BRANCH, LEDGER_REF, Draft, Entry
from gitproto.ledger.key import Role
from gitproto.ledger.ledger import Ledger
from gitproto.ledger.pin import Pin, lock_file, write_pin
from gitproto.ledger.replay import S
from gitproto.ledger.signing import Signer
from gitproto.ledger.violation import Violation, refusal
from gitproto.locks import locked
from gitproto.text import one_line

# A second name for the tip, so that a deleted branch can be restored even after `git gc`.
_SPARE_REF = f"{OWN_REFS}ledger"
_ATTEMPTS = 50


class _LostRace(Exception):
    """Someone who does not share our lock moved the branch."""


def append(ledger: Ledger[S], signer: Signer, plan: Callable[[], Sequence[Draft]]) -> list[Entry]:
    """Append what `plan` drafts from the ledger as it is now. After a lost race it is asked again."""

    def build() -> tuple[list[Entry], list[GitObject]]:
        entries, objects = sign_chain(ledger, signer, plan(), [ledger.tip])
        return judge(ledger, entries), objects

    return extend(ledger, build)


def rehearse(ledger: Ledger[S], role: Role, state: S | None, drafts: Sequence[Draft]) -> None:
    """Refuse now what `append` would refuse later, before a passphrase is typed or a check is run for nothing."""
    for draft in drafts:
        entry = Entry("", (), 0, one_line(draft.subject), trailers_of(draft, role, ""), None)
        outcome = ledger.rules.step(state, entry, ledger.policy)
        if isinstance(outcome, list):
            raise _not_allowed(entry.subject, outcome)
        state = outcome


def extend(ledger: Ledger[S], build: Callable[[], tuple[list[Entry], list[GitObject]]]) -> list[Entry]:
    """Move the branch to the last of the entries that `build` has added to the index, by compare-and-swap."""
    with locked(lock_file(ledger.repo)):
        for _ in range(_ATTEMPTS):
            ledger.follow_branch()
            old = ledger.tip
            try:
                with ledger.index.transaction():
                    entries, objects = build()
                    if objects:
                        ledger.repo.write(objects)
                    if entries and not move_branch(ledger.repo, old, entries[-1].id):
                        raise _LostRace
            except _LostRace:
                continue
            write_pin(ledger.repo, Pin(ledger.root, ledger.tip))
            return entries
    raise NotYet("locked", f"another program keeps moving {BRANCH}", "run the command again")


def sign_chain(
    ledger: Ledger[S], signer: Signer, drafts: Sequence[Draft], parents: Sequence[str]
) -> tuple[list[Entry], list[GitObject]]:
    tasks = {draft.task for draft in drafts if draft.task}
    latest = {task: track.latest for task, track in ledger.replay(tasks).tracks.items()} if tasks else {}
    entries, objects = [], []
    for draft in drafts:
        objects += encode(ledger.repo.format, draft, signer.role, signer.sign, parents, latest.get(draft.task, ""))
        entries.append(decode(ledger.repo.format, objects[-1].id, objects[-1].data))
        parents = [entries[-1].id]
        if draft.task:
            latest[draft.task] = entries[-1].id
    return entries, objects


def judge(ledger: Ledger[S], own: list[Entry], fetched: Sequence[Entry] = ()) -> list[Entry]:
    """Add entries to the index, and refuse if one of our own would be void."""
    void = ledger.absorb([*fetched, *own]).void
    for entry in own:
        if entry.id in void:
            raise _not_allowed(entry.subject, void[entry.id])
    return [*fetched, *own]


def _not_allowed(subject: str, violations: Sequence[Violation]) -> Refused:
    unsigned = [replace(violation, entry="") for violation in violations]
    return refusal(f"the rules do not allow this: {subject}", "`gitproto status` shows what comes next", unsigned)


def move_branch(repo: Repo, old: str, new: str, also: Sequence[RefMove] = ()) -> bool:
    return repo.move_refs([RefMove(LEDGER_REF, new, old), RefMove(_SPARE_REF, new), *also], "gitproto")
