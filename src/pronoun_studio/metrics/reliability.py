"""Works out the agreement report from ratings: who gave which label to which item."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from itertools import combinations
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.domain.labels import Rating
from pronoun_studio.metrics import coefficients
from pronoun_studio.metrics.agreement import (
    Agreement,
    Cell,
    Estimate,
    Interval,
    LabelAgreement,
    Pair,
)
from pronoun_studio.metrics.coefficients import Coefficient, Floats
from pronoun_studio.metrics.intervals import AlikeThreads, Threads, by_items, by_threads, tidy

_HISTORY_POINTS = 200
_NO_OVERLAP = "no item has been labelled by two annotators"
_NOTHING_SHARED = "they have labelled no item in common"
_ONE_LABEL = "only one label was used, so chance alone explains the agreement"
_ONE_LABEL_BY_ALL = "the items that everyone labelled have only one label"

Pattern = tuple[tuple[str, int], ...]
"""The (annotator, label) of each rating that an item has."""
_GetThreads = Callable[[], Threads] | None
"""Gives the threads of a figure's patterns, when its interval is wanted. None if none are known."""


class Ratings(Protocol):
    """A table of ratings, in memory or in a database. A label is its place in `labels`."""

    labels: list[str]
    has_threads: bool
    rounds: tuple[str, ...]
    """Those that the ratings come from."""

    def patterns(self) -> Iterable[tuple[Pattern, int]]:
        """Each pattern, and how many items have it."""

    def threads(self) -> AlikeThreads[Pattern]:
        """How the items with two ratings or more fall into threads."""

    def shared_cells(self, first: str, second: str) -> Sequence[int]:
        """Each item's place in a pair's confusion matrix, in the order they came to share it."""

    def shared_items(self, first: str, second: str, cell: int) -> Sequence[str]:
        """The items at one such place, in that order."""


class _ListedRatings:
    def __init__(
        self,
        ratings: Sequence[Rating],
        labels: Sequence[str],
        threads: Mapping[str, str],
        rounds: tuple[str, ...],
    ) -> None:
        self._threads, self.has_threads = threads, bool(threads)
        self.rounds = rounds
        self.labels = list(dict.fromkeys([*labels, *sorted({row.label for row in ratings})]))
        places = {label: place for place, label in enumerate(self.labels)}
        self._given: defaultdict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
        for moment, (item, annotator, label) in enumerate(ratings):
            self._given[annotator][item] = moment, places[label]

    def patterns(self) -> Iterable[tuple[Pattern, int]]:
        return Counter(pattern for _, pattern in self._by_item()).items()

    def threads(self) -> AlikeThreads[Pattern]:
        held: defaultdict[object, Counter[Pattern]] = defaultdict(Counter)
        for item, pattern in self._by_item():
            if len(pattern) > 1:
                held[self._threads.get(item) or (item,)][pattern] += 1
        return Counter(frozenset(patterns.items()) for patterns in held.values()).items()

    def _by_item(self) -> Iterator[tuple[str, Pattern]]:
        by_item = defaultdict(list)
        for annotator, given in self._given.items():
            for item, (_, label) in given.items():
                by_item[item].append((annotator, label))
        return ((item, tuple(pattern)) for item, pattern in by_item.items())

    def shared_cells(self, first: str, second: str) -> Sequence[int]:
        return [cell for _, _, cell in self._shared(first, second)]

    def shared_items(self, first: str, second: str, cell: int) -> Sequence[str]:
        return [item for _, item, place in self._shared(first, second) if place == cell]

    def _shared(self, first: str, second: str) -> list[tuple[int, str, int]]:
        a, b, size = self._given[first], self._given[second], len(self.labels)
        return sorted(
            (max(a[item][0], b[item][0]), item, a[item][1] * size + b[item][1])
            for item in a.keys() & b.keys()
        )


