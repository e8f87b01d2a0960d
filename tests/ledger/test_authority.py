"""Which key may sign what, on histories built in memory."""

import pytest

from gitproto.errors import Refused
from gitproto.ledger.authority import Authority
from gitproto.ledger.encoding import trailers_of
from gitproto.ledger.entry import Entry
from gitproto.ledger.key import ED25519, PublicKey, Role, join_fields
from gitproto.ledger.policy import Holder, Policy
from gitproto.ledger.reading import place_entries
from gitproto.ledger.violation import BrokenLedger, Code, PolicyFork, Violation

KEYS = {name: PublicKey(join_fields(ED25519, name.encode().ljust(32))) for name in ("human", "second", "worker", "new")}
USUAL = {"human": Holder(Role.HUMAN), "second": Holder(Role.HUMAN), "worker": Holder(Role.WORKER)}
RETIRED, ADDED = {"worker": Holder(Role.WORKER, True)}, {"new": Holder(Role.WORKER)}


def policy(name, parents, signer="human", role="human", more=(), **changes):
    stated = Policy({KEYS[key]: holder for key, holder in (USUAL | changes).items() if holder})
    trailers = trailers_of(stated.draft("change"), role, "") | dict(more)
    return Entry(name, tuple(parents), 0, "policy", trailers, KEYS.get(signer))


def work(name, parents, signer="worker", flaws=(), **more):
    trailers = {"Event": "checkpoint", "Role": "worker", "Iteration": "0"} | more
    return Entry(
        name, tuple(parents), 0, "work", {k: v for k, v in trailers.items() if v is not None}, KEYS.get(signer), flaws
    )


def revoking(name, start):
    return {name: Holder(USUAL[name].role, True, start)}


def void(*entries, root=None):
    entries = [root or policy("R", ""), *entries]
    authority = Authority("R", entries, place_entries(entries, []))
    faults = {
        each.id: sorted({v.code for v in authority.unmet(each, authority.policies_over(each))}) for each in entries
    }
    return " ".join(f"{name}:{','.join(found)}" for name, found in faults.items() if found)


CASES = [
    ([work("a", "R")], ""),
    ([work("a", "R", None)], "a:signature"),
    ([work("a", "R", "new")], "a:signature"),
    ([work("a", "R", Role="human")], "a:role"),
    ([work("a", "R", flaws=(Violation(Code.FORMAT, "odd"),))], "a:format"),
    ([work("a", "")], "a:sequence"),
    ([work("a", "R", Event=None)], "a:format"),
    ([work("a", "R", Role=None)], "a:format,role"),
    ([work("a", "R", Iteration=None)], "a:format"),
    ([work("a", "R", Iteration="1")], "a:iteration"),
    ([work("a", "R", Iteration="1", Task="t")], ""),
    ([work("a", "R", Task="t\nu")], "a:format"),
    ([work("a", "R", "human", Event="dismiss", Role="human", Task="t")], "a:format"),
    ([work("a", "R", State="APPROVED")], "a:format"),
    ([work("a", "R", Event="transition", State="APPROVED")], ""),
    ([work("a", "R", Event="merge")], "a:format"),
    ([work("a", "R"), work("b", "R"), work("c", "ab"), work("d", "ab", Event="merge")], "c:format"),
    ([policy("p", "R", **ADDED), work("a", "p", "new")], ""),
    ([policy("p", "R", "worker", **ADDED), work("a", "p", "new")], "p:role a:signature"),
    ([policy("p", "R", "worker", "worker", **ADDED), work("a", "p", "new")], "p:role a:signature"),
    ([policy("p", "R", "new", new=Holder(Role.HUMAN))], "p:signature"),
    ([policy("p", "", **ADDED)], "p:sequence"),
    ([policy("p", "R", more={"Timeout": "0"}, **ADDED), work("a", "p", "new")], "p:format a:signature"),
    ([work("a", "R"), policy("p", "a", **RETIRED), work("b", "p")], "b:signature"),
    ([policy("p", "R", **RETIRED), work("a", "R")], "a:signature"),
    ([policy("p", "R", **ADDED), work("a", "R", "new"), work("b", "R")], "a:signature"),
    ([policy("p", "R", **ADDED), work("a", "p", "new"), policy("q", "a"), work("b", "q", "new")], "b:signature"),
    ([policy("p", "R", **RETIRED), policy("q", "p"), work("a", "q"), policy("s", "a"), work("b", "p")], "b:signature"),
    (
        [work("a", "R"), work("b", "a"), work("c", "b"), policy("p", "c", **revoking("worker", "b"))],
        "b:signature c:signature",
    ),
    ([work("a", "R"), policy("p", "a", **revoking("worker", "unknown"))], "a:signature"),
    ([work("a", "R"), policy("p", "a", "second", **revoking("human", "R"))], ""),
    ([policy("p", "R", **revoking("human", "R"))], "p:signature"),
    ([policy("p", "R", **revoking("human", "R"), **ADDED), work("a", "p", "new")], "p:signature a:signature"),
    ([policy("p", "R", human=Holder(Role.HUMAN, True))], ""),
    ([policy("p", "R", human=None)], ""),
    ([policy("p", "R", **revoking("human", "R")), policy("q", "p", "human")], "p:signature"),
    ([policy("p", "R", more={"Event": "checkpoint"}, **ADDED), work("a", "p", "new")], "a:signature"),
    (
        [policy("p", "R", **ADDED), work("a", "p", "new"), policy("q", "a", "second", **revoking("human", "p"))],
        "p:signature a:signature",
    ),
]


def test_the_table():
    assert [(n, void(*entries)) for n, (entries, wanted) in enumerate(CASES) if void(*entries) != wanted] == []


@pytest.mark.parametrize(
    "root",
    [
        policy("X", ""),
        policy("R", "", "worker", "worker"),
        policy("R", "", "new"),
        policy("R", "", more={"Event": "checkpoint"}),
        work("R", ""),
    ],
)
def test_what_is_no_root(root):
    with pytest.raises(BrokenLedger):
        void(root=root)


def test_a_root_has_no_parent():
    with pytest.raises(BrokenLedger):
        void(policy("R", "X"), root=policy("X", ""))


def test_a_forked_policy_is_refused_whole():
    with pytest.raises(PolicyFork):
        void(policy("p", "R"), policy("q", "R"))


def test_a_newer_format_counts_only_when_the_human_signed_it():
    newer = {"Format-Version": "2"}
    for entries, root in (([], policy("R", "", more=newer)), ([policy("p", "R", more=newer)], None)):
        with pytest.raises(Refused, match="format 2"):
            void(*entries, root=root)
    assert void(policy("p", "R", "worker", more=newer)) == "p:role"


def test_a_dispatcher_governs_only_a_ledger_that_has_no_other_key():
    alone = {"human": None, "second": None, "worker": Holder(Role.DISPATCHER)}
    assert void(root=policy("R", "", "worker", "dispatcher", **alone)) == ""
    assert void(policy("p", "R", new=Holder(Role.DISPATCHER)), policy("q", "p", "new", "dispatcher")) == "q:role"
