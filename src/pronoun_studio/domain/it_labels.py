"""The labels of “it”, and texts in which people or detectors have given them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pronoun_studio.domain.documents import Document, sentence_bounds

NOMINAL, CLAUSAL, PLEONASTIC = IT_LABELS = ("nominal", "clausal", "pleonastic")
REFERENTIAL, NON_REFERENTIAL = "referential", "non-referential"
DETECTORS = ("encoder", "distrib", "combo", "ll", "minipl")

_REACH = 60
"""Words. A longer sentence is mostly one that lacks its full stops."""


class Occurrence(NamedTuple):
    """One “it” of a document that is in words."""

    document: Document
    place: int

    def sentence(self) -> tuple[tuple[str, ...], int]:
        """Its sentence, and its place in that."""
        bounds = sentence_bounds(self.document.sentences or ())
        start, end = next((start, end) for start, end in bounds if self.place < end)
        start, end = max(start, self.place - _REACH), min(end, self.place + _REACH)
        return self.document.words[start:end], self.place - start


@dataclass(frozen=True, slots=True)
class LabelledIts:
    document: Document
    """In words. Cross-validation keeps documents with one key together."""
    labels: Mapping[int, str]
    """One of `IT_LABELS` by the word's place, in rising order."""


def it_places(words: Sequence[str]) -> list[int]:
    """Not in "do-it-yourself", nor the trade: "IT" counts only where a neighbour shouts too."""

    def is_pronoun(at: int) -> bool:
        near = [*words[max(at - 1, 0) : at], *words[at + 1 : at + 2]]
        if near == ["-", "-"]:
            return False
        near = [word for word in near if any(map(str.isalpha, word))]
        return words[at] != "IT" or not near or any(w.isupper() and w != "I" for w in near)

    return [at for at, word in enumerate(words) if word.lower() == "it" and is_pronoun(at)]


def all_occurrences(texts: Iterable[LabelledIts]) -> list[Occurrence]:
    return [Occurrence(text.document, place) for text in texts for place in text.labels]


def all_labels(texts: Iterable[LabelledIts]) -> list[str]:
    return [label for text in texts for label in text.labels.values()]
