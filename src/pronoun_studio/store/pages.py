"""Goes once `compare_rounds` uses `labels_in_rounds`."""  # MOVED

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from pronoun_studio.store.database import Database
from pronoun_studio.store.ratings import labels_by_round


class _Page:
    def __init__(self, row: Any) -> None:
        self.marks, self.row, self.rows = self, row, range(row[2] if row else 0)
        self.distinct = [SimpleNamespace(guidelines=row[1])] if row else []

    def having(self, _: str, key: str) -> "_Page":
        return _Page(self.row if self.row[0] == key else None)

    def used(self) -> "_Page":
        return self


class Pages:
    def __init__(self, database: Database) -> None:
        self._database = database

    def by_round(self, task: str, first: str) -> Iterator[Any]:
        return map(_Page, labels_by_round(self._database, task, first))
