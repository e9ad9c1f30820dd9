"""The labels that agreement is measured on, copied to a scratch database and counted there."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import count
from typing import TypeVar

from pronoun_studio.store.database import GIVEN, PAGE_ROWS, Database, given, in_pages
from pronoun_studio.store.evidence import THREAD
from pronoun_studio.store.history import LATEST_IN_PAGE
from pronoun_studio.store.independence import IS_BULK
from pronoun_studio.store.results import Scratch

T = TypeVar("T")
_Pattern = tuple[tuple[str, int], ...]

_THREADS = f"""
    SELECT json_group_object(matches.id, CAST({THREAD} AS TEXT))
    FROM matches CROSS JOIN posts ON posts.id = post WHERE matches.id IN {GIVEN}
"""
_TRIALS = f"""
    SELECT suggestion, json_group_array(CAST({THREAD} AS TEXT))
    FROM json_each(?) AS stamps CROSS JOIN entries ON stamp = stamps.value
    CROSS JOIN matches ON matches.id = match CROSS JOIN posts ON posts.id = post
    WHERE suggestion NOT NULL GROUP BY suggestion
"""
_BULK = f"""
    SELECT round, guidelines, count(*) FROM entries WHERE stamp IN (
        SELECT entry FROM {LATEST_IN_PAGE} AND field = 'label' AND {IS_BULK}
    ) GROUP BY round, guidelines
"""
_PATTERN = "json_group_array(annotator * ? + label) AS pattern"
# Joined to '', a pattern stays text even where SQLite remembers that it is JSON.
_ALIKE_THREADS = """
    SELECT contents, count(*) FROM (
        SELECT json_group_array(json_array(pattern || '', items)) AS contents FROM (
            SELECT thread, pattern, count(*) AS items FROM ({}) GROUP BY thread, pattern
        ) GROUP BY thread
    ) GROUP BY contents
"""
# A pair's items, in the order that they became shared.
_SHARED = """
    FROM ratings AS a INDEXED BY by_annotator CROSS JOIN ratings AS b INDEXED BY by_annotator
    ON b.item = a.item AND b.annotator = ?2 WHERE a.annotator = ?1 {}
    ORDER BY max(a.stamp, b.stamp)
"""


def threads_of_matches(database: Database, match_ids: Iterable[str]) -> Iterator[str]:
    """JSON objects from these matches to their threads, a page at a time."""
    return (database.value(_THREADS, given(page)) for page in in_pages(match_ids, PAGE_ROWS))


def bulk_labels(database: Database, task: str) -> Iterator[tuple[str, str, int]]:
    """How many labels were given in bulk, as (round, guidelines, count). A pair may come again."""
    return database.paged(_BULK, {"task": task})


def began_before_rounds(database: Database) -> bool:
    """Whether the project's first label was given before any round was started."""
    sql = "SELECT round FROM entries WHERE field = 'label' ORDER BY stamp LIMIT 1"
    return bool(database.value(sql) == "")


def records_suggestions(database: Database) -> bool:
    """Whether any label records what the model suggested."""
    return bool(database.value("SELECT 1 FROM entries WHERE suggestion NOT NULL LIMIT 1"))


def recorded_suggestions(database: Database, stamps: str) -> list[tuple[str, str]]:
    """Each suggestion that these labels record, with a JSON array of those labels' threads."""
    return database.rows(_TRIALS, [stamps])


def alike_threads(groups: Iterable[tuple[T, str]]) -> Iterator[tuple[list[tuple[T, int]], int]]:
    """What a thread holds of each pattern, and how many threads hold just that.

    Each group is a pattern, and a JSON array with the thread of each item that has it.
    """
    scratch, numbers = Scratch(), defaultdict[T, int](count().__next__)
    scratch.rows("CREATE TABLE items (thread, pattern)")
    for pattern, threads in groups:
        scratch.rows(
            "INSERT INTO items SELECT value, ? FROM json_each(?)", numbers[pattern], threads
        )
    patterns = list(numbers)
    for contents, alike in scratch.rows(_ALIKE_THREADS.format("SELECT * FROM items")):
        yield [(patterns[int(number)], items) for number, items in json.loads(contents)], alike


