"""The network's verdict on a text, in plain numbers: each mention with its likely antecedents."""

from dataclasses import dataclass

import torch
from torch import nn

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.models.coref.features import Clues
from pronoun_studio.models.coref.network import Output

_LEAST = 1e-4
"""Low, since sets can overturn a head that is nearly sure."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A possible mention, with the probabilities that the head gives its antecedents."""

    phrase: Phrase
    head: int
    antecedents: tuple[tuple[int, float], ...]
    """Earlier candidates, by number, with their probabilities."""
    no_antecedent: float
    person: float
    """The probability that it stands for one person, and not for several or for a thing."""
    is_quoted: bool


def candidates_of(output: Output, clues: Clues, margin: float = 0.0) -> list[Candidate]:
    """The mentions that may be linked. `margin` is the score of having no antecedent."""
    mentions = output.mentions
    chances = nn.functional.pad(output.scores, (0, 1), value=margin).softmax(1)
    is_likely = chances[:, :-1] >= _LEAST
    person = output.person[mentions.head].sigmoid()
    is_kept = is_likely.any(1) | (person >= 0.5)
    is_kept[output.shortlist[is_likely]] = True
    earlier = (is_kept.cumsum(0) - 1)[output.shortlist]
    places = torch.stack([mentions.first, mentions.last, mentions.head], 1)
    columns = (places, earlier, chances, person, clues.quotation[mentions.head] > 0)
    return [
        Candidate(
            Phrase(first, last),
            head,
            tuple((other, p) for other, p in zip(others, row, strict=False) if p >= _LEAST),
            row[-1],
            is_person,
            is_quoted,
        )
        for (first, last, head), others, row, is_person, is_quoted in zip(
            *(column[is_kept].tolist() for column in columns), strict=True
        )
    ]
