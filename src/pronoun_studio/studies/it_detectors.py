"""Two experiments on “it”: Bergsma et al.'s comparison of detectors, and a replay of labels."""

from collections.abc import Iterator, Sequence

import numpy as np

from pronoun_studio.domain import it_labels
from pronoun_studio.domain.it_labels import IT_LABELS, all_labels, all_occurrences
from pronoun_studio.domain.suggestions import RANDOM, UNCERTAIN
from pronoun_studio.metrics.detection import Curves, Detection, DetectorRow, DetectorTable
from pronoun_studio.models import maxent
from pronoun_studio.models.correction import PENALTY, log_prior
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.it import classifier
from pronoun_studio.models.maxent import Floats, probabilities
from pronoun_studio.runtime.errors import ParserMissingError
from pronoun_studio.runtime.progress import OnProgress, Progress
from pronoun_studio.tasks.it import distrib

Texts = Sequence[it_labels.LabelledIts]
_FOLDED, _INSTALLED = "cross-validated", "as installed"
STEP = 10
"""Labels between two retrainings, as in the window."""


def compare(
    texts: Texts, also: Texts, cross_validate: bool, engine: Engine, on_progress: OnProgress
) -> DetectorTable:
    """Score every detector on the `texts`. `also` joins the default detector's training folds."""
    items, answers = all_occurrences(texts), _answers(texts)
    truth = answers != IT_LABELS.index(it_labels.NOMINAL)
    baselines, rows = engine.part(distrib.Baselines), []

    def add(name: str, weights: str, chances: Floats, remark: str = "") -> None:
        scores = Detection.of(truth.tolist(), chances, are_rules=weights == "none")
        rows.append(DetectorRow(name, weights, scores, remark))

    def add_distrib(detector: str, name: str, weights: str, table: Floats, remark: str) -> None:
        if weights == _INSTALLED:
            installed = distrib.load_weights(detector, engine.options.heads, None)
            chances = distrib.non_referential(installed, table)
        else:
            chances = np.zeros(len(table))
            for out in maxent.folds([item.document.key for item in items]):
                fitted = distrib.fit(table[~out], truth[~out].tolist())
                chances[out] = distrib.non_referential(fitted, table[out])
        add(name, weights, chances, remark)

    add("Majority class", "none", np.full(len(truth), float(truth.mean() > 0.5)))
    try:
        rulings, no_parser = baselines.rulings(items, on_progress), ""
    except ParserMissingError as error:
        rulings, no_parser = [], str(error)
        rows += (DetectorRow(name, "none", None, no_parser) for name in ("LL", "MiniPL"))
    else:
        add("LL", "none", np.array([bool(ruling.ll) for ruling in rulings], float))
        add("MiniPL", "none", np.array([bool(ruling.minipl) for ruling in rulings], float))

    for counts in dict.fromkeys([engine.options.counts, None]):
        table, source = baselines.features(items, counts, on_progress), "masked model"
        weights, remark = _FOLDED if cross_validate or counts else _INSTALLED, ""
        if counts:
            source = "counts"
            remark = f"{distrib.has_counts(table).mean():.0%} of the items have any count."
        add_distrib("distrib", f"Distrib, {source}", weights, table, remark)
        if no_parser:
            rows.append(DetectorRow(f"Combo, {source}", weights, None, no_parser))
        else:
            table = distrib.with_rulings(table, rulings)
            add_distrib("combo", f"Combo, {source}", weights, table, remark)

    if cross_validate:
        chances = classifier.cross_validate(engine, texts, also, on_progress)
    else:
        chances = classifier.read_passages(
            engine, classifier.passages_of(texts), on_progress
        ).chances
    remark = f"{np.mean(chances.argmax(axis=1) == answers):.1%} right among the three labels."
    add("Encoder (default)", _FOLDED if cross_validate else _INSTALLED, 1 - chances[:, 0], remark)
    return DetectorTable(len(truth), int(truth.sum()), tuple(rows))


def replay(
    texts: Texts, earlier: Texts, most: int, seeds: int, engine: Engine, on_progress: OnProgress
) -> Curves:
    """Measure learning curves. Each fold in turn is the test set, and the rest is the queue.

    The installed detector may have learnt these very labels. So only its vectors are used, which no
    label shaped, and the model starts from nothing, or from what `earlier` teaches.
    """
    vectors = classifier.read_passages(engine, classifier.passages_of(texts), on_progress).vectors
    answers = _answers(texts)
    offsets = np.zeros((len(answers), len(IT_LABELS)))
    if earlier:
        known = classifier.read_passages(
            engine, classifier.passages_of(earlier), on_progress
        ).vectors
        start = maxent.fit(known, _answers(earlier), len(IT_LABELS), classifier.PENALTY)
        offsets = log_prior(probabilities(start, vectors))
    groups = [item.document.key for item in all_occurrences(texts)]
    runs = [(seed, out) for seed in range(1, seeds + 1) for out in maxent.folds(groups, seed)]
    most = min(most, *(int((~out).sum()) for _, out in runs))
    counts = list(range(0, most + 1, STEP))
    accuracies: dict[str, list[list[float]]] = {RANDOM: [], UNCERTAIN: []}

    def curve(order: str, queue: maxent.Answers, test: maxent.Mask) -> Iterator[float]:
        given = queue[:0]
        for _ in counts:
            known = vectors[given], answers[given]
            weights = maxent.fit(*known, len(IT_LABELS), PENALTY, offsets[given])
            chances = probabilities(weights, vectors, offsets)
            yield float((chances[test].argmax(1) == answers[test]).mean())
            if order == UNCERTAIN:
                second, first = np.sort(chances[queue])[:, -2:].T
                queue = queue[np.argsort(first - second, kind="stable")]
            given, queue = np.concatenate([given, queue[:STEP]]), queue[STEP:]

    for done, (seed, out) in enumerate(runs):
        on_progress(Progress("Replaying", done, len(runs)))
        queue = np.random.default_rng(seed).permutation(np.flatnonzero(~out))
        for order, curves in accuracies.items():
            curves.append(list(curve(order, queue, out)))
    return Curves(counts, accuracies)


def _answers(texts: Texts) -> maxent.Answers:
    return np.array(list(map(IT_LABELS.index, all_labels(texts))))
