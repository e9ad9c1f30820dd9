"""Adds one project's documents and chain histories to another's, as a union of sets."""

from pronoun_studio.store.chain_history import JOIN_REVEALED, ChainHistory
from pronoun_studio.store.database import Database

LIVE = "removals % 2 = 0"
# Two copies of one document may differ in what came with the words. The fuller is kept.
JOIN_DOCUMENT = """
    INSERT INTO chain_documents VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
        post = coalesce(max(post, excluded.post), post, excluded.post),
        removals = max(removals, excluded.removals),
        value = iif(
            (length(excluded.value), excluded.value) > (length(value), value), excluded.value, value
        )
"""
_JOIN_ENTRY = f"INSERT INTO chain_entries VALUES ({', '.join('?' * 15)}) ON CONFLICT DO NOTHING"


class Union:
    def __init__(self, ours: Database, theirs: Database) -> None:
        self._ours, self._theirs = ours, theirs
        self._heads = _heads(ours), _heads(theirs)

    def take(self, owner: str | None = None) -> tuple[int, int]:
        """Everyone's chains, or one owner's. Returns how many documents and entries were new.

        One owner gets no document that was taken off the list.
        """
        known, edits = _ids(self._ours), 0
        for document_id in sorted(_ids(self._theirs, LIVE if owner else "1")):
            whose = {"id": document_id, "owner": owner}
            self._copy(JOIN_DOCUMENT, "chain_documents WHERE id = :id", whose)
            rows = "WHERE document = :id AND {0} = coalesce(:owner, {0})"
            edits += self._copy(_JOIN_ENTRY, f"chain_entries {rows.format('owner')}", whose)
            self._copy(JOIN_REVEALED, f"chain_revealed {rows.format('viewer')}", whose)
        return len(_ids(self._ours) - known), edits

    def diverged(self) -> list[tuple[str, str]]:
        """After `take`: each (document, owner) where one side's chains lost to other ones."""
        ours, theirs = self._heads
        history, found = ChainHistory(self._ours), []
        for place in sorted(ours.keys() & theirs.keys()):
            entries, digests = map(set, zip(ours[place], theirs[place], strict=True))
            if len(digests) > 1 and not entries <= {edit.id for edit in history.lineage(*place)}:
                found.append(place)
        return found

    def _copy(self, join: str, source: str, whose: dict[str, str | None]) -> int:
        return self._ours.run_many(join, self._theirs.rows(f"SELECT * FROM {source}", whose))


def _ids(database: Database, where: str = "1") -> set[str]:
    return {one for (one,) in database.rows(f"SELECT id FROM chain_documents WHERE {where}")}


def _heads(database: Database) -> dict[tuple[str, str], tuple[str, str | None]]:
    rows = database.rows(
        "SELECT l.document, l.owner, entry, digest "
        "FROM chain_latest AS l JOIN chain_entries ON id = entry"
    )
    return {(document, owner): (entry, digest) for document, owner, entry, digest in rows}
