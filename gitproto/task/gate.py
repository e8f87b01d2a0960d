"""The push gate. One judgement serves the client's hook, the server's hook and CI."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from gitproto.errors import Refused, WrongUsage
from gitproto.git.objects import is_null
from gitproto.git.remote import Remote
from gitproto.git.repo import OWN_REFS, Repo
from gitproto.git.runner import GitFailure
from gitproto.ledger.entry import BRANCH, LEDGER_REF
from gitproto.ledger.index import Index
from gitproto.ledger.ledger import Ledger, lasting_index, open_ledger
from gitproto.ledger.pin import lock_file
from gitproto.ledger.verify import full_id, require_no_void, unpinned_tip
from gitproto.locks import locked
from gitproto.task.base import counts_as_there
from gitproto.task.coverage import Coverage, judge
from gitproto.task.explain import explain
from gitproto.task.protocol import RULES, TaskLedger
from gitproto.task.snapshots import SUBMITTED
from gitproto.text import count, padded, shorten, width_of

_MOST_LISTED = 20
_REVIEW_HINT = (
    "get them reviewed with `gitproto start` and `gitproto submit`, or sign for them with `gitproto waive -m WHY`"
)
_SYNC_HINT = "if they are approved already, run `gitproto sync` first: only the ledger that is here counts"


@dataclass(frozen=True)
class Update:
    """A ref that a push would move. `source` is the local name, where git gives one."""

    ref: str
    old: str
    new: str
    source: str = ""


def pre_push(repo: Repo, remote: str, url: str, lines: Iterable[str]) -> None:
    updates = [Update(ref, old, new, source) for source, new, ref, old in _fields(lines, 4)]
    if not updates:
        return
    for update in updates:
        for name in (update.ref, update.source):
            if name == LEDGER_REF or (name.startswith(OWN_REFS) and not is_null(update.new)):
                hint = "push your branches by name, not with --all or --mirror; `gitproto sync` sends the ledger"
                raise Refused(f"{name} is gitproto's own, and `git push` may not send or delete it", hint)
    ledger = open_ledger(repo, RULES)
    tips = _protected_tips(ledger, updates, lambda ref: f"{remote}/{ref.removeprefix('refs/heads/')}")
    stated = {update.ref: update.old for update in updates if not is_null(update.old)}
    _gate(ledger, tips, remote_history(ledger, Remote(repo, url), stated), _REVIEW_HINT)


def pre_receive(repo: Repo, root: str, lines: Iterable[str]) -> None:
    updates = [Update(ref, old, new) for old, new, ref in _fields(lines, 3)]
    refs = repo.refs()  # The old ids on stdin are the client's claims.
    ledger = Ledger(repo, RULES, full_id(repo, root), lasting_index(repo))
    with locked(lock_file(repo)):
        for update in updates:
            if update.ref == LEDGER_REF:
                _admit_ledger(ledger, refs.get(LEDGER_REF, ""), update.new)
            elif update.ref.startswith(OWN_REFS) and not update.ref.startswith(SUBMITTED) and not is_null(update.new):
                raise Refused(
                    f"{update.ref} holds unreviewed snapshots", "push your branches by name, without --mirror"
                )
        code = [update for update in updates if update.ref != LEDGER_REF and not update.ref.startswith(OWN_REFS)]
        if not code:
            return
        if LEDGER_REF not in refs:
            raise Refused("this server has no ledger to judge by yet", "run `gitproto sync` first, then push again")
        ledger.move_index(refs[LEDGER_REF])
        _gate(
            ledger,
            _protected_tips(ledger, code, str),
            [_there(ledger, refs)],
            f"{_SYNC_HINT}; otherwise {_REVIEW_HINT}",
        )


def gate_range(repo: Repo, revisions: str, root: str | None) -> int:
    """Judge `OLD..NEW` and return how many commits that is."""
    old, new = parse_range(repo, revisions)
    if root is None:
        ledger = open_ledger(repo, RULES)
    else:
        ledger = Ledger(repo, RULES, full_id(repo, root), Index(None))
        ledger.move_index(unpinned_tip(repo, ledger.root))
    hint = _REVIEW_HINT if root is None else f"{_SYNC_HINT}; otherwise {_REVIEW_HINT}"
    _gate(ledger, {revisions: new}, [old], hint)
    return len(repo.history([new], old))


def parse_range(repo: Repo, revisions: str) -> tuple[list[str], str]:
    """OLD, unless it is the zero id that stands for a new branch, and NEW."""
    old, dots, new = revisions.partition("..")
    if not dots or not old or new.startswith("."):
        raise WrongUsage(f"{revisions!r} is not a range", "write it as OLD..NEW, such as origin/main..HEAD")
    return [] if len(old) >= 40 and is_null(old) else [repo.commit_named(old)], repo.commit_named(new or "HEAD")


def _gate(ledger: TaskLedger, tips: Mapping[str, str], accounts: Iterable[Collection[str]], hint: str) -> None:
    """Refuse unless every tip is covered. Each account of what is already there is fuller and dearer than the last."""
    if not tips:
        return
    require_no_void(ledger.index.violations(), "the gate stays shut")
    failed: dict[str, Coverage] = {}
    for there in accounts:
        new = (
            set(ledger.repo.history(tips.values(), [*ledger.policy.baseline, *there]))
            if len(tips) > 1
            else tips.values()
        )
        judged = ((name, judge(ledger, [tip], there)) for name, tip in tips.items() if tip in new)
        if not (failed := {name: coverage for name, coverage in judged if coverage.uncovered}):
            return
    raise _refusal(ledger, failed, hint)


def remote_history(ledger: TaskLedger, remote: Remote, stated: Mapping[str, str]) -> Iterator[list[str]]:
    """What the remote has: as it told git for this push, as it lists it, and with the commits that we lacked."""
    repo = ledger.repo
    if stated and repo.has(*stated.values()):
        yield _there(ledger, stated)
    refs = remote.refs()
    there = _there(ledger, refs)
    yield there
    present = repo.sizes(set(there))
    if lacking := [ref for ref, name in refs.items() if counts_as_there(ledger.policy, ref) and name not in present]:
        with suppress(GitFailure):  # The refusal that stands without them is the safe answer.
            remote.fetch(lacking)
        yield there


def _there(ledger: TaskLedger, refs: Mapping[str, str]) -> list[str]:
    policy = ledger.policy
    return [name for ref, name in refs.items() if counts_as_there(policy, ref)]


def _protected_tips(ledger: TaskLedger, updates: Sequence[Update], naming: Callable[[str], str]) -> dict[str, str]:
    policy = ledger.policy
    pushed = {
        update.ref: f"{update.new}^{{commit}}"
        for update in updates
        if policy.protects(update.ref) and not is_null(update.new)
    }
    peeled = ledger.repo.resolve_all(set(pushed.values()))
    for ref, name in pushed.items():
        if name not in peeled:
            raise Refused(f"{ref} does not point at a commit, so no review can cover it", "tag a covered commit")
    return {naming(ref): peeled[name] for ref, name in pushed.items()}


def _admit_ledger(ledger: TaskLedger, old: str, new: str) -> None:
    if is_null(new) or (old and not ledger.repo.is_ancestor(old, new)):
        raise Refused(f"{BRANCH} may only move forward", "run `gitproto sync`, which joins the two sides")
    if old:
        ledger.move_index(old)
    with ledger.index.transaction(keep=False):  # The push may still fail.
        ledger.advance(new)
        require_no_void(ledger.index.violations(), "this server does not take it")


def _refusal(ledger: TaskLedger, failed: Mapping[str, Coverage], hint: str) -> Refused:
    commits = {name: coverage for coverage in failed.values() for name in coverage.uncovered}
    rows = []
    for name, coverage in islice(commits.items(), _MOST_LISTED):
        commit = coverage.span.new[name]
        rows.append({"commit": name, "subject": commit.subject, "reason": explain(ledger, coverage, commit)})
    subjects = [shorten(row["subject"], 44) for row in rows]
    width = max(map(width_of, subjects))
    details = [
        f"{row['commit'][:7]}  {padded(text, width)}  {row['reason']}" for row, text in zip(rows, subjects, strict=True)
    ]
    if len(commits) > len(rows):
        details.append(f"and {len(commits) - len(rows)} more")
    if any(coverage.runs.unavailable for coverage in failed.values()):
        hint += f"; if an approval was rebased, `gitproto sync --snapshots` sends its snapshot to {SUBMITTED}*"
    verb = "is" if len(commits) == 1 else "are"
    message = f"{count(len(commits), 'commit')} for {', '.join(failed)} {verb} not covered by a review"
    return Refused(message, hint, details=details, facts={"uncovered": rows})


def _fields(lines: Iterable[str], number: int) -> Iterator[list[str]]:
    """Git's input to a hook. The first field of pre-push's may hold spaces."""
    for line in filter(str.strip, lines):
        fields = line.rstrip("\r\n").rsplit(" ", number - 1)
        if len(fields) != number:
            raise WrongUsage(f"this is not what git passes to a hook: {line.strip()!r}", "let git run this command")
        yield fields
