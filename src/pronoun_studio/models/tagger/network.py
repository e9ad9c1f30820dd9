"""The tagger's network: is a word a pronoun, in which case, and which verbs agree with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from pronoun_studio.domain.documents import Sentences
from pronoun_studio.english.lexicon import is_emoji
from pronoun_studio.english.pronoun_forms import CASES, stem_of
from pronoun_studio.models.devices import Tensors
from pronoun_studio.models.layers import Standardiser, WordEncoder, feed_forward
from pronoun_studio.pronouns.sets import form_key

SIZE = 192
VERB_REACH = range(-4, 45)
"""Where a verb may stand, counted from its subject."""
_SHAPES = 10


@dataclass(frozen=True, slots=True)
class Spelling(Tensors):
    """What the letters of each word show, as the network's second input."""

    shape: Tensor
    """[words, 10]"""
    family: Tensor
    """[words]: one number for "Bun", "buns" and "bunself"."""
    sentence: Tensor
    """[words]"""

    @classmethod
    def of(cls, texts: Sequence[Sentences]) -> Self:
        """The spelling of some texts' words, laid end to end. Two texts share no family."""
        shapes, families, sentences = [], [], []
        numbers: dict[tuple[int, str], int] = {}
        count = 0
        for text_number, text in enumerate(texts):
            reflexive = {_stem(word) for sentence in text for word in sentence if _is_self(word)}
            for sentence in text:
                count += 1
                for at, word in enumerate(sentence):
                    shapes.append((*_shape(word), at == 0, _stem(word) in reflexive))
                    families.append(numbers.setdefault((text_number, _stem(word)), len(numbers)))
                    sentences.append(count)
        return cls(torch.tensor(shapes).float(), torch.tensor(families), torch.tensor(sentences))


def _stem(word: str) -> str:
    return stem_of(form_key(word))


def _is_self(word: str) -> bool:
    return len(word) > 4 and word.lower().endswith("self")


def _shape(word: str) -> tuple[bool, ...]:
    first = word[:1]
    kinds = (first.islower(), first.isupper(), first.isdigit(), is_emoji(word))
    return (*kinds, word[1:].isupper(), len(word) <= 4, word.endswith("s"), _is_self(word))


@dataclass(frozen=True, slots=True)
class Output:
    """The tagger network's scores for each word."""

    words: Tensor
    """[words, size]"""
    alone: Tensor
    """[words]: the log-odds of being a new pronoun, from the word's own context."""
    pronoun: Tensor
    """[words]: the same, given how its family is used in the rest of the text."""
    personal: Tensor
    """[words]: the log-odds of being any personal pronoun, I and it included."""
    case: Tensor
    """[words, 5]"""
    have: Tensor
    """[words]: the log-odds that a verb, such as "'s", is a form of "have"."""


class TaggerNetwork(nn.Module):
    """The tagger's head, for an encoder that gives `layers` vectors of `width` for each word."""

    def __init__(self, layers: int, width: int, dropout: float = 0.25) -> None:
        super().__init__()
        self.standardise = Standardiser(layers, width)
        self.shape = nn.Linear(_SHAPES, SIZE)
        self.words = WordEncoder(layers, width, SIZE, dropout)
        self.classes = feed_forward(SIZE, 128, len(CASES) + 3)
        self.in_family = feed_forward(5 + _SHAPES, 32, 1)
        self.subject, self.verb = nn.Linear(SIZE, 96), nn.Linear(SIZE, 96)
        self.distance = nn.Embedding(len(VERB_REACH), 96)
        nn.init.normal_(self.distance.weight, std=0.3)
        self.between = nn.Linear(SIZE, 96)
        self.agrees = nn.Sequential(nn.ReLU(), nn.Linear(96, 1))

    def forward(self, features: Tensor, spelling: Spelling) -> Output:
        """Score each word. `features` is [words, layers, width]."""
        words = self.words(self.standardise(features), self.shape(spelling.shape * 3))
        classes = self.classes(words)
        alone = classes[:, 0]
        evidence = torch.cat([_family_evidence(alone.detach(), spelling.family), spelling.shape], 1)
        pronoun = alone + 3 * self.in_family(evidence)[:, 0]
        return Output(words, alone, pronoun, classes[:, 1], classes[:, 3:], classes[:, 2])

    def verbs(self, words: Tensor, subjects: Tensor, spelling: Spelling) -> tuple[Tensor, Tensor]:
        """Pairs of a subject and a word of its sentence, [pairs, 2], and their log-odds."""
        places = subjects[:, None] + subjects.new_tensor(VERB_REACH)  # [subjects, reach]
        inside = places.clamp(0, len(words) - 1)
        same_sentence = spelling.sentence[inside] == spelling.sentence[subjects, None]
        row, step = ((places == inside) & same_sentence).nonzero().T
        subject, verb = subjects[row], places[row, step]
        # A running sum tells what lies between the two, such as another subject.
        passed = self.between(words).sigmoid().square().cumsum(0)
        pick = nn.functional.embedding
        hidden = (
            pick(subject, self.subject(words))
            + pick(verb, self.verb(words))
            + self.distance(step)
            - (pick(verb, passed) - pick(subject, passed)).abs() * 0.2
        )
        return torch.stack([subject, verb], 1), self.agrees(hidden)[:, 0]


def _family_evidence(scores: Tensor, family: Tensor) -> Tensor:
    """[words, 5]: a word's own score, and those of the rest of its family."""

    def others(values: Tensor) -> Tensor:
        return torch.zeros_like(values).index_add(0, family, values)[family] - values

    chances, count = scores.sigmoid(), others(torch.ones_like(scores))
    votes = others(chances).clamp(min=0)
    mean = others(scores) / count.clamp(min=1)
    columns = (scores / 4, mean / 4, votes / count.clamp(min=1), votes.log1p(), count.log1p())
    return torch.stack(columns, 1)
