"""The full agreement report for a table of ratings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Self, TypeVar

import numpy as np

from pronoun_studio.domain.records import Rating
from pronoun_studio.metrics import coefficients
from pronoun_studio.metrics.coefficients import Floats
from pronoun_studio.metrics.tally import Codes, Names, Ratings, Shared, Tally

T = TypeVar("T")

RESAMPLES = 1000
_NO_OVERLAP = "no item has been labelled by two annotators"
_ONE_LABEL = "only one label was used, so chance alone explains the agreement"
_ONE_LABEL_BY_ALL = "the items that everyone labelled have only one label"


@dataclass(frozen=True, slots=True)
class Estimate:
    """A coefficient over n items with its 95% bootstrap interval, or the reason there is none."""

    n: int
    value: float | None = None
    interval: tuple[float, float] | None = None
    reason: str | None = None

    def __str__(self) -> str:
        return "undefined" if self.value is None else f"{round(self.value, 2) + 0.0:.2f}"

    @property
    def interval_text(self) -> str:
        return "{:.2f} to {:.2f}".format(*self.interval) if self.interval else "–"

    def as_dict(self) -> dict[str, object]:
        return {"value": self.value, "n": self.n, "interval": self.interval, "reason": self.reason}


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    cohen_kappa: Estimate
    raw_agreement: Estimate
    gwet_ac1: Estimate
    counts: dict[Names, int]
    """How many items have each (first's label, second's label)."""
    cells: Mapping[Names, Sequence[str]]
    """Those items."""
    history: list[tuple[int, float]]
    """Kappa after so many shared items, in the order that they were labelled."""

    @property
    def name(self) -> str:
        return f"{self.first}|{self.second}"

    @property
    def title(self) -> str:
        return f"{self.first} & {self.second}"

    @property
    def n(self) -> int:
        return self.cohen_kappa.n

    def confusion(self, labels: Sequence[str]) -> list[list[int]]:
        return [[self.counts.get((row, column), 0) for column in labels] for row in labels]


@dataclass(frozen=True, slots=True)
class LabelAgreement:
    label: str
    count: int
    """How often it was given on items with two labels or more."""
    specific: float | None
    """Given that one annotator chose it, how often another did."""
    alpha: Estimate
    """This label against all others."""


@dataclass(frozen=True)
class Agreement:
    annotators: list[str]
    labels: list[str]
    pairs: list[Pair]
    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate
    gwet_ac1: Estimate
    raw_agreement: Estimate
    by_label: list[LabelAgreement]

    @property
    def overall(self) -> dict[str, Estimate]:
        return {
            "Krippendorff’s α": self.krippendorff_alpha,
            "Fleiss’s κ": self.fleiss_kappa,
            "Gwet’s AC1": self.gwet_ac1,
            "Raw agreement": self.raw_agreement,
        }

    @property
    def measures(self) -> dict[str, Estimate]:
        """The overall figures, then each pair's kappa."""
        return self.overall | {f"Cohen’s κ, {pair.title}": pair.cohen_kappa for pair in self.pairs}

    def renamed(self, name: Callable[[str], str]) -> Self:
        pairs = [replace(one, first=name(one.first), second=name(one.second)) for one in self.pairs]
        return replace(self, annotators=list(map(name, self.annotators)), pairs=pairs)

    def as_dict(self) -> dict[str, object]:
        def flat(owner: object, *names: str) -> dict[str, object]:
            estimates: dict[str, Estimate] = {name: getattr(owner, name) for name in names}
            details = {name: estimate.as_dict() for name, estimate in estimates.items()}
            return {name: one.value for name, one in estimates.items()} | {"details": details}

        return {
            "annotators": self.annotators,
            "labels": self.labels,
            "n": self.krippendorff_alpha.n,
            "pairs": {
                pair.name: {"n": pair.n}
                | flat(pair, "cohen_kappa", "raw_agreement", "gwet_ac1")
                | {"confusion": pair.confusion(self.labels), "history": pair.history}
                for pair in self.pairs
            },
            **flat(self, "fleiss_kappa", "krippendorff_alpha", "gwet_ac1", "raw_agreement"),
            "by_label": {
                one.label: {"count": one.count, "specific_agreement": one.specific}
                | flat(one, "alpha")
                for one in self.by_label
            },
        }


def measure(ratings: Iterable[Rating], labels: Sequence[str] = ()) -> Agreement:
    """Ratings come in the order that they were given. `labels` sets the order of the labels."""
    rows = list(ratings)
    items, places = _numbered(row.item for row in rows)
    distinct, which = _numbered((row.annotator, row.label) for row in rows)
    tally = Tally(
        [*labels, *sorted({label for _, label in distinct})],
        lambda found: [items[key] for block in found.blocks() for key in block["key"].tolist()],
    )
    keys, moments = (np.arange(len(one), dtype=np.uint64) for one in (items, rows))
    tally.add(Ratings(keys, distinct, places, which, moments))
    return measure_tally(tally)


