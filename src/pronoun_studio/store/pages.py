"""Goes through a task's matches and what was set on them, a page of arrays at a time.

Saves go on between the pages, but each match is read at one moment. Pages come in the order of ids.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.domain.id_lists import Keys, keys_of
from pronoun_studio.domain.spool import Mask
from pronoun_studio.store.database import Database
from pronoun_studio.store.history import IN_PAGE, Field
from pronoun_studio.store.logical_clock import moments_of

Places = NDArray[np.intp]

_IN_TASK = "task = :task AND withdrawn = 0 AND id >= :low AND id < :high"
_MATCHES = f"""
    SELECT group_concat(id, ''), json_group_array(position), json_group_array(type)
    FROM matches WHERE {_IN_TASK}
"""
_LATEST = f"""
    SELECT group_concat(match, ''), group_concat({{0}}entry), field, owner, {{0}}value
    FROM latest WHERE {IN_PAGE} AND task = :task AND {{0}}value NOT NULL
    AND field IN (SELECT value FROM json_each(:fields)) GROUP BY 3, 4, 5 ORDER BY 3, 4, 5
"""
_DELETED = f"""
    SELECT group_concat(id, ''), group_concat(''), 'deleted', '', '1' FROM matches
    WHERE {_IN_TASK} AND EXISTS (
        SELECT 1 FROM posts INDEXED BY deleted_posts WHERE posts.id = post AND deleted
    ) GROUP BY task
"""
# In SQLite, the columns beside max() come from the row that has the maximum.
_BY_ROUND = f"""
    SELECT group_concat(match, ''), group_concat(last), 'label', owner, value, name, guidelines
    FROM (
        SELECT match, owner, value, guidelines, max(stamp) AS last,
            iif(round = '', :first, casefold(round)) AS name
        FROM independent_entries WHERE {IN_PAGE} AND field = 'label' AND undoes IS NULL
        AND stamp NOT IN (
            SELECT undoes FROM independent_entries WHERE {IN_PAGE} AND undoes NOT NULL
        ) GROUP BY match, owner, name
    ) WHERE value NOT NULL GROUP BY owner, value, name, guidelines
"""


class Mark(NamedTuple):
    field: str
    owner: str
    value: str
    round: str = ""
    guidelines: str = ""


@dataclass(frozen=True)
class Marks:
    """What is set on a page's matches. The arrays have an entry for each time that it is."""

    distinct: Sequence[Mark]
    which: Places
    """In `distinct`."""
    rows: Places
    """In the page."""
    moments: NDArray[np.uint64]

    def where(self, test: Callable[[Mark], object]) -> "Marks":
        passes = np.array([bool(test(mark)) for mark in self.distinct], np.bool_)
        return self.only(passes[self.which])

    def having(self, part: Literal["field", "owner", "round"], value: str) -> "Marks":
        return self.where(lambda mark: getattr(mark, part) == value)

    def only(self, is_kept: Mask) -> "Marks":
        return Marks(self.distinct, self.which[is_kept], self.rows[is_kept], self.moments[is_kept])

    def used(self) -> "Marks":
        """Without the distinct marks that no longer occur."""
        places, which = np.unique(self.which, return_inverse=True)
        return replace(self, distinct=[self.distinct[at] for at in places.tolist()], which=which)


class Page:
    def __init__(self, matches: Sequence[str], groups: Sequence[Any]) -> None:
        joined_ids, self._positions, self._types = matches
        keys = keys_of(joined_ids)
        self._order = np.argsort(keys)
        self.keys: Keys = keys[self._order]

        marked = keys_of("".join(group[0] for group in groups))
        rows = np.minimum(np.searchsorted(self.keys, marked), len(keys) - 1)
        self.marks = Marks(
            [Mark(*group[2:]) for group in groups],
            np.repeat(np.arange(len(groups)), [len(group[0]) // 16 for group in groups]),
            rows,
            moments_of([stamp for group in groups for stamp in group[1].encode().split(b",")]),
        ).only(self.keys[rows] == marked)  # the others are of withdrawn matches

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def positions(self) -> NDArray[np.int64]:
        return np.array(json.loads(self._positions), np.int64)[self._order]

    @cached_property
    def types(self) -> list[str]:
        return list(map(json.loads(self._types).__getitem__, self._order.tolist()))

    def count(self, marks: Marks) -> Places:
        """How many of these marks each match has."""
        return np.bincount(marks.rows, minlength=len(self))

    def has(self, marks: Marks) -> Mask:
        return self.count(marks) > 0


class Pages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(
        self, task: str, *fields: Field | Literal["deleted"], independent: bool = False
    ) -> Iterator[Page]:
        """The field "deleted" is set where the dump marks the post as deleted later."""
        queries = [_LATEST.format("independent_" * independent)] if fields else []
        queries += [_DELETED] * ("deleted" in fields)
        return self._read(queries, task=task, fields=json.dumps(fields))

    def by_round(self, task: str, first_round: str) -> Iterator[Page]:
        """Each owner's last independent label in each round, leaving out those that were undone.

        Rounds are named in folded case, since two files may have started one with other capitals.
        """
        return self._read([_BY_ROUND], task=task, first=first_round.casefold())

    def _read(self, queries: Sequence[str], **parameters: str) -> Iterator[Page]:
        database = self._database
        for page in database.pages(database.id_edges()):
            with database.transaction(write=False):
                (matches,) = database.rows(_MATCHES, parameters | page)
                asked = queries if matches[0] else ()
                groups = [row for sql in asked for row in database.rows(sql, parameters | page)]
            if matches[0]:
                yield Page(matches, groups)
