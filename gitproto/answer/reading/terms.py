"""Tells which fixed word an item gives as its disposition, ruling or severity, from those it merely uses."""

import re
from collections.abc import Sequence
from functools import cache

from gitproto.answer.reading.outline import folded
from gitproto.answer.words import Term

_ASIDE = re.compile(r'\([^()]*\)|\u201c[^\u201c\u201d]*\u201d|"[^"\n]*"')
_BREAK = re.compile(r"[:;,.!?|()\[\]\n/\u3001\u3002\u3010\u3011\u300c\u300d\u2014\u2192\u00b7\"]| - ")
_EDGES = r"[\W_]*+"
_HEDGE = "part(?:ial)?ly |mostly |not |不予?|部分|基本"
# After one of these the word is a statement, and not the start of a title such as "Open access".
_LINK = (
    r" (?:after|and|as|because|but|by|despite|for|given|in|it|now|on|since|the|this|though|with)\b"
    "|(?<![a-z])[ 并但且该此这因经]"
)


def term_in(text: str, terms: Sequence[Term]) -> Term | None:
    """The first that is stated outside brackets and quotes, else within them, else the first that starts a clause.

    There is none if the first is hedged, as in "partly accept".
    """
    spellings, stated, opening = _patterns(tuple(terms))
    whole = folded(text).lower()
    for pattern, part in ((stated, _ASIDE.sub(",", whole)), (stated, whole), (opening, whole)):
        if found := next(filter(None, map(pattern.match, _BREAK.split(part))), None):
            return spellings.get(found[1])
    return None


def after_term(text: str, term: Term) -> str:
    """The text without that word, if it opens with it as a clause of its own."""
    found = re.match(rf"\W*+(?:{_any_of(term.spellings)})\s*+[.,:;|\u3002\u2014]+", folded(text), re.IGNORECASE)
    return text[found.end() :].strip() if found else text


@cache
def _patterns(terms: tuple[Term, ...]) -> tuple[dict[str, Term], re.Pattern[str], re.Pattern[str]]:
    spellings = {spelling.lower(): term for term in terms for spelling in term.spellings}
    word = _any_of(list(spellings))
    start = rf"{_EDGES}(?:i |we )?((?:{_HEDGE})?(?:{word})(?: in part| partly|部分)?)"
    return spellings, re.compile(rf"{start}(?:{_EDGES}$|{_LINK})"), re.compile(rf"{start}(?![a-z-])")


def _any_of(spellings: list[str]) -> str:
    return "|".join(sorted(spellings, key=len, reverse=True))
