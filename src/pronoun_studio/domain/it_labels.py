"""The labels of “it”, and texts in which people or detectors have given them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pronoun_studio.domain.documents import Document, sentence_bounds
from pronoun_studio.domain.records import Span

NOMINAL, CLAUSAL, PLEONASTIC = IT_LABELS = ("nominal", "clausal", "pleonastic")
REFERENTIAL, NON_REFERENTIAL = "referential", "non-referential"
DETECTORS = ("encoder", "distrib", "combo", "ll", "minipl")

_IT = re.compile(r"(?<![^\W_])(?<!\w[-.'’])[iI][tT](?![^\W_]|-\w)")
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
    """A text in which some or all “it” have a label."""

    document: Document
    """In words. Cross-validation keeps documents with one key together."""
    labels: Mapping[int, str]
    """One of `IT_LABELS` by the word's place, in rising order."""


def it_spans(text: str) -> Iterator[Span]:
    """Find the pronoun “it” in a text. Mining and the detectors share this definition.

    "do-it-yourself" has none. "IT" is mostly the trade, so it counts only in a text of capitals.
    """
    shouts = text.isupper()
    return (Span(*word.span()) for word in _IT.finditer(text) if shouts or word[0] != "IT")


def find_its(document: Document) -> list[int]:
    """The numbers of a document's words that are the pronoun “it”."""
    spans = set(it_spans(document.text))
    return [at for at, span in enumerate(document.spans) if span in spans]


def all_occurrences(texts: Iterable[LabelledIts]) -> list[Occurrence]:
    """Every labelled “it” of the texts."""
    return [Occurrence(text.document, place) for text in texts for place in text.labels]


def all_labels(texts: Iterable[LabelledIts]) -> list[str]:
    """The label of each of `all_occurrences`."""
    return [label for text in texts for label in text.labels.values()]
