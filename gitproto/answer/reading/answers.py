"""An answer: its body, then its revision notes and its trade-off memo."""

import re
from collections.abc import Iterator, Sequence

from gitproto.answer.brief import Brief, Mode
from gitproto.answer.reading.changes import share_kept
from gitproto.answer.reading.citations import citation_faults
from gitproto.answer.reading.items import ID, Statement, statements_in
from gitproto.answer.reading.outline import Outline, plain
from gitproto.answer.words import DISPOSITIONS, Language, Term

# However short the body, the notes and memo may take so many words, and so many more for each finding.
_LEAST_WORDS, _WORDS_A_FINDING = 30, 20
_LEAST_KEPT = 0.1
_MOST_PHRASES = 30
_WORD = re.compile("https?://[!-~]+|[\u3040-\u9fff\uac00-\ud7af]|[^\\W\u3040-\u9fff\uac00-\ud7af]+")
_PROCESS_TALK = re.compile(
    r"\bmy (?:previous|earlier|last|first) (?:version|draft|answer)|\bthe peer.s (?:answer|review|finding|draft)"
    r"|\b(?:the|my) (?:peer|reviewer) (?:rightly |correctly )?(?:pointed out|noted|suggested|flagged|objected)"
    r"|\bin this revis(?:ion|ed)|\b(?:previous|earlier) (?:version|draft) of this answer|\bin response to the review\b"
    r"|对方的?(?:答案|审阅)|(?:审阅|评审)(?:意见|方|者)指出|根据(?:对方|审阅|评审)的?意见|上一版的?(?:答案|回答|正文)"
    r"|我?在?上一版中?我|本版(?:已|修订|改)|本次修订",
    re.IGNORECASE,
)
# Where the subject is itself peers, reviews or revisions, a phrase about them is no trace of the process.
_SUBJECT = re.compile(r"peer(?!.review)|reviewer|revis|对方|审阅|评审|修订")


class Answer:
    def __init__(self, text: str) -> None:
        self.outline = outline = Outline(text)
        end = len(outline.lines)
        self._notes, self._memo = (
            next((h.line for h in reversed(outline.find(t))), None) for t in (Term.NOTES, Term.MEMO)
        )
        self.body_span = range(min(line for line in (self._notes, self._memo, end) if line is not None))
        self.body = outline.text(self.body_span)
        notes = range(end if self._notes is None else self._notes, self._memo or end)
        self.responses = statements_in(outline, notes, DISPOSITIONS)

    def faults(self, brief: Brief, prompt: str, before: "Answer | None", received: Sequence[str]) -> Iterator[str]:
        """`before` is the version that it revises, and `received` the findings that it must answer."""
        language = brief.language
        if misshapen := list(self._misshapen(language, is_revision=before is not None)):
            yield from misshapen
            return
        for name in received:
            yield from _unanswered(name, self.responses.get(name), language)
        yield from self._over_quota(len(received), language)
        for phrase in self._process_talk(f"{prompt}\n{before.body}") if before else []:
            yield f"The body speaks of the process ({phrase!r}). It must show no trace of drafts, reviews or the peer."
        yield from citation_faults(self.outline, self.body_span, language, are_due=brief.mode is Mode.RESEARCH)
        if before and before.body.split() == self.body.split():
            if accepted := [name for name in received if self._disposition(name) is Term.ACCEPT]:
                yield f"The notes accept {', '.join(accepted)}, and the body has not changed."
        elif before and share_kept(before.body, self.body) < _LEAST_KEPT:
            yield "The body is a total rewrite, which nobody can check. Keep the text that no finding concerns."

    def quota(self, findings: int, language: Language) -> int:
        """The words, or Chinese characters, that notes and memo may take beside this body."""
        least = (_LEAST_WORDS + _WORDS_A_FINDING * findings) * (3 if language is Language.CHINESE else 2) // 2
        return max(len(_WORD.findall(self.body)) // 4, least)

    def _process_talk(self, earlier: str) -> Iterator[str]:
        """What the prompt or the earlier body says already is about the subject."""
        prose = "\n".join(plain(line) for _, line in self.outline.prose(self.body_span))
        known = plain(earlier).lower()
        subjects = set(_SUBJECT.findall(known))
        phrases = dict.fromkeys(found[0] for pattern in (_PROCESS_TALK, ID) for found in pattern.finditer(prose))
        for phrase in list(phrases)[:_MOST_PHRASES]:
            if phrase.lower() not in known and subjects.isdisjoint(_SUBJECT.findall(phrase.lower())):
                yield phrase

    def _disposition(self, name: str) -> Term | None:
        return self.responses[name].term if name in self.responses else None

    def _misshapen(self, language: Language, is_revision: bool) -> Iterator[str]:
        outline, notes, memo = self.outline, Term.NOTES.said_in(language), Term.MEMO.said_in(language)
        first = next(iter(outline.headings), None)
        if first is None or (first.line, first.level) != (outline.first_line, 2) or first.line not in self.body_span:
            yield "It must start with the body's first level-2 heading (`## `): no preamble, frontmatter or code fence."
        elif len(self.body.strip().split("\n")) < 2:
            yield "The body is empty."
        if self._memo is None:
            yield f"The last section, `## {memo}`, is missing."
        if is_revision and self._notes is None:
            yield f"The section `## {notes}` is missing."
        elif self._notes is not None and not is_revision:
            yield f"A first version has no `## {notes}`."
        elif self._notes is not None and self._memo is not None and self._memo < self._notes:
            yield f"`## {notes}` must come before `## {memo}`."

    def _over_quota(self, findings: int, language: Language) -> Iterator[str]:
        headings = {heading.line for heading in self.outline.headings}
        lines = range(self.body_span.stop, len(self.outline.lines))
        trail = ID.sub("", "\n".join(self.outline.lines[n] for n in lines if n not in headings))
        is_chinese = language is Language.CHINESE
        used, allowed = len(_WORD.findall(trail)), self.quota(findings, language)
        if used > allowed:
            yield (
                f"Notes and memo have {used} {'characters' if is_chinese else 'words'}, and may have {allowed}: "
                f"a quarter of the body. That is about {allowed // (findings + 1)} for each finding and for the memo. "
                "Shorten each item, drop none, and do not pad the body."
            )


def _unanswered(name: str, response: Statement | None, language: Language) -> Iterator[str]:
    words = ", ".join(term.said_in(language) for term in DISPOSITIONS)
    if response is None:
        yield f"The notes do not answer {name}. Start a line with that id, and one of: {words}."
    elif response.term is None:
        yield f"The answer to {name} needs exactly one of these words, right after the id: {words}."
    elif response.term is Term.DISAGREE:
        if not any(word in response.text.lower() for term in (Term.FACTUAL, Term.FRAMING) for word in term.spellings):
            sorts = " or ".join(term.said_in(language) for term in (Term.FACTUAL, Term.FRAMING))
            yield f"The answer to {name} must say whether the disagreement is {sorts}."
    elif len(_WORD.findall(response.text)) < len(_WORD.findall(response.term.said_in(language))) + 2:
        what = "its evidence" if response.term is Term.REJECT else "how it was checked"
        yield f"The answer to {name} must give {what}."
