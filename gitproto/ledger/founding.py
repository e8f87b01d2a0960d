"""Starts a ledger: its keys, its root entry, its pin and the hook."""

from dataclasses import dataclass, replace
from pathlib import Path

from gitproto import terminal
from gitproto.errors import Refused, WrongUsage
from gitproto.git.hook import install_pre_push
from gitproto.git.remote import Remote, remote_names
from gitproto.git.repo import OWN_REFS, RefMove, Repo
from gitproto.git.runner import GitFailure
from gitproto.ledger import keyring
from gitproto.ledger.append import move_branch
from gitproto.ledger.encoding import decode, encode
from gitproto.ledger.entry import BRANCH, LEDGER_REF
from gitproto.ledger.governing import require_sound
from gitproto.ledger.key import PROJECT_ROLES, Role
from gitproto.ledger.pin import Pin, has_ledger_branch, lock_file, read_pin, require_pin, write_pin
from gitproto.ledger.policy import Holder, Policy, read_policy
from gitproto.ledger.reading import read_entries
from gitproto.ledger.signing import KeyFile, Signer
from gitproto.locks import locked


@dataclass(frozen=True)
class Founded:
    root: str
    policy: Policy
    hook: Path


def found_ledger(repo: Repo, policy: Policy, given: dict[Role, Path], replacing: bool) -> Founded:
    """`policy` has no keys or baseline yet. A role with no key in `given` gets the user's own."""
    repo.require_work_tree()
    require_sound(replace(policy, keys={keyring.own_key(Role.WORKER).key: Holder(Role.HUMAN)}))
    files = {role: KeyFile.read(path) for role, path in given.items()}
    old = repo.resolve(LEDGER_REF)
    if replacing:
        baseline = _replaced_baseline(repo)
    else:
        _require_no_ledger(repo)
        baseline = _existing_history(repo)
    passphrase = _provide_keys([role for role in (Role.HUMAN, Role.REVIEWER) if role not in files], replacing)
    files = {role: files.get(role) or keyring.own_key(role) for role in PROJECT_ROLES}
    if len({file.key for file in files.values()}) < len(files):
        raise WrongUsage("no key may hold two roles", "give the human and the reviewer a key each")
    policy = replace(policy, keys={file.key: Holder(role) for role, file in files.items()}, baseline=baseline)
    root = write_root(repo, policy, files[Role.HUMAN].signer(Role.HUMAN, None if Role.HUMAN in given else passphrase))
    hook = install_pre_push(repo)  # First, so that a ledger never exists without its gate.
    adopt(repo, Pin(root, root), old)
    return Founded(root, policy, hook)


def adopt(repo: Repo, pin: Pin, old: str) -> None:
    """Make this the clone's ledger, and archive the tip `old` if it is not part of it."""
    with locked(lock_file(repo)):
        was = read_pin(repo)
        lost = repo.sizes({*filter(None, (old, was.tip if was else ""))})
        archive = [RefMove(f"{OWN_REFS}archive/{tip}", tip) for tip in lost if not repo.is_ancestor(tip, pin.tip)]
        if not move_branch(repo, old, pin.tip, archive):
            raise Refused(f"{BRANCH} changed in the meantime", "run the command again")
        write_pin(repo, pin)


def write_root(repo: Repo, policy: Policy, signer: Signer) -> str:
    objects = encode(repo.format, policy.draft("start the ledger"), signer.role, signer.sign, [])
    root = decode(repo.format, objects[-1].id, objects[-1].data)
    if root.signer != signer.key or root.flaws:
        raise Refused(f"the {signer.role} key did not give a valid signature", "check the key and the signing program")
    repo.write(objects)
    return root.id


def _require_no_ledger(repo: Repo) -> None:
    if read_pin(repo):
        hint = "change it with `gitproto policy set`, or start over with `gitproto init --replace`"
        raise Refused("this repository has a ledger already, or had one at this path", hint)
    if has_ledger_branch(repo) or any(_has_ledger(repo, name) for name in remote_names(repo)):
        raise Refused(
            f"this repository or its remote has a {BRANCH} branch", "join that ledger with `gitproto trust ROOT`"
        )


def _has_ledger(repo: Repo, remote: str) -> bool:
    try:
        return LEDGER_REF in Remote(repo, remote).refs(LEDGER_REF)
    except GitFailure:
        terminal.tell(f"warning: {remote} did not answer, so it is not known whether it has a ledger already")
        return False


def _existing_history(repo: Repo) -> tuple[str, ...]:
    tips = ["HEAD", *repo.refs("refs/heads", "refs/tags", "refs/remotes").values()]
    return tuple(repo.independent(repo.resolve_all([f"{tip}^{{commit}}" for tip in tips]).values()))


def _replaced_baseline(repo: Repo) -> tuple[str, ...]:
    """The old baseline, so that starting over covers nothing new."""
    terminal.require_human("replacing the ledger")
    root = require_pin(repo).root
    terminal.tell(f"This archives the ledger {root[:12]} and starts a new one. Its approvals and waivers end.")
    terminal.confirm("replace")
    if not repo.has(root):  # Another repository had this path. Only what its remotes have is taken on trust.
        return ()
    return read_policy(read_entries(repo, [root])[0]).baseline


def _provide_keys(roles: list[Role], replacing: bool) -> bytes | None:
    """Make the user's own keys for these roles where needed, and return the passphrase if one was typed."""
    missing = [role for role in roles if not keyring.has_own_key(role)]
    if missing and not terminal.is_attended():
        hint = "the human runs `gitproto init` at a terminal, or registers keys with --human-key and --reviewer-key"
        raise Refused("new keys need a passphrase, and there is no terminal to ask on", hint)
    if missing:
        keyring.make_keys(missing, passphrase := keyring.ask_new_passphrase())
        return passphrase if Role.HUMAN in missing else None
    if not replacing or Role.HUMAN not in roles:
        return None
    passphrase = terminal.ask_secret("Passphrase for the human key, or a new passphrase if it is lost: ")
    try:
        keyring.own_key(Role.HUMAN).unlock(Role.HUMAN, passphrase)
    except Refused:
        terminal.tell("That does not unlock your keys. Repeat it to make new keys with it.")
        keyring.ask_new_passphrase(passphrase)
        terminal.tell(f"The old keys are now in {keyring.set_aside(roles)}")
        keyring.make_keys(roles, passphrase)
    return passphrase
