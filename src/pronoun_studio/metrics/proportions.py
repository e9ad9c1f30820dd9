"""Shares with intervals, and exact tests of their differences. SciPy loads on first use."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Self

_Z = 1.959963984540054


@dataclass(frozen=True, slots=True)
class Share:
    """So many right answers out of a total. Shares add."""

    right: int = 0
    total: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> Self:
        """Count the outcomes that are True."""
        listed = list(outcomes)
        return cls(sum(listed), len(listed))

    def __add__(self, other: Self) -> "Share":
        return Share(self.right + other.right, self.total + other.total)

    @property
    def rate(self) -> float | None:
        """The share that is right, or None of nothing."""
        return self.right / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval for the rate, or None of nothing."""
        return wilson(self.right, self.total) if self.total else None

    @property
    def estimate(self) -> tuple[float | None, ...]:
        """The rate, and the two ends of its interval."""
        return self.rate, *(self.interval or (None, None))

    def as_dict(self) -> dict[str, object]:
        """The counts, the rate and its interval, for JSON."""
        return asdict(self) | {"rate": self.rate, "interval": self.interval}


@dataclass(frozen=True, slots=True)
class Paired:
    """The same items under two conditions, by which conditions got them right."""

    both: int = 0
    only_first: int = 0
    only_second: int = 0
    neither: int = 0

    @classmethod
    def of(cls, outcomes: Iterable[tuple[bool, bool]]) -> Self:
        """Count items, each given as (right under the first, right under the second)."""
        listed = list(outcomes)
        kinds = ((True, True), (True, False), (False, True), (False, False))
        return cls(*map(listed.count, kinds))

    @property
    def total(self) -> int:
        """The number of items."""
        return self.both + self.only_first + self.only_second + self.neither

    @property
    def first(self) -> Share:
        """The share that is right under the first condition."""
        return Share(self.both + self.only_first, self.total)

    @property
    def second(self) -> Share:
        """The share that is right under the second condition."""
        return Share(self.both + self.only_second, self.total)

    @property
    def gap(self) -> float | None:
        """The first's rate less the second's."""
        return (self.only_first - self.only_second) / self.total if self.total else None

    @property
    def p_value(self) -> float | None:
        """The two-sided p-value of the gap, by McNemar's exact test."""
        from scipy.special import bdtr

        fewer, more = sorted((self.only_first, self.only_second))
        return min(2 * float(bdtr(fewer, fewer + more, 0.5)), 1.0) if self.total else None


def wilson(right: float, total: float) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    centre = right + _Z**2 / 2
    reach = _Z * math.sqrt(right * (total - right) / total + _Z**2 / 4)
    low, high = ((centre + side) / (total + _Z**2) for side in (-reach, reach))
    return max(low, 0), min(high, 1)


def fisher(first: Share, second: Share) -> float | None:
    """The two-sided p-value of two independent shares."""
    from scipy.stats import fisher_exact

    if not (first.total and second.total):
        return None
    table = [[share.right, share.total - share.right] for share in (first, second)]
    return float(fisher_exact(table).pvalue)


def sign_flip(gains: Sequence[int]) -> float:
    """The exact two-sided p-value of a sum of paired differences, each as likely to be negated."""
    import numpy as np
    from scipy.stats import binom

    chances = np.ones(1)  # of each sum of the differences that come out positive
    for size, count in Counter(map(abs, filter(None, gains))).items():
        own = np.zeros(size * count + 1)
        own[::size] = binom.pmf(range(count + 1), count, 0.5)
        chances = np.convolve(chances, own)
    lesser = (sum(map(abs, gains)) - abs(sum(gains))) // 2
    return min(2 * float(chances[: lesser + 1].sum()), 1.0)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjust p-values for testing them all, by Holm's method. A None stays None."""
    ranked = sorted((p, at) for at, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, at) in enumerate(ranked):
        adjusted[at] = highest = max(highest, min(p * (len(ranked) - rank), 1.0))
    return adjusted
