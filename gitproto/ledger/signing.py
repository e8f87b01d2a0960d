"""Key files, and signing with them: Ed25519 in this process, every other key through `ssh-keygen -Y sign`."""

import base64
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from gitproto import terminal
from gitproto.environment import ssh_agent
from gitproto.errors import Refused, WrongUsage
from gitproto.files import expanded
from gitproto.ledger import sshsig
from gitproto.ledger.key import ED25519, PublicKey, Role, split_fields
from gitproto.ledger.openssh import run_openssh

_OPENSSH_PRIVATE = "-----BEGIN OPENSSH PRIVATE KEY-----"
_LARGEST_KEY_FILE = 1 << 16


class WrongPassphrase(Refused):
    """Not the same as having no key."""


@dataclass(frozen=True)
class Signer:
    role: Role
    key: PublicKey
    sign: Callable[[bytes], bytes]


@dataclass(frozen=True)
class KeyFile:
    """A private key, or the public half of one that an agent or a signing program holds."""

    path: Path
    key: PublicKey
    private: str = ""
    is_encrypted: bool = False

    @classmethod
    def read(cls, path: Path) -> "KeyFile":
        hint = "name an OpenSSH private key or its .pub file; `ssh-keygen -t ed25519 -f FILE` makes a pair"
        try:
            with path.open(encoding="utf-8-sig") as file:
                text = file.read(_LARGEST_KEY_FILE).strip()
            if text.startswith(_OPENSSH_PRIVATE):
                fields = base64.b64decode(text.split("-----")[2]).removeprefix(b"openssh-key-v1\0")
                cipher, _, _ = header = split_fields(fields, most=3)
                [blob] = split_fields(fields[sum(4 + len(field) for field in header) + 4 :], most=1)
                return cls(path, PublicKey.parse(str(PublicKey(blob))), f"{text}\n", cipher != b"none")
            if "PRIVATE KEY-----" in text:
                raise ValueError(f"it is in the old PEM format, which `ssh-keygen -p -f {path}` converts")
            if len(text.split()) < 2 or "\n" in text:
                raise ValueError("it does not hold exactly one key")
            return cls(path, PublicKey.parse(text))
        except OSError as error:
            raise WrongUsage(f"the key {path} cannot be read: {error.strerror}", hint) from error
        except ValueError as error:
            raise WrongUsage(f"{path} is not an SSH key: {error}", hint) from error

    def signer(self, role: Role, passphrase: bytes | None = None) -> Signer:
        if not self.private:
            from gitproto.settings import load_settings

            return self.outside_signer(role, ssh_agent(), str(expanded(load_settings().keys.program)))
        if self.key.kind != ED25519:
            self._require_unlockable(role)
            return self.outside_signer(role, ssh_agent())
        private = self.unlock(role, passphrase)
        assert isinstance(private, Ed25519PrivateKey)
        return Signer(role, self.key, partial(sshsig.sign_ed25519, self.key, private.sign))

    def outside_signer(self, role: Role, agent: Mapping[str, str], program: str = "ssh-keygen") -> Signer:
        return Signer(role, self.key, partial(self._sign_outside, program, agent))

    def unlock(self, role: Role, passphrase: bytes | None = None) -> serialization.SSHPrivateKeyTypes:
        if self.is_encrypted and passphrase is None:
            self._require_unlockable(role)
            passphrase = terminal.ask_secret(f"Passphrase for the {role} key: ")
        try:
            return serialization.load_ssh_private_key(self.private.encode(), passphrase if self.is_encrypted else None)
        except (ValueError, TypeError) as error:
            if self.is_encrypted:
                raise WrongPassphrase(
                    f"wrong passphrase for {self.path}", "run the command again; nothing was changed"
                ) from error
            raise WrongUsage(f"the key {self.path} is damaged: {error}", "restore it, or name another") from error
        except UnsupportedAlgorithm as error:
            hint = "load it with `ssh-add`, and name its .pub file instead"
            raise WrongUsage(f"the key {self.path} cannot be opened here: {error}", hint) from error

    def _require_unlockable(self, role: Role) -> None:
        if self.is_encrypted and not terminal.is_attended():
            hint = "ask the human to run this at a terminal"
            if role is Role.REVIEWER:
                hint += ", or to start a reviewer with `gitproto review auto --watch --detach`"
            raise Refused(f"there is no {role} key to sign with: it is locked by the human's passphrase", hint)

    def _sign_outside(self, program: str, agent: Mapping[str, str], payload: bytes) -> bytes:
        """Call the program as git calls its gpg.ssh.program."""
        with tempfile.TemporaryDirectory(prefix="gitproto-") as folder:
            message, signature = Path(folder, "entry"), Path(folder, "entry.sig")
            message.write_bytes(payload)
            command = [program, "-Y", "sign", "-n", sshsig.NAMESPACE, "-f", str(self.path.absolute()), str(message)]
            done = run_openssh(command, variables=agent, may_ask=terminal.is_attended())
            if done.returncode == 0 and signature.exists():
                return signature.read_bytes().replace(b"\r\n", b"\n")
        hint = "check its passphrase or its device" if self.private else "load its private half with `ssh-add`"
        details = done.stderr.decode(errors="replace").splitlines()
        raise Refused(f"{program} could not sign with {self.path}", hint, details=details)
