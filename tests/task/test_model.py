"""Commands and tamperings in any order, against a model that shares no code with gitproto.

The model keeps each commit as a mapping of files, and knows only which changes the reviewer or the human really signed.
"""

import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.rig import sandbox
from tests.rig.forger import Forger
from tests.rig.world import World

ROUNDS = 2
OPEN = ("IDLE", "NEEDS_FIX", "WORKER_DONE")
NAMES, IS_BROKEN = st.sampled_from(["a.txt", "b.txt"]), st.sampled_from([False, False, True])
SOME_ROUNDS = st.lists(st.tuples(IS_BROKEN, st.sampled_from(["needs-fix", "approve", None])), min_size=1, max_size=3)


class Protocol(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.repo = World(self.folder).project("--max-rounds", str(ROUNDS), "--check", "! grep -r broken *.txt")
        self.forger = Forger(self.repo)
        self.versions = 0
        self.files = {}
        self.commits = [{}]
        self.pushed = 0
        self.signed = []
        self.approval = None
        self.state, self.round, self.submitted = None, 0, None
        self.void = []

    def teardown(self):
        shutil.rmtree(self.folder)

    def reach(self):
        """The indexes of the commits that signed changes lead to, with every commit below them covered."""
        reached = {self.pushed}
        for start in range(self.pushed, len(self.commits)):
            if start not in reached:
                continue
            ends = [self.commits[start]]
            for end in ends:
                ends += [new for old, new in self.signed if old == end and new not in ends]
            for last in range(start + 1, len(self.commits)):
                first, final = self.commits[start], self.commits[last]
                between = self.commits[start + 1 : last]
                is_plain = all(each.get(n) in (first.get(n), final.get(n)) for each in between for n in {*each, *final})
                if final in ends[1:] and is_plain:
                    reached.add(last)
        return reached

    def attempt(self, is_allowed, *args, key=None):
        self.repo.run(*args, key=key, exit=0 if is_allowed else 1)
        return is_allowed

    @initialize(rounds=st.none() | SOME_ROUNDS)
    def begin(self, rounds):
        if rounds:
            self.work("a.txt", rounds)

    @rule(name=NAMES, is_broken=IS_BROKEN)
    def edit(self, name, is_broken):
        self.versions += 1
        self.files[name] = f"{'broken' if is_broken else 'version'} {self.versions}\n"
        self.repo.write(self.files)

    @precondition(lambda self: self.files != self.commits[-1])
    @rule()
    def commit_by_hand(self):
        self.repo.commit()
        self.commits.append(dict(self.files))

    @precondition(lambda self: len(self.commits) > self.pushed + 2)
    @rule()
    def squash(self):
        self.repo.sh("git reset -q --soft origin/main; git commit -qm Squashed")
        self.commits[self.pushed + 1 :] = self.commits[-1:]

    @rule()
    def start(self):
        if self.attempt(self.state not in OPEN, "start", "Work"):
            self.state, self.round, self.approval = "IDLE", 0, None

    @rule()
    def submit(self):
        base = self.commits[max(self.reach())]
        if self.attempt(self.state in ("IDLE", "NEEDS_FIX") and base != self.files, "submit", "-m", "Done."):
            self.state, self.round, self.submitted = "WORKER_DONE", self.round + 1, (base, dict(self.files))

    @rule(name=NAMES, rounds=SOME_ROUNDS)
    def work(self, name, rounds):
        """Several steps at once, so that short runs get far."""
        self.start()
        for is_broken, verdict in rounds:
            self.edit(name, is_broken)
            self.submit()
            if verdict:
                self.review(verdict, "reviewer")
        self.commit_by_hand()

    @rule(
        verdict=st.sampled_from(["approve", "approve", "needs-fix", "reject"]),
        key=st.sampled_from(["reviewer", "reviewer", "human", "stranger", None]),
    )
    def review(self, verdict, key):
        is_allowed = key == "reviewer" and self.state == "WORKER_DONE"
        if is_allowed and verdict == "approve":
            is_allowed = not any("broken" in text for text in self.submitted[1].values())
        if self.attempt(
            is_allowed and (verdict != "needs-fix" or self.round < ROUNDS), "review", verdict, "-m", "So.", key=key
        ):
            self.state = {"approve": "APPROVED", "needs-fix": "NEEDS_FIX", "reject": "REJECTED"}[verdict]
            if verdict == "approve":
                self.approval = self.submitted
                self.signed.append(self.approval)

    @rule(key=st.sampled_from(["human", "reviewer"]))
    def cancel(self, key):
        if self.attempt(key == "human" and self.state not in (None, "CANCELLED"), "cancel", "-m", "Stop.", key=key):
            if self.approval:
                self.signed.remove(self.approval)
            self.state, self.approval = "CANCELLED", None

    @precondition(lambda self: max(self.reach()) == len(self.commits) - 2)
    @rule(key=st.sampled_from(["human", "reviewer"]))
    def waive(self, key):
        if self.attempt(key == "human", "waive", "-m", "Mine.", key=key):
            self.signed.append((self.commits[-2], self.commits[-1]))

    @rule(signer=st.sampled_from([None, "worker", "stranger", "reviewer"]), is_dismissed=st.booleans())
    def forge_an_approval(self, signer, is_dismissed):
        """Even the reviewer's own key cannot make a verdict valid with no checks and no report."""
        self.void.append(self.forger.approval(signer))
        self.dismiss() if is_dismissed else self.push()

    @rule(signer=st.sampled_from([None, "worker", "reviewer"]))
    def forge_a_waiver(self, signer):
        trailers = {"Event": "waive", "Role": "human", "Iteration": 0, "Waived": self.repo.head}
        self.void.append(self.forger.entry(signer, trailers))
        self.dismiss()
        self.push()

    @precondition(lambda self: self.void)
    @rule()
    def dismiss(self):
        self.repo.human("dismiss", *self.void, "-m", "Forged.")
        self.void = []

    @precondition(lambda self: self.state and len(self.commits) > self.pushed + 1)
    @rule(how=st.sampled_from(["-f dual-claude dual-claude~", "-D dual-claude", "-f dual-claude HEAD"]))
    def tamper_with_the_branch(self, how):
        tip = self.repo.tip
        self.repo.git("branch", *how.split())
        self.repo.push(exit=1)
        self.forger.move(tip)

    @rule()
    def lose_the_index(self):
        for file in self.repo.home.rglob("*.sqlite"):
            file.write_text("rubbish" * 100)

    @rule()
    def push(self):
        last = len(self.commits) - 1
        is_covered = last == self.pushed or (last in self.reach() and not self.void)
        self.repo.push(exit=0 if is_covered else 1)
        if is_covered:
            self.pushed = last

    @rule()
    def verify(self):
        violations = self.repo.run("verify", "--json", exit=int(bool(self.void))).json["violations"]
        assert {violation["entry"] for violation in violations} == set(self.void)

    @invariant()
    def the_state_is_the_models(self):
        status = self.repo.status()
        assert (status["state"], status["round"]) == (self.state or "IDLE", self.round)


TestProtocol = Protocol.TestCase
TestProtocol.settings = settings(max_examples=sandbox.quick_or_thorough(4, 30), stateful_step_count=20)
