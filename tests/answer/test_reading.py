"""What real models write is read rightly, and what is faulty is named."""

import re
from dataclasses import replace
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitproto.answer.brief import Brief, Mode, language_of, mode_of
from gitproto.answer.consensus import threads
from gitproto.answer.presenting import consensus_page
from gitproto.answer.reading.answers import Answer
from gitproto.answer.reading.changes import removed_blocks
from gitproto.answer.reading.reviews import Review
from gitproto.answer.rules import Run
from gitproto.answer.schedule import Document, Kind, Side, steps
from gitproto.answer.words import Language, Term

BRIEF = Brief("Tides", Language.ENGLISH, Mode.GENERAL, 2, {}, "high")
PROSE = " ".join(f"Sentence {n} explains how the moon number {n * n} pulls the sea." for n in range(40))
OLD = Answer(f"## Tides\n\n{PROSE}\n\n---\n\n## Trade-off memo\n\nNone.")
BODY = f"## Tides\n\n{PROSE} Mended."
NOTES = "- CxR1-01: accept. I checked the table.\n- CxR1-02: reject. The almanac says so."
REVIEW = Document(Side.CLAUDE, Kind.REVIEW, 2)
FINDING = "### ClR2-01 A date\n\n- Severity: important\n- Problem: The year is off."


def revision(body=BODY, notes=NOTES, form="{}\n\n---\n\n## Revision notes\n\n{}\n\n---\n\n## Trade-off memo\n\nShort."):
    return form.format(body, notes)


def faults(text, brief=BRIEF, ids=("CxR1-01", "CxR1-02")):
    return list(Answer(text).faults(brief, "Why tides?", OLD, ids))


def review(
    findings=FINDING,
    closure="- ClR1-01: closed. Mended.",
    form="## 1. Closure check\n\n{}\n\n## 2. Findings\n\n{}\n\n## 3. Worth adopting\n\nNo.",
):
    return Review(form.format(closure, findings), REVIEW)


def review_faults(read):
    return list(read.faults(Language.ENGLISH, ["ClR1-01"], ["ClR1-01"]))


@pytest.mark.parametrize(
    "notes",
    [
        "**CxR1-01** — **Accepted.** I checked the table.\n\n**CxR1-02** — **Rejected.** The almanac says so.",
        "| ID | Disposition | Why |\n|---|---|---|\n"
        "| `CxR1-01` | accept | I checked it |\n| CxR1-02 | REJECT | see the almanac |",
        "1. CxR1-01 (courts reject this): accept, after checking the table\n"
        "2. cxr1-2: I reject it; the almanac says so",
        "### CxR1-01\n\nDisposition: accept\n\nI checked the table.\n\n"
        "### Finding CxR1-02\n\n* Reject\n* The almanac says so.",
        "- **ＣｘＲ１－０１**：采纳。已核对潮汐表。\n- 【CxR1-02】驳回：年鉴如此记载，不采纳。",
        "* CxR1\u201101：已采纳（查了原表）\n* CxR1-02（次要）→ 驳回，见年鉴第三页",
        "CxR1-01、CxR1-03：采纳并已核对原表。\nCxR1-02：驳回。CxR1-01 的表已说明。",
    ],
)
def test_notes_in_many_hands(notes):
    text = revision(notes=notes)
    assert faults(text) == []
    assert [Answer(text).responses[name].term for name in ("CxR1-01", "CxR1-02")] == [Term.ACCEPT, Term.REJECT]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff\n" + revision().replace("\n", "\r\n"),
        revision(form="{}\n---\n## **REVISION NOTES:**\n{}\n***\n### Tradeoff Memo (v2)\nShort."),
        revision(form="{}\n\n**修订说明**\n\n{}\n\n## 取舍备忘：\n\n短。"),
        revision(
            f"{BODY}\n\n---\n\nMore.\n\n```md\n---\n## Revision notes\nCxR1-01: reject\n```\n\n"
            "> ## Trade-off memo\n\nEnd."
        ),
        revision(f"{BODY} The peer closes the socket; peer-reviewed work agrees. Use `a[1]` on [0, 1]."),
    ],
)
def test_harmless_variations_of_an_answer(text):
    assert faults(text) == []
    assert Answer(text).body.endswith(("Mended.", "End.", "[0, 1]."))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must start with"),
        (f"Sure! Here it is.\n\n{revision()}", "no preamble"),
        (f"```markdown\n{revision()}\n```", "code fence"),
        (f"---\nauthor: me\n---\n{revision()}", "frontmatter"),
        (revision(form="{}\n\n## Trade-off memo\n\nShort.\n\n## Revision notes\n\n{}"), "must come before"),
        (revision(form="{}\n\n## Changes\n\n{}\n\n## Trade-off memo\n\nShort."), "Revision notes` is missing"),
        (revision(notes=NOTES.split("\n")[0]), "do not answer CxR1-02"),
        (revision(notes=NOTES.replace("accept", "partially accept")), "exactly one of these words"),
        (
            revision(notes=NOTES.replace("accept. I checked the table", "不采纳，原文无误")),
            "exactly one of these words",
        ),
        (revision(notes=NOTES.replace(" The almanac says so.", "")), "its evidence"),
        (revision(notes=NOTES.replace("reject", "disagree")), "factual or framing"),
        (revision(notes=NOTES + " More words." * 60), "a quarter of the body"),
        (revision(f"{BODY} As the reviewer pointed out, it ebbs."), "speaks of the process"),
        (revision(f"{BODY} 根据对方的意见，已改。"), "speaks of the process"),
        (revision(OLD.body), "has not changed"),
        (revision("## Tides\n\n" + "Quite another text about water. " * 90), "total rewrite"),
    ],
    ids=range(16),
)
def test_faults_of_an_answer(text, cause):
    assert any(cause in fault for fault in faults(text))


