"""Public keys, and the roles that a policy gives them."""

import base64
import hashlib
from dataclasses import dataclass
from enum import StrEnum

ED25519 = b"ssh-ed25519"
_KINDS = (
    *(ED25519, b"ssh-rsa", b"ecdsa-sha2-nistp256", b"ecdsa-sha2-nistp384", b"ecdsa-sha2-nistp521"),
    *(b"sk-ssh-ed25519@openssh.com", b"sk-ecdsa-sha2-nistp256@openssh.com"),
)


class Role(StrEnum):
    WORKER = "worker"
    REVIEWER = "reviewer"
    HUMAN = "human"
    DISPATCHER = "dispatcher"


PROJECT_ROLES = (Role.WORKER, Role.REVIEWER, Role.HUMAN)


@dataclass(frozen=True, slots=True)
class PublicKey:
    blob: bytes

    @classmethod
    def parse(cls, line: str) -> "PublicKey":
        """Read `KIND BASE64 [COMMENT]`, or raise ValueError."""
        kind, encoded, *_ = line.split()
        key = cls(base64.b64decode(encoded, validate=True))
        if key.kind != kind.encode() or key.kind not in _KINDS:
            raise ValueError(f"a key of type {kind} cannot sign entries")
        return key

    @property
    def kind(self) -> bytes:
        kind, *_ = split_fields(self.blob)
        return kind

    @property
    def fingerprint(self) -> str:
        return "SHA256:" + base64.b64encode(hashlib.sha256(self.blob).digest()).decode().rstrip("=")

    def __str__(self) -> str:
        return f"{self.kind.decode()} {base64.b64encode(self.blob).decode()}"


def join_fields(*fields: bytes) -> bytes:
    """SSH's wire format: each field behind its length."""
    return b"".join([len(field).to_bytes(4) + field for field in fields])


def split_fields(data: bytes, most: int = 8) -> list[bytes]:
    """Up to `most` fields, or ValueError if the last one is cut short."""
    fields: list[bytes] = []
    end = 0
    while end < len(data) and len(fields) < most:
        start = end + 4
        end = start + int.from_bytes(data[end:start])
        fields.append(data[start:end])
    if end > len(data):
        raise ValueError("truncated")
    return fields
