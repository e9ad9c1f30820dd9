"""Maximum entropy with a Gaussian prior, and folds to cross-validate it. It needs no torch."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from pronoun_studio.domain.ids import draw
from pronoun_studio.domain.suggestions import Floats, probabilities

FOLDS = 5

Answers = NDArray[np.int64]
Mask = NDArray[np.bool_]


def fit(
    vectors: Floats,
    answers: Sequence[int] | Answers,
    labels: int,
    penalty: float,
    offsets: Floats | float = 0.0,
) -> Floats:
    """Weights for `probabilities`.

    `offsets` are scores to start from, which scikit-learn has no place for. The bias is penalised
    too, so that a few examples, even of one label only, move the model just a little.
    """
    wanted = np.eye(labels)[np.asarray(answers, dtype=int)]
    shape = (vectors.shape[1] + 1, labels)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(shape)
        found = probabilities(weights, vectors, offsets)
        errors = found - wanted
        slope = np.vstack([vectors.T @ errors, errors.sum(axis=0)]) + penalty * weights
        surprise = -np.log((found * wanted).sum(axis=1) + 1e-300).sum()
        return surprise + penalty * (flat @ flat) / 2, slope.ravel()

    start = np.zeros(shape).ravel()
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    return np.asarray(best.x).reshape(shape)


def held_out(
    vectors: Floats,
    answers: Answers,
    labels: int,
    penalty: float,
    groups: Sequence[str],
    offsets: Floats | None = None,
) -> Floats:
    """Each item's probabilities, from a model that never saw its group."""
    found = np.zeros((len(answers), labels))
    start = np.zeros_like(found) if offsets is None else offsets
    for out in folds(groups):
        weights = fit(vectors[~out], answers[~out], labels, penalty, start[~out])
        found[out] = probabilities(weights, vectors[out], start[out])
    return found


def folds(groups: Sequence[str], seed: int = 1) -> Iterator[Mask]:
    """Which items each fold holds out. A group stays whole."""
    order = sorted(set(groups), key=lambda group: draw(seed, "fold", group))
    fold_of = {group: number % FOLDS for number, group in enumerate(order)}
    numbers = np.array([fold_of[group] for group in groups])
    return (numbers == fold for fold in range(min(FOLDS, len(order))))
