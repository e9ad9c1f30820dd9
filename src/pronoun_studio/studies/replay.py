"""Replays a corpus's labels, to see whether an order of the queue teaches the model faster."""

from collections.abc import Sequence

import numpy as np

from pronoun_studio.domain.it_labels import IT_LABELS, LabelledIts, all_labels, all_occurrences
from pronoun_studio.domain.suggestions import RANDOM, UNCERTAIN
from pronoun_studio.metrics.learning_curves import Curves
from pronoun_studio.models import maxent
from pronoun_studio.models.correction import PENALTY, log_prior
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.it import training
from pronoun_studio.models.it.detecting import read_passages
from pronoun_studio.models.maxent import Floats, probabilities
from pronoun_studio.runtime.progress import OnProgress, Progress

STEP = 10
"""Labels between two retrainings, as in the window."""


def replay(
    engine: Engine,
    texts: Sequence[LabelledIts],
    earlier: Sequence[LabelledIts],
    most: int,
    seeds: int,
    on_progress: OnProgress,
) -> Curves:
    """Measure learning curves. Each fold in turn is the test set, and the rest is the queue.

    The installed detector may have learnt these very labels. So only its vectors are used, which no
    label shaped, and the model starts from nothing, or from what `earlier` teaches.
    """
    vectors = read_passages(engine, training.passages_of(texts), on_progress).vectors
    answers = _answers(texts)
    offsets = np.zeros((len(answers), len(IT_LABELS)))
    if earlier:
        known = read_passages(engine, training.passages_of(earlier), on_progress).vectors
        start = maxent.fit(known, _answers(earlier), len(IT_LABELS), training.PENALTY)
        offsets = log_prior(probabilities(start, vectors))
    groups = [item.document.key for item in all_occurrences(texts)]
    runs = [(seed, out) for seed in range(1, seeds + 1) for out in maxent.folds(groups, seed)]
    most = min(most, *(int((~out).sum()) for _, out in runs))
    counts = list(range(0, most + 1, STEP))
    accuracies: dict[str, list[list[float]]] = {RANDOM: [], UNCERTAIN: []}
    for done, (seed, out) in enumerate(runs):
        on_progress(Progress("Replaying", done, len(runs)))
        queue = np.random.default_rng(seed).permutation(np.flatnonzero(~out))
        for order, curves in accuracies.items():
            curves.append(_run(vectors, offsets, answers, queue, out, order, len(counts)))
    return Curves(counts, accuracies)


def _answers(texts: Sequence[LabelledIts]) -> maxent.Answers:
    return np.array(list(map(IT_LABELS.index, all_labels(texts))))


def _run(
    vectors: Floats,
    offsets: Floats,
    answers: maxent.Answers,
    queue: maxent.Answers,
    test: maxent.Mask,
    order: str,
    steps: int,
) -> list[float]:
    given, accuracies = queue[:0], []
    for _ in range(steps):
        weights = maxent.fit(
            vectors[given],
            answers[given],
            len(IT_LABELS),
            PENALTY,
            offsets[given],
        )
        chances = probabilities(weights, vectors, offsets)
        accuracies.append(float((chances[test].argmax(1) == answers[test]).mean()))
        if order == UNCERTAIN:
            second, first = np.sort(chances[queue])[:, -2:].T
            queue = queue[np.argsort(first - second, kind="stable")]
        given, queue = np.concatenate([given, queue[:STEP]]), queue[STEP:]
    return accuracies
