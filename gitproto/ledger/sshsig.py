"""OpenSSH's signature format (PROTOCOL.sshsig), in exactly the encoding that `ssh-keygen -Y sign` writes."""

import base64
import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from gitproto.errors import EnvironmentFailure
from gitproto.ledger.key import ED25519, PublicKey, join_fields, split_fields
from gitproto.ledger.openssh import run_openssh

NAMESPACE = "git"
_MAGIC = b"SSHSIG"
_PREAMBLE = _MAGIC + b"\0\0\0\1"
_BEGIN, _END = b"-----BEGIN SSH SIGNATURE-----\n", b"-----END SSH SIGNATURE-----\n"
_WIDTH = 70


@dataclass(frozen=True, slots=True)
class _Envelope:
    key: PublicKey
    digest_name: bytes
    signature: bytes


def sign_ed25519(key: PublicKey, sign: Callable[[bytes], bytes], payload: bytes) -> bytes:
    signature = join_fields(ED25519, sign(_signed_data(b"sha512", payload)))
    return _armor(_PREAMBLE + join_fields(key.blob, NAMESPACE.encode(), b"", b"sha512", signature))


def signer_of(armored: bytes, payload: bytes) -> PublicKey | None:
    """The key that made this signature of the payload, if it is a good one."""
    try:
        envelope = _open(armored)
        if (verifier := _in_process(envelope.key)) is None:
            return envelope.key if _ssh_keygen_accepts(armored, payload) else None
        algorithm, signature = split_fields(envelope.signature)
        verifier.verify(signature, _signed_data(envelope.digest_name, payload))
    except (ValueError, InvalidSignature):
        return None
    return envelope.key if algorithm == ED25519 else None


def is_canonical(armored: bytes) -> bool:
    """Other line lengths or spare bits would give the same signed entry a second id."""
    try:
        return _armor(_unarmor(armored)) == armored
    except ValueError:
        return False


def _signed_data(digest_name: bytes, payload: bytes) -> bytes:
    digest = hashlib.new(digest_name.decode(), payload).digest()
    return _MAGIC + join_fields(NAMESPACE.encode(), b"", digest_name, digest)


def _armor(blob: bytes) -> bytes:
    text = base64.b64encode(blob)
    return b"%s%s\n%s" % (_BEGIN, b"\n".join([text[at : at + _WIDTH] for at in range(0, len(text), _WIDTH)]), _END)


def _unarmor(armored: bytes) -> bytes:
    return base64.b64decode(armored.removeprefix(_BEGIN).removesuffix(_END))


def _open(armored: bytes) -> _Envelope:
    blob = _unarmor(armored)
    key, namespace, reserved, digest_name, signature = split_fields(blob[len(_PREAMBLE) :])
    if not blob.startswith(_PREAMBLE) or namespace != NAMESPACE.encode() or reserved:
        raise ValueError("not a signature for git")
    if digest_name not in (b"sha256", b"sha512"):
        raise ValueError("unknown digest")
    return _Envelope(PublicKey(key), digest_name, signature)


@lru_cache(maxsize=256)
def _in_process(key: PublicKey) -> Ed25519PublicKey | None:
    kind, *numbers = split_fields(key.blob)
    if kind != ED25519:
        return None
    [point] = numbers
    return Ed25519PublicKey.from_public_bytes(point)


def _ssh_keygen_accepts(armored: bytes, payload: bytes) -> bool:
    with tempfile.TemporaryDirectory(prefix="gitproto-") as folder:
        file = Path(folder, "signature")
        file.write_bytes(armored)
        command = ["ssh-keygen", "-Y", "check-novalidate", "-n", NAMESPACE, "-s", str(file)]
        status = run_openssh(command, payload).returncode
    if status < 0:
        raise EnvironmentFailure("ssh-keygen was killed while it checked a signature", "run the command again")
    return status == 0
