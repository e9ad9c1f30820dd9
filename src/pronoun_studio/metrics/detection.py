"""How well detectors find non-referential “it”, and how fast they learn from labels."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.domain.suggestions import RANDOM, UNCERTAIN
from pronoun_studio.runtime.frames import Records, Tabular, typed

_BINS = 10


@dataclass(frozen=True, slots=True)
class Detection:
    """Counts, with non-referential as the positive class."""

    hits: int
    false_alarms: int
    misses: int
    rejections: int
    calibration_error: float | None = None
    """The mean gap between a probability and how often it came true, in ten bins."""

    @classmethod
    def of(
        cls, truth: Sequence[bool], chances: NDArray[np.float64], *, are_rules: bool = False
    ) -> Self:
        """Count the outcomes at a threshold of a half. Rules have no calibration error."""
        real, said = np.array(truth, bool), chances > 0.5
        bins = np.minimum((chances * _BINS).astype(int), _BINS - 1)
        gap = np.abs(np.bincount(bins, chances - real)).sum() / len(real)
        counts = (real & said, ~real & said, real & ~said, ~real & ~said)
        hits, false_alarms, misses, rejections = (int(mask.sum()) for mask in counts)
        return cls(hits, false_alarms, misses, rejections, None if are_rules else float(gap))

    @property
    def measures(self) -> dict[str, float | None]:
        """Precision, recall, F and accuracy. None where there is nothing to divide by."""
        errors = self.false_alarms + self.misses
        right = self.hits + self.rejections
        ratios = {
            "precision": (self.hits, self.hits + self.false_alarms),
            "recall": (self.hits, self.hits + self.misses),
            "f1": (2 * self.hits, 2 * self.hits + errors),
            "accuracy": (right, right + errors),
        }
        return {name: part / whole if whole else None for name, (part, whole) in ratios.items()}


@dataclass(frozen=True, slots=True)
class DetectorRow:
    """One detector's scores."""

    name: str
    weights: str
    """Where they came from."""
    scores: Detection | None
    remark: str = ""
    """Such as why there are no scores."""

    def as_dict(self) -> dict[str, object]:
        """The row as `it-score --json` prints it."""
        scores = self.scores.measures | asdict(self.scores) if self.scores else {}
        return {"weights": self.weights, **scores, "remark": self.remark}


@dataclass(frozen=True, slots=True)
class DetectorTable(Tabular):
    """Every detector's scores on the same items."""

    items: int
    non_referential: int
    rows: tuple[DetectorRow, ...]

    def records(self) -> dict[str, Records]:
        """One table, with a row for each detector."""
        columns = (
            typed(str, "detector weights")
            | typed(float, "precision recall f1 accuracy calibration_error")
            | typed(int | None, "hits false_alarms misses rejections")
            | {"remark": str}
        )
        named = (row.as_dict() | {"detector": row.name} for row in self.rows)
        return {"detectors": Records(columns, (list(map(row.get, columns)) for row in named))}

    def as_dict(self) -> dict[str, object]:
        """What `it-score --json` prints."""
        detectors = {row.name: row.as_dict() for row in self.rows}
        return {"n": self.items, "non_referential": self.non_referential, "detectors": detectors}


@dataclass(frozen=True, slots=True)
class Curves(Tabular):
    """The accuracies of a replay, at each number of labels."""

    labels: Sequence[int]
    accuracies: Mapping[str, Sequence[Sequence[float]]]
    """By order, and then by run. The runs of the two orders come in pairs."""

    @property
    def runs(self) -> int:
        """How many runs each order had."""
        return len(self.accuracies[RANDOM])

    @property
    def gains(self) -> NDArray[np.float64]:
        """The lead of the uncertain order over the random one: [runs, labels]."""
        return np.asarray(np.subtract(self.accuracies[UNCERTAIN], self.accuracies[RANDOM]))

    def mean(self, order: str) -> list[float]:
        """An order's mean accuracy at each number of labels."""
        return list(np.mean(self.accuracies[order], axis=0).tolist())

    def spread(self, order: str) -> list[float]:
        """The standard deviation over runs."""
        return list(np.std(self.accuracies[order], axis=0).tolist())

    def records(self) -> dict[str, Records]:
        """One table, with each run's accuracy at each number of labels."""
        rows = (
            (order, run, *point)
            for order, curves in self.accuracies.items()
            for run, curve in enumerate(curves, 1)
            for point in zip(self.labels, curve, strict=True)
        )
        columns = {"order": str, "run": int, "labels": int, "accuracy": float}
        return {"accuracy": Records(columns, rows)}

    def as_dict(self) -> dict[str, object]:
        """What `replay --json` prints."""
        return {
            "labels": list(self.labels),
            "runs": self.runs,
            "accuracy": {order: self.mean(order) for order in self.accuracies},
            "runs_ahead": (self.gains > 0).sum(axis=0).tolist(),
        }
