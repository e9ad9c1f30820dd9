"""Read-only lists, sets and mappings of match ids, kept in spools.

A match's id is 16 hexadecimal digits, and its *key* is the same as a number. Both sort alike.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import (
    Callable,
    Collection,
    ItemsView,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    Set,
    ValuesView,
)
from itertools import islice
from typing import TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.domain.spool import Spool, block_of

T = TypeVar("T")
U = TypeVar("U")
Keys = NDArray[np.uint64]

_ID = re.compile("[0-9a-f]{16}")
_AT_ONCE = 2048
_SIGNPOSTS = 4096


def keys_of(joined_ids: str) -> Keys:
    return np.frombuffer(bytes.fromhex(joined_ids), ">u8").astype(np.uint64)


def ids_of(keys: Keys) -> list[str]:
    return keys.astype(">u8").tobytes().hex(" ", 8).split()


def _key_of(value: object) -> int | None:
    return int(value, 16) if isinstance(value, str) and _ID.fullmatch(value) else None


def _with_codes(rows: Spool) -> Iterator[tuple[str, int]]:
    for start in range(0, len(rows), _AT_ONCE):
        block = rows.read(start, start + _AT_ONCE)
        yield from zip(ids_of(block["key"]), block["code"].tolist(), strict=True)


class IdList(Sequence[str]):
    """It equals a list of the same ids, and a slice of it is a plain list."""

    def __init__(self, rows: Spool) -> None:
        self.rows = rows

    @classmethod
    def of(cls, ids: Iterable[str]) -> "IdList":
        if isinstance(ids, IdList):
            return ids
        remaining = iter(ids)
        joined = iter(lambda: "".join(islice(remaining, _AT_ONCE)), "")
        return cls(Spool(block_of(keys_of(some)) for some in joined))

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice) -> list[str]: ...
    def __getitem__(self, place: int | slice) -> str | list[str]:
        places = range(len(self))[place]
        if isinstance(places, int):
            return self[places : places + 1][0]
        if places.step != 1:
            return [self[one] for one in places]
        return ids_of(self.rows.read(places.start, places.stop)["key"])

    def __iter__(self) -> Iterator[str]:
        return (match_id for match_id, _ in _with_codes(self.rows))

    def with_codes(self) -> Iterator[tuple[str, int]]:
        return _with_codes(self.rows)

    def find(self, value: object, start: int = 0) -> int | None:
        if (key := _key_of(value)) is None:
            return None
        return next(self.rows.places(lambda block: block["key"] == np.uint64(key), start), None)

    def index(self, value: object, start: int = 0, stop: int | None = None) -> int:
        within = range(len(self))[start:stop]
        if (place := self.find(value, within.start)) is None or place not in within:
            raise ValueError(f"{value!r} is not in the list")
        return place

    def __contains__(self, value: object) -> bool:
        return self.find(value) is not None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | IdList):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return _shortened(self)


class IdTable:
    """Some matches with a code each, to look up by id or to go through in order."""

    def __init__(self, rows: Spool) -> None:
        """The rows must be sorted by key."""
        self._by_key, self.in_order, self.counts = rows, rows.sorted(), rows.counts()
        self._stride = max(len(rows) // _SIGNPOSTS, 64)
        starts = range(0, len(rows), self._stride)
        self._signposts = [int(rows.read(start, start + 1)["key"][0]) for start in starts]

    def code_of(self, match_id: object) -> int | None:
        if (key := _key_of(match_id)) is None or not (passed := bisect_right(self._signposts, key)):
            return None
        near = self._by_key.read((passed - 1) * self._stride, passed * self._stride)
        place = int(near["key"].searchsorted(np.uint64(key)))
        found, _, code = near.item(min(place, len(near) - 1))
        return int(code) if found == key else None

    def listed(self, codes: Collection[int]) -> IdList:
        return IdList(Spool(self.in_order.having(codes)))

    def members(self, codes: Collection[int]) -> "IdSet":
        return IdSet(IdMap(self, dict.fromkeys(codes)))


class IdMap(Mapping[str, T]):
    """The matches of a table whose codes have a meaning. Many share each value."""

    def __init__(self, table: IdTable, meanings: Mapping[int, T]) -> None:
        self._table = table
        self._meanings = {code: meanings[code] for code in table.counts if code in meanings}
        self._length = sum(table.counts[code] for code in self._meanings)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, match_id: str) -> T:
        if (code := self._table.code_of(match_id)) not in self._meanings:
            raise KeyError(match_id)
        return self._meanings[code]

    def __iter__(self) -> Iterator[str]:
        return (match_id for match_id, _ in self._items())

    def items(self) -> ItemsView[str, T]:
        return _Items(self)

    def values(self) -> ValuesView[T]:
        return _Values(self)

    def _items(self) -> Iterator[tuple[str, T]]:
        meanings, rows = self._meanings, _with_codes(self._table.in_order) if self else ()
        return ((match_id, meanings[code]) for match_id, code in rows if code in meanings)

    def listed(self) -> IdList:
        return self._table.listed(self._meanings)

    def picked(self, pick: Callable[[T], U | None]) -> "IdMap[U]":
        """With what `pick` makes of each value, leaving out those for which that is empty."""
        picks = ((code, pick(value)) for code, value in self._meanings.items())
        return IdMap(self._table, {code: value for code, value in picks if value})

    def where(self, test: Callable[[T], object]) -> "IdMap[T]":
        return IdMap(self._table, {c: one for c, one in self._meanings.items() if test(one)})

    def tally(self, facts: Callable[[T], Iterable[U]]) -> Counter[U]:
        """How many of the matches have each fact."""
        counts: Counter[U] = Counter()
        for code, value in self._meanings.items():
            counts.update(dict.fromkeys(facts(value), self._table.counts[code]))
        return counts

    def __repr__(self) -> str:
        return _shortened(self.items())


class IdSet(Set[str]):
    """Its unions and differences are plain sets."""

    def __init__(self, members: Mapping[str, object]) -> None:
        self._members = members

    def __len__(self) -> int:
        return len(self._members)

    def __contains__(self, value: object) -> bool:
        return value in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    @classmethod
    def _from_iterable(cls, values: Iterable[T]) -> set[T]:
        return set(values)

    def __repr__(self) -> str:
        return _shortened(self)


# The inherited views would look each match up again.
class _Items(ItemsView[str, T]):
    _mapping: IdMap[T]

    def __iter__(self) -> Iterator[tuple[str, T]]:
        return self._mapping._items()


class _Values(ValuesView[T]):
    _mapping: IdMap[T]

    def __iter__(self) -> Iterator[T]:
        return (value for _, value in self._mapping._items())


def _shortened(values: Collection[object]) -> str:
    shown = list(map(repr, islice(values, 10)))
    more = [f"… {len(values):,} in all"] * (len(values) > len(shown))
    return f"<{', '.join(shown + more)}>"
