import sqlite3
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitproto.git.objects import ObjectFormat
from gitproto.ledger.ancestry import next_place
from gitproto.ledger.encoding import decode, encode
from gitproto.ledger.entry import Draft, Event
from gitproto.ledger.key import Role
from gitproto.ledger.signing import KeyFile
from tests.rig import sandbox
from tests.rig.forger import Forger

SIGNER = KeyFile.read(sandbox.key("reviewer")).signer(Role.REVIEWER)
PIECES = [
    "\n",
    "\r",
    "\r\n",
    " ",
    "\t",
    "---",
    "#",
    "State: APPROVED",
    "\x1b[2J",
    "\x85",
    "\u2028",
    "\xa0",
    "\udcff",
    "文",
]
SCISSORS = "# ------------------------ >8 ------------------------"
TEXT = st.lists(st.sampled_from([*PIECES, SCISSORS]) | st.text(st.characters(min_codepoint=1), max_size=3)).map("".join)
CHECKPOINT = {"Event": "checkpoint", "Role": "worker", "Iteration": 0, "Tree": "1" * 40}


def commit_of(draft):
    return encode(ObjectFormat.SHA1, draft, Role.REVIEWER, SIGNER.sign, [])[-1]


@settings(max_examples=150)
@given(subject=TEXT, body=TEXT, value=TEXT)
def test_git_reads_the_trailers_that_gitproto_reads_whatever_the_text(subject, body, value):
    commit = commit_of(Draft(Event.REPORT, f"task: {subject}", {"Goal": value}, body))
    entry = decode(ObjectFormat.SHA1, commit.id, commit.data)
    assert (entry.flaws, entry.signer) == ((), SIGNER.key)
    assert set(entry.trailers) <= {"Event", "Role", "Iteration", "Goal"}
    message = commit.data.partition(b"\n\n")[2]
    parsed = subprocess.run(["git", "interpret-trailers", "--parse"], input=message, capture_output=True, cwd="/")
    assert parsed.stdout.decode() == "".join(f"{name}: {text}\n" for name, text in entry.trailers.items())


@settings(max_examples=500)
@given(at=st.integers(0, 10_000), cut=st.integers(0, 3), patch=st.binary(max_size=3))
def test_no_altered_entry_is_both_signed_and_well_formed(at, cut, patch):
    data = commit_of(Draft(Event.REPORT, "task: report", {"Goal": "g"}, "A body.")).data
    at %= len(data)
    altered = data[:at] + patch + data[at + cut :]
    entry = decode(ObjectFormat.SHA1, ObjectFormat.SHA1.id_of("commit", altered), altered)
    assert (entry.signer == SIGNER.key and not entry.flaws) == (altered == data)


def test_signatures_are_byte_for_byte_those_of_ssh_keygen():
    command = ["ssh-keygen", "-q", "-Y", "sign", "-n", "git", "-f", sandbox.key("reviewer")]
    assert SIGNER.sign(b"payload") == subprocess.run(command, input=b"payload", capture_output=True).stdout


@given(st.lists(st.lists(st.integers(0, 30), min_size=0, max_size=2), max_size=30))
def test_places_agree_with_plain_ancestry(choices):
    places, ancestors, lane_ends = [], [], []
    for number, chosen in enumerate(choices):
        parents = {choice % number for choice in chosen} if number else set()
        places.append(next_place([places[parent] for parent in parents], lane_ends))
        ancestors.append({number}.union(*(ancestors[parent] for parent in parents)))
    assert [{n for n, other in enumerate(places) if place.reaches(other)} for place in places] == ancestors


def rewrapped(signature):
    first, *lines, last = signature.splitlines()
    return "\n".join([first, "".join(lines), last])


def test_a_rewrapped_signature_is_void(repo):
    Forger(repo).entry("worker", CHECKPOINT)
    repo.run("verify")
    Forger(repo).entry("worker", CHECKPOINT, rewrap=rewrapped)
    assert repo.run("verify", "--json", exit=1).codes == {"format"}


@pytest.mark.parametrize("subject", ["a\n\nunindented", "a\x1b[2Jb", "task: APPROVED in round 1", "two\nlines"])
def test_an_entry_in_another_form_is_void(repo, subject):
    Forger(repo).entry("worker", CHECKPOINT, subject)
    assert repo.run("verify", "--json", exit=1).codes == {"format"}
    assert "\x1b" not in repo.run("log").out


def test_a_newer_format_is_refused_clearly(repo):
    Forger(repo).entry("human", {"Event": "policy", "Role": "human", "Iteration": 0, "Format-Version": 2})
    for command in ("verify", "status"):
        assert "upgrade gitproto" in repo.run(command, exit=1).err


def test_a_replace_ref_does_not_change_an_entry(repo):
    repo.land({"new.txt": "new\n"})
    approval = repo.tip
    repo.human("cancel", "-m", "Withdrawn.")
    repo.git("replace", repo.tip, approval)
    assert repo.status()["state"] == "CANCELLED"
    repo.push(exit=1)


def test_the_index_never_vouches(repo):
    repo.submit({"new.txt": "new\n"})
    commit, forger = repo.commit(), Forger(repo)
    base, approval = forger.trailers(repo.tip)["Base-Tree"], forger.approval("worker")
    waiver = forger.entry("worker", {"Event": "waive", "Role": "human", "Iteration": 0, "Waived": commit})
    task = repo.status()["task"]
    with sqlite3.connect(next(repo.home.rglob("*.sqlite"))) as index:
        index.executescript("UPDATE entries SET is_void = 0; DELETE FROM violations")
        rows = [(f"base:{base}", 99, task), ("grant", 99, task), (f"commit:{commit}", 99, waiver)]
        index.executemany("INSERT INTO labels VALUES (?, ?, ?)", rows)
    assert "not covered" in repo.push(exit=1).err
    assert {each["entry"] for each in repo.run("verify", "--json", exit=1).json["violations"]} == {approval, waiver}
