"""Each field of a signature, and each rule of an entry's form, spoiled by itself."""

import base64
import hashlib
import subprocess
import textwrap

import pytest

from gitproto.errors import EnvironmentFailure
from gitproto.git.objects import ObjectFormat
from gitproto.ledger import sshsig
from gitproto.ledger.encoding import decode
from gitproto.ledger.key import ED25519, Role, join_fields
from gitproto.ledger.signing import KeyFile
from tests.rig import sandbox

FILE = KeyFile.read(sandbox.key("reviewer"))
PRIVATE = FILE.unlock(Role.REVIEWER)
HEAD = f"tree {'1' * 40}\nparent {'2' * 40}\nauthor a <a> 7 +0000\ncommitter a <a> 7 +0000"
MESSAGE = "subject\n\n  Body: no trailer\n\nEvent: report\nKey: one\nKey: two\n"


def signature(
    payload=b"text", start=b"SSHSIG\0\0\0\1", space=b"git", reserved=b"", digest="sha512", kind=ED25519, width=70
):
    signed = b"SSHSIG" + join_fields(b"git", b"", digest.encode(), hashlib.new(digest, payload).digest())
    blob = start + join_fields(FILE.key.blob, space, reserved, digest.encode(), join_fields(kind, PRIVATE.sign(signed)))
    lines = textwrap.wrap(base64.b64encode(blob).decode(), width)
    return "\n".join(["-----BEGIN SSH SIGNATURE-----", *lines, "-----END SSH SIGNATURE-----\n"]).encode()


def read(head=HEAD, message=MESSAGE, after=b"", name=None, **options):
    folded = signature(f"{head}\n\n{message}".encode(), **options).strip().replace(b"\n", b"\n ")
    data = b"%s\ngpgsig %s%s\n\n%s" % (head.encode(), folded, after, message.encode())
    return decode(ObjectFormat.SHA1, name or ObjectFormat.SHA1.id_of("commit", data), data)


def test_good_signatures():
    assert sshsig.sign_ed25519(FILE.key, PRIVATE.sign, b"text") == signature()
    assert [sshsig.signer_of(signature(digest=name), b"text") for name in ("sha256", "sha512")] == [FILE.key] * 2
    assert [sshsig.is_canonical(each) for each in (signature(), signature(width=64), b"=x")] == [True, False, False]


@pytest.mark.parametrize(
    "spoiled",
    [
        {"payload": b"other"},
        {"start": b"SSHSIG\0\0\0\2"},
        {"space": b"file"},
        {"reserved": b"x"},
        {"digest": "md5"},
        {"kind": b"ssh-rsa"},
    ],
)
def test_a_spoiled_signature_has_no_signer(spoiled):
    assert sshsig.signer_of(signature(**spoiled), b"text") is None


def test_another_kind_of_key_goes_to_ssh_keygen(tmp_path, monkeypatch):
    key = sandbox.make_key(tmp_path / "key", "ecdsa")
    made = subprocess.run(
        ["ssh-keygen", "-q", "-Y", "sign", "-n", "git", "-f", key], input=b"text", capture_output=True
    )
    assert [sshsig.signer_of(made.stdout, text) for text in (b"text", b"other")] == [KeyFile.read(key).key, None]
    (tmp_path / "ssh-keygen").write_text("#!/bin/sh\nkill -9 $$")
    (tmp_path / "ssh-keygen").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EnvironmentFailure):
        sshsig.signer_of(made.stdout, b"text")


def test_a_good_entry():
    entry = read()
    assert (entry.parents, entry.time, entry.subject, entry.signer, entry.flaws) == (
        ("2" * 40,),
        7,
        "subject",
        FILE.key,
        (),
    )
    assert entry.trailers == {"Event": "report", "Key": "one\ntwo"}


@pytest.mark.parametrize(
    "spoiled",
    [
        {"name": "3" * 40},
        {"head": f"{HEAD}\nencoding latin1"},
        {"head": "nonsense"},
        {"message": MESSAGE.replace("Body", "\x1b")},
        {"message": MESSAGE.replace("  Body", "Body")},
        {"width": 64},
    ],
    ids=range(6),
)
def test_a_well_signed_entry_in_another_form_is_flawed(spoiled):
    entry = read(**spoiled)
    assert (entry.signer, [flaw.code for flaw in entry.flaws]) == (FILE.key, ["format"])


@pytest.mark.parametrize("after", [b"\nextra header", b"\nextra\n -----END SSH SIGNATURE-----", b"\n "])
def test_nothing_may_follow_the_signature(after):
    entry = read(after=after)
    assert (entry.signer, len(entry.flaws)) == (None, 1)


def test_an_entry_may_be_exactly_as_large_as_the_limit(monkeypatch):
    size = len(f"{HEAD}\ngpgsig \n\n{MESSAGE}") + len(signature().strip().replace(b"\n", b"\n "))
    monkeypatch.setattr("gitproto.ledger.encoding.LARGEST_ENTRY", size)
    assert read().flaws == ()


def test_an_unsigned_entry_is_well_formed_and_a_date_may_be_missing():
    data = f"{HEAD}\n\n{MESSAGE}".encode()
    entry = decode(ObjectFormat.SHA1, ObjectFormat.SHA1.id_of("commit", data), data)
    assert (entry.signer, entry.flaws, read(head=HEAD.partition("author")[0] + "x").time) == (None, (), 0)


def test_an_entry_that_is_too_large_is_not_read_to_its_end():
    entry = read(message=MESSAGE.replace("Body", "x" * (4 << 20)))
    assert [flaw.message for flaw in entry.flaws] == ["it is larger than 4 MiB"]
    assert entry.trailers == {}
