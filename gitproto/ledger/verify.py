"""Replays a whole ledger from its root, with no index."""

from gitproto.errors import Refused, WrongUsage
from gitproto.git.repo import Repo
from gitproto.ledger.entry import BRANCH, LEDGER_REF
from gitproto.ledger.pin import Pin, lock_file, pinned_tip, read_pin, require_pin, restorable, write_pin
from gitproto.ledger.reading import place_entries, read_entries
from gitproto.ledger.replay import History, Rules, S
from gitproto.ledger.violation import BrokenLedger, Code, Violation, refusal, without_conflicts
from gitproto.locks import locked
from gitproto.text import count


def replay_whole(repo: Repo, rules: Rules[S], root: str, tip: str) -> History[S]:
    entries = read_entries(repo, repo.history([tip]))
    return History(root, entries, place_entries(entries, []), rules)


def verify(repo: Repo, rules: Rules[S], root: str | None) -> History[S]:
    """Replay the ledger under the clone's pin, or under a root that is given instead."""
    if root is not None:
        root = full_id(repo, root)
        return replay_whole(repo, rules, root, unpinned_tip(repo, root))
    pin = require_pin(repo)
    tip = pinned_tip(repo, pin)
    with restorable(pin):
        history = replay_whole(repo, rules, pin.root, tip)
    if tip != pin.tip:
        with locked(lock_file(repo)):
            if read_pin(repo) == pin:
                write_pin(repo, Pin(pin.root, tip))
    return history


def unpinned_tip(repo: Repo, root: str) -> str:
    """The local ledger, else origin's. Where this clone has pinned that root, the pin still holds."""
    if (pin := read_pin(repo)) and pin.root == root:
        return pinned_tip(repo, pin)
    if tip := repo.resolve(LEDGER_REF) or repo.resolve(f"refs/remotes/origin/{BRANCH}"):
        return tip
    hint = f"fetch it with `git fetch origin {BRANCH}:refs/remotes/origin/{BRANCH}`; `gitproto sync` puts it there"
    raise BrokenLedger(Code.DELETED, root, f"there is no {BRANCH} here", hint)


def full_id(repo: Repo, root: str) -> str:
    """A shorter root could be matched by a forged ledger."""
    root = root.strip().lower()
    if len(root) != len(repo.format.empty_tree) or root.strip("0123456789abcdef"):
        raise WrongUsage(f"{root!r} is not a full commit id", "`gitproto policy show` prints the root")
    return root


def require_no_void(violations: list[Violation], consequence: str) -> None:
    """A conflict suspends only its own task, and must reach every clone to do that."""
    if void := without_conflicts(violations):
        raise unsettled(void, consequence)


def unsettled(violations: list[Violation], consequence: str) -> Refused:
    entries = list(dict.fromkeys(violation.entry[:12] for violation in violations))
    named = " ".join(entries) if len(entries) <= 5 else "ENTRY..."
    hint = f"the human reads them (`git show {entries[0]}`) and then runs `gitproto dismiss {named} -m WHY`"
    if any(violation.code is Code.CONFLICT for violation in violations):
        hint = "the human runs `gitproto dismiss ENTRY... -m WHY` for each void entry and the losing side of a conflict"
    what = count(len(entries), "void or conflicting entry", "void or conflicting entries")
    return refusal(f"the ledger has {what}, so {consequence}", hint, violations)
