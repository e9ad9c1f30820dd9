"""Agreement coefficients for nominal labels.

Items that were labelled alike are one *pattern*. Each function takes how many items show each
pattern, one row per resample, so a bootstrap costs the same for a hundred items as for a million.
An undefined value is NaN here; `reliability` turns it into None and a reason.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def raw_agreement(counts: Floats, weights: Floats) -> Floats:
    """The share of agreeing pairs in an item, averaged over the items that have a pair.

    counts: (patterns, labels), how many annotators chose each label. weights: (rows, patterns).
    """
    shared = counts.sum(axis=1) > 1
    weights = weights[:, shared]
    return _ratio(weights @ _agreeing_share(counts[shared]), weights.sum(axis=1))


def cohen_kappa(first: Floats, second: Floats, weights: Floats) -> Floats:
    """Cohen's kappa. first, second: (patterns, labels), each annotator's label one-hot."""
    items = weights.sum(axis=1)
    chance = _ratio(((weights @ first) * (weights @ second)).sum(axis=1), items**2)
    return _beyond_chance(raw_agreement(first + second, weights), chance)


def fleiss_kappa(counts: Floats, weights: Floats) -> Floats:
    """Fleiss's kappa, on items that all have the same number of labels."""
    chance = (_prevalence(counts, weights) ** 2).sum(axis=1)
    return _beyond_chance(raw_agreement(counts, weights), chance)


def gwet_ac1(counts: Floats, weights: Floats) -> Floats:
    """Gwet's AC1. Chance is spread over every label on offer, used or not.

    As Gwet defines it, items with one label count towards the labels' prevalence.
    """
    prevalence = _prevalence(counts, weights)
    chance = _ratio((prevalence * (1 - prevalence)).sum(axis=1), np.array([counts.shape[1] - 1.0]))
    return _beyond_chance(raw_agreement(counts, weights), chance)


def krippendorff_alpha(counts: Floats, weights: Floats) -> Floats:
    """Krippendorff's alpha for nominal labels, on items that have two labels or more."""
    raters = counts.sum(axis=1)
    totals = weights @ counts
    values = totals.sum(axis=1)
    observed = weights @ (raters * (1 - _agreeing_share(counts)))
    expected = _ratio(values**2 - (totals**2).sum(axis=1), values - 1)
    return 1 - _ratio(observed, expected)


def _agreeing_share(counts: Floats) -> Floats:
    raters = counts.sum(axis=1)
    return _ratio((counts * (counts - 1)).sum(axis=1), raters * (raters - 1))


def _prevalence(counts: Floats, weights: Floats) -> Floats:
    shares = counts / counts.sum(axis=1, keepdims=True)
    return _ratio(weights @ shares, weights.sum(axis=1, keepdims=True))


def _beyond_chance(observed: Floats, chance: Floats) -> Floats:
    return _ratio(observed - chance, 1 - chance)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(np.abs(bottom) < 1e-12, np.nan, bottom)