class _ThreadsOfFigures:
    """A table's threads, as each figure numbers the patterns. They are read on first use."""

    def __init__(self, ratings: Ratings, names: Sequence[str]) -> None:
        self._ratings, self._names = ratings, {name: place for place, name in enumerate(names)}

    def of_team(self, patterns: Sequence[tuple[int, ...]]) -> _GetThreads:
        """For a figure that has these patterns, each as its sorted labels."""

        def renumbered() -> Threads:
            (threads, given), numbers = self._table, {p: n for n, p in enumerate(patterns)}
            rows = (tuple(row[row >= 0].tolist()) for row in np.sort(given))
            return threads.renumbered(np.array([numbers.get(labels, -1) for labels in rows]))

        return cache(renumbered) if self._ratings.has_threads else None

    def of_pair(self, first: str, second: str, cells: Sequence[int]) -> _GetThreads:
        """For a pair that has these cells, in order."""

        def renumbered() -> Threads:
            threads, given = self._table
            a, b = (given[:, self._names[name]].astype(np.int64) for name in (first, second))
            numbers = np.searchsorted(cells, a * len(self._ratings.labels) + b)
            return threads.renumbered(np.where((a >= 0) & (b >= 0), numbers, -1))

        return renumbered if self._ratings.has_threads else None  # all pairs' would fill the memory

    @cached_property
    def _table(self) -> tuple[Threads, NDArray[np.int32]]:
        """With each pattern's label from each annotator, or -1."""
        threads, patterns = Threads.of(self._ratings.threads())
        given = np.full((len(patterns), len(self._names)), -1, np.int32)
        for row, pattern in zip(given, patterns, strict=True):
            for name, label in pattern:
                row[self._names[name]] = label
        return threads, given


def listed(
    ratings: Iterable[Rating],
    labels: Sequence[str] = (),
    threads: Mapping[str, str] | None = None,
    rounds: tuple[str, ...] = (),
) -> Ratings:
    """A table in memory. The first arguments are those of `measure`."""
    return _ListedRatings(list(ratings), labels, threads or {}, rounds)


def measure(
    ratings: Iterable[Rating], labels: Sequence[str] = (), threads: Mapping[str, str] | None = None
) -> Agreement:
    """Agreement on ratings that come in the order they were given. `labels` orders the labels.

    `threads` has the items' threads, of which an item that it lacks is one by itself.
    """
    return measure_table(listed(ratings, labels, threads))


def measure_table(ratings: Ratings) -> Agreement:
    """Agreement on a table of ratings, which the report reads again for histories and cells."""
    labels, size = ratings.labels, len(ratings.labels)
    patterns = list(ratings.patterns())
    used = sorted({rating for pattern, _ in patterns for rating in pattern})
    places = {rating: place for place, rating in enumerate(used)}
    together = np.zeros((len(used), len(used)), np.intp)  # the items that have both of two ratings
    alike: Counter[tuple[int, ...]] = Counter()
    for pattern, items in patterns:
        codes = np.array([places[rating] for rating in pattern])
        together[codes[:, None], codes] += items
        alike[tuple(sorted(label for _, label in pattern))] += items
    by_name: defaultdict[str, dict[int, int]] = defaultdict(dict)
    given: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(size))
    for (name, label), place in places.items():
        by_name[name][label], given[name][label] = place, together[place, place]
    threads = _ThreadsOfFigures(ratings, list(by_name))

    def pair(first: str, second: str) -> Pair:
        cells = {
            a * size + b: int(together[row, column])
            for a, row in by_name[first].items()
            for b, column in by_name[second].items()
            if together[row, column]
        }
        own = threads.of_pair(first, second, list(cells))
        return _pair(ratings, first, second, cells, given[first] + given[second], own)

    # Sorted, so that the bootstrap does not depend on the order of the items.
    shared = sorted((len(pattern), pattern) for pattern in alike if len(pattern) > 1)
    counts = np.array([np.bincount(pattern, minlength=size) for _, pattern in shared], np.float64)
    counts = counts.reshape(len(shared), size)
    weights = np.array([alike[pattern] for _, pattern in shared], np.float64)
    singles = np.array([alike[label,] for label in range(size)], np.float64)
    raters = counts.sum(axis=1)
    by_all = raters == len(by_name)
    of_shared = threads.of_team([pattern for _, pattern in shared])
    complete = [pattern for length, pattern in shared if length == len(by_name)]
    return Agreement(
        annotators=list(by_name),
        labels=labels,
        pairs=[pair(*names) for names in combinations(by_name, 2)],
        fleiss_kappa=_estimate(
            coefficients.fleiss_kappa(counts[by_all]),
            weights[by_all],
            threads.of_team(complete),
            "no item has been labelled by every annotator" if shared else _NO_OVERLAP,
            _ONE_LABEL_BY_ALL,
        ),
        krippendorff_alpha=_estimate(coefficients.krippendorff_alpha(counts), weights, of_shared),
        gwet_ac1=_gwet_ac1(counts, weights, singles, of_shared),
        raw_agreement=_estimate(coefficients.raw_agreement(counts), weights, of_shared),
        by_label=[
            _by_label(name, counts[:, place], raters, weights, of_shared)
            for place, name in enumerate(labels)
        ],
        rounds=ratings.rounds if any(ratings.rounds) else (),
    )


