"""A project's documents for coreference, each with its annotators' chains and its gold."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import groupby

from pronoun_studio.coref.annotation import (
    GOLD,
    IMPORTED,
    Annotation,
    AnnotationState,
    ChainStep,
    ChainText,
)
from pronoun_studio.coref.markup import Markup
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.ids import content_id
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.chain_history import ChainHistory, counting_entry
from pronoun_studio.store.database import Database
from pronoun_studio.store.merge.rules import CHAIN_DOCUMENTS
from pronoun_studio.store.removal import Markers
from pronoun_studio.store.serialization import pack, unpack

_TOLD_APART = "~"
"""Between a title that several documents share and the start of one's id."""


class GoldChains:
    """The documents of one project. Their chains are in `history`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.history = ChainHistory(database)

    def keys(self, annotator: str | None = None) -> list[str]:
        """The titles of the gold documents, or of those that the annotator has finished."""
        return [text.key for text in self.texts() if _owner(text, annotator) is not None]

    def get(self, key: str, annotator: str | None = None) -> Document | None:
        """A document with its gold chains, or with the annotator's finished ones."""
        text = self.find(key)
        if text is None or (owner := _owner(text, annotator)) is None:
            return None
        annotation = self.history.annotation(text.id, owner) or Annotation()
        return annotation.over(self.document(text))

    def save(
        self, document: Document, annotator: str | None = None, *, post_id: str | None = None
    ) -> None:
        """Import a document with its chains, as gold or as an annotator's finished work.

        Gold displaces another text with the same title, unless annotators have worked on that.
        """
        with self._database.transaction():
            old = self.find(document.key)
            if old and annotator is None and self.document(old).words != document.words:
                if any(old.progress):
                    raise InputError(
                        f"Annotators have worked on another text called “{old.key[:60]}”. "
                        "Rename this one."
                    )
                self.set_removed(old.id, True)
            document_id = self.add(document, post_id, overwrite=annotator is None)
            annotation = Annotation(Markup.from_document(document), IMPORTED, finished=True)
            owner = annotator or GOLD
            self.history.record(document_id, owner, owner, ChainStep("Import chains", annotation))

    def add(
        self, document: Document, post_id: str | None = None, *, overwrite: bool = False
    ) -> str:
        """Keep a document that is in words, without its chains. Returns its id."""
        with self._database.transaction():
            if Markers(self._database).covers_document(post_id, document.text):
                raise InputError(
                    f"“{document.key[:60]}” holds a post that was removed at its author’s "
                    "request. Leave it out."
                )
            old = self.find(document.key)
            is_old = old and self.document(old).words == document.words
            document_id = old.id if old and is_old else content_id(document.key, *document.words)
            bare = replace(document, key="", chains=None, entity_types={}, non_referential=())
            value = pack(bare)
            row = [document_id, document.key, len(document.words), post_id, 0, value]
            self._database.run(CHAIN_DOCUMENTS.upsert, row)
            if overwrite:
                sql = "UPDATE chain_documents SET value = ? WHERE id = ?"
                self._database.run(sql, [value, document_id])
            self.set_removed(document_id, False)
        return document_id

    def set_removed(self, document_id: str, removed: bool) -> None:
        """Remove a document or bring it back. Its history is kept either way."""
        with self._database.transaction():
            self._database.run(
                "UPDATE chain_documents SET removals = removals + 1 "
                "WHERE id = ? AND removals % 2 != ?",
                [document_id, removed],
            )

    def texts(self, *, independent: bool = False) -> list[ChainText]:
        """List the documents. With `independent`, as each owner left them before seeing others."""
        return self._texts("1", [], independent)

    def find(self, key: str) -> ChainText | None:
        """Look up a document by the title that `texts` gives it, or by its id."""
        same_key = self._texts(
            "d.key IN (?, ?, (SELECT key FROM chain_documents WHERE id = ?))",
            [key, key.rpartition(_TOLD_APART)[0], key],
        )
        return next((text for text in same_key if key in (text.key, text.id)), None)

    def document(self, text: ChainText) -> Document:
        """Read a document's text and words, without chains."""
        value = self._database.value("SELECT value FROM chain_documents WHERE id = ?", [text.id])
        return replace(unpack(Document, value), key=text.key)

    def annotators(self) -> list[str]:
        """Everyone who has chains of their own."""
        sql = "SELECT DISTINCT owner FROM chain_latest WHERE owner != ? ORDER BY owner"
        return [name for (name,) in self._database.rows(sql, [GOLD])]

    def posts_with(self, texts: Collection[str]) -> dict[str, str]:
        """The id of the post that each text is, for those that are one."""
        sql = (
            "SELECT text, min(id) FROM posts WHERE text IN (SELECT value FROM json_each(?)) "
            "GROUP BY text"
        )
        return dict(self._database.rows(sql, [json.dumps(list(texts))]))

    def rename(self, old: str, new: str) -> None:
        """Give the chains of the annotator `old` to `new`."""
        self.history.rename(old, new)

    def _texts(self, where: str, values: list[str], independent: bool = False) -> list[ChainText]:
        rows = self._database.rows(
            "SELECT d.id, d.key, words, post, e.owner, origin, finished, digest "
            "FROM chain_documents AS d "
            "LEFT JOIN chain_latest AS l ON l.document = d.id "
            f"LEFT JOIN chain_entries AS e ON e.id = {counting_entry(independent)} "
            f"WHERE removals % 2 = 0 AND {where} ORDER BY d.key, d.id",
            values,
        )
        texts = []
        for (document_id, key, words, post), own in groupby(rows, key=lambda row: row[:4]):
            progress = {
                owner: AnnotationState(origin, bool(finished), digest)
                for *_, owner, origin, finished, digest in own
                if digest
            }
            texts.append(ChainText(document_id, key, words, post, progress))
        uses = Counter(text.key for text in texts)
        return [
            replace(t, key=f"{t.key}{_TOLD_APART}{t.id[:6]}") if uses[t.key] > 1 else t
            for t in texts
        ]


def _owner(text: ChainText, annotator: str | None) -> str | None:
    if annotator is None:
        return text.gold_owner
    return annotator if annotator in text.finished_by else None