class StoredRatings:
    """A table of who gave which label to which match. It outlasts the project's connection."""

    has_threads = True
    rounds: tuple[str, ...] = ()

    def __init__(self, labels: Sequence[str], classify: Callable[[str], str | None]) -> None:
        """`classify` tells which of `labels` a stored label counts as, if it counts."""
        self.labels, self._classify = list(dict.fromkeys(labels)), classify
        self._annotators: defaultdict[str, int] = defaultdict(count().__next__)
        self._scratch = Scratch()
        self._scratch.rows(
            "CREATE TABLE ratings (item, annotator, label, stamp, PRIMARY KEY (item, annotator)) "
            "WITHOUT ROWID"
        )
        self._scratch.rows("CREATE TABLE marked (item PRIMARY KEY) WITHOUT ROWID")
        self._scratch.rows("CREATE TABLE threads (item PRIMARY KEY, thread) WITHOUT ROWID")

    def add(self, annotator: str, value: str, stamps: str) -> None:
        """Add a stored label. `stamps` is a JSON object that says when each match was given it."""
        if label := self._classify(value):
            sql = "INSERT INTO ratings SELECT key, ?, ?, value FROM json_each(?)"
            self._scratch.rows(sql, self._annotators[annotator], self.labels.index(label), stamps)

    def mark(self, stamps: str) -> None:
        """Mark the matches of a group, for `keep`."""
        self._scratch.rows("INSERT OR IGNORE INTO marked SELECT key FROM json_each(?)", stamps)

    def keep(self, *, marked: bool) -> None:
        """Keep only the matches that were marked, or only the others."""
        self._scratch.rows("DELETE FROM ratings WHERE (item IN marked) != ?", marked)

    def read_threads(self, database: Database) -> None:
        """Look up the threads of the matches that have two labels or more. Call it last."""
        sql = "SELECT item AS id FROM ratings GROUP BY item HAVING count(*) > 1"
        for threads in threads_of_matches(database, self._scratch.select_ids(sql)):
            self._scratch.rows("INSERT INTO threads SELECT key, value FROM json_each(?)", threads)

    def patterns(self) -> Iterator[tuple[_Pattern, int]]:
        """Each set of (annotator, label's place) that an item has, and how many items have it."""
        items = f"SELECT {_PATTERN} FROM ratings GROUP BY item"
        sql, read = f"SELECT pattern, count(*) FROM ({items}) GROUP BY pattern", self._reader()
        return ((read(codes), n) for codes, n in self._scratch.rows(sql, len(self.labels)))

    def threads(self) -> Iterator[tuple[list[tuple[_Pattern, int]], int]]:
        """What a thread holds of each shared pattern, and how many threads hold just that."""
        items = (
            f"SELECT thread, {_PATTERN} FROM threads CROSS JOIN ratings USING (item) GROUP BY item"
        )
        read = cache(self._reader())
        for contents, alike in self._scratch.rows(_ALIKE_THREADS.format(items), len(self.labels)):
            yield [(read(codes), n) for codes, n in json.loads(contents)], alike

    def _reader(self) -> Callable[[str], _Pattern]:
        ratings = [(name, label) for name in self._annotators for label in range(len(self.labels))]
        return lambda codes: tuple(ratings[code] for code in json.loads(codes))

    def shared_cells(self, first: str, second: str) -> Sequence[int]:
        """For each item that both rated: first's label × number of labels + second's label."""
        cells = f"SELECT a.label * ?3 + b.label AS cell {_SHARED.format('')}"
        sql = f"SELECT json_group_array(cell) FROM ({cells} LIMIT -1)"  # LIMIT keeps the order
        ((listed,),) = self._scratch.rows(sql, *self._pair(first, second), len(self.labels))
        return list(json.loads(listed))

    def shared_items(self, first: str, second: str, cell: int) -> Sequence[str]:
        """The items that are in one such cell."""
        sql = "SELECT a.item AS id" + _SHARED.format("AND a.label = ?3 AND b.label = ?4")
        labels = divmod(cell, len(self.labels))
        return self._scratch.select_ids(sql, *self._pair(first, second), *labels)

    def _pair(self, first: str, second: str) -> tuple[int, int]:
        """Their numbers. The first call builds the index that the queries of a pair need."""
        sql = "CREATE INDEX IF NOT EXISTS by_annotator ON ratings (annotator, item, label, stamp)"
        self._scratch.rows(sql)
        return self._annotators[first], self._annotators[second]
