"""What the models make of a match, and what a project's labels have added to that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.labels import STANDARD_ATTRIBUTES, Label
from pronoun_studio.domain.records import Span
from pronoun_studio.domain.scheme import Scheme

RANDOM, UNCERTAIN = "random", "uncertain"


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the shipped models say of a match. It holds none of the post's text."""

    match_id: str
    span: Span
    reader: str
    """Tells which head made it. Vectors from two heads cannot be compared."""
    prior: Mapping[str, float]
    """By the label ids of the task's default scheme. Empty where only labels can tell."""
    vector: bytes
    """In half precision, and about 1 long."""
    reasons: Sequence[str] = ()
    is_known: bool = False
    """Whether the token is a form of a known set."""
    attributes: Mapping[str, str | None] = field(default_factory=dict)
    """The likeliest value of each attribute that the models can judge, by its id."""
    clues: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """What each clue adds to the logarithm of each label's prior."""


class Clue(NamedTuple):
    """Something that a suggestion rests on."""

    reason: str
    weight: float
    """What it adds to the log-odds of the suggested label. Below 0, it speaks against that."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The label that the models propose for a match."""

    match_id: str
    label: Label
    probabilities: Mapping[str, float]
    """By the label's name."""
    reasons: Sequence[str] = ()
    pronoun: float = 0.0
    """Among neopronoun matches, the probability of being a pronoun, whether used or mentioned."""
    is_known: bool = False
    clues: Sequence[Clue] = ()
    """From the strongest for the label to the strongest against it."""

    @property
    def margin(self) -> float:
        """By how much the likeliest label leads the next."""
        first, second = sorted(self.probabilities.values(), reverse=True)[:2]
        return first - second

    @property
    def confidence(self) -> float:
        """The probability of the suggested label."""
        return self.probabilities[self.label.label]

    def as_dict(self) -> dict[str, object]:
        """What `suggest --json` adds to a match."""
        return {
            "suggestion": self.label.label,
            **dict.fromkeys(STANDARD_ATTRIBUTES),
            **self.label.attributes,
            "confidence": round(self.confidence, 4),
            "probabilities": {name: round(p, 4) for name, p in self.probabilities.items()},
            "reasons": list(self.reasons),
            "clues": {reason: round(weight, 2) for reason, weight in self.clues},
        }


@dataclass(frozen=True)
class Correction:
    """What a project's gold has taught: a maximum-entropy model on top of the priors."""

    digest: str
    """Of the training set."""
    labels: Sequence[str]
    """Their ids."""
    weights: Sequence[Sequence[float]]
    """[size of a vector + 1, labels]"""
    held_out: Mapping[str, Sequence[float]]
    """For each match that it learnt from, the answer of a model that never saw that post."""


@dataclass(frozen=True)
class TrainingSet:
    """A task's gold, ready to learn a correction from."""

    scheme: Scheme
    evidence: Sequence[Evidence]
    posts: Sequence[str]
    """The id of each match's post."""
    answers: Sequence[int]
    """The place of each match's gold label in the scheme."""

    @property
    def digest(self) -> str:
        """An id that changes with the labels, the matches or their spans."""
        ids, spans = [e.match_id for e in self.evidence], [e.span for e in self.evidence]
        return content_id(self.scheme.label_ids, ids, self.answers, spans)
