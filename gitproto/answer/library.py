"""The accepted documents of a run, as their authors wrote them and as code reads them."""

import json
import time
from collections.abc import Mapping
from itertools import islice

from gitproto.answer.folder import RunFolder
from gitproto.answer.reading.answers import Answer
from gitproto.answer.reading.changes import body_diff, removed_blocks
from gitproto.answer.reading.reviews import Review
from gitproto.answer.schedule import Document, Kind, Material, steps

WORKFLOW = "dual-model-answer"
_LARGEST = 2 << 20
_MOST_FAULTS = 30


class Library:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder

    def text(self, document: Document) -> str:
        """Without its frontmatter."""
        return self._folder.text(self._folder.run.name(document)).partition("\n---\n\n")[2]

    def answers(self) -> dict[Document, Answer]:
        return {each: Answer(self.text(each)) for each in self._accepted() if each.kind is Kind.ANSWER}

    def reviews(self) -> dict[Document, Review]:
        return {each: Review(self.text(each), each) for each in self._accepted() if each.kind is not Kind.ANSWER}

    def material(self, material: Material) -> str:
        if (document := material.document) is None:
            return self._folder.prompt
        if not material.is_diff or document.predecessor is None:
            return self.text(document)
        old, new = (Answer(self.text(each)).body for each in (document.predecessor, document))
        removed = "".join(f"\n* {' '.join(block.split())}" for block in removed_blocks(old, new))
        diff = body_diff(old, new) or "The body did not change.\n"
        return f"{diff}\nThese paragraphs and list items are gone:{removed}\n" if removed else diff

    def open_ids(self, document: Document) -> list[str]:
        """The findings that this document must answer, or rule on."""
        review = document.target if document.kind is Kind.ANSWER else document.predecessor
        return Review(self.text(review), review).open_ids if review else []

    def quota(self, document: Document) -> int:
        """0 for all but a revision."""
        if document.kind is not Kind.ANSWER or document.predecessor is None:
            return 0
        before = Answer(self.text(document.predecessor))
        return before.quota(len(self.open_ids(document)), self._folder.run.brief.language)

    def faults(self, document: Document, text: str) -> list[str]:
        brief, due = self._folder.run.brief, self.open_ids(document)
        if len(text) > _LARGEST or "\0" in text:
            return [f"It must be plain text of at most {_LARGEST:,} characters."]
        if document.kind is Kind.ANSWER:
            before = Answer(self.text(document.predecessor)) if document.predecessor else None
            return list(islice(Answer(text).faults(brief, self._folder.prompt, before, due), _MOST_FAULTS))
        known = [finding.id for review in self.reviews().values() for finding in review.findings]
        return list(islice(Review(text, document).faults(brief.language, due, known), _MOST_FAULTS))

    def with_frontmatter(self, text: str, artifact: str, **fields: object) -> str:
        """The dispatcher writes it, since only the dispatcher knows what was delivered."""
        unknown = dict.fromkeys(("round", "version", "author", "model", "transport", "reads", "targets", "supersedes"))
        stated: Mapping[str, object] = {
            "workflow": WORKFLOW,
            "artifact": artifact,
            **(unknown | {"author": "dispatcher", "reads": []} | fields),
            "created_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        }
        if self._folder.run.brief.is_one_model:
            stated = {**stated, "warning": "one model wrote both sides, so this is no two-model answer"}
        return "".join(["---\n", *(f"{name}: {_yaml(value)}\n" for name, value in stated.items()), "---\n\n", text])

    def _accepted(self) -> list[Document]:
        run = self._folder.run
        return [document for step in steps(run.rounds) for document in step if run.has(document)]


def _yaml(value: object) -> str:
    is_bare = isinstance(value, str) and value[:1].isalpha() and value.replace("-", "").replace(".", "").isalnum()
    return str(value) if is_bare else json.dumps(value, ensure_ascii=False)
