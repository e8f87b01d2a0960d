"""Finds the key that signs for a role, and makes the user's own keys."""

import sys
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from gitproto import terminal
from gitproto.environment import KEY, LENT_AGENT, SSH_AGENT, withheld
from gitproto.errors import Refused
from gitproto.files import expanded, replace_file
from gitproto.folders import keys_folder, settings_file
from gitproto.ledger.key import ED25519, PROJECT_ROLES, Role
from gitproto.ledger.policy import Policy
from gitproto.ledger.signing import KeyFile, Signer
from gitproto.locks import locked

_PR_SET_DUMPABLE = 4


def signer_for(policy: Policy, role: Role) -> Signer:
    """Never asks for a passphrase where a key is at hand without one."""
    return _signer(key_file_for(policy, role), role)


def _signer(file: KeyFile, role: Role) -> Signer:
    if file == _lent_key():
        return file.outside_signer(role, {SSH_AGENT: withheld()[LENT_AGENT]})
    return file.signer(role)


def unattended_reviewer(policy: Policy | None, outlives_caller: bool) -> Signer:
    """A signer that never asks again. Where Linux allows, this process's memory is closed to the user's others."""
    if not (file := key_file_for(policy, Role.REVIEWER) if policy else next(key_files(Role.REVIEWER), None)):
        raise Refused("there is no reviewer key here", "`gitproto init` makes one")
    if outlives_caller and file == _lent_key():
        raise Refused("a lent key ends with the program that it was lent to", "run this at a terminal of your own")
    if file.is_encrypted and file.key.kind != ED25519:
        raise Refused(f"{file.path} would ask for each signature", "load it with `ssh-add`, and name its .pub file")
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    return _signer(file, Role.REVIEWER)


def any_signer(policy: Policy) -> Signer:
    """The least privileged key that this user has."""
    at_hand = {policy.role_of(file.key) for role in PROJECT_ROLES for file in key_files(role)}
    return signer_for(policy, next((role for role in PROJECT_ROLES if role in at_hand), Role.WORKER))


def callers_role(policy: Policy) -> Role:
    """A caller that was handed the reviewer key is the reviewer."""
    handed = {policy.role_of(file.key) for file in (_named_key(), _lent_key()) if file}
    return Role.REVIEWER if Role.REVIEWER in handed else Role.WORKER


def key_file_for(policy: Policy, role: Role) -> KeyFile:
    for file in key_files(role):
        if policy.role_of(file.key) is role:
            return file
    details = []
    if named := _named_key():
        held = policy.role_of(named.key)
        details.append(f"{KEY} names {named.path}, which is {f'a {held} key' if held else 'not a current key'}")
    if role is Role.WORKER:
        hint = f"ask the human to run `gitproto key add worker FILE` on a copy of {own_key(role).path}.pub"
    else:
        hint = f"the {role} names their key with {KEY}=FILE, or as keys.{role} in {settings_file()}"
    raise Refused(f"there is no {role} key to sign with: the policy lists none that is here", hint, details=details)


def own_key(role: Role) -> KeyFile:
    """The user's own key for a role. One that has no authority over a project needs no passphrase, and is made here."""
    if role in (Role.WORKER, Role.DISPATCHER):
        make_keys([role], None)
    return KeyFile.read(keys_folder() / role)


def has_own_key(role: Role) -> bool:
    return (keys_folder() / role).exists()


def ask_new_passphrase(first: bytes | None = None) -> bytes:
    if first is None:
        terminal.tell("Choose a passphrase. It locks the keys that approve work, so never give it to an agent.")
        first = terminal.ask_secret("New passphrase: ")
    if not first:
        raise Refused("an empty passphrase would let any agent approve its own work", "run it again and choose one")
    if terminal.ask_secret("Repeat the passphrase: ") != first:
        raise Refused("the two passphrases differ", "run it again; nothing was changed")
    return first


def make_keys(roles: Collection[Role], passphrase: bytes | None) -> None:
    """Make those of these keys that do not exist yet."""
    folder = keys_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    protection = serialization.BestAvailableEncryption(passphrase) if passphrase else serialization.NoEncryption()
    with locked(folder / ".lock"):
        for role in roles:
            if not has_own_key(role):
                key = Ed25519PrivateKey.generate()
                public = key.public_key().public_bytes(
                    serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
                )
                private = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, protection)
                replace_file(folder / f"{role}.pub", public + f" gitproto-{role}\n".encode(), 0o644)
                replace_file(folder / role, private)


def set_aside(roles: Collection[Role]) -> Path:
    """Make room for new keys. The old ones still sign for the ledgers that list them."""
    folder = keys_folder() / f"replaced-{time.time_ns()}"
    folder.mkdir(mode=0o700)
    for role in roles:
        for file in keys_folder().glob(f"{role}*"):
            file.rename(folder / file.name)
    return folder


def key_files(role: Role, handed: bool = True) -> Iterator[KeyFile]:
    """In the order in which they are tried. Those that were `handed` to this command may be of any role."""
    yield from filter(None, (_named_key(), _lent_key()) if handed else ())
    from gitproto.settings import load_settings, path_in_settings  # Only when no key was handed over.

    if name := getattr(load_settings().keys, role):
        yield KeyFile.read(path_in_settings(name))
    if has_own_key(role):
        yield KeyFile.read(keys_folder() / role)
    yield from map(KeyFile.read, keys_folder().glob(f"replaced-*/{role}"))


def _named_key() -> KeyFile | None:
    return KeyFile.read(expanded(name)) if (name := withheld().get(KEY)) else None


def _lent_key() -> KeyFile | None:
    """`gitproto as` leaves the public half beside its agent's socket, and removes both when it ends."""
    socket = withheld().get(LENT_AGENT)
    return KeyFile.read(public) if socket and (public := Path(f"{socket}.pub")).exists() else None