def _pair(
    ratings: Ratings,
    first: str,
    second: str,
    cells: dict[int, int],
    given: Floats,
    threads: _GetThreads,
) -> Pair:
    """`cells` counts the items at each place of their matrix, and `given` all of their labels."""
    labels, size = ratings.labels, len(ratings.labels)
    named = {(labels[cell // size], labels[cell % size]): cell for cell in cells}
    a, b = (np.eye(size)[side] for side in np.divmod(np.array(list(cells), np.intp), size))
    weights = np.array(list(cells.values()), np.float64)
    kappa = coefficients.cohen_kappa(a, b)

    def history() -> list[tuple[int, float]]:
        order = np.searchsorted(list(cells), ratings.shared_cells(first, second))
        ends = np.unique(np.linspace(1, len(order), _HISTORY_POINTS).round().astype(np.intp))
        steps = np.searchsorted(ends, np.arange(len(order)), side="right") * len(cells) + order
        gained = np.bincount(steps, minlength=len(ends) * len(cells)).reshape(len(ends), -1)
        so_far = kappa(gained.cumsum(axis=0, dtype=np.float64) @ kappa.terms)
        defined = ~np.isnan(so_far)
        return list(zip(ends[defined].tolist(), so_far[defined].tolist(), strict=True))

    return Pair(
        first,
        second,
        cohen_kappa=_estimate(kappa, weights, threads, _NOTHING_SHARED),
        raw_agreement=_estimate(
            coefficients.raw_agreement(a + b), weights, threads, _NOTHING_SHARED
        ),
        gwet_ac1=_gwet_ac1(a + b, weights, given - weights @ (a + b), threads, _NOTHING_SHARED),
        counts=dict(zip(named, cells.values(), strict=True)),
        cells=_Cells(named, partial(ratings.shared_items, first, second)),
        history=history if cells else [],
    )


class _Cells(Mapping[Cell, Sequence[str]]):
    """A cell's items are gathered only when someone asks for them. A pickle is a plain dict."""

    def __init__(self, places: Mapping[Cell, int], gather: Callable[[int], Sequence[str]]) -> None:
        self._places, self._gather = places, cache(gather)

    def __getitem__(self, cell: Cell) -> Sequence[str]:
        return self._gather(self._places[cell])

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return dict, (list(self.items()),)


def _gwet_ac1(
    counts: Floats,
    weights: Floats,
    singles: Floats,
    threads: _GetThreads,
    if_empty: str = _NO_OVERLAP,
) -> Estimate:
    """`singles` counts the items with one label. They are in no thread, and not in `n`."""
    used = np.flatnonzero(singles)
    ac1 = coefficients.gwet_ac1(np.concatenate([counts, np.eye(len(singles))[used]]))
    return _estimate(ac1, np.append(weights, singles[used]), threads, if_empty, n=weights.sum())


def _by_label(
    label: str, chose: Floats, raters: Floats, weights: Floats, threads: _GetThreads
) -> LabelAgreement:
    given = int(weights @ chose)
    alpha = coefficients.krippendorff_alpha(np.stack([chose, raters - chose], axis=1))
    unused = "it was not used on a shared item"
    estimate = _estimate(alpha, weights, threads, unused, _ONE_LABEL if given else unused)
    if not given:
        return LabelAgreement(label, 0, None, estimate)
    specific = (weights @ (chose * (chose - 1))) / (weights @ (chose * (raters - 1)))
    return LabelAgreement(label, given, float(specific), estimate)


def _estimate(
    coefficient: Coefficient,
    weights: Floats,
    threads: _GetThreads,
    if_empty: str = _NO_OVERLAP,
    if_undefined: str = _ONE_LABEL,
    n: float | None = None,
) -> Estimate:
    n = int(weights.sum() if n is None else n)
    if not n:
        return Estimate(0, reason=if_empty, threads=0 if threads else None)
    count = (lambda: threads().count) if threads else None
    value = float(coefficient(weights[None] @ coefficient.terms)[0])
    if np.isnan(value):
        return Estimate(n, reason=if_undefined, threads=count)

    def interval() -> Interval | None:
        if threads:
            return by_threads(coefficient, weights, threads())
        return by_items(coefficient, weights) if n > 1 else None

    return Estimate(n, tidy(value), interval, threads=count)
