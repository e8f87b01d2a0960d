"""The root and the newest tip that a clone has seen, kept outside it so that a changed branch is noticed."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from gitproto.errors import EnvironmentFailure, Refused
from gitproto.files import replace_file
from gitproto.folders import state_folder
from gitproto.git.repo import Repo
from gitproto.ledger.entry import BRANCH, LEDGER_REF
from gitproto.ledger.violation import BrokenLedger, Code, PolicyFork


@dataclass(frozen=True)
class Pin:
    root: str
    tip: str


def clone_folder(repo: Repo) -> Path:
    return state_folder() / "clones" / hashlib.sha256(os.fsencode(repo.common_dir.resolve())).hexdigest()[:20]


def pin_file(repo: Repo) -> Path:
    return clone_folder(repo) / "pin.json"


def lock_file(repo: Repo) -> Path:
    """Held by whoever moves the pin or writes the index."""
    return clone_folder(repo) / "lock"


def read_pin(repo: Repo) -> Pin | None:
    file = pin_file(repo)
    try:
        stored = json.loads(file.read_bytes())
        return Pin(str(stored["root"]), str(stored["tip"]))
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise EnvironmentFailure(f"the pin {file} is damaged", "delete it, then run `gitproto trust ROOT`") from error


def write_pin(repo: Repo, pin: Pin) -> None:
    stored = {"root": pin.root, "tip": pin.tip, "repository": str(repo.common_dir)}
    replace_file(pin_file(repo), json.dumps(stored).encode())


def pinned_repositories() -> list[Path]:
    """The work trees that were pinned, whether or not they are still there."""
    found = []
    for file in sorted((state_folder() / "clones").glob("*/pin.json")):
        with suppress(ValueError, KeyError, TypeError):
            if (git_dir := Path(json.loads(file.read_bytes())["repository"])).name == ".git":
                found.append(git_dir.parent)
    return found


def has_ledger_branch(repo: Repo) -> bool:
    """Its own, or one that it has fetched."""
    return bool(repo.refs(LEDGER_REF, f"refs/remotes/*/{BRANCH}"))


def require_pin(repo: Repo) -> Pin:
    if pin := read_pin(repo):
        return pin
    if has_ledger_branch(repo):
        hint = "run `gitproto trust ROOT`, with the root that `gitproto policy show` prints in a clone that you trust"
        raise BrokenLedger(
            Code.UNPINNED, "", "this clone has a ledger that it has not pinned, so nothing in it is verified", hint
        )
    raise BrokenLedger(Code.UNPINNED, "", "this repository has no ledger", "the human sets one up with `gitproto init`")


def pinned_tip(repo: Repo, pin: Pin) -> str:
    """The ledger's tip, which must be the pinned one or descend from it."""
    tip = repo.resolve(LEDGER_REF)
    if tip and repo.is_ancestor(pin.tip, tip):
        return tip
    raise _tampered(repo, pin, tip)


@contextmanager
def restorable(pin: Pin) -> Iterator[None]:
    """A branch that was moved by hand to a forked policy is put back, not replaced."""
    try:
        yield
    except PolicyFork as fork:
        fork.hint = _restore_hint(pin)
        raise


def _restore_hint(pin: Pin) -> str:
    return f"restore it with `git update-ref {LEDGER_REF} {pin.tip}`"


def _tampered(repo: Repo, pin: Pin, tip: str) -> Refused:
    if not tip:
        code, what = Code.DELETED, "was deleted"
    elif repo.is_ancestor(pin.root, tip):
        code, what = Code.REWOUND, f"was rewound: it no longer holds {pin.tip[:12]}"
    else:
        code, what = Code.REPLACED, f"was replaced: it does not descend from the root {pin.root[:12]}"
    if repo.has(pin.tip):
        hint = _restore_hint(pin)
    else:
        hint = f"fetch {pin.tip[:12]} from another clone, or accept the loss with `gitproto trust {pin.root} --replace`"
    return BrokenLedger(code, pin.tip, f"the branch {BRANCH} {what}", hint)
