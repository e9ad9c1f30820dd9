"""Query results that may be a million matches long: read-only lists, sets and mappings of ids.

Each result lives in a scratch database of its own, so it outlasts the connection that it was read
through, and any thread may use it. SQLite keeps a small one in memory, and moves a large one to a
temporary file without a name, which not even a kill leaves behind. No text of a post goes there.
"""

import json
import sqlite3
import threading
import weakref
from collections import Counter, defaultdict
from collections.abc import (
    Callable,
    Collection,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    Mapping,
    Sequence,
    ValuesView,
)
from itertools import count, islice
from typing import Any, TypeVar, overload

from pronoun_studio.runtime.errors import OutputError

T = TypeVar("T")
U = TypeVar("U")

_ROWS_AT_ONCE = 2000
_JSON_AT_ONCE = 2_000_000
_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


class Scratch:
    """A private, temporary database, which is deleted when nothing refers to it any more."""

    def __init__(self) -> None:
        self._connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self._lock, self._numbers = threading.Lock(), count()
        self.rows("PRAGMA journal_mode = OFF")

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """Run one statement, and return its rows."""
        try:
            with self._lock:
                return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF not in _NO_ROOM:
                raise
            raise OutputError(
                "A project of this size needs room in the temporary folder, and writing there "
                f"failed: {error}. Free some space, or name another folder in TMPDIR."
            ) from error

    def select_ids(self, query: str, *parameters: object) -> "IdList":
        """Keep the rows of a query that has a column `id`, in the query's order."""
        table = f"list_{next(self._numbers)}"
        self.rows(f"CREATE TABLE {table} AS {query}", *parameters)
        return IdList(self, table)


class IdList(Sequence[str]):
    """Match ids in order. It equals a list of the same ids, and a slice of it is a plain list."""

    def __init__(self, scratch: Scratch, table: str) -> None:
        self._scratch, self.table = scratch, table
        self._length: int = scratch.rows(f"SELECT max(rowid) FROM {table}")[0][0] or 0

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice) -> list[str]: ...
    def __getitem__(self, place: int | slice) -> str | list[str]:
        places = range(len(self))[place]
        if isinstance(places, int):
            return self[places : places + 1][0]
        if places.step != 1:
            return [self[index] for index in places]
        return self._column("id", places.start, places.stop)

    def __iter__(self) -> Iterator[str]:
        return self.column("id")

    def column(self, name: str) -> Iterator[Any]:
        """Go through one column of the table that holds the ids."""
        for start in range(0, len(self), _ROWS_AT_ONCE):
            yield from self._column(name, start, start + _ROWS_AT_ONCE)

    def _column(self, name: str, start: int, stop: int) -> list[Any]:
        sql = f"SELECT json_group_array({name}) FROM {self.table} WHERE rowid > ? AND rowid <= ?"
        return list(json.loads(self._scratch.rows(sql, start, stop)[0][0]))

    def index(self, value: object, start: int = 0, stop: int | None = None) -> int:
        """The place of an id, as in a list."""
        within = range(len(self))[start:stop]
        sql = f"SELECT rowid FROM {self.table} WHERE id = ? AND rowid > ? AND rowid <= ? LIMIT 1"
        for (rowid,) in self._scratch.rows(sql, _as_id(value), within.start, within.stop):
            return int(rowid) - 1
        raise ValueError(f"{value!r} is not in the list")

    def __contains__(self, value: object) -> bool:
        sql = f"SELECT 1 FROM {self.table} WHERE id = ? LIMIT 1"
        return bool(self._scratch.rows(sql, _as_id(value)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | IdList):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __reduce__(self) -> tuple[object, ...]:
        return list, (self[:],)

    def __repr__(self) -> str:
        return _shortened(self)


def id_list(ids: Iterable[str]) -> IdList:
    """Keep any number of ids, in the order given."""
    return IdTable.of((match_id, 0) for match_id in ids).ids


class IdTable:
    """Match ids in order, each with a code: a small number whose meaning is the caller's."""

    def __init__(self, groups: Iterable[tuple[int, str]], *, by_code: bool = False) -> None:
        """Each group is a code, and a JSON object from the ids that have it to their sort keys.

        With `by_code`, the codes are sorted on first.
        """
        self._scratch = scratch = Scratch()
        scratch.rows("CREATE TABLE unsorted (id, sort_key, code)")
        self.counts: Counter[int] = Counter()
        """How many ids have each code."""
        for code, ids in _joined(groups):
            scratch.rows("INSERT INTO unsorted SELECT key, value, ? FROM json_each(?)", code, ids)
            self.counts[code] += scratch.rows("SELECT changes()")[0][0]
        order = "code, sort_key, id" if by_code else "sort_key, id"
        self.ids = scratch.select_ids(f"SELECT id, code FROM unsorted ORDER BY {order}")
        scratch.rows("DROP TABLE unsorted")

    @classmethod
    def of(cls, coded: Iterable[tuple[str, int]]) -> "IdTable":
        """Keep (id, code) pairs in the order given."""

        def groups() -> Iterator[tuple[int, str]]:
            numbered = enumerate(coded)
            while batch := list(islice(numbered, _ROWS_AT_ONCE)):
                places: dict[int, dict[str, int]] = {}
                for place, (match_id, code) in batch:
                    places.setdefault(code, {})[match_id] = place
                yield from ((code, json.dumps(ids)) for code, ids in places.items())

        return cls(groups())

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return zip(self.ids, self.ids.column("code"), strict=True)

    def __reduce__(self) -> tuple[object, ...]:
        return IdTable.of, (list(self),)

    def codes_of(self, match_id: object) -> list[int]:
        """The codes that an id has. The first call builds the index."""
        sql = f"SELECT code FROM {self._indexed()} WHERE id = ?"
        return [code for (code,) in self._scratch.rows(sql, _as_id(match_id))]

    def codes_among(self, ids: Sequence[str]) -> list[tuple[str, int]]:
        """(id, code) for those of some ids that it has."""
        sql = f"SELECT id, code FROM {self._indexed()} WHERE id IN (SELECT value FROM json_each(?))"
        return self._scratch.rows(sql, json.dumps(list(ids)))

    def _indexed(self) -> str:
        self._scratch.rows(f"CREATE INDEX IF NOT EXISTS by_id ON {self.ids.table} (id, code)")
        return self.ids.table

    def listed(self, codes: Collection[int]) -> IdList:
        """The ids that have one of these codes."""
        if all(code in codes for code in self.counts):
            return self.ids
        sql = f"SELECT id FROM {self.ids.table} WHERE code IN (SELECT value FROM json_each(?))"
        return self._scratch.select_ids(f"{sql} ORDER BY rowid", json.dumps(list(codes)))

    def members(self, *codes: int) -> "IdSet":
        """The ids that have one of these codes, as a set that answers at once on any thread."""
        self._indexed()
        return IdSet(IdMap(self, dict.fromkeys(codes)))


class IdMap(Mapping[str, T]):
    """The ids of a table whose codes are given a value. Many ids share each value."""

    def __init__(self, table: IdTable, values: Mapping[int, T]) -> None:
        self._table = table
        self._values = {code: value for code, value in values.items() if table.counts[code]}
        self._length = sum(table.counts[code] for code in self._values)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, match_id: str) -> T:
        for code in self._table.codes_of(match_id):
            if code in self._values:
                return self._values[code]
        raise KeyError(match_id)

    def __iter__(self) -> Iterator[str]:
        return (match_id for match_id, _ in self.items())

    def items(self) -> ItemsView[str, T]:
        """The ids with their values, in the table's order."""
        return _Items(self)

    def values(self) -> ValuesView[T]:
        """The value of each id, in the table's order."""
        return _Values(self)

    def among(self, ids: Sequence[str]) -> dict[str, T]:
        """The values of those of some ids that it has. That is quicker than asking for each."""
        rows = self._table.codes_among(ids) if self else ()
        return {match_id: self._values[code] for match_id, code in rows if code in self._values}

    def listed(self) -> IdList:
        """The ids as a list."""
        return self._table.listed(self._values)

    def picked(self, pick: Callable[[T], U | None]) -> "IdMap[U]":
        """The same ids with what `pick` makes of their values, less those where that is empty."""
        picks = ((code, pick(value)) for code, value in self._values.items())
        return IdMap(self._table, {code: value for code, value in picks if value})

    def where(self, test: Callable[[T], object]) -> "IdMap[T]":
        """The ids whose values pass a test."""
        return IdMap(self._table, {c: value for c, value in self._values.items() if test(value)})

    def tally(self, facts: Callable[[T], Iterable[U]]) -> Counter[U]:
        """How many ids have each fact, where `facts` lists those of a value."""
        counts: Counter[U] = Counter()
        for code, value in self._values.items():
            counts.update(dict.fromkeys(facts(value), self._table.counts[code]))
        return counts

    def __repr__(self) -> str:
        return _shortened(self.items())