def _numbered(values: Iterable[T]) -> tuple[list[T], Codes]:
    """The distinct values, and the place of each value among them."""
    places: defaultdict[T, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(places.__getitem__, values), np.intp)
    return list(places), codes


def measure_tally(tally: Tally) -> Agreement:
    # Sorted, so that the bootstrap does not depend on the order of the items.
    patterns = sorted(tally.patterns, key=lambda pattern: (len(pattern), pattern))
    size = len(tally.labels)
    counts = np.array([np.bincount(one, minlength=size) for one in patterns], np.float64)
    counts = counts.reshape(len(patterns), size)
    weights = np.array([tally.patterns[one] for one in patterns], np.float64)
    by_all = counts.sum(axis=1) == len(tally.annotators)
    no_complete = "no item has been labelled by every annotator" if patterns else _NO_OVERLAP
    return Agreement(
        annotators=sorted(tally.annotators),
        labels=tally.labels,
        pairs=[_pair(names, shared, tally) for names, shared in tally.pairs().items()],
        fleiss_kappa=_estimate(
            partial(coefficients.fleiss_kappa, counts[by_all]),
            weights[by_all],
            no_complete,
            _ONE_LABEL_BY_ALL,
        ),
        krippendorff_alpha=_estimate(partial(coefficients.krippendorff_alpha, counts), weights),
        gwet_ac1=_gwet_ac1(counts, weights, tally.singles),
        raw_agreement=_estimate(partial(coefficients.raw_agreement, counts), weights),
        by_label=[
            _by_label(label, counts[:, index], counts.sum(axis=1), weights)
            for index, label in enumerate(tally.labels)
        ],
    )


def _gwet_ac1(
    counts: Floats, weights: Floats, singles: Codes, if_empty: str = _NO_OVERLAP
) -> Estimate:
    """`singles` counts the items with one label. They are resampled too, but are not in `n`."""
    if not (n := int(weights.sum())):
        return Estimate(0, reason=if_empty)
    used = np.flatnonzero(singles)
    counts = np.concatenate([counts, np.eye(len(singles))[used]])
    found = _estimate(partial(coefficients.gwet_ac1, counts), np.append(weights, singles[used]))
    return replace(found, n=n, interval=found.interval if n > 1 else None)


def _pair(names: Names, shared: Shared, tally: Tally) -> Pair:
    labels = tally.labels
    first, second = (
        np.eye(len(labels))[[labels.index(cell[side]) for cell in shared.counts]] for side in (0, 1)
    )
    weights = np.array(list(shared.counts.values()), np.float64)
    by_one = tally.given[names[0]] + tally.given[names[1]] - weights @ (first + second)
    kappa = partial(coefficients.cohen_kappa, first, second)
    so_far = kappa(shared.running.astype(np.float64))
    defined = ~np.isnan(so_far)
    nothing_shared = "they have labelled no item in common"
    return Pair(
        *names,
        cohen_kappa=_estimate(kappa, weights, nothing_shared),
        raw_agreement=_estimate(
            partial(coefficients.raw_agreement, first + second), weights, nothing_shared
        ),
        gwet_ac1=_gwet_ac1(first + second, weights, by_one.astype(np.intp), nothing_shared),
        counts=shared.counts,
        cells=shared.items,
        history=list(zip(shared.ends[defined].tolist(), so_far[defined].tolist(), strict=True)),
    )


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
    coefficient: Callable[[Floats], Floats],
    weights: Floats,
    if_empty: str = _NO_OVERLAP,
    if_undefined: str = _ONE_LABEL,
) -> Estimate:
    n = int(weights.sum())
    if not n:
        return Estimate(0, reason=if_empty)
    value = float(coefficient(weights[None])[0])
    if np.isnan(value):
        return Estimate(n, reason=if_undefined)
    # Drawing n items with replacement is a multinomial draw over their patterns.
    resampled = np.random.default_rng(0).multinomial(n, weights / n, RESAMPLES)
    values = coefficient(resampled.astype(np.float64))
    values = values[~np.isnan(values)]
    if n < 2 or not values.size:
        return Estimate(n, _tidy(value))
    low, high = np.percentile(values, [2.5, 97.5])
    return Estimate(n, _tidy(value), (_tidy(low), _tidy(high)))


def _tidy(value: float) -> float:
    """Drop rounding dust, so that zero is 0.0 and not -2e-16."""
    return round(float(value), 12) + 0.0
