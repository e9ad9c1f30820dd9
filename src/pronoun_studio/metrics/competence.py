"""Each annotator's competence, estimated without gold by the model of Dawid and Skene (1979).

In that model an item has an unknown true label, and an annotator has a confusion matrix: how
likely they are to give each label for each true one. Competence is Cohen's kappa between the
annotator and the true labels, so that guessing and always giving the commonest label both score 0.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import comb
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from pronoun_studio.metrics.coefficients import Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Patterns = Iterable[tuple[Sequence[tuple[str, int]], int]]
"""Each set of (annotator, label) that an item has, and how many items have it."""

LEAST_GAP = 0.1
"""With thousands of items any gap is significant, but one below this does not matter."""
_FALSE_ALARMS = 0.05
_MOST_ITERATIONS, _TOLERANCE = 500, 1e-7
_BURN_IN, _DRAWS = 100, 500
_SAMPLED_ITEMS = 2000
_MOST_LABELS = 100  # a confusion matrix grows with their square

_ONE_LABEL = "only one label was used on their shared items"
_TOO_MANY = f"there are more than {_MOST_LABELS} different labels"


@dataclass(frozen=True)
class Competence:
    """An estimate from 0 to 1 with its 95% interval, or the reason that there is none."""

    items: int
    """How many of their items someone else labelled too."""
    value: float | None = None
    interval: tuple[float, float] | None = None
    stands_out: bool = False
    """Whether it is below the colleagues' median by more than chance explains."""
    partner: str | None = None
    """Set for two who share items only with each other. Nothing tells which of them errs."""
    reason: str | None = None


UNSHARED = Competence(0, reason="none of their independent labels is of a shared item")


