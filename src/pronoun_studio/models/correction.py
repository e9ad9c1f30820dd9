"""Corrects a suggester's priors by a project's own labels. It is the same for every task."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.domain.suggestions import Clue, Correction, Evidence, TrainingSet
from pronoun_studio.models import maxent
from pronoun_studio.models.maxent import Floats

PENALTY = 0.3
_LEAST_PRIOR = 0.005
"""So that labels can overrule the shipped models, and teach a label that those have never met."""
_LEAST = 5e-5
"""Stands for a probability that was rounded to 0."""
_LEARNT = "this project’s labels of similar matches"


def learn(training: TrainingSet) -> Correction:
    """Fit the correction. A match's own label never shapes its suggestion: that would leak it."""
    scheme, evidence = training.scheme, training.evidence
    offsets = log_prior(_priors(scheme, evidence))
    problem = (_vectors(evidence), np.array(training.answers), len(scheme.label_ids), PENALTY)
    held_out = maxent.held_out(*problem, training.posts, offsets).round(4).tolist()
    by_match = {item.match_id: row for item, row in zip(evidence, held_out, strict=True)}
    weights = maxent.fit(*problem, offsets).round(5).tolist()
    return Correction(training.digest, scheme.label_ids, weights, by_match)


def chances(
    scheme: Scheme, evidence: Sequence[Evidence], correction: Correction | None
) -> list[Sequence[float]]:
    """Each match's probability of each label. All 0 if neither prior nor correction has any."""
    priors = _priors(scheme, evidence)
    if not correction:
        return list(priors.tolist())
    weights = np.array(correction.weights)
    rows = maxent.probabilities(weights, _vectors(evidence), log_prior(priors)).tolist()
    return [correction.held_out.get(e.match_id, row) for e, row in zip(evidence, rows, strict=True)]


def held_out_chances(
    training: TrainingSet, evidence: Sequence[Evidence], posts: Sequence[str]
) -> list[Sequence[float]]:
    """As `chances`, from a fold that never saw the match's post, be it in `training` or not."""
    scheme, taught = training.scheme, np.array(training.posts)
    vectors, offsets = _vectors(training.evidence), log_prior(_priors(scheme, training.evidence))
    asked, start = _vectors(evidence), log_prior(_priors(scheme, evidence))
    answers, rows = np.array(training.answers), np.zeros_like(start)
    for out in maxent.folds(training.posts):
        weights = maxent.fit(vectors[~out], answers[~out], rows.shape[1], PENALTY, offsets[~out])
        unseen = ~np.isin(posts, taught[~out])
        rows[unseen] = maxent.probabilities(weights, asked[unseen], start[unseen])
    return list(rows.tolist())


def weigh(item: Evidence, own: Collection[str], chance: float | None) -> list[Clue]:
    """What each clue does to the odds of a label, the strongest for it first.

    `own` are the ids in the prior that count as that label. `chance` is its probability after the
    correction, if there is one.
    """
    sides = [[label for label in item.prior if (label in own) == side] for side in (True, False)]
    if not all(sides):
        return []

    def log_odds(without: Mapping[str, float]) -> float:
        shares = {i: max(p, _LEAST) / math.exp(without.get(i, 0)) for i, p in item.prior.items()}
        mine, others = (sum(shares[label] for label in side) for side in sides)
        return math.log(mine / others)

    before = log_odds({})
    clues = [Clue(reason, before - log_odds(adds)) for reason, adds in item.clues.items()]
    if chance is not None:
        # From where the correction starts, or the floor under the priors would pass for a lesson.
        mine, others = (sum(max(item.prior[i], _LEAST_PRIOR) for i in side) for side in sides)
        after = max(chance, _LEAST) / max(1 - chance, _LEAST)
        clues.append(Clue(_LEARNT, math.log(after * others / mine)))
    return sorted(clues, key=lambda clue: -clue.weight)


def log_prior(priors: Floats) -> Floats:
    """The scores that a correction starts from."""
    return np.log(np.maximum(priors, _LEAST_PRIOR))


def _vectors(evidence: Sequence[Evidence]) -> Floats:
    joined = np.frombuffer(b"".join(item.vector for item in evidence), np.float16)
    return joined.reshape(len(evidence), -1).astype(np.float64)


def _priors(scheme: Scheme, evidence: Sequence[Evidence]) -> Floats:
    """[matches, the scheme's labels]. A label that was merged into another hands its share on."""
    names, shipped = scheme.names("label"), list(evidence[0].prior)
    if not shipped:
        return np.zeros((len(evidence), len(names)))
    becomes = [scheme.to_names(Label(label)) for label in shipped]
    moves = np.array([[bool(now and now.label == name) for name in names] for now in becomes])
    priors = np.array([[item.prior[label] for label in shipped] for item in evidence]) @ moves
    return np.asarray(priors / np.maximum(priors.sum(axis=1, keepdims=True), 1e-9))
