"""The append-only history of edits to chains. Each owner of each document has an undo list."""

import secrets
from typing import Literal, NamedTuple

from pronoun_studio.coref.annotation import GOLD, IMPORTED, Annotation, ChainStep
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.database import Database
from pronoun_studio.store.merge.rules import CHAIN_REVEALED
from pronoun_studio.store.serialization import pack, unpack

_INDEPENDENT = """(
    SELECT id FROM chain_entries WHERE document = l.document AND owner = l.owner
    AND clock <= coalesce(
        (SELECT clock FROM chain_revealed WHERE document = l.document AND viewer = l.owner), l.clock
    ) ORDER BY clock DESC, id DESC LIMIT 1
)"""


def counting_entry(independent: bool) -> str:
    """SQL for the id of the entry that counts, for a row `l` of chain_latest."""
    return _INDEPENDENT if independent else "l.entry"


class ChainEntry(NamedTuple):
    """One row of the history, without the annotation that it left."""

    id: str
    parent: str | None
    actor: str
    cause: str
    description: str
    first: int | None
    last: int | None
    at: str


class ChainHistory:
    """Reads and appends entries. An `owner` is an annotator or `GOLD`; an `actor` made the edit."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def annotation(
        self, document_id: str, owner: str, *, independent: bool = False
    ) -> Annotation | None:
        """The owner's current work. With `independent`, as it was before they saw others'."""
        value = self._database.value(
            "SELECT value FROM chain_latest AS l JOIN chain_entries AS e "
            f"ON e.id = {counting_entry(independent)} WHERE l.document = ? AND l.owner = ?",
            [document_id, owner],
        )
        return unpack(Annotation, value) if value else None

    def imported(self, document_id: str) -> Annotation | None:
        """The gold as it was last imported, whatever has become of it since."""
        value = self._database.value(
            "SELECT value FROM chain_entries WHERE document = ? AND owner = ? AND origin = ? "
            "ORDER BY clock DESC, id DESC LIMIT 1",
            [document_id, GOLD, IMPORTED],
        )
        return unpack(Annotation, value) if value else None

    def record(
        self, document_id: str, owner: str, actor: str, step: ChainStep, cause: str = "do"
    ) -> ChainStep:
        """Append a step, and return it. `cause` is "do", "undo" or "redo"."""
        state: tuple[object, ...] = (None,) * 4
        if work := step.annotation:
            state = work.origin, work.finished, work.marking.digest, pack(work)
        with self._database.transaction():
            clock, parent = self._head(document_id, owner)
            self._database.run(
                "INSERT INTO chain_entries (id, document, owner, clock, parent, actor, cause, "
                "description, first, last, origin, finished, digest, value) "
                f"VALUES ({', '.join('?' * 14)})",
                [
                    *(secrets.token_hex(12), document_id, owner, clock + 1, parent, actor, cause),
                    *(step.description, *(step.phrase or (None, None)), *state),
                ],
            )
        return step

    def undo_or_redo(
        self, document_id: str, owner: str, actor: str, way: Literal["undo", "redo"]
    ) -> ChainStep | None:
        """Undo or redo, by appending an entry. Returns None if there is nothing to do."""
        with self._database.transaction():
            if not (edit := self.next_edits(document_id, owner)[way == "redo"]):
                return None
            if edit.actor != actor:
                raise InputError(
                    f"“{edit.description}” is {edit.actor}’s step, so only they can {way} it."
                )
            value = self._database.value(
                "SELECT value FROM chain_entries WHERE id = ?",
                [edit.parent if way == "undo" else edit.id],
            )
            phrase = None if edit.first is None else Phrase(edit.first, edit.last or 0)
            step = ChainStep(edit.description, unpack(Annotation, value) if value else None, phrase)
            return self.record(document_id, owner, actor, step, way)

    def next_edits(
        self, document_id: str, owner: str
    ) -> tuple[ChainEntry | None, ChainEntry | None]:
        """What an undo would take back, and what a redo would bring back."""
        done: list[ChainEntry] = []
        undone: list[ChainEntry] = []
        for edit in self.lineage(document_id, owner):
            if edit.actor == GOLD:  # imported gold is nobody's step, and no undo takes it away
                done, undone = [], []
            elif edit.cause == "do":
                done.append(edit)
                undone.clear()
            else:
                source, target = (done, undone) if edit.cause == "undo" else (undone, done)
                target += source[-1:]  # after a rename, a line may begin with an undo
                del source[-1:]
        return done[-1] if done else None, undone[-1] if undone else None

    def lineage(self, document_id: str, owner: str) -> list[ChainEntry]:
        """The entries that led to the current one, oldest first. A merge can leave others."""
        columns = ", ".join(ChainEntry._fields)
        sql = f"SELECT {columns} FROM chain_entries WHERE document = ? AND owner = ?"
        rows = self._database.rows(sql, [document_id, owner])
        edits = {row[0]: ChainEntry(*row) for row in rows}
        line, at = [], self._head(document_id, owner)[1]
        while at in edits:
            line.append(edits.pop(at))
            at = line[-1].parent
        return line[::-1]

    def is_blind(self, document_id: str, viewer: str) -> bool:
        """Whether the viewer has never been shown others' chains of the document."""
        sql = "SELECT 1 FROM chain_revealed WHERE document = ? AND viewer = ?"
        return not self._database.value(sql, [document_id, viewer])

    def reveal(self, document_id: str, viewer: str) -> None:
        """Record that the viewer has been shown others' chains of the document."""
        if self.is_blind(document_id, viewer):
            with self._database.transaction():
                clock = self._head(document_id, viewer)[0]
                self._database.run(CHAIN_REVEALED.upsert, [document_id, viewer, clock])

    def rename(self, old: str, new: str) -> None:
        """Give `old`'s work to `new`. Where both have some, the higher (clock, id) counts."""
        names, run = {"old": old, "new": new}, self._database.run
        with self._database.transaction():
            run("UPDATE chain_entries SET owner = :new WHERE owner = :old", names)
            run("UPDATE chain_entries SET actor = :new WHERE actor = :old", names)
            run("DELETE FROM chain_latest WHERE owner IN (:old, :new)", names)
            run(
                "INSERT OR REPLACE INTO chain_latest SELECT document, owner, clock, id "
                "FROM chain_entries WHERE owner = :new ORDER BY clock, id",
                names,
            )
            sql = "DELETE FROM chain_revealed WHERE viewer = :old RETURNING document, :new, clock"
            self._database.run_many(CHAIN_REVEALED.upsert, self._database.rows(sql, names))

    def _head(self, document_id: str, owner: str) -> tuple[int, str | None]:
        rows = self._database.rows(
            "SELECT clock, entry FROM chain_latest WHERE document = ? AND owner = ?",
            [document_id, owner],
        )
        return rows[0] if rows else (0, None)
