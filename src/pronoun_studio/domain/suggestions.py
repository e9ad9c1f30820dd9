"""What the models make of a match, and what a project's labels have added to that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.domain.records import Label, Span

Floats = NDArray[np.float64]

RANDOM, UNCERTAIN, NEW_PRONOUNS = ORDERS = ("random", "uncertain", "new")
_LEAST_PRIOR = 0.005
"""So that labels can overrule the shipped models, and teach a label that those have never met."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the shipped models say of a match. It holds none of the post's text."""

    match_id: str
    span: Span
    reader: str
    """Tells which head made it. Vectors from two heads cannot be compared."""
    prior: Mapping[str, float]
    """By the label ids of the task's default scheme."""
    vector: bytes
    """In half precision, and about 1 long."""
    kind: str | None = None
    case: str | None = None
    reasons: Sequence[str] = ()
    is_known: bool = False
    """Whether the token is a form of a known set."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    match_id: str
    label: Label
    probabilities: Mapping[str, float]
    """By the label's name."""
    reasons: Sequence[str] = ()
    pronoun: float = 0.0
    """Among neopronoun matches, the probability of being a pronoun, whether used or mentioned."""
    is_known: bool = False

    @property
    def margin(self) -> float:
        """By how much the likeliest label leads the next."""
        first, second = sorted(self.probabilities.values(), reverse=True)[:2]
        return first - second

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label.label]

    def as_dict(self) -> dict[str, object]:
        return {
            "suggestion": self.label.label,
            "kind": self.label.kind,
            "case": self.label.case,
            "confidence": round(self.confidence, 4),
            "probabilities": {name: round(p, 4) for name, p in self.probabilities.items()},
            "reasons": list(self.reasons),
        }


@dataclass(frozen=True)
class Lessons:
    """A task's gold, ready to learn from."""

    task: str
    digest: str
    labels: tuple[str, ...]
    """Their ids."""
    match_ids: Sequence[str]
    posts: Sequence[str]
    vectors: Floats
    priors: Floats
    """[matches, labels]"""
    answers: Sequence[int]


@dataclass(frozen=True)
class Learnt:
    """A correction to the shipped models."""

    task: str
    digest: str
    """Of the lessons."""
    labels: tuple[str, ...]
    weights: Floats
    """[size of a vector + 1, labels]"""
    held_out: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """For each match that it learnt from, the answer of a model that never saw that post."""


def vectors_of(evidence: Sequence[Evidence]) -> Floats:
    joined = np.frombuffer(b"".join(one.vector for one in evidence), np.float16)
    return joined.reshape(len(evidence), -1).astype(np.float64)


def log_prior(priors: Floats) -> Floats:
    return np.log(np.maximum(priors, _LEAST_PRIOR))


def probabilities(weights: Floats, vectors: Floats, offsets: Floats | float = 0.0) -> Floats:
    """A maximum-entropy model's, [items, labels]. The last row of weights is the bias."""
    scores = vectors @ weights[:-1] + weights[-1] + offsets
    shares: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares
