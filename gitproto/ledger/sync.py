"""Shares a ledger between clones: pins a remote's, and fetches, joins and pushes."""

from dataclasses import dataclass

from gitproto import terminal
from gitproto.errors import NotYet, Refused, WrongUsage
from gitproto.git.hook import install_pre_push
from gitproto.git.objects import GitObject
from gitproto.git.remote import Remote, default_remote, remote_names
from gitproto.git.repo import OWN_REFS, Repo
from gitproto.ledger.append import extend, judge, sign_chain
from gitproto.ledger.entry import BRANCH, LEDGER_REF, Draft, Entry, Event
from gitproto.ledger.founding import adopt
from gitproto.ledger.keyring import any_signer
from gitproto.ledger.ledger import Ledger, lasting_index, open_ledger
from gitproto.ledger.pin import Pin, lock_file, read_pin
from gitproto.ledger.policy import Policy
from gitproto.ledger.replay import Rules, S
from gitproto.ledger.verify import full_id, replay_whole, require_no_void
from gitproto.ledger.violation import BrokenLedger, Code
from gitproto.locks import locked

_ATTEMPTS = 10


@dataclass(frozen=True)
class Synced:
    received: int
    sent: int


def remote_named(repo: Repo, name: str | None) -> Remote:
    if remote := Remote(repo, name) if name else default_remote(repo):
        return remote
    raise WrongUsage("this repository has no remote", "add one with `git remote add origin URL`")


def sync(ledger: Ledger[S], remote: Remote) -> Synced:
    """Void entries are taken in, so that the human can dismiss them, but never passed on."""
    received = 0
    for _ in range(_ATTEMPTS):
        theirs = _fetch(remote)
        received += _join(ledger, remote, theirs)
        require_no_void(ledger.index.violations(), "it was not pushed")
        tip = ledger.tip
        if tip == theirs or remote.push([f"{tip}:{LEDGER_REF}"]):
            return Synced(received, len(ledger.repo.history([tip], [theirs] if theirs else [])))
    raise NotYet("locked", f"other clones keep pushing {BRANCH} first", "run `gitproto sync` again")


def trust(repo: Repo, rules: Rules[S], root: str, remote_name: str | None, replacing: bool) -> Ledger[S]:
    """Pin the ledger with this root: the remote's, or the one that is here already."""
    repo.require_work_tree()
    root, pin, local = full_id(repo, root), read_pin(repo), repo.resolve(LEDGER_REF)
    if pin and replacing:
        terminal.require_human("replacing the pin")
        terminal.tell(f"This archives the ledger {pin.root[:12]} of this clone, with any entries that were not synced.")
        terminal.confirm("replace")
    elif pin and pin.root != root:
        hint = f"if the ledger really was replaced, the human runs `gitproto trust {root} --replace`"
        raise Refused(f"this clone has pinned another root, {pin.root[:12]}", hint)
    remote = Remote(repo, remote_name) if remote_name else default_remote(repo)
    theirs = _fetch(remote) if remote else ""
    if replacing or not pin:
        tips = (theirs, local) if replacing else (local, theirs)
        tip = next((tip for tip in tips if tip and repo.is_ancestor(root, tip)), theirs or local)
        if not tip:
            raise Refused(
                f"neither this clone nor its remote has {BRANCH}", "run `gitproto sync` in the clone that does"
            )
        with locked(lock_file(repo)):
            Ledger(repo, rules, root, lasting_index(repo)).move_index(tip)  # This refuses a broken ledger.
        adopt(repo, Pin(root, tip), local)
    install_pre_push(repo)
    ledger = open_ledger(repo, rules)
    if remote and theirs and repo.is_ancestor(ledger.tip, theirs):
        _join(ledger, remote, theirs)
    return ledger


def _fetch(remote: Remote) -> str:
    """Fetch all of the remote's ledger and return its tip, or "" if it has none."""
    if LEDGER_REF not in remote.refs(LEDGER_REF):
        return ""
    is_named = remote.name in remote_names(remote.repo)
    ref = f"refs/remotes/{remote.name}/{BRANCH}" if is_named else f"{OWN_REFS}fetched"
    remote.fetch([f"+{LEDGER_REF}:{ref}"], whole=True)
    return remote.repo.resolve(ref)


def _join(ledger: Ledger[S], remote: Remote, theirs: str) -> int:
    """Take in the remote's entries, and return how many were new."""
    repo = ledger.repo
    if not theirs or ledger.index.place(theirs):
        return 0
    if not repo.is_ancestor(ledger.root, theirs):
        hint = (
            "if theirs is the new one, run `gitproto trust ROOT --replace`; if ours is, "
            f"whoever runs the remote deletes its {BRANCH}, and then `gitproto sync` sends ours"
        )
        raise BrokenLedger(Code.REPLACED, theirs, f"the ledger at {remote.name} has another root than this one", hint)
    fetched: list[Entry] = []

    def build() -> tuple[list[Entry], list[GitObject]]:
        fetched[:] = ledger.unseen(theirs)
        if not fetched:
            return [], []
        if repo.is_ancestor(ledger.tip, theirs):
            return judge(ledger, [], fetched), []
        draft = Draft(Event.MERGE, "merge: join two clones' entries")
        merge, objects = sign_chain(
            ledger, any_signer(_policy_after(ledger, theirs, fetched)), [draft], [ledger.tip, theirs]
        )
        return judge(ledger, merge, fetched), objects

    extend(ledger, build)
    return len(fetched)


def _policy_after(ledger: Ledger[S], theirs: str, fetched: list[Entry]) -> Policy:
    """The policy under which the two sides will be joined."""
    if changes := [entry.id for entry in fetched if entry.event == Event.POLICY]:
        history = replay_whole(ledger.repo, ledger.rules, ledger.root, theirs)
        if any(change not in history.void for change in changes):
            return history.policy
    return ledger.policy