class IdSet(KeysView[str]):
    """The keys of a mapping as a set. Its unions and differences are plain sets."""

    _mapping: IdMap[Any]

    def among(self, ids: Sequence[str]) -> Collection[str]:
        """Those of some ids that it has."""
        return self._mapping.among(ids)

    def __repr__(self) -> str:
        return _shortened(self)


# The inherited views would look each id up again.
class _Items(ItemsView[str, T]):
    _mapping: IdMap[T]

    def __iter__(self) -> Iterator[tuple[str, T]]:
        values, rows = self._mapping._values, self._mapping._table if self else ()
        return ((match_id, values[code]) for match_id, code in rows if code in values)


class _Values(ValuesView[T]):
    _mapping: IdMap[T]

    def __iter__(self) -> Iterator[T]:
        return (value for _, value in self._mapping.items())


def _joined(groups: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Fewer and larger groups, since a page may have hundreds and each costs a statement."""
    members, size = defaultdict[int, list[str]](list), 0

    def flush() -> Iterator[tuple[int, str]]:
        yield from ((code, f"{{{','.join(parts)}}}") for code, parts in members.items())
        members.clear()

    for code, ids in groups:
        if ids != "{}":
            members[code].append(ids[1:-1])
        if (size := size + len(ids)) > _JSON_AT_ONCE:
            size = 0
            yield from flush()
    yield from flush()


def _as_id(value: object) -> str | None:
    """SQLite cannot be asked about every object, and NULL equals nothing."""
    return value if isinstance(value, str) and value.isascii() else None


def _shortened(values: Collection[object]) -> str:
    shown = list(map(repr, islice(values, 10)))
    if len(values) > len(shown):
        shown.append(f"… {len(values):,} in all")
    return f"<{', '.join(shown)}>"
