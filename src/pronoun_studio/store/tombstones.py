"""Remembers which posts any mined input shows as deleted, marks them, and drops them as context."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from pronoun_studio.domain.deletions import Block, block_of, compress, decompress
from pronoun_studio.domain.identity import Identity, id_in, identify, identity_of, is_same_post
from pronoun_studio.domain.records import Post
from pronoun_studio.store.database import GIVEN, Tables, given
from pronoun_studio.store.versions import BARE_ID, IDENTIFYING

_UNMARKED = " UNION ALL ".join(
    f"SELECT id, {IDENTIFYING} FROM {table} WHERE NOT deleted AND {{0}}"
    for table in ("posts", "context")
)
_BLANK = "UPDATE context SET deleted = 1, text = '', title = '' WHERE id = ?"


class Tombstones(Tables):
    """The identities of deleted posts that a project has met, in compressed blocks."""

    def add(self, blocks: Iterable[Block], *, keep: bool = True) -> None:
        """Mark the posts that the blocks name. With `keep`, those that come later are too."""
        by_key: defaultdict[str, set[bytes]] = defaultdict(set)
        for key, packed in blocks:
            by_key[key].add(packed)
        sql = _UNMARKED.format(f"{BARE_ID} >= ?1 AND {BARE_ID} < ?1 || '~'")
        with self._database.transaction():
            for key, pieces in by_key.items():
                if keep:
                    self._store(key, pieces)
                self._mark(self._database.rows(sql, [key]), pieces)

    def absorb(self, other: "Tombstones") -> None:
        """Take in the blocks in which another file differs, and mark the posts that they name."""
        for key, packed in other._database.stream("SELECT block, identities FROM tombstones"):
            if self._stored(key) != [packed]:
                self.add([(key, packed)])

    def apply_to(self, post_ids: Collection[str]) -> None:
        """Mark those of the posts that an earlier input showed as deleted."""
        by_key = defaultdict(list)
        for row in self._database.rows(_UNMARKED.format(f"id IN {GIVEN}"), given(post_ids)):
            if identity := identify(*row[1:]):
                by_key[block_of(identity)].append(row)
        for key, rows in by_key.items():
            self._mark(rows, self._stored(key))

    def cover(self, post: Post) -> bool:
        """Whether this post, which the project need not hold, is known to be deleted."""
        if not (identity := identity_of(post)):
            return False
        sql = f"SELECT {IDENTIFYING} FROM posts WHERE deleted AND {BARE_ID} = ?"
        held = (identify(*row) for row in self._database.rows(sql, [id_in(identity)]))
        known = [*filter(None, held), *self._read(self._stored(block_of(identity)))]
        return any(is_same_post(identity, k) for k in known if id_in(k) == id_in(identity))

    def _stored(self, key: str) -> list[bytes]:
        return self._database.column("SELECT identities FROM tombstones WHERE block = ?", [key])

    def _store(self, key: str, pieces: Collection[bytes]) -> None:
        stored = self._stored(key)
        if not stored and len(pieces) == 1:
            (packed,) = pieces
        else:
            old, new = self._read(stored), self._read(pieces)
            if new <= old:
                return
            packed = compress(old | new)
        self._database.run("INSERT OR REPLACE INTO tombstones VALUES (?, ?)", [key, packed])

    def _mark(self, rows: list[Any], pieces: Iterable[bytes]) -> None:
        if not rows:
            return
        gone = defaultdict(list)
        for identity in self._read(pieces):
            gone[id_in(identity)].append(identity)
        sql = "UPDATE posts SET deleted = 1 WHERE NOT deleted AND "
        sql += "(id = ?1 OR family = (SELECT family FROM posts WHERE id = ?1))"
        for post_id, *facts in rows:
            own = identify(*facts)
            if own and any(is_same_post(own, other) for other in gone.get(id_in(own), ())):
                self._database.run(sql, [post_id])
                self._database.run(_BLANK, [post_id])

    def _read(self, pieces: Iterable[bytes]) -> set[Identity]:
        try:
            return set().union(*map(decompress, pieces))
        except (zlib.error, ValueError, TypeError) as error:
            raise self._database.damaged() from error
