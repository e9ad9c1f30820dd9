"""Reads each post's matches together, without its text."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from pronoun_studio.store.database import Database

_BY_POST = """
    SELECT posts.rowid, matches.id, position, start, type
    FROM posts NOT INDEXED CROSS JOIN matches INDEXED BY matches_by_post ON post = posts.id
    WHERE posts.rowid >= :low AND posts.rowid < :high AND task = :task AND NOT withdrawn
    ORDER BY posts.rowid, start
"""


class Placed(NamedTuple):
    """A match, by its place in the project and in its post."""

    id: str
    position: int
    start: int
    type: str


def matches_by_post(database: Database, task: str) -> Iterator[list[Placed]]:
    """For each post, its matches of a task in reading order."""
    for _, rows in groupby(database.paged(_BY_POST, {"task": task}, "posts"), itemgetter(0)):
        yield [Placed(*row[1:]) for row in rows]
