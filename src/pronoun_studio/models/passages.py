"""Cuts out the stretches around some words of a text, so that only those need be read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pronoun_studio.domain.documents import Document, Sentences, sentence_bounds
from pronoun_studio.domain.records import Match, Span

BEFORE, AFTER = 40, 20
"""Words."""
_CHARACTERS = 12 * BEFORE


class Passage(NamedTuple):
    """A stretch of a text, in sentences."""

    sentences: Sentences
    places: tuple[int, ...]
    """Of the words that it was cut for, counted from its own start."""


def passages(
    sentences: Sentences, places: Sequence[int], before: int = BEFORE, after: int = AFTER
) -> list[Passage]:
    """Cut around places in rising order. Stretches that touch join, so no word is read twice."""
    groups: list[list[int]] = []
    for place in places:
        if not groups or place - before > groups[-1][-1] + after + 1:
            groups.append([])
        groups[-1].append(place)
    bounds = list(sentence_bounds(sentences))
    cut = []
    for group in groups:
        first, stop = max(group[0] - before, 0), group[-1] + after + 1
        parts = tuple(
            sentence[max(first - start, 0) : stop - start]
            for sentence, (start, end) in zip(sentences, bounds, strict=True)
            if start < stop and end > first
        )
        cut.append(Passage(parts, tuple(place - first for place in group)))
    return cut


def excerpt(
    text: str, span: Span, in_words: Callable[[Document], Document]
) -> tuple[Document, int]:
    """Enough of a text for a passage, in words, and the span's first word among them."""
    left, right = max(span.start - _CHARACTERS, 0), min(span.end, span.start + 100) + _CHARACTERS
    document = in_words(Document("excerpt", text[left:right]))
    later = (at for at, word in enumerate(document.spans) if word.end > span.start - left)
    return document, next(later, len(document.spans) - 1)


def passage_of(match: Match, in_words: Callable[[Document], Document]) -> Passage:
    """The words around a match. `in_words` splits a document into words."""
    document, place = excerpt(match.post.text, match.span, in_words)
    return passages(document.sentences or (), [place])[0]
