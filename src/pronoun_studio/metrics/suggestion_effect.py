"""What a suggestion on screen does to labels, from those on which it was withheld at random."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pronoun_studio.metrics.agreement import Estimate
from pronoun_studio.metrics.coefficients import Floats, ratio
from pronoun_studio.metrics.intervals import AlikeThreads, Threads, tidy
from pronoun_studio.runtime.wording import counted, percent


class Trial(NamedTuple):
    """A label that was given while the model had a suggestion ready."""

    stratum: Hashable
    """Labels are compared only with others of their stratum."""
    shown: bool
    same: bool
    """Whether it equals the suggestion."""


class Arm(NamedTuple):
    """The labels for which the suggestion was shown, or those for which it was withheld."""

    n: int = 0
    rate: float | None = None
    """The share that equal it, with the strata weighted alike in both arms."""


@dataclass(frozen=True)
class SuggestionEffect:
    """How often labels equal the model's suggestion when it is shown, and when it is withheld."""

    shown: Arm
    withheld: Arm
    difference: Estimate
    """The rate when shown less that when withheld. Its `n` counts labels."""

    @property
    def points(self) -> str:
        """The difference and its interval, in percentage points."""
        difference = self.difference
        if difference.value is None:
            return "undefined"
        ends = " to ".join(map(_points, difference.interval or ()))
        interval = f"95% interval {ends}" if ends else "too few threads for an interval"
        return f"{_points(difference.value)} points ({interval})"

    def __str__(self) -> str:
        if self.difference.reason:
            return f"The effect of suggestions was not measured: {self.difference.reason}."
        shown, withheld = (
            f"{percent(arm.rate)} of {counted(arm.n, 'label')}"
            for arm in (self.shown, self.withheld)
        )
        return (
            f"When the model’s suggestion was shown, {shown} equalled it, against {withheld} when "
            f"it was withheld at random: a difference of {self.points}, over "
            f"{counted(self.difference.threads or 0, 'thread')}."
        )

    def as_dict(self) -> dict[str, object]:
        """As `agreement --json` prints it."""
        arms = {"shown": self.shown._asdict(), "withheld": self.withheld._asdict()}
        return arms | {"difference": self.difference.as_dict()}


def measure_effect(trials: AlikeThreads[Trial]) -> SuggestionEffect:
    """The Mantel-Haenszel difference of the two rates, over the strata that have both arms."""
    threads, kinds = Threads.of(trials)
    with_shown, with_withheld = ({t.stratum for t in kinds if t.shown is s} for s in (True, False))
    if not (strata := sorted(with_shown & with_withheld, key=repr)):
        reason = (
            "nobody has labelled both with and without one in the same round"
            if kinds
            else "no label records a suggestion that was shown or withheld at random"
        )
        return SuggestionEffect(Arm(), Arm(), Estimate(0, reason=reason, threads=0))
    places = {stratum: place for place, stratum in enumerate(strata)}
    cells = np.array([_cell(places.get(t.stratum, -1), t) for t in kinds])
    arms = [threads.renumbered(np.where(cells // 2 % 2 == arm, cells, -1)) for arm in (1, 0)]
    threads = threads.renumbered(cells)
    counts = threads.totals(4 * len(strata))

    def difference(sums: Floats) -> Floats:
        shown, withheld = _rates(sums)
        return shown - withheld

    effective = min(arm.effective for arm in arms)
    interval = threads.jackknife(difference, None, counts, effective)
    sizes = counts.reshape(-1, 2, 2).sum(axis=(0, 2))[::-1]
    rates = _rates(counts[None])
    shown, withheld = (Arm(int(n), tidy(rate[0])) for n, rate in zip(sizes, rates, strict=True))
    value = tidy(difference(counts[None])[0])
    estimate = Estimate(shown.n + withheld.n, value, interval, threads=threads.count)
    return SuggestionEffect(shown, withheld, estimate)


def _cell(stratum: int, trial: Trial) -> int:
    return 4 * stratum + 2 * trial.shown + trial.same


def _rates(sums: Floats) -> Sequence[Floats]:
    """When shown and when withheld, for each row of counts by `_cell`."""
    counts = sums.reshape(len(sums), -1, 2, 2)
    labels = counts.sum(axis=3)  # (rows, strata, arms)
    weights = labels.prod(axis=2) / np.maximum(labels.sum(axis=2), 1)
    rates = counts[..., 1] / np.maximum(labels, 1)
    return [ratio((weights * rates[..., arm]).sum(axis=1), weights.sum(axis=1)) for arm in (1, 0)]


def _points(share: float) -> str:
    return f"{round(100 * share, 1) + 0.0:+.1f}"
