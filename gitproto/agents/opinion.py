"""A model's opinion of a submission, and the verdict that the protocol makes of it. No I/O."""

from collections.abc import Iterator, Sequence

from gitproto.agents.forms import FLAG, TEXT, form, id_of, one_of, ruled_once, several
from gitproto.ledger.policy import Policy
from gitproto.loose import Loose
from gitproto.task.review import Verdict
from gitproto.task.state import Severity, State, Task
from gitproto.text import one_line, some

_FINDINGS = several(form(severity=one_of(*Severity), place=TEXT, problem=TEXT, evidence=TEXT))
# The verdict comes last, so that a model writes it after its reasons.
OPINION = form(
    could_review=FLAG,
    earlier=several(form(id=TEXT, reason=TEXT, is_settled=FLAG)),
    findings=_FINDINGS,
    milestones=several(form(id=TEXT, is_done=FLAG)),
    false_claim=TEXT,
    summary=TEXT,
    verdict=one_of("approve", "needs-fix", "reject"),
)
PART = form(could_review=FLAG, findings=_FINDINGS, summary=TEXT)
_NO_CLAIM = ("", "none", "n/a", "no", "null", "false")


def faults_of_part(part: Loose) -> Iterator[str]:
    if not part["could_review"]:
        yield f"it says that it could not review the change ({one_line(part['summary'].text)[:200]})"
    if not part["summary"].text.strip():
        yield "`summary` is empty"
    for finding in part["findings"]:
        if not all(one_line(finding[name].text) for name in ("place", "problem", "evidence")):
            yield "a finding lacks its place, its problem or its evidence"


def faults_of_opinion(task: Task, parts: Sequence[Loose], has_failed_check: bool, opinion: Loose) -> Iterator[str]:
    yield from faults_of_part(opinion)
    yield from ruled_once(opinion["earlier"], [finding.id for finding in task.findings if finding.is_open], "earlier")
    yield from ruled_once(opinion["milestones"], [milestone.id for milestone in task.milestones], "milestones")
    obstacles, verdict = list(_obstacles(task, parts, opinion)), opinion["verdict"].text
    if verdict != "reject" and _false_claim(opinion):
        yield 'a false report means the verdict reject; if it is not false, `false_claim` is ""'
    if verdict == "approve" and obstacles:
        yield f"the verdict is approve, although {obstacles[0]}"
    if verdict == "needs-fix" and not obstacles and not has_failed_check:
        yield "the verdict is needs-fix, and no blocking finding says what to fix"


def verdict_of(
    task: Task, policy: Policy, opinion: Loose, parts: Sequence[Loose], failed_checks: Sequence[str], model: str
) -> Verdict:
    """For an opinion that has no faults."""
    state = {"approve": State.APPROVED, "needs-fix": State.NEEDS_FIX}.get(opinion["verdict"].text, State.REJECTED)
    notes = []
    if claim := _false_claim(opinion):
        notes.append(f"The worker's report is false: {claim}")
    if failed_checks:
        state = State.NEEDS_FIX if state is State.APPROVED else state
        notes.append(f"A check failed, so this cannot be approved: {some(failed_checks)}")
    if state is State.APPROVED and task.iteration < policy.min_rounds:
        state = State.NEEDS_FIX
        notes.append(
            f"Nothing blocks it, but the policy approves only from round {policy.min_rounds}. Submit it again."
        )
    if state is State.NEEDS_FIX and task.iteration >= policy.max_rounds:
        state = State.REJECTED
        notes.append("This was the last round.")
    rulings = [
        f"{id_of(each)} is {'settled' if each['is_settled'] else 'still open'}: {one_line(each['reason'].text)}"
        for each in opinion["earlier"]
    ]
    return Verdict(
        state,
        "\n\n".join(filter(None, [*notes, opinion["summary"].text.strip(), "\n".join(rulings)])),
        findings_in([*parts, opinion], Severity.BLOCKING),
        findings_in([*parts, opinion], Severity.MINOR),
        [id_of(each) for each in opinion["earlier"] if each["is_settled"]],
        [id_of(each) for each in opinion["milestones"] if each["is_done"]],
        model,
    )


def findings_in(answers: Sequence[Loose], severity: Severity) -> list[str]:
    found = (each for answer in answers for each in answer["findings"] if each["severity"].text == severity)
    texts = (f"{each['place'].text}: {each['problem'].text} Evidence: {each['evidence'].text}" for each in found)
    return list(dict.fromkeys(map(one_line, texts)))


def _obstacles(task: Task, parts: Sequence[Loose], opinion: Loose) -> Iterator[str]:
    if findings_in([*parts, opinion], Severity.BLOCKING):
        yield "there is a blocking finding"
    settled = {id_of(each) for each in opinion["earlier"] if each["is_settled"]}
    yield from (f"{finding.id} is not settled" for finding in task.blockers if finding.id not in settled)
    yield from (f"{id_of(each)} is not done" for each in opinion["milestones"] if not each["is_done"])


def _false_claim(opinion: Loose) -> str:
    claim = one_line(opinion["false_claim"].text)
    return "" if claim.lower().rstrip(".") in _NO_CLAIM else claim
