"""A run's folder: its documents, and the signed ledger that vouches for them."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from gitproto.answer.brief import Brief
from gitproto.answer.rules import TASK, Run, RunRules
from gitproto.answer.words import INDEX
from gitproto.errors import Refused
from gitproto.files import replace_file
from gitproto.git.repo import Repo, create_bare
from gitproto.ledger.append import append
from gitproto.ledger.entry import BRANCH, LEDGER_REF, Draft, Event
from gitproto.ledger.founding import adopt, write_root
from gitproto.ledger.key import Role
from gitproto.ledger.keyring import own_key
from gitproto.ledger.ledger import open_ledger
from gitproto.ledger.pin import Pin, clone_folder, read_pin
from gitproto.ledger.policy import Holder, Policy
from gitproto.ledger.reading import read_entries
from gitproto.ledger.replay import History
from gitproto.ledger.verify import verify
from gitproto.ledger.violation import BrokenLedger, Code, Violation, refusal

LEDGER = ".ledger"
_EVIDENCE = "text.md"
_LIKE_A_DOCUMENT = re.compile(r"\d\d (?:Claude |Codex |consensus|共识).*\.md")


@dataclass(frozen=True)
class Paper:
    """A file of the folder, ready to be signed. `reads` names what its author was given."""

    name: str
    text: str
    round: int
    reads: tuple[str, ...] = ()
    model: str = ""

    def draft(self) -> Draft:
        data = self.text.encode()
        trailers = {"Document": self.name, "Digest": _digest(data), "Model": self.model}
        return Draft(
            Event.DOCUMENT,
            self.name,
            {**trailers, "Reads": self.reads},
            task=TASK,
            iteration=self.round,
            evidence={_EVIDENCE: data},
        )


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        repo = _repo_of(path)
        if read_pin(repo) is None:
            _pin_if_own(repo)
        self._ledger = open_ledger(repo, RunRules())
        self._texts: dict[str, str] = {}
        if (track := self._ledger.track(TASK)) is None or self._ledger.index.violations():
            raise Refused(
                f"the record in {path} is not sound", f"see `gitproto verify {path}`, or start again with --new"
            )
        self.run = track.state

    @classmethod
    def create(cls, path: Path, brief: Brief, prompt: str) -> "RunFolder":
        create_bare(path / LEDGER, BRANCH)
        repo, key = Repo(path / LEDGER), own_key(Role.DISPATCHER)
        signer = key.signer(Role.DISPATCHER)
        root = write_root(repo, Policy({key.key: Holder(Role.DISPATCHER)}), signer)
        adopt(repo, Pin(root, root), repo.resolve(LEDGER_REF))
        start = Draft(
            Event.START, f"start: {brief.name}", brief.trailers, task=TASK, evidence={_EVIDENCE: prompt.encode()}
        )
        append(open_ledger(repo, RunRules()), signer, lambda: [start])
        return cls(path)

    @property
    def root(self) -> str:
        return self._ledger.root

    @property
    def state_folder(self) -> Path:
        """Outside the run's folder, for what neither side may see yet."""
        return clone_folder(self._ledger.repo) / self.root[:12]

    @property
    def prompt(self) -> str:
        return self._evidence(self.run.start)

    def text(self, name: str) -> str:
        """As it was signed, whatever has become of its file."""
        return self._evidence(self.run.entries[name].id)

    def add(self, papers: Sequence[Paper]) -> None:
        """All are signed or none."""
        self._append([paper.draft() for paper in papers])
        for paper in papers:
            self._texts[self.run.entries[paper.name].id] = paper.text
            self.write(paper.name, paper.text)

    def decide(self, state: str) -> None:
        number = self.run.due[0].round
        self._append(
            [Draft(Event.TRANSITION, f"{state} after round {number}", task=TASK, iteration=number, state=state)]
        )

    def restore(self) -> None:
        """Write the documents that were signed and are missing, as after a kill."""
        for draft in self.path.glob(".[0-9][0-9] *.md.*"):
            draft.unlink()
        for name in self.run.entries:
            if name == INDEX or not (self.path / name).exists():
                self.write(name, self.text(name))

    def write(self, name: str, text: str) -> None:
        replace_file(self.path / name, text.encode(), 0o644)

    def _append(self, drafts: list[Draft]) -> None:
        append(self._ledger, own_key(Role.DISPATCHER).signer(Role.DISPATCHER), lambda: drafts)
        [self.run] = self._ledger.states([TASK])

    def _evidence(self, entry: str) -> str:
        if entry not in self._texts:
            self._texts[entry] = self._ledger.repo.read([name := f"{entry}:{_EVIDENCE}"])[name].decode()
        return self._texts[entry]


def has_run(path: Path) -> bool:
    """Not if it was killed before its start was signed."""
    if not (path / LEDGER / LEDGER_REF).exists() and not (path / LEDGER / "packed-refs").exists():
        return False
    return bool(Repo(path / LEDGER).resolve(f"{LEDGER_REF}^"))


def replay_run(path: Path, root: str | None) -> History[Run]:
    repo = _repo_of(path)
    if root is None and read_pin(repo) is None:
        _pin_if_own(repo)
    return verify(repo, RunRules(), root)


def verify_run(path: Path, root: str | None) -> Run:
    history = replay_run(path, root)
    if (track := history.tracks.get(TASK)) is None:
        raise Refused(f"no run was started in {path}", "start it again")
    if violations := [*history.violations(), *_altered(path, track.state)]:
        hint = f"`git --git-dir {path / LEDGER} show ENTRY:{_EVIDENCE}` prints a document as it was signed"
        raise refusal(f"{path} does not verify", hint, violations)
    return track.state


def _altered(path: Path, run: Run) -> Iterator[Violation]:
    for name, entry in run.entries.items():
        if not (path / name).is_file():
            yield Violation(Code.MISSING, f"{name} is missing", entry.id)
        elif _digest((path / name).read_bytes()) != entry.one("Digest"):
            yield Violation(Code.EDITED, f"{name} was edited", entry.id)
    for file in sorted(path.iterdir()):
        if _LIKE_A_DOCUMENT.fullmatch(file.name) and file.name not in run.entries:
            yield Violation(Code.SIGNATURE, f"{file.name} is not in the ledger")


def _repo_of(path: Path) -> Repo:
    if not (path / LEDGER / "HEAD").is_file():
        raise Refused(
            f"{path} is not the folder of an answer: it has no {LEDGER}", "name the folder that holds the index"
        )
    return Repo(path / LEDGER)


def _pin_if_own(repo: Repo) -> None:
    """A folder that was moved is known again by the user's own key."""
    tip = repo.resolve(LEDGER_REF)
    first = read_entries(repo, repo.history([tip] if tip else [])[:1])
    if not first or first[0].signer != own_key(Role.DISPATCHER).key:
        hint = "add --root ID, with the root that its maker gives you"
        raise BrokenLedger(Code.UNPINNED, "", "this run was not made here, so nothing in it is verified", hint)
    adopt(repo, Pin(first[0].id, tip), tip)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
