"""Counts ratings as they come, in memory that does not grow with the number of items."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.domain.spool import Spool, block_of

Codes = NDArray[np.intp]
Numbers = NDArray[np.uint64]
Names = tuple[str, str]
"""Two annotators, or the labels that they gave one item: a cell of their confusion matrix."""

_MISSING = -1
_HISTORY_POINTS = 200


class Ratings(NamedTuple):
    """All the ratings of some items. The last three have an entry for each rating."""

    keys: Numbers
    """A number for each item."""
    distinct: Sequence[tuple[str, str]]
    """An annotator and a label."""
    items: Codes
    """Places in `keys`."""
    which: Codes
    """Places in `distinct`."""
    moments: Numbers
    """They say which of two ratings came first."""


class Shared(NamedTuple):
    """What two annotators made of the items that both rated."""

    counts: dict[Names, int]
    items: Mapping[Names, Sequence[str]]
    ends: Codes
    running: Codes
    """(ends, cells): the counts after so many items, in the order that they became shared."""


class Tally:
    def __init__(self, labels: Sequence[str], name_items: Callable[[Spool], Sequence[str]]) -> None:
        """`name_items` tells which items some rows' keys stand for."""
        self.labels, self._name_items = list(dict.fromkeys(labels)), name_items
        self.annotators: set[str] = set()
        self.patterns: Counter[tuple[int, ...]] = Counter()
        """The places of the labels that an item got, sorted, if it got two or more."""
        self.singles = np.zeros(len(self.labels), np.intp)
        """How many items have each label as their only one."""
        self.given: defaultdict[str, Codes] = defaultdict(lambda: np.zeros_like(self.singles))
        """How often each annotator gave each label."""
        self._pairs: defaultdict[Names, int] = defaultdict(count().__next__)
        self._cells = max(len(self.labels), 1) ** 2
        self._rows = Spool()
        """One for each item and pair. Its code tells the pair and their cell."""

    def add(self, ratings: Ratings) -> None:
        names = sorted({name for name, _ in ratings.distinct})
        self.annotators.update(names)
        raters = np.array([names.index(name) for name, _ in ratings.distinct], np.intp)
        given = np.array([self.labels.index(label) for _, label in ratings.distinct], np.intp)
        codes = np.full((len(ratings.keys), len(names)), _MISSING)  # (items, annotators)
        moments = np.zeros(codes.shape, np.uint64)
        places = ratings.items, raters[ratings.which]
        codes[places], moments[places] = given[ratings.which], ratings.moments
        is_shared = (codes != _MISSING).sum(axis=1) > 1
        self.singles += self._count(codes[~is_shared])
        for name, column in zip(names, codes.T, strict=True):
            self.given[name] += self._count(column)
        keys, codes, moments = ratings.keys[is_shared], codes[is_shared], moments[is_shared]

        for pattern, size in Counter(map(tuple, np.sort(codes, axis=1).tolist())).items():
            self.patterns[pattern[pattern.count(_MISSING) :]] += size
        for a, b in combinations(range(len(names)), 2):
            both = np.flatnonzero((codes[:, a] != _MISSING) & (codes[:, b] != _MISSING))
            cells = codes[both, a] * len(self.labels) + codes[both, b]
            cells += self._pairs[names[a], names[b]] * self._cells
            self._rows.add(block_of(keys[both], moments[both][:, [a, b]].max(axis=1), cells))

    def pairs(self) -> dict[Names, Shared]:
        rows, counts = self._rows.sorted(), self._rows.counts()
        sizes: defaultdict[int, dict[int, int]] = defaultdict(dict)
        for code in sorted(counts):
            sizes[code // self._cells][code] = counts[code]
        pairs = {names: self._pairs[names] for names in combinations(sorted(self.annotators), 2)}
        courses = {pair: _Course(sizes[pair]) for pair in pairs.values()}
        for block in rows.blocks():
            whose = block["code"] // self._cells
            for pair in np.unique(whose).tolist():
                courses[pair].add(block["code"][whose == pair])

        def shared(pair: int) -> Shared:
            codes, course = {self._cell(code): code for code in sizes[pair]}, courses[pair]
            return Shared(
                {cell: counts[code] for cell, code in codes.items()},
                _Cells(codes, lambda code: self._name_items(Spool(rows.having([code])))),
                course.ends,
                course.steps.cumsum(axis=0),
            )

        return {names: shared(pair) for names, pair in pairs.items()}

    def _count(self, codes: Codes) -> Codes:
        return np.bincount(codes[codes != _MISSING], minlength=len(self.labels))

    def _cell(self, code: int) -> Names:
        first, second = divmod(code % self._cells, len(self.labels))
        return self.labels[first], self.labels[second]


class _Course:
    """How many items each of a pair's cells gained from one point of their history to the next."""

    def __init__(self, sizes: Mapping[int, int]) -> None:
        """`sizes` has what each code, in ascending order, comes to in the end."""
        self._codes, self._seen, items = list(sizes), 0, sum(sizes.values())
        points = np.linspace(1, items, _HISTORY_POINTS if items else 0)
        self.ends = np.unique(points.round().astype(np.intp))
        self.steps = np.zeros((len(self.ends), len(sizes)), np.intp)

    def add(self, codes: NDArray[np.uint32]) -> None:
        points = np.searchsorted(self.ends, self._seen + np.arange(len(codes)), side="right")
        np.add.at(self.steps, (points, np.searchsorted(self._codes, codes)), 1)
        self._seen += len(codes)


class _Cells(Mapping[Names, Sequence[str]]):
    """A cell's items are gathered only when someone asks for them."""

    def __init__(self, codes: Mapping[Names, int], gather: Callable[[int], Sequence[str]]) -> None:
        self._codes, self._gather = codes, gather

    def __getitem__(self, cell: Names) -> Sequence[str]:
        return self._gather(self._codes[cell])

    def __iter__(self) -> Iterator[Names]:
        return iter(self._codes)

    def __len__(self) -> int:
        return len(self._codes)

    def __reduce__(self) -> tuple[type, tuple[object]]:
        """A copy or a pickle is a plain dict."""
        return dict, (list(self.items()),)
