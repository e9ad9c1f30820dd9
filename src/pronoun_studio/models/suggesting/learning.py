"""Corrects the shipped models by a project's own labels."""

import numpy as np

from pronoun_studio.domain.suggestions import Learnt, Lessons, log_prior
from pronoun_studio.models import maxent

PENALTY = 0.3


def learn(lessons: Lessons) -> Learnt:
    """A match's own label never shapes its suggestion, which would give that label away."""
    vectors, offsets = lessons.vectors, log_prior(lessons.priors)
    answers, size = np.array(lessons.answers), len(lessons.labels)
    held_out = maxent.held_out(vectors, answers, size, PENALTY, lessons.posts, offsets)
    return Learnt(
        lessons.task,
        lessons.digest,
        lessons.labels,
        maxent.fit(vectors, answers, size, PENALTY, offsets),
        dict(zip(lessons.match_ids, held_out.round(4).tolist(), strict=True)),
    )
