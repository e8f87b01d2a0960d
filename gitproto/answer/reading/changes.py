"""What changed between two versions of a body."""

import re
from collections import Counter

from gitproto.answer.reading.outline import Outline

_SHINGLE = 5
_TOO_SHORT_TO_TELL = 150


def body_diff(old: str, new: str) -> str:
    import pygit2

    before, after = (f"{body}\n".encode() for body in (old, new))
    patch = pygit2.Patch.create_from(before, after, flag=pygit2.enums.DiffOption.FORCE_TEXT, context_lines=1)
    text = patch.text or ""
    return text[text.find("\n@@") + 1 :]


def removed_blocks(old: str, new: str) -> list[str]:
    """The paragraphs, list items and table rows that are gone, and not just reworded or moved."""
    before, after = (Counter(text for _, text in Outline(body).blocks) for body in (old, new))
    fresh = set[str]().union(*map(_shingles, after - before))
    return [text for text in before - after if 2 * len(_shingles(text) & fresh) < len(_shingles(text))]


def share_kept(old: str, new: str) -> float:
    """By runs of characters that are long enough not to recur by chance."""
    size = 6 if re.search("[\u4e00-\u9fff]", old) else 16
    before = _shingles(old, size)
    return len(before & _shingles(new, size)) / len(before) if len(before) > _TOO_SHORT_TO_TELL else 1


def _shingles(text: str, size: int = _SHINGLE) -> set[str]:
    letters = re.sub(r"[\W_]", "", text.lower())
    return {letters[at : at + size] for at in range(max(len(letters) - size + 1, 1))}
