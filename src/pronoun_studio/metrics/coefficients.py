"""Agreement coefficients for nominal labels.

Items that were labelled alike are one *pattern*. A coefficient depends on the items only through a
few sums, so resampling costs the same for a hundred items as for a million.
An undefined value is NaN here; `reliability` turns it into None and a reason.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Coefficient:
    """One less the ratio of the observed disagreement to what chance would give."""

    terms: Floats
    """(patterns, sums): what an item adds to each sum. The first two are weight and discord."""
    by_chance: Callable[[Floats], Floats]
    """The disagreement that chance would give, from rows of the other sums."""
    lowest: float = -1

    def __call__(self, sums: Floats) -> Floats:
        """Its value for each row of sums."""
        return 1 - ratio(ratio(sums[:, 1], sums[:, 0]), self.by_chance(sums[:, 2:]))


def raw_agreement(counts: Floats) -> Coefficient:
    """The share of agreeing pairs in an item, averaged over the items that have a pair.

    counts: (patterns, labels), how many annotators chose each label.
    """
    return Coefficient(_terms(counts), lambda sums: np.ones(len(sums)), lowest=0)


def cohen_kappa(first: Floats, second: Floats) -> Coefficient:
    """Cohen's kappa. first, second: (patterns, labels), each annotator's label one-hot."""

    def by_chance(sums: Floats) -> Floats:
        own, other = map(_shares, np.hsplit(sums, 2))
        return np.asarray(1 - (own * other).sum(axis=1))

    return Coefficient(_terms(first + second, first, second), by_chance)


def fleiss_kappa(counts: Floats) -> Coefficient:
    """Fleiss's kappa, on items that all have the same number of labels."""
    return Coefficient(_terms(counts, counts), _differ)


def gwet_ac1(counts: Floats) -> Coefficient:
    """Gwet's AC1. Chance is spread over every label on offer, used or not.

    As Gwet defines it, items with one label count towards the labels' prevalence.
    """
    others = np.array([counts.shape[1] - 1.0])
    return Coefficient(_terms(counts, _shares(counts)), lambda s: 1 - ratio(_differ(s), others))


def krippendorff_alpha(counts: Floats) -> Coefficient:
    """Krippendorff's alpha for nominal labels, on items that have two labels or more."""

    def by_chance(sums: Floats) -> Floats:
        values = sums.sum(axis=1)
        return _differ(sums) * ratio(values, values - 1)

    by_label = _terms(counts) * counts.sum(axis=1, keepdims=True)
    return Coefficient(np.column_stack([by_label, counts]), by_chance)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """NaN where the bottom is zero."""
    return top / np.where(np.abs(bottom) < 1e-12, np.nan, bottom)


def _terms(counts: Floats, *others: Floats) -> Floats:
    """Whether an item has a pair of labels, the share of its pairs that differ, and the others."""
    raters = counts.sum(axis=1)
    differing = (raters**2 - (counts**2).sum(axis=1)) / np.maximum(raters * (raters - 1), 1)
    return np.column_stack([raters > 1, differing, *others])


def _shares(counts: Floats) -> Floats:
    return ratio(counts, counts.sum(axis=1, keepdims=True))


def _differ(counts: Floats) -> Floats:
    """The chance that two labels differ, if they are drawn with replacement."""
    return np.asarray(1 - (_shares(counts) ** 2).sum(axis=1))
