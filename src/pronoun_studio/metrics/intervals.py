"""95% intervals, by resampling threads or items. `benchmarks/intervals.py` measures their coverage.

Threads get a jackknife. With few or unequal threads a percentile bootstrap is too narrow.
"""

import math
from array import array
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.metrics.agreement import RESAMPLES, Interval
from pronoun_studio.metrics.coefficients import Coefficient, Floats

K = TypeVar("K", bound=Hashable)
Ints = NDArray[np.int64]
AlikeThreads = Iterable[tuple[Iterable[tuple[K, int]], int]]
"""What a thread holds, as (pattern, items), and how many threads hold just that."""

_FEWEST_THREADS = 3
_TAIL = 0.025
_FLOATS_AT_ONCE = 1_000_000


class Threads:
    """How many items of each pattern the threads hold. Alike threads are one *kind*."""

    def __init__(self, kinds: Ints, patterns: Ints, items: Ints, alike: Ints) -> None:
        """A thread of `kinds[i]` has `items[i]` of `patterns[i]`. `alike` counts each kind."""
        self._kinds, self._patterns, self._items, self._alike = kinds, patterns, items, alike
        self._sizes = np.bincount(kinds, items, len(alike))
        self.count = int(alike[self._sizes > 0].sum())

    @classmethod
    def of(cls, threads: AlikeThreads[K]) -> tuple[Self, list[K]]:
        """The threads, and their patterns in the order that numbers them."""
        numbers: dict[K, int] = {}
        held, alike = array("q"), array("q")
        for kind, (contents, count) in enumerate(threads):
            alike.append(count)
            for pattern, items in contents:
                held.extend((kind, numbers.setdefault(pattern, len(numbers)), items))
        kinds, patterns, sizes = np.asarray(held).reshape(-1, 3).T
        return cls(kinds, patterns, sizes, np.asarray(alike)), list(numbers)

    def renumbered(self, numbers: Ints) -> "Threads":
        """The same with each pattern's new number, less the patterns whose number is negative."""
        patterns = numbers[self._patterns]
        kept = patterns >= 0
        return Threads(self._kinds[kept], patterns[kept], self._items[kept], self._alike)

    def totals(self, patterns: int) -> Floats:
        """How many items each of so many patterns has."""
        items = self._items * self._alike[self._kinds]
        return np.bincount(self._patterns, items, patterns).astype(np.float64)

    @property
    def effective(self) -> float:
        """Kish's effective number of threads: as many of one size would tell as much."""
        return float((self._alike @ self._sizes) ** 2 / (self._alike @ self._sizes**2))

    def jackknife(
        self,
        statistic: Callable[[Floats], Floats],
        terms: Floats | None,
        sums: Floats,
        effective: float,
        lowest: float = -1,
    ) -> Interval | None:
        """The interval of a statistic of `sums` that lies between `lowest` and 1.

        `terms` has what an item of each pattern adds to them; with None they count the patterns.
        Each thread is left out in turn. Student's t, with one degree of freedom less than the
        `effective` threads, is applied on Fisher's z scale, where the statistic is less skewed.
        """
        from scipy.sparse import csr_array  # slow to import
        from scipy.special import stdtrit

        if effective < _FEWEST_THREADS:
            return None
        value = statistic(sums[None])[0]
        shape = len(self._alike), len(sums if terms is None else terms)
        held = csr_array((self._items, (self._kinds, self._patterns)), shape)
        used = np.flatnonzero(self._sizes)
        count = math.ceil(len(used) * len(sums) / _FLOATS_AT_ONCE)
        blocks = (held[rows] for rows in np.array_split(used, count))
        own = (block.toarray() if terms is None else block @ terms for block in blocks)
        without = np.concatenate([statistic(sums - part) for part in own])
        if np.isnan(without).any():
            return None
        squares = math.fsum(self._alike[used] * (without - value) ** 2)  # the same in any order
        half = (1 - lowest) / 2
        scaled = (value - lowest) / half - 1
        if abs(scaled) > 1 - 1e-12:
            return tidy(value), tidy(value)
        error = math.sqrt(squares * (1 - 1 / self.count)) / half / (1 - scaled**2)
        reach = stdtrit(effective - 1, 1 - _TAIL) * error
        low, high = lowest + half * (1 + np.tanh(math.atanh(scaled) + np.array([-reach, reach])))
        return tidy(low), tidy(high)


def by_threads(coefficient: Coefficient, weights: Floats, threads: Threads) -> Interval | None:
    """A coefficient's interval. `weights` counts the items of each pattern."""
    sums, effective = weights @ coefficient.terms, threads.effective
    interval = threads.jackknife(
        coefficient, coefficient.terms, sums, effective, coefficient.lowest
    )
    if interval != (1, 1):
        return interval
    # Resampling cannot show a disagreement that was never seen, so take its exact binomial bound.
    sums[1] = sums[0] * (1 - _TAIL ** (1 / effective))
    return tidy(max(coefficient(sums[None])[0], coefficient.lowest)), 1.0


def by_items(coefficient: Coefficient, weights: Floats) -> Interval | None:
    """A coefficient's percentile bootstrap interval, for items that are taken to be independent."""
    values = coefficient(_resampled(tuple(weights)) @ coefficient.terms)
    if not (values := values[~np.isnan(values)]).size:
        return None
    low, high = np.percentile(values, [100 * _TAIL, 100 * (1 - _TAIL)])
    return tidy(low), tidy(high)


@lru_cache(maxsize=2)  # several coefficients share their weights
def _resampled(weights: tuple[float, ...]) -> Floats:
    """Drawing n items with replacement is a multinomial draw over their patterns."""
    n = int(sum(weights))
    return np.random.default_rng(0).multinomial(n, np.divide(weights, n), RESAMPLES).astype(float)


def tidy(value: float) -> float:
    """Drop rounding dust, so that zero is 0.0 and not -2e-16."""
    return round(float(value), 12) + 0.0
