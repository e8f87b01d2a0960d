"""Entries as commit objects. There is one valid form, in which git and gitproto read the same trailers."""

import re
from collections.abc import Callable, Sequence

from gitproto.errors import WrongUsage
from gitproto.git.objects import GitObject, ObjectFormat, commit_head
from gitproto.ledger import sshsig
from gitproto.ledger.entry import Draft, Entry
from gitproto.ledger.key import Role
from gitproto.ledger.violation import Code, Violation
from gitproto.text import indent, is_plain, one_line

LARGEST_ENTRY = 4 << 20
_SIGNATURE_HEADER = {ObjectFormat.SHA1: b"\ngpgsig ", ObjectFormat.SHA256: b"\ngpgsig-sha256 "}
_SIGNATURE_END = b"\n -----END SSH SIGNATURE-----\n"
_HEAD = re.compile(r"tree \w+\n(?:parent \w+\n){0,2}author .+ \d+ [+-]\d{4}\ncommitter .+ \d+ [+-]\d{4}")
_MESSAGE = re.compile(r"\w.*\n\n(?:(?:  .*\n|\n)+?(?<=\n\n))?(?:[A-Z][a-z]*(?:-[A-Z][a-z]*)*: [^ \t\n].*(?<![ \t])\n)+")
_PARENTS = re.compile(r"tree \w+\n((?:parent \w+\n)*)(?:author .* (\d{1,11}) )?")
_TRAILER = re.compile(r"^([\w-]+): (.*)", re.MULTILINE)


def trailers_of(draft: Draft, role: Role, previous: str) -> dict[str, str]:
    given = {"Task": draft.task, "Event": draft.event, "State": draft.state, "Role": role}
    trailers = {**given, "Iteration": str(draft.iteration), "Previous": previous, **draft.trailers}
    lines = {name: [value] if isinstance(value, str) else value for name, value in trailers.items()}
    return {name: value for name, each in lines.items() if (value := "\n".join(filter(None, map(one_line, each))))}


def encode(
    object_format: ObjectFormat,
    draft: Draft,
    role: Role,
    sign: Callable[[bytes], bytes],
    parents: Sequence[str],
    previous: str = "",
) -> list[GitObject]:
    """The objects of a signed entry, with its commit last."""
    if "\0" in draft.body or any("\0" in "".join(value) for value in draft.trailers.values()):
        raise WrongUsage("the text holds a NUL character", "pass plain text, saved as UTF-8")
    trailers = trailers_of(draft, role, previous)
    last = "".join(f"{name}: {value}\n" for name, values in trailers.items() for value in values.split("\n"))
    message = "\n\n".join(filter(None, (one_line(draft.subject), indent(draft.body).strip("\n"), last))).encode()
    if len(message) > LARGEST_ENTRY - 8192:
        raise WrongUsage(f"the entry would be larger than {LARGEST_ENTRY >> 20} MiB", "shorten it, or split it up")
    evidence = object_format.flat_tree(draft.evidence)
    head = commit_head(evidence[-1].id, parents, role).encode()
    signature = sign(b"%s\n%s" % (head, message)).rstrip(b"\n").replace(b"\n", b"\n ")
    commit = b"%s%s%s\n\n%s" % (head[:-1], _SIGNATURE_HEADER[object_format], signature, message)
    return [*evidence, object_format.object("commit", commit)]


def decode(object_format: ObjectFormat, entry_id: str, data: bytes) -> Entry:
    """Read any commit as far as possible, so that all that is wrong with a forged entry can be named."""
    payload, armored = _split_signature(object_format, data[:LARGEST_ENTRY])
    text = payload.decode(errors="surrogateescape")
    head, _, message = text.partition("\n\n")
    found = _PARENTS.match(head)
    pairs = _TRAILER.findall(message.rstrip("\n").rpartition("\n\n")[2])
    trailers = dict(pairs)
    if len(trailers) < len(pairs):
        values: dict[str, list[str]] = {}
        for name, value in pairs:
            values.setdefault(name, []).append(value)
        trailers = {name: "\n".join(each) for name, each in values.items()}

    if len(data) > LARGEST_ENTRY:
        flaw = f"it is larger than {LARGEST_ENTRY >> 20} MiB"
    elif object_format.id_of("commit", data) != entry_id:
        flaw = "its content does not match its id"
    elif not _HEAD.fullmatch(head):
        flaw = "its commit headers are not those of an entry"
    elif not is_plain(text):
        flaw = "it holds control characters or is not UTF-8"
    elif not _MESSAGE.fullmatch(message):
        flaw = "its message is not a subject, an indented body and trailers"
    elif armored and not sshsig.is_canonical(armored):
        flaw = "its signature is not encoded as ssh-keygen writes it"
    else:
        flaw = ""
    return Entry(
        entry_id,
        tuple(found[1].split()[1::2]) if found else (),
        int(found[2] or 0) if found else 0,
        message.partition("\n")[0],
        trailers,
        sshsig.signer_of(armored, payload) if armored else None,
        (Violation(Code.FORMAT, flaw),) if flaw else (),
    )


def body_of(data: bytes) -> str:
    message = data.decode(errors="replace").partition("\n\n")[2]
    body = message.partition("\n\n")[2].rpartition("\n\n")[0]
    return "\n".join(line.removeprefix("  ") for line in body.split("\n"))


def _split_signature(object_format: ObjectFormat, data: bytes) -> tuple[bytes, bytes]:
    """The signed bytes, and the SSH signature that is the last header."""
    head, _, message = data.partition(b"\n\n")
    before, _, folded = head.partition(_SIGNATURE_HEADER[object_format])
    if not (folded + b"\n").endswith(_SIGNATURE_END) or folded.count(b"\n") != folded.count(b"\n "):
        return data, b""
    return b"%s\n\n%s" % (before, message), folded.replace(b"\n ", b"\n") + b"\n"
