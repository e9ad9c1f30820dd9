"""Finds reflexives with any stem: the proxy for neopronouns of Lauscher et al., section 4.2."""

import re
from collections.abc import Iterator
from functools import lru_cache

import regex

from pronoun_studio.domain.records import Span
from pronoun_studio.domain.words import EMOJI, WORD

_ENDING = re.compile(rb"sel(?:f|ves)")
# Matched backwards from the ending. A stem is emoji or a word, never both, or else every
# "so proud😂myself" would be a find. 1/3self is a fraction, but 7/7self declares the set "7".
_STEM = regex.compile(
    rf"(?r)(?:{EMOJI})+ | (?<![\w.]) (?!(?P<n>\d+)/(?P=n)(?!\d)) \d+[./]\d+ | {WORD}",
    regex.VERBOSE,
)
_LONGEST_STEM = 200


@lru_cache(maxsize=1)  # two finders ask in turn
def reflexive_spans(text: str) -> tuple[Span, ...]:
    """Find each stem of letters, digits or emoji with “self” or “selves” after it."""
    return tuple(_spans(text))


def _spans(text: str) -> Iterator[Span]:
    # A byte for each character, in which a literal is found several times as fast.
    for ending in _ENDING.finditer(text.encode("ascii", "replace").lower()):
        at, end = ending.span()
        if not text[end : end + 1].isalnum() and (
            stem := _STEM.match(text, max(at - _LONGEST_STEM, 0), at)
        ):
            # Some exports spell a line break as \n, whose n is no part of the next word.
            start = stem.start() + (text[stem.start() - 1 : stem.start() + 1] in ("\\n", "\\t"))
            if start < at:
                yield Span(start, end)


def stem_of(token: str) -> str | None:
    """'bun' for 'bunself'. None where the token is not one whole reflexive."""
    if Span(0, len(token)) not in _spans(token):
        return None
    return token[: -4 if token[-1] in "fF" else -6]
