"""Documents as a strong model writes them, where the subject's words are also the protocol's."""

import time
from dataclasses import replace

import pytest

from gitproto.answer.brief import Mode
from gitproto.answer.consensus import threads
from gitproto.answer.presenting import consensus_page
from gitproto.answer.reading.answers import Answer
from gitproto.answer.reading.changes import removed_blocks
from gitproto.answer.reading.reviews import Review
from gitproto.answer.rules import Run
from gitproto.answer.schedule import Document, Kind, Side
from gitproto.answer.words import Language, Term
from tests.answer.test_reading import BODY, BRIEF, FINDING, NOTES, REVIEW, faults, review, review_faults, revision
from tests.rig import sandbox

RESEARCH = replace(BRIEF, mode=Mode.RESEARCH)
LAW = """\
## 一、结论

2023 年修订的《公司法》要求有限责任公司股东在五年内缴足出资[1]，存量公司另有过渡期［2，第 2 条］。

---

## 二、变化

| 事项 | 修订前 | 修订后 |
|---|---|---|
| 出资期限 | 章程自定[3] | 五年[1] |

1. **加速到期**：公司不能清偿到期债务即可主张[1—3]。
   - 债权人亦可主张。{}

## 四、参考文献（GB/T 7714—2015）

[1] 中华人民共和国公司法[Z]. 2023.

[2] 国务院关于实施注册资本登记管理制度的规定[EB/OL]. (2024-07-01)[2025-03-02]. https://example.org/a_b.

[3] 中华人民共和国公司法[Z]. 2018.（未能打开原文）

[2]、[3] 两条仅核对了转载文本。

---
"""
LAW_TRAIL = """
## 修订说明 — v2

- **CxR1-01**：**采纳**。已核对第 47 条，期限由“三年”改为“五年”。
- **CxR1-02**（关键词误用）：**驳回**并维持原文。第 54 条不以破产为前提；对方所引判决写的是“采纳”。
  - 另见第 50 条。
- **CxR1-03**：**保留分歧**（框架层）。10² 与 2*3 只是示例，`__init__` 亦然。
- 删除：关于监事会的一句，与题目无关。

---

## 取舍备忘

只引法条，未引学说。
"""
LAW_REVIEW = """\
## 一、闭环核对

- **CxR1-01**：已闭环。正文已改为五年。
- **CxR1-02**：驳回成立。重读第 54 条，对方无误。
- **CxR1-03**：未闭环但有改善，对方自称“已解决”，正文仍无说明。

**对 `peer-changes` 的核对**

删去的一句已有交代。

## 二、核查发现（共 2 条）

### CxR2-01 引证问题：过渡期的出处

- **类型**：引证问题｜归属
- **严重度**：重要（会误导读者）
- **位置**：“一、结论”
- **问题**：过渡期缺少证据：所引条文并无此语，见“第 2 条”。
- **证据**：
  1. 证据等级：高，已打开原文。
  2. CxR1-01 所核的是另一条。
- **建议**：改引原文。

### CxR2-02 关键术语不一

- **类型**：术语
- **严重度**：次要
- **问题**：“认缴”与“实缴”混用。

## 三、可吸收之处

### 加速到期

对方的表格可用。
"""


def test_a_chinese_exchange_about_a_revised_law():
    old, new = (
        Answer(LAW.format("") + "\n## 取舍备忘\n\n无。"),
        Answer(LAW.format("本次修订为此新增一条。") + LAW_TRAIL),
    )
    brief, ids = replace(RESEARCH, language=Language.CHINESE), ["CxR1-01", "CxR1-02", "CxR1-03"]
    assert list(old.faults(brief, "新公司法改了什么？", None, [])) == []
    assert list(new.faults(brief, "新公司法改了什么？", old, ids)) == []
    assert [new.responses[name].term for name in ids] == [Term.ACCEPT, Term.REJECT, Term.DISAGREE]

    first, second = (Document(Side.CODEX, Kind.REVIEW, number) for number in (1, 2))
    read = Review(LAW_REVIEW, second)
    assert list(read.faults(Language.CHINESE, ids, ids)) == []
    assert [read.rulings[name].term for name in ids] == [Term.CLOSED, Term.UPHELD, Term.OPEN]
    assert [(each.severity, each.problem) for each in read.findings] == [
        (Term.IMPORTANT, "过渡期缺少证据：所引条文并无此语，见“第 2 条”。"),
        (Term.MINOR, "“认缴”与“实缴”混用。"),
    ]

    raised = Review("## 核查发现\n" + "\n".join(FINDING.replace("ClR2-01", name) for name in ids), first)
    found = threads({Document(Side.CLAUDE, Kind.ANSWER, 2): new}, {first: raised, second: read})
    page = consensus_page(Run("", brief, 2), found)
    assert r"10² 与 2\*3 只是示例，\_\_init\_\_ 亦然。" in page
    assert "：已核对第 47 条，" in page
    assert "监事会" not in page and "已有交代" not in page


