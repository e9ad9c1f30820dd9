"""Rates per word, with 95% intervals that allow for threads, sampling and labelled shares.

docs/evidence.md has the method, and tests/coverage_of_rates.py checks it by simulation.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from pronoun_studio.metrics.proportions import Share

_TAIL = 0.025
_ENOUGH_POSTS, _MOST_DOUBT = 100, 10
"""A group of fewer counted posts has no estimate if one bound is that many times the other."""


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


class WordsRead(NamedTuple):
    """The words of some counted posts in one group."""

    group: str
    words: float
    variance: float
    """Of `words`, which is 0 if every post was counted."""
    estimated: float
    """How many of the `words` were not counted, but stood for."""
    posts: int
    """How many were counted."""

    def plus(self, other: "WordsRead") -> "WordsRead":
        """The two together."""
        return WordsRead(
            min(self.group, other.group),
            self.words + other.words,
            self.variance + other.variance,
            self.estimated + other.estimated,
            self.posts + other.posts,
        )


class Find(Protocol):
    """A match that stands for `weight` finds."""

    @property
    def type(self) -> str:
        """Its token type."""

    @property
    def thread(self) -> str:
        """What tells its thread from the others."""

    @property
    def weight(self) -> float:
        """1, unless the matches are a sample."""


def count_words(groups: Mapping[str, WordsRead]) -> dict[str, Estimate]:
    """The words of each group, but for those of which a sample has too few posts to tell."""
    estimated = sum(read.estimated for read in groups.values())
    # What a sampled post stands for, on average. Any group may have missed one by chance.
    usual = estimated and sum(read.variance for read in groups.values()) / estimated
    counts = {key: _gamma(read.words, read.variance, usual) for key, read in groups.items()}
    return {
        key: words
        for key, words in counts.items()
        if words.value > 0
        and (groups[key].posts >= _ENOUGH_POSTS or words.high <= _MOST_DOUBT * words.low)
    }


def usual_thread(finds: Iterable[Find]) -> float:
    """How many finds share the thread of a find, on average."""
    sizes = _thread_sizes(finds).values()
    return sum(size**2 for size in sizes) / sum(sizes) if any(sizes) else 1


def count_matches(
    sure: Iterable[Find],
    doubtful: Sequence[Find],
    usual: float,
    own: Mapping[str, Share],
    overall: Mapping[str, Share],
) -> Estimate:
    """How many occurrences a group's finds stand for. `usual` is from `usual_thread`.

    The `doubtful` ones count at a labelled share. A capped queue takes each type at another rate,
    so each has its `own` share in the group. With no label there, it borrows the `overall` one, and
    the interval allows for any share.
    """
    taken = {
        type: (own.get(type) or overall.get(type) or sum(overall.values(), Share())).rate or 0
        for type in {find.type for find in doubtful}
    }
    sizes, spreads = _thread_sizes(sure), defaultdict[str, float](float)
    unlabelled = defaultdict[str, float](float)
    for find in doubtful:
        share = taken[find.type]
        sizes[find.thread] += find.weight * share
        # As if a thread's unlabelled matches all went one way.
        spreads[find.thread] += find.weight * math.sqrt(share * (1 - share))
        unlabelled[find.type] += find.weight
    variance = sum(size**2 for size in (*sizes.values(), *spreads.values()))
    value, low, high = _gamma(sum(sizes.values()), variance, max([usual, *sizes.values()]))
    fewer = more = 0.0
    for type, size in unlabelled.items():
        least, most = own.get(type, Share()).interval or (0, 1)
        fewer = math.hypot(fewer, size * (taken[type] - least))
        more = math.hypot(more, size * (most - taken[type]))
    low = value / _together(_ratio(value, low), _ratio(value, value - fewer))
    return Estimate(value, low, value + math.hypot(high - value, more))


def _thread_sizes(finds: Iterable[Find]) -> dict[str, float]:
    sizes = defaultdict[str, float](float)
    for find in finds:
        sizes[find.thread] += find.weight
    return sizes


def _gamma(total: float, variance: float, unseen: float) -> Estimate:
    """Fay and Feuer's gamma interval for a sum of independent events of several sizes.

    `unseen` is the size of one more event, which chance may have kept out. Where every event has
    the size 1, this is the exact interval of a Poisson count.
    """
    from scipy.special import gammaincinv  # slow to import

    def quantile(mean: float, variance: float, share: float) -> float:
        if not (mean and variance):
            return mean
        return float(gammaincinv(mean**2 / variance, share)) * variance / mean

    high = quantile(total + unseen, variance + unseen**2, 1 - _TAIL)
    return Estimate(total, quantile(total, variance, _TAIL), high)


def per_million(count: Estimate, words: Estimate) -> Estimate:
    """A count's rate in a million words. The two intervals are joined on the log scale."""
    rate = 1e6 * count.value / words.value
    fewer_words, more_words = _ratio(words.value, words.low), _ratio(words.high, words.value)
    if not rate:
        return Estimate(0.0, 0.0, 1e6 * count.high / words.value * fewer_words)
    low = rate / _together(_ratio(count.value, count.low), more_words)
    return Estimate(rate, low, rate * _together(_ratio(count.high, count.value), fewer_words))


def _ratio(larger: float, smaller: float) -> float:
    return larger / smaller if smaller > 0 else math.inf


def _together(*ratios: float) -> float:
    """How far a figure may be out, given how far each of some independent factors may be."""
    return math.exp(math.hypot(*map(math.log, ratios)))


def log_dice(together: int, first: int, second: int) -> float:
    """Rychlý's logDice of two words, from their frequencies together and in all. At most 14."""
    return 14 + math.log2(2 * together / (first + second))