def test_a_short_answer_with_many_findings_can_meet_the_quota():
    ids = [f"CxR1-{n:02}" for n in range(1, 13)]
    notes = "\n".join(f"- {name}: accept. I checked it against the table and corrected it." for name in ids)
    short = Answer("## Tides\n\nThe moon.\n\n## Trade-off memo\n\nNone.")
    assert list(Answer(revision("## Tides\n\nThe moon and sun.", notes)).faults(BRIEF, "", short, ids)) == []


@pytest.mark.parametrize(
    ("cited", "listed", "cause"),
    [
        ("[1-3]", "[1] A.\n[2] B.\n[3] C.", None),
        ("［1，2］【3】", "1. A.\n2. B.\n3. C.", None),
        ("[^1] \\[2\\] [2, p. 14]", "- **[1]** A.\n- \\[2\\] B.", None),
        ("[1][4]", "[1] A.", "cites [4]"),
        ("[1]", "[1] A.\n[2] B.", "never cites"),
        ("", "None.", "must cite"),
    ],
)
def test_citations(cited, listed, cause):
    found = faults(revision(f"{BODY} {cited}\n\n## References\n\n{listed}"), replace(BRIEF, mode=Mode.RESEARCH))
    assert [cause in fault for fault in found] == [True] * bool(cause)


@pytest.mark.parametrize(
    "findings",
    [
        f"{FINDING}\n\nClR1-01 had the same fault.\n\n```\n## 3. Worth adopting\nClR2-07\n```",
        "**ClR2-01｜事实错误｜重要**\n\n位置：第二段\n问题：The year is off.\n证据：关键的年鉴",
        "| 编号 | 类型 | 严重度 | 问题 |\n|---|---|---|---|\n| ClR2-01 | 事实 | **重要** | The year is off. |",
        "- **ClR2-01** [important] Problem: The year is off.",
        "## ClR2-1: a critical mass\n\n**Severity:** Important (it misleads)\n**Problem:** The year is off.",
        f"| ID | Severity |\n|---|---|\n| ClR2-01 | important |\n\n{FINDING}",
        "#### 1. 发现 ClR2-01：年份\n* **严重程度**：重要\n* **问题**：The year is off.",
    ],
)
def test_findings_in_many_hands(findings):
    read = review(findings)
    assert review_faults(read) == []
    [finding] = read.findings
    assert (finding.id, finding.severity, finding.problem[:16]) == ("ClR2-01", Term.IMPORTANT, "The year is off.")


@pytest.mark.parametrize(
    ("closure", "status"),
    [
        ("| ClR1-01 | 未闭环 | 对方称已解决 |", Term.OPEN),
        ("**ClR1-01**: Not closed, the year is as it was.", Term.OPEN),
        ("ClR1-01 — Rebuttal upheld.", Term.UPHELD),
        ("- ClR1-01（年份）：已闭环。", Term.CLOSED),
    ],
)
def test_rulings_in_many_hands(closure, status):
    read = review("未发现。", closure, "## 一、闭环核对\n{}\n## 二、核查发现\n{}\n## 三、可吸收之处\n无")
    assert (review_faults(read), read.rulings["ClR1-01"].term) == ([], status)


