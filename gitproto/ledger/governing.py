"""What only the human does to the ledger itself: change the policy and its keys, and dismiss entries."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from gitproto.errors import Refused, WrongUsage
from gitproto.ledger.append import append
from gitproto.ledger.entry import Draft, Entry, Event
from gitproto.ledger.key import PublicKey, Role
from gitproto.ledger.keyring import signer_for
from gitproto.ledger.ledger import Ledger
from gitproto.ledger.policy import Holder, Policy
from gitproto.ledger.replay import S
from gitproto.ledger.signing import KeyFile
from gitproto.text import count


def require_sound(policy: Policy) -> Policy:
    for fault in policy.faults():
        raise WrongUsage(f"this policy would not work: {fault}", "correct the options and run it again")
    return policy


def change_policy(ledger: Ledger[S], subject: str, change: Callable[[Policy], Policy]) -> Policy:
    def plan() -> list[Draft]:
        changed = require_sound(change(ledger.policy))
        if changed == ledger.policy:
            raise Refused("the policy is like that already", "`gitproto policy show` prints it")
        return [changed.draft(subject)]

    plan()  # Refuse before the passphrase is asked for.
    append(ledger, signer_for(ledger.policy, Role.HUMAN), plan)
    return ledger.policy


def add_key(ledger: Ledger[S], role: Role, name: str) -> Policy:
    key = _key_named(ledger.policy, name)

    def add(policy: Policy) -> Policy:
        holder = policy.keys.get(key, Holder(role))
        if holder.role is not role or holder.revoked_from:
            was = "was revoked" if holder.revoked_from else f"is a {holder.role} key, and no key may hold two roles"
            raise Refused(f"{key.fingerprint} {was}", "make another with `ssh-keygen -t ed25519 -f FILE`")
        return replace(policy, keys={**policy.keys, key: Holder(role)})

    return change_policy(ledger, f"add the {role} key {key.fingerprint}", add)


def remove_key(ledger: Ledger[S], name: str, void_from: str | None = None) -> Policy:
    """Retire a key or, with `void_from`, revoke it."""
    key = _key_named(ledger.policy, name)
    first = "" if void_from is None else ledger.entry_named(void_from)

    def remove(policy: Policy) -> Policy:
        if (holder := policy.keys.get(key)) is None:
            raise Refused(f"{key.fingerprint} is not in the policy", "`gitproto policy show` lists the keys")
        return replace(policy, keys={**policy.keys, key: Holder(holder.role, True, first or holder.revoked_from)})

    return change_policy(ledger, f"{'revoke' if first else 'retire'} the key {key.fingerprint}", remove)


def dismiss(ledger: Ledger[S], names: Sequence[str], why: str) -> Entry:
    ids = tuple(dict.fromkeys(map(ledger.entry_named, names)))

    def plan() -> list[Draft]:
        faulty = {violation.entry for violation in ledger.index.violations()}
        for name in ids:
            if name not in faulty:
                message = (
                    f"{name[:12]} is valid or dismissed already; only void or conflicting entries can be dismissed"
                )
                raise Refused(message, "`gitproto verify` lists those; `gitproto cancel` ends a task")
        return [Draft(Event.DISMISS, f"dismiss {count(len(ids), 'entry', 'entries')}", {"Dismisses": ids}, why)]

    plan()
    return append(ledger, signer_for(ledger.policy, Role.HUMAN), plan)[0]


def allowed_signers(policy: Policy) -> list[str]:
    """For git's gpg.ssh.allowedSignersFile. Git knows no roles, and cannot tell when a key was retired."""
    return [f'{holder.role} namespaces="git" {key}' for key, holder in policy.keys.items()]


def _key_named(policy: Policy, name: str) -> PublicKey:
    """A key file, a public key's own text, or the fingerprint of a key in the policy."""
    for key in policy.keys:
        if key.fingerprint == name:
            return key
    try:
        return PublicKey.parse(name)
    except ValueError:
        if name.startswith("SHA256:"):
            raise Refused(f"{name} is not in the policy", "`gitproto policy show` lists the keys") from None
        return KeyFile.read(Path(name)).key
