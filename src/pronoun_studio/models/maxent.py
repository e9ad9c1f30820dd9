"""Maximum entropy with a Gaussian prior, and folds to cross-validate it. It needs no torch."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.domain.ids import draw

FOLDS = 5

Floats = NDArray[np.float64]
Answers = NDArray[np.int64]
Mask = NDArray[np.bool_]


def probabilities(weights: Floats, vectors: Floats, offsets: Floats | float = 0.0) -> Floats:
    """A model's probabilities, [items, labels]. The last row of weights is the bias."""
    scores = vectors @ weights[:-1] + weights[-1] + offsets
    shares: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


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
    from scipy.optimize import minimize  # slow to import

    wanted = np.eye(labels)[np.asarray(answers, dtype=int)]
    shape = (vectors.shape[1] + 1, labels)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(shape)
        chances = probabilities(weights, vectors, offsets)
        errors = chances - wanted
        slope = np.vstack([vectors.T @ errors, errors.sum(axis=0)]) + penalty * weights
        surprise = -np.log((chances * wanted).sum(axis=1) + 1e-300).sum()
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
    chances = np.zeros((len(answers), labels))
    start = np.zeros_like(chances) if offsets is None else offsets
    for out in folds(groups):
        weights = fit(vectors[~out], answers[~out], labels, penalty, start[~out])
        chances[out] = probabilities(weights, vectors[out], start[out])
    return chances


def folds(groups: Sequence[str], seed: int = 1) -> Iterator[Mask]:
    """Which items each fold holds out. A group stays whole."""
    order = sorted(set(groups), key=lambda group: draw(seed, "fold", group))
    fold_of = {group: number % FOLDS for number, group in enumerate(order)}
    numbers = np.array([fold_of[group] for group in groups])
    return (numbers == fold for fold in range(min(FOLDS, len(order))))
