"""Accuracy against the number of labels, for each order of a queue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.domain.suggestions import RANDOM, UNCERTAIN


@dataclass(frozen=True, slots=True)
class Curves:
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

    def as_dict(self) -> dict[str, object]:
        """What `replay --json` prints."""
        return {
            "labels": list(self.labels),
            "runs": self.runs,
            "accuracy": {order: self.mean(order) for order in self.accuracies},
            "runs_ahead": (self.gains > 0).sum(axis=0).tolist(),
        }
