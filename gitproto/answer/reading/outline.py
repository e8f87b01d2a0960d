"""A Markdown text as lines, with its headings, its code and its blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from markdown_it import MarkdownIt

from gitproto.answer.words import Term

# Models put `---` right under a paragraph and mean a rule, so it never makes a heading.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["lheading", "inline", "text_join"])
_FOLDS = {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)} | {
    ord(odd): usual
    for usual, odds in (("-", "\u2010\u2011\u2012\u2013\u2212"), (" ", "\t\xa0\u202f\u3000"))
    for odd in odds
}
# Stars between operands are arithmetic.
_MARKS = re.compile(r"`([^`]*)`|((?<=\d)\*\*?(?=\d)|(?<=\w)\*(?=\w)|(?<= )\*(?= ))|[*`\u200b\ufeff]")
_NUMBERING = re.compile(
    r"^\W*(?:section |part |第)?(?:(?:\d{1,2}|[一二三四五六七八九十]{1,3}|[ivx]{1,4})(?:[节章部分]+|\W))?"
)
_REMARK = re.compile(r"[(\[:/\u2014\u3010]| - | ?(?:for |to )?(?:v|version )\d")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*]{1,60}\1[:\uff1a]?")
_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,} *")


@dataclass(frozen=True)
class Heading:
    """A line that is all bold has the level 7."""

    line: int
    level: int
    text: str

    def is_(self, term: Term) -> bool:
        return self._name in _names_of(term)

    @cached_property
    def _name(self) -> str:
        """Its numbering, and a remark after it, do not count."""
        bare = _NUMBERING.sub("", plain(self.text).lower(), count=1)
        return _letters(_REMARK.split(bare, maxsplit=1)[0])


class Outline:
    def __init__(self, text: str) -> None:
        self.lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
        self.headings: list[Heading] = []
        self.blocks: list[tuple[int, str]] = []
        self._code: set[int] = set()
        tokens = _PARSER.parse("\n".join(self.lines))
        for token, inner in zip(tokens, [*tokens[1:], None], strict=False):
            start, end = token.map or (0, 0)
            if token.type == "fence":
                self._code.update(range(start, end))
                self.blocks.append((start, token.content))
            elif token.type == "tr_open":
                self.blocks.append((start, self.lines[start]))
            elif token.type == "heading_open" and token.level == 0 and inner:
                self.headings.append(Heading(start, int(token.tag[1]), inner.content))
            elif token.type == "paragraph_open" and inner:
                self.blocks.append((start, inner.content))
                if token.level == 0 and _BOLD_LINE.fullmatch(first := self.lines[start].strip()):
                    self.headings.append(Heading(start, 7, first))

    @property
    def first_line(self) -> int:
        return next((number for number, line in enumerate(self.lines) if line.strip()), 0)

    def find(self, term: Term) -> list[Heading]:
        """If there are several, those of the highest level."""
        found = [heading for heading in self.headings if heading.is_(term)]
        top = min((heading.level for heading in found), default=0)
        return [heading for heading in found if heading.level == top]

    def text(self, span: range) -> str:
        """Without the rules and empty lines at its end."""
        lines = self.lines[span.start : span.stop]
        while lines and (not lines[-1].strip() or _RULE.fullmatch(lines[-1])):
            lines.pop()
        return "\n".join(lines).strip("\n")

    def prose(self, span: range) -> Iterator[tuple[int, str]]:
        """The lines that are neither code nor a rule."""
        return ((n, self.lines[n]) for n in span if n not in self._code and not _RULE.fullmatch(self.lines[n]))


def plain(text: str) -> str:
    """With no emphasis, and with full-width letters and punctuation as their usual forms."""
    return folded(unmarked(text)).replace("__", "")


def unmarked(text: str) -> str:
    """With no emphasis, and otherwise as its author wrote it."""
    return _MARKS.sub(lambda found: found[1] or found[2] or "", text).strip()


def folded(text: str) -> str:
    """With full-width forms and odd dashes as the usual ones. Every character keeps its position."""
    return text.translate(_FOLDS)


@cache
def _names_of(term: Term) -> set[str]:
    return set(map(_letters, term.spellings))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
