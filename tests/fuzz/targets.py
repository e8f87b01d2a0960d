"""For each parser, a function that must hold for any bytes, and samples to start from."""

import json
from contextlib import suppress

from gitproto.answer.brief import Brief, Mode
from gitproto.answer.reading.answers import Answer
from gitproto.answer.reading.reviews import Review
from gitproto.answer.schedule import Document, Kind, Side
from gitproto.answer.words import Language
from gitproto.git.objects import ObjectFormat
from gitproto.guard.commands import objection_to_command
from gitproto.guard.places import Places
from gitproto.harness import claude, codex
from gitproto.harness.limits import read_failure
from gitproto.ledger import sshsig
from gitproto.ledger.encoding import decode, encode, trailers_of
from gitproto.ledger.entry import Entry
from gitproto.ledger.key import Role
from gitproto.ledger.policy import Holder, Policy, read_policy, revocation_points
from gitproto.ledger.signing import KeyFile
from gitproto.task.rules import step
from tests.guard.cases import cases
from tests.rig import sandbox
from tests.rig.authors import Asked, document

NOW = 1_798_910_000
FORMAT = ObjectFormat.SHA1
SIGNER = KeyFile.read(sandbox.key("human")).signer(Role.HUMAN)
POLICY = Policy({SIGNER.key: Holder(Role.HUMAN)}, checks=("test",), links=("deps",))
ENTRY = encode(FORMAT, POLICY.draft("start"), Role.HUMAN, SIGNER.sign, ["1" * 40])[-1].data
SIGNATURE = SIGNER.sign(b"text")
BRIEF = Brief("name", Language.ENGLISH, Mode.RESEARCH, 2, {}, "high")
HEADINGS = ["## 1. Closure check", "## 2. Findings", "## 3. Worth adopting"]
DOCUMENTS = [
    document(Asked("Codex", kind, 2, ["ClR1-01"], zh, False, HEADINGS))
    for kind in ("answer", "review")
    for zh in (0, 1)
]
EVENTS = [
    {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected", "resetsAt": NOW}},
    {
        "type": "assistant",
        "message": {"id": "1", "usage": {"input_tokens": 1}, "content": [{"name": "WebSearch", "id": "2"}]},
    },
    {"type": "user", "message": {"content": [{"tool_use_id": "2"}]}},
    {"type": "result", "is_error": True, "result": "x", "total_cost_usd": 1, "modelUsage": {"m": {"costUSD": 1}}},
    {"type": "item.completed", "item": {"type": "agent_message", "text": "x"}},
    {"type": "turn.failed", "error": {"message": "x"}},
    {"type": "turn.completed", "usage": {"input_tokens": 1}},
]


def entries(data):
    entry = decode(FORMAT, FORMAT.id_of("commit", data), data)
    assert entry.flaws or entry.signer != SIGNER.key or b"Format-Version: 1" in data
    step(None, entry, POLICY)
    revocation_points(entry)


def signatures(data):
    armored = sshsig._armor(data)
    assert sshsig.signer_of(armored, b"text") != SIGNER.key or armored == SIGNATURE
    sshsig.is_canonical(data)


def policies(data):
    trailers = {}
    for name, _, value in (line.partition(": ") for line in data.decode(errors="replace").split("\n")):
        trailers[name] = f"{trailers[name]}\n{value}" if name in trailers else value
    revocation_points(entry := Entry("", (), 0, "", trailers, None))
    with suppress(ValueError):
        policy = read_policy(entry)
        assert (
            read_policy(Entry("", (), 0, "", trailers_of(policy.draft(""), Role.HUMAN, ""), None)).keys == policy.keys
        )


def limits(data):
    resets_at = read_failure(data.decode(errors="replace"), NOW).resets_at
    assert resets_at is None or abs(resets_at - NOW) < 400 * 86400


def shell(data):
    assert isinstance(objection_to_command(data.decode(errors="replace"), Places("/nowhere")), str)


def documents(data):
    text = data.decode(errors="replace")
    list(Answer(text).faults(BRIEF, "", Answer(DOCUMENTS[0]), ["ClR1-01"]))
    list(Review(text, Document(Side.CODEX, Kind.REVIEW, 2)).faults(Language.ENGLISH, ["CxR1-01"], ["CxR1-01"]))


def events(data):
    for reply in filter(None, (cli.read(data.split(b"\n")) for cli in (claude, codex))):
        assert reply.tokens.input >= 0 and (reply.usd or 0) >= 0
        f"{reply.text} {reply.model}".encode()


SAMPLES = {
    entries: [ENTRY],
    signatures: [sshsig._unarmor(SIGNATURE)],
    policies: [ENTRY.rpartition(b"\n\n")[2], ENTRY.rpartition(b"\n\n")[2] + b"Key: worker revoked-from=1 ssh-rsa AAAA"],
    limits: [
        b"You've hit your limit, resets Jan 8, 2028, 1:30am (Asia/Tokyo)",
        b"usage limit. Try again in 4 days 2 hours",
        b"usage limit reached|1798923600",
        b"usage limit, try again at 10 de jul. de 2027, 11:52",
    ],
    shell: [case.encode() for name in ("denied", "allowed") for case in cases(name)],
    documents: [text.encode() for text in DOCUMENTS],
    events: ["\n".join(map(json.dumps, EVENTS)).encode()],
}