@pytest.mark.parametrize(
    ("read", "cause"),
    [
        (review(form="## Findings\n{1}\n## Closure check\n{0}\n## Worth adopting"), "in this order"),
        (review(form="Here:\n## Closure check\n{}\n## Findings\n{}\n## Worth adopting"), "no preamble"),
        (review(f"{FINDING}\n\n## Summary\n\nGood."), "one too many"),
        (review(closure="All is well."), "must rule on ClR1-01"),
        (review(closure="ClR1-01: closed\nClR1-09: closed"), "no earlier review raised"),
        (review(FINDING.replace("ClR2", "CxR2")), "not an id for this review"),
        (review(FINDING.replace("ClR2", "ClR1")), "not an id for this review"),
        (review(f"{FINDING}\n\n{FINDING}"), "used twice"),
        (review(f"{FINDING}\n\n{FINDING.replace('ClR2-01', 'F2')}"), "must start with an id"),
        (review("It is fine."), "No findings"),
        (review(FINDING.replace("important", "high")), "needs `Severity:`"),
    ],
    ids=range(11),
)
def test_faults_of_a_review(read, cause):
    assert any(cause in fault for fault in review_faults(read))


def test_only_what_is_gone_counts_as_removed():
    old = "The moon pulls the sea twice a day.\n\n- spring tides\n- neap tides\n- 风暴潮\n\nLast words."
    new = "Last words.\n\nThe moon pulls the sea about twice a day.\n\n- spring tides"
    assert removed_blocks(old, new) == ["neap tides", "风暴潮"]


@pytest.mark.parametrize(
    ("prompt", "language", "mode"),
    [
        ("比较 PostgreSQL 和 MySQL 的 MVCC 实现", "zh", "research"),
        ("解释这个仓库的 src/main.py", "zh", "general"),
        ("What does 道 mean in the Analects?", "en", "research"),
        ("Write a poem about rain", "en", "general"),
        ("日本の歴史を教えてください", "en", "research"),
    ],
)
def test_what_is_judged_from_the_prompt(prompt, language, mode):
    assert (language_of(prompt), mode_of(prompt)) == (language, mode)


_PIECES = [
    *revision().split("\n"),
    *FINDING.split("\n"),
    "## Findings",
    "## Closure check",
    "## Worth adopting",
    "```",
    "|",
]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=12)).map("\n".join))
def test_no_text_crashes_the_readers(text):
    assert all(isinstance(fault, str) for fault in (*faults(text), *review_faults(Review(text, REVIEW))))


@given(st.integers(1, 4), st.sampled_from(Language), st.randoms(use_true_random=False))
def test_every_finding_lands_in_the_consensus_once_with_its_history(rounds, language, chance):
    answers, reviews, history, still_open = {}, {}, {}, {side: [] for side in Side}
    for each in (document for step in steps(rounds) for document in step):
        is_answer = each.kind is Kind.ANSWER
        choices = (Term.ACCEPT, Term.REJECT, Term.DISAGREE) if is_answer else (Term.CLOSED, Term.OPEN, Term.UPHELD)
        said = {name: chance.choice(choices) for name in still_open[each.side.peer if is_answer else each.side]}
        lines = "\n".join(f"- {name}: {term.said_in(language)}. factual | x" for name, term in said.items())
        for name, term in said.items():
            history[name].append(term)
        if is_answer:
            answers[each] = Answer(revision(notes=lines))
            continue
        new = [f"{each.id_prefix}-{n:02}" for n in range(1, chance.randint(1, 3))]
        history |= {name: [] for name in new}
        still_open[each.side] = [*(name for name in said if said[name] is Term.OPEN), *new]
        found = "\n".join(FINDING.replace("ClR2-01", name) for name in new)
        reviews[each] = Review(f"## Closure check\n{lines}\n## Findings\n{found}", each)
    run = Run("", replace(BRIEF, language=language), rounds)
    sections = consensus_page(run, threads(answers, reviews)).split("\n## ")[1:]
    rows = [(n, row) for n, section in enumerate(sections) for row in section.split("\n") if row.startswith("| [")]
    assert sorted(row[3:].partition("]")[0] for _, row in rows) == sorted(history)
    for section, row in rows:
        terms = history[name := row[3:].partition("]")[0]]
        assert re.findall(r"\*\*(.*?)\*\*", row) == [term.said_in(language) for term in terms]
        assert section == (3 if not terms else 2 if terms[-1] is Term.OPEN else 0 if terms[-2] is Term.ACCEPT else 1)
        source = next(each for each in reviews if name.startswith(f"{each.id_prefix}-"))
        assert unquote(re.search(r"\((.*?)\)", row)[1]) == run.name(source)
        assert len(re.findall(r"(?<!\\)\|", row)) == 5
