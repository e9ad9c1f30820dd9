"""Works out the agreement report from ratings: who gave which label to which item."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import combinations
from typing import Protocol

import numpy as np

from pronoun_studio.domain.labels import Rating
from pronoun_studio.metrics import coefficients
from pronoun_studio.metrics.agreement import (
    RESAMPLES,
    Agreement,
    Cell,
    Estimate,
    LabelAgreement,
    Pair,
)
from pronoun_studio.metrics.coefficients import Floats

_HISTORY_POINTS = 200
_NO_OVERLAP = "no item has been labelled by two annotators"
_NOTHING_SHARED = "they have labelled no item in common"
_ONE_LABEL = "only one label was used, so chance alone explains the agreement"
_ONE_LABEL_BY_ALL = "the items that everyone labelled have only one label"

_Coefficient = Callable[[Floats], Floats]
"""From how many items show each pattern, a value for each resample."""


class Ratings(Protocol):
    """A table of ratings, in memory or in a database. A label is its place in `labels`."""

    labels: list[str]

    def patterns(self) -> Iterable[tuple[Sequence[tuple[str, int]], int]]:
        """Each set of (annotator, label) that an item has, and how many items have it."""

    def shared_cells(self, first: str, second: str) -> Sequence[int]:
        """Each item's place in a pair's confusion matrix, in the order they came to share it."""

    def shared_items(self, first: str, second: str, cell: int) -> Sequence[str]:
        """The items at one such place, in that order."""


class _ListedRatings:
    def __init__(self, ratings: Sequence[Rating], labels: Sequence[str]) -> None:
        self.labels = list(dict.fromkeys([*labels, *sorted({row.label for row in ratings})]))
        places = {label: place for place, label in enumerate(self.labels)}
        self._given: defaultdict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
        for moment, (item, annotator, label) in enumerate(ratings):
            self._given[annotator][item] = moment, places[label]

    def patterns(self) -> Iterable[tuple[Sequence[tuple[str, int]], int]]:
        by_item = defaultdict(list)
        for annotator, given in self._given.items():
            for item, (_, label) in given.items():
                by_item[item].append((annotator, label))
        return Counter(map(tuple, by_item.values())).items()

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


def measure(ratings: Iterable[Rating], labels: Sequence[str] = ()) -> Agreement:
    """Agreement on ratings that come in the order they were given. `labels` orders the labels."""
    return measure_table(_ListedRatings(list(ratings), labels))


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

    def pair(first: str, second: str) -> Pair:
        cells = {
            a * size + b: int(together[row, column])
            for a, row in by_name[first].items()
            for b, column in by_name[second].items()
            if together[row, column]
        }
        return _pair(ratings, first, second, cells, given[first] + given[second])

    # Sorted, so that the bootstrap does not depend on the order of the items.
    shared = sorted((len(pattern), pattern) for pattern in alike if len(pattern) > 1)
    counts = np.array([np.bincount(pattern, minlength=size) for _, pattern in shared], np.float64)
    counts = counts.reshape(len(shared), size)
    weights = np.array([alike[pattern] for _, pattern in shared], np.float64)
    singles = np.array([alike[label,] for label in range(size)], np.float64)
    raters = counts.sum(axis=1)
    by_all = raters == len(by_name)
    fleiss = partial(coefficients.fleiss_kappa, counts[by_all])
    no_complete = "no item has been labelled by every annotator" if shared else _NO_OVERLAP
    return Agreement(
        annotators=list(by_name),
        labels=labels,
        pairs=[pair(*names) for names in combinations(by_name, 2)],
        fleiss_kappa=_estimate(fleiss, weights[by_all], no_complete, _ONE_LABEL_BY_ALL),
        krippendorff_alpha=_estimate(partial(coefficients.krippendorff_alpha, counts), weights),
        gwet_ac1=_gwet_ac1(counts, weights, singles),
        raw_agreement=_estimate(partial(coefficients.raw_agreement, counts), weights),
        by_label=[_by_label(name, counts[:, i], raters, weights) for i, name in enumerate(labels)],
    )


def _pair(ratings: Ratings, first: str, second: str, cells: dict[int, int], given: Floats) -> Pair:
    """`cells` counts the items at each place of their matrix, and `given` all of their labels."""
    labels, size = ratings.labels, len(ratings.labels)
    named = {(labels[cell // size], labels[cell % size]): cell for cell in cells}
    a, b = (np.eye(size)[side] for side in np.divmod(np.array(list(cells), np.intp), size))
    weights = np.array(list(cells.values()), np.float64)
    kappa, raw = partial(coefficients.cohen_kappa, a, b), partial(coefficients.raw_agreement, a + b)

    def history() -> list[tuple[int, float]]:
        order = np.searchsorted(list(cells), ratings.shared_cells(first, second))
        ends = np.unique(np.linspace(1, len(order), _HISTORY_POINTS).round().astype(np.intp))
        steps = np.searchsorted(ends, np.arange(len(order)), side="right") * len(cells) + order
        gained = np.bincount(steps, minlength=len(ends) * len(cells)).reshape(len(ends), -1)
        so_far = kappa(gained.cumsum(axis=0, dtype=np.float64))
        defined = ~np.isnan(so_far)
        return list(zip(ends[defined].tolist(), so_far[defined].tolist(), strict=True))

    return Pair(
        first,
        second,
        cohen_kappa=_estimate(kappa, weights, _NOTHING_SHARED),
        raw_agreement=_estimate(raw, weights, _NOTHING_SHARED),
        gwet_ac1=_gwet_ac1(a + b, weights, given - weights @ (a + b), _NOTHING_SHARED),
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
    counts: Floats, weights: Floats, singles: Floats, if_empty: str = _NO_OVERLAP
) -> Estimate:
    """`singles` counts the items with one label. They are resampled too, but are not in `n`."""
    used = np.flatnonzero(singles)
    ac1 = partial(coefficients.gwet_ac1, np.concatenate([counts, np.eye(len(singles))[used]]))
    return _estimate(ac1, np.append(weights, singles[used]), if_empty, n=int(weights.sum()))


def _by_label(label: str, chose: Floats, raters: Floats, weights: Floats) -> LabelAgreement:
    given = int(weights @ chose)
    if not given:
        unused = Estimate(int(weights.sum()), reason="it was not used on a shared item")
        return LabelAgreement(label, 0, None, unused)
    specific = (weights @ (chose * (chose - 1))) / (weights @ (chose * (raters - 1)))
    binary = np.stack([chose, raters - chose], axis=1)
    alpha = _estimate(partial(coefficients.krippendorff_alpha, binary), weights)
    return LabelAgreement(label, given, float(specific), alpha)


def _estimate(
    coefficient: _Coefficient,
    weights: Floats,
    if_empty: str = _NO_OVERLAP,
    if_undefined: str = _ONE_LABEL,
    n: int | None = None,
) -> Estimate:
    n = int(weights.sum()) if n is None else n
    if not n:
        return Estimate(0, reason=if_empty)
    value = float(coefficient(weights[None])[0])
    if np.isnan(value):
        return Estimate(n, reason=if_undefined)
    return Estimate(n, _tidy(value), partial(_interval, coefficient, weights) if n > 1 else None)


def _interval(coefficient: _Coefficient, weights: Floats) -> tuple[float, float] | None:
    values = coefficient(_resampled(tuple(weights)))
    if not (values := values[~np.isnan(values)]).size:
        return None
    low, high = np.percentile(values, [2.5, 97.5])
    return _tidy(low), _tidy(high)


@lru_cache(maxsize=2)  # several coefficients share their weights
def _resampled(weights: tuple[float, ...]) -> Floats:
    """Drawing n items with replacement is a multinomial draw over their patterns."""
    n = int(sum(weights))
    return np.random.default_rng(0).multinomial(n, np.divide(weights, n), RESAMPLES).astype(float)


def _tidy(value: float) -> float:
    """Drop rounding dust, so that zero is 0.0 and not -2e-16."""
    return round(float(value), 12) + 0.0
