"""Picks, from raw JSON Lines, the lines that may be one of many posts."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Any

from pronoun_studio.formats.json_values import LineFilter
from pronoun_studio.runtime.installation import absent

_PLAIN_NAME = re.compile(r"t[13]_([0-9A-Za-z_.-]+)")


class IdFilter:
    """Looks for any number of ids in one pass. `names` are as `full_id` gives them."""

    def __init__(self, names: Collection[str]) -> None:
        plain = list(map(_PLAIN_NAME.fullmatch, names))
        self._ids = [name[1].encode() for name in plain if name]
        self._has_hashes = not all(plain)

    def for_file(self, head: bytes) -> LineFilter | None:
        """The filter for a file that starts so. None where one could miss a post."""
        if absent(["hyperscan"]) or not self._ids:
            return None
        # In a dump only a post's own id has no prefix, so a thread's id picks none of its comments.
        is_dump = b'"subreddit_id"' in head and not re.search(rb'"link_title"|"id": ?(?!")\S', head)
        if is_dump and not re.search(rb'"id": ?"t[13]_', head):
            return lambda block: _ends(self._quoted, block)
        return None if self._has_hashes else lambda block: _ends(self._bare, block)

    @cached_property
    def _quoted(self) -> Any:
        return _compiled([b'"%s"' % bare for bare in self._ids])

    @cached_property
    def _bare(self) -> Any:
        return _compiled(self._ids)


def _compiled(literals: list[bytes]) -> Any:
    import hyperscan

    database = hyperscan.Database()
    database.compile(literals, literal=True)
    return database


def _ends(database: Any, block: bytes) -> list[int]:
    ends: list[int] = []
    database.scan(block, lambda _id, _start, end, _flags, _: ends.append(end - 1))
    return ends