class Votes:
    """The patterns of the shared items, as a matrix with a column for each annotator and label."""

    def __init__(self, patterns: Patterns) -> None:
        from scipy.sparse import csr_array  # slow to import

        alike: Counter[tuple[tuple[str, int], ...]] = Counter()
        self.soloists: set[str] = set()
        for pattern, items in patterns:
            if len(pattern) > 1:
                alike[tuple(sorted(pattern))] += items
            else:
                self.soloists.add(pattern[0][0])
        used = {rating for pattern in alike for rating in pattern}
        self.names = sorted({name for name, _ in used})
        labels = sorted({label for _, label in used})
        self.size = size = len(labels)
        places = {(n, k): self.names.index(n) * size + labels.index(k) for n, k in used}
        rows = sorted(alike)  # so that nothing depends on the order of the items
        columns = np.array([places[rating] for row in rows for rating in row], np.intp)
        starts, ones = np.cumsum([0, *map(len, rows)]), np.ones(len(columns))
        self.given = csr_array((ones, columns, starts), (len(rows), len(self.names) * size))
        self.raters = csr_array((ones, columns // size, starts), (len(rows), len(self.names)))
        self.weights = np.array([alike[row] for row in rows], np.int64)


def estimate(patterns: Patterns) -> dict[str, Competence]:
    """Each annotator's competence, from the items that they share with others."""
    votes = Votes(patterns)
    return dict.fromkeys(sorted(votes.soloists), UNSHARED) | _estimate(votes)


def _estimate(votes: Votes) -> dict[str, Competence]:
    names, items = votes.names, (votes.weights @ votes.raters).astype(int).tolist()
    if not 1 < votes.size <= _MOST_LABELS:
        reason = _TOO_MANY if votes.size > 1 else _ONE_LABEL
        return {name: Competence(n, reason=reason) for name, n in zip(names, items, strict=True)}
    counts = fit(votes)
    values, draws = kappa(counts), _draws(votes, counts)
    seen = (votes.raters.T @ votes.given).toarray().reshape(len(names), len(names), -1) > 0
    # seen is [annotator, colleague, label]: whether the colleague gave it to an item of theirs.
    is_varied, meets = seen.any(axis=1).sum(axis=1) > 1, seen.any(axis=2)
    threshold = NormalDist().inv_cdf(1 - _FALSE_ALARMS / len(names))

    def competence(who: int) -> Competence:
        if not is_varied[who]:
            return Competence(items[who], reason=_ONE_LABEL)
        # Their colleagues, and those colleagues' own.
        circle = np.flatnonzero(meets[meets[who]].any(axis=0))
        if len(circle) == 2:  # only the product of their two figures can be known
            value, low = values[circle].mean(), np.percentile(draws[:, circle].prod(axis=1), 2.5)
            partner = names[circle.sum() - who]
            return Competence(items[who], *_tidy(value, low, 1), partner=partner)
        others = np.flatnonzero(is_varied & (np.arange(len(names)) != who))
        gaps = np.median(draws[:, others if others.size else [who]], axis=1) - draws[:, who]
        stands_out = gaps.mean() > max(threshold * gaps.std(), LEAST_GAP)
        low, high = np.percentile(draws[:, who], [2.5, 97.5])
        return Competence(items[who], *_tidy(values[who], low, high), bool(stands_out))

    return {name: competence(who) for who, name in enumerate(names)}


def miss_too_many(scores: Mapping[str, tuple[int, int]]) -> set[str]:
    """Who misses more checks than the rest, by Fisher's exact test. A score is (missed, given)."""
    all_missed, all_given = (sum(score[part] for score in scores.values()) for part in (0, 1))

    def is_unlikely(missed: int, given: int) -> bool:
        rest = all_given - given
        if not (given and rest) or missed / given - (all_missed - missed) / rest < LEAST_GAP:
            return False
        as_many = range(missed, min(given, all_missed) + 1)
        ways = sum(comb(given, own) * comb(rest, all_missed - own) for own in as_many)
        return ways / comb(all_given, all_missed) < _FALSE_ALARMS / len(scores)

    return {name for name, score in scores.items() if is_unlikely(*score)}


def fit(votes: Votes, smoothing: float = 1) -> Floats:
    """The expected counts [annotator, given, true], by EM from each item's shares of the votes."""
    truth = votes.given @ np.tile(np.eye(votes.size), (len(votes.names), 1))
    truth /= truth.sum(axis=1, keepdims=True)
    prior = smoothing * _prior(votes.size) + 1e-10
    for _ in range(_MOST_ITERATIONS):
        counts = (votes.given.T @ (truth * votes.weights[:, None])).reshape(-1, *prior.shape)
        before, truth = truth, _truth(votes.given, votes.weights @ truth, counts + prior)
        if abs(truth - before).max() < _TOLERANCE:
            break
    return counts  # type: ignore[no-any-return]


def kappa(counts: Floats) -> Floats:
    """Cohen's kappa of each matrix in the last two axes, or 0 where it is less."""
    joint = counts / counts.sum(axis=(-2, -1), keepdims=True)
    chance = (joint.sum(axis=-1) * joint.sum(axis=-2)).sum(axis=-1)
    beyond = np.trace(joint, axis1=-2, axis2=-1) - chance
    return np.clip(beyond / np.maximum(1 - chance, 1e-12), 0, 1)  # type: ignore[no-any-return]


def _prior(size: int) -> Floats:
    """Two made-up items for each true label: one labelled rightly, and one at random."""
    return np.eye(size) + 1 / size


def _truth(given: "csr_array", shares: Floats, confusion: Floats) -> Floats:
    """How likely each true label is for each pattern. Neither argument need add up to 1."""
    confusion = np.log(confusion / confusion.sum(axis=1, keepdims=True) + 1e-300)
    logs = given @ confusion.reshape(-1, len(shares)) + np.log(shares + 1e-300)
    odds: Floats = np.exp(logs - logs.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]


def _draws(votes: Votes, counts: Floats) -> Floats:
    """Competences [draw, annotator] from the posterior, by Gibbs sampling with a fixed seed.

    A bootstrap would refit the model each time, and would not show what the overlap leaves open.
    Only about `_SAMPLED_ITEMS` of each annotator's items take part, which bounds the time.
    """
    random, prior = np.random.default_rng(0), _prior(votes.size)
    wanted = np.minimum(_SAMPLED_ITEMS / (votes.weights @ votes.raters), 1)
    chances = np.maximum.reduceat(wanted[votes.raters.indices], votes.raters.indptr[:-1])
    weights = random.binomial(votes.weights, chances)
    given, weights = votes.given[weights > 0], weights[weights > 0]
    by_column, shares, confusion, draws = given.T, counts.sum(axis=(0, 1)), counts + prior, []
    for _ in range(_BURN_IN + _DRAWS):
        truth = random.multinomial(weights, _truth(given, shares, confusion))
        shares = random.standard_gamma(truth.sum(axis=0) + 1 / votes.size)
        confusion = random.standard_gamma((by_column @ truth).reshape(counts.shape) + prior)
        draws.append(kappa(confusion / confusion.sum(axis=1, keepdims=True) * shares))
    return np.array(draws[_BURN_IN:])


def _tidy(value: float, low: float, high: float) -> tuple[float, tuple[float, float]]:
    """The value, and an interval that holds it. The prior keeps the draws from 0 and 1."""
    value, low, high = (round(float(number), 6) for number in (value, low, high))
    return value, (min(low, value), max(high, value))
