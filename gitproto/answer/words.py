"""The fixed words of the documents, in Chinese and in English. The first spelling of each is the one asked for."""

from enum import StrEnum

from gitproto.answer.schedule import Document, Kind, Material

INDEX = "00 index.md"


class Language(StrEnum):
    ENGLISH = "en"
    CHINESE = "zh"


class Term(StrEnum):
    """Its value lists the English spellings, then the Chinese ones."""

    NOTES = "Revision notes|revision note / 修订说明|修訂說明"
    MEMO = "Trade-off memo|trade-offs memo / 取舍备忘|取舍备忘录|取捨備忘"
    REFERENCES = "References|bibliography|sources / 参考文献|參考文獻|参考资料"
    CLOSURE = "Closure check|closure / 闭环核对"
    FINDINGS = "Findings|new findings / 核查发现|新发现"
    TAKEAWAYS = "Worth adopting / 可吸收之处"
    NONE_FOUND = (
        "No findings|found nothing|nothing found|no new finding|no further finding|no issues|none"
        " / 未发现|没有发现|无新发现|无新增"
    )
    ACCEPT = "accept|accepted / 采纳|已采纳|予以采纳|採納"
    REJECT = "reject|rejected / 驳回|已驳回|予以驳回|駁回"
    DISAGREE = "disagree|disagreed|disagreement / 保留分歧"
    FACTUAL = "factual / 事实层|事实"
    FRAMING = "framing / 框架层|框架"
    CLOSED = "closed|resolved / 已闭环|闭环|已关闭|关闭|已解决"
    OPEN = (
        "still open|open|not closed|not resolved|unresolved|remains open|partly closed|partially closed|closed in part"
        " / 未闭环|仍未闭环|尚未闭环|未完全闭环|部分闭环|未解决|仍未解决|未关闭"
    )
    UPHELD = "rebuttal upheld|upheld|withdrawn / 驳回成立|反驳成立|撤回"
    CRITICAL = "critical / 关键"
    IMPORTANT = "important|major / 重要"
    MINOR = "minor / 次要"
    TYPE = "Type / 类型"
    SEVERITY = "Severity / 严重度|严重程度|严重性|严重级别|级别|等级"
    PLACE = "Place|location / 位置"
    PROBLEM = "Problem|issue / 问题|问题描述"
    EVIDENCE = "Evidence / 证据|核查证据"
    SUGGESTION = "Suggestion / 建议|修改建议"

    @property
    def spellings(self) -> list[str]:
        return self.value.replace(" / ", "|").split("|")

    def said_in(self, language: Language) -> str:
        return self.value.split(" / ")[language is Language.CHINESE].split("|")[0]


DISPOSITIONS = (Term.ACCEPT, Term.REJECT, Term.DISAGREE)
RULINGS = (Term.CLOSED, Term.OPEN, Term.UPHELD)
SEVERITIES = (Term.CRITICAL, Term.IMPORTANT, Term.MINOR)
FIELDS = (Term.TYPE, Term.SEVERITY, Term.PLACE, Term.PROBLEM, Term.EVIDENCE, Term.SUGGESTION)


def sections_of(kind: Kind) -> tuple[Term, ...]:
    return (Term.CLOSURE, Term.FINDINGS, Term.TAKEAWAYS)[: 2 if kind is Kind.FINAL else 3]


def headings_of(kind: Kind, language: Language) -> list[str]:
    numbers = ("一、", "二、", "三、") if language is Language.CHINESE else ("1. ", "2. ", "3. ")
    return [number + term.said_in(language) for number, term in zip(numbers, sections_of(kind), strict=False)]


def title(document: Document, language: Language) -> str:
    if document.kind is Kind.FINAL:
        return "终审意见" if language is Language.CHINESE else "final review"
    return f"answer v{document.number}" if document.kind is Kind.ANSWER else f"review-{document.number}"


def file_name(document: Document, language: Language) -> str:
    return f"{document.step:02} {document.side} {title(document, language)}.md"


def consensus_name(rounds: int, language: Language) -> str:
    return f"{2 * rounds + 3:02} {'共识与分歧' if language is Language.CHINESE else 'consensus'}.md"


def material_name(material: Material, language: Language) -> str:
    if material.document is None:
        return "prompt"
    return f"{'body diff of ' * material.is_diff}{file_name(material.document, language)}"
