"""The labels that agreement is measured on, copied to a scratch database and counted there."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from pronoun_studio.store.results import Scratch

# A pair's items, in the order that they became shared.
_SHARED = """
    FROM ratings AS a INDEXED BY by_annotator CROSS JOIN ratings AS b INDEXED BY by_annotator
    ON b.item = a.item AND b.annotator = ?2 WHERE a.annotator = ?1 {}
    ORDER BY max(a.stamp, b.stamp)
"""


class StoredRatings:
    """A table of who gave which label to which match. It outlasts the project's connection."""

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

    def patterns(self) -> Iterator[tuple[list[tuple[str, int]], int]]:
        """Each set of (annotator, label's place) that an item has, and how many items have it."""
        size = len(self.labels)
        ratings = [(name, label) for name in self._annotators for label in range(size)]
        rows = self._scratch.rows(
            "SELECT pattern, count(*) FROM (SELECT json_group_array(annotator * ? + label) "
            "AS pattern FROM ratings GROUP BY item) GROUP BY pattern",
            size,
        )
        return (([ratings[code] for code in json.loads(codes)], items) for codes, items in rows)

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