@pytest.mark.parametrize(
    ("closure", "status"),
    [
        ("- ClR1-01: closed by the new table of port states (open, filtered).", Term.CLOSED),
        ('- ClR1-01: still open because the notes say "resolved" and the body is as it was.', Term.OPEN),
        ("- ClR1-01 (open, from round 1): closed. Mended.", Term.CLOSED),
        ("- ClR1-01: Partially closed. The year: resolved. The place is still wrong.", Term.OPEN),
        ("- ClR1-01：部分闭环。年份已改，地点未改。", Term.OPEN),
        ("### ClR1-01 Open access claim\n\nClosed after a look at the licence.", Term.CLOSED),
        ("- ✅ **ClR1-01** — *closed*. Mended.\n- ClR2-01 (new, open): see below.", Term.CLOSED),
        ("- **ClR1-01** 闭环控制的定义\n- 状态：未闭环\n- 理由：定义未改", Term.OPEN),
        ("**ClR1-01** (the year of the treaty)\n\nRebuttal upheld. The almanac agrees.", Term.UPHELD),
    ],
)
def test_the_ruling_is_the_word_that_rules(closure, status):
    read = review(closure=closure)
    assert (review_faults(read), read.rulings["ClR1-01"].term) == ([], status)


@pytest.mark.parametrize(
    ("findings", "count"),
    [
        ("No findings.\n\nClR1-01 is dealt with above, and is not raised again.", 0),
        ("No new finding. I opened all six sources.", 0),
        ("无新增发现。", 0),
        (f"- ClR2-01 (important): a date\n\n{FINDING}", 1),
        (f"{FINDING}\n- Evidence: the linter prints\n  severity: warning", 1),
        (FINDING.replace("A date", "Sourcing issue: a date").replace("- Sev", "- Type: dating issue | Sev"), 1),
        (f"#### Serious\n\n{FINDING}\n\n#### Checked and sound\n\nThe rest.", 1),
    ],
)
def test_what_stands_beside_a_finding_is_not_one(findings, count):
    read = review(findings)
    assert (review_faults(read), [each.problem for each in read.findings]) == ([], ["The year is off."] * count)


@pytest.mark.parametrize(
    ("notes", "cause"),
    [
        ("- CxR1-02: reject.\n- Cut the aside on lakes, which was beside the point.", "its evidence"),
        ("- CxR1-02: partly accept. The year: accepted. The place: rejected.", "exactly one"),
        ("- CxR1-02：部分采纳。年份：采纳；地点：驳回。", "exactly one"),
        ("- CxR1-02: I looked at it.\n- Accepted from the peer: a table.", "exactly one"),
        ("- CxR1-02: disagree. It stays.\n- Softened the framing of the last part.", "factual or framing"),
    ],
)
def test_a_response_borrows_no_word_from_elsewhere(notes, cause):
    [fault] = faults(revision(notes=f"{NOTES.splitlines()[0]}\n{notes}"))
    assert cause in fault


@pytest.mark.parametrize(
    "cited",
    [
        "It costs $5 [1] or $7 [2], and $x[9]$ is small [3].",
        "See [1, §3.2], [2: 14] and [3, not checked].",
        "The interval is [1, 100] [1-3].",
    ],
)
def test_citations_among_other_brackets(cited):
    listed = "[1] A[M]. 2020.\n[2] B[J]. 2021.\n[3] C[R]. 2022.\n\nNotes:\n\n1. The last is a preprint."
    assert faults(revision(f"{BODY} {cited}\n\n## VI. References: all opened\n\n{listed}"), RESEARCH) == []


def test_a_number_for_two_sources_is_a_fault():
    [fault] = faults(revision(f"{BODY} [1]\n\n## References\n\n[1] A[M]. 2020.\n[1] B[J]. 2021."), RESEARCH)
    assert "twice" in fault


def test_the_subject_may_be_peers_and_revisions():
    old = Answer(f"{BODY} Each peer sends an offer.\n\n## Trade-off memo\n\nNone.")
    new = Answer(revision(f"{BODY} Apply the peer's answer. In this revision of the protocol it is signed."))
    assert list(new.faults(BRIEF, "What did the 2021 revision of WebRTC change?", old, [])) == []
    assert len(list(new.faults(BRIEF, "Why tides?", Answer(revision()), []))) == 2


@pytest.mark.parametrize(
    "piece",
    sandbox.sample(
        [" ", "~", "*", "`", "$a ", "(", "[", "[1,", "[1-999]", "|", "a|", "> ", "- ", "Problem:", "ClR2-01 ", "部分"],
        4,
    ),
)
def test_a_long_odd_line_is_read_in_linear_time(piece):
    odd = f"a{piece * (200_000 // len(piece))}a"
    started = time.process_time()
    faults(revision(f"{BODY} {odd}\n\n## References\n\n[1] A.", f"{NOTES} {odd}"), RESEARCH)
    review_faults(Review(f"## Closure check\nClR1-01 {odd}\n## Findings\n### ClR2-01 {odd}\n## Worth adopting", REVIEW))
    removed_blocks(odd, BODY)
    assert time.process_time() - started < 5
