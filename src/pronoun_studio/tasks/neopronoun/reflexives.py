"""Any stem plus self or selves: the proxy for neopronouns of Lauscher et al., section 4.2."""

import re
from collections.abc import Iterator

import regex

from pronoun_studio.domain.records import Span
from pronoun_studio.domain.words import EMOJI, WORD

# Spelled out because IGNORECASE would also take "ſ", which the byte scan does not.
_ENDING = re.compile(r"[sS][eE][lL](?:[fF]|[vV][eE][sS])(?![^\W_])")
# Matched backwards from the ending. A stem is emoji or a word, never both, or else every
# "so proud😂myself" would be a find. 1/3self is a fraction, but 7/7self declares the set "7".
_STEM = regex.compile(
    rf"(?r)(?:{EMOJI})+ | (?<![\w.]) (?!(?P<n>\d+)/(?P=n)(?!\d)) \d+[./]\d+ | {WORD}",
    regex.VERBOSE,
)
_LONGEST_STEM = 200


def reflexive_spans(text: str) -> Iterator[Span]:
    """Find each stem of letters, digits or emoji with “self” or “selves” after it."""
    for ending in _ENDING.finditer(text):
        if stem := _STEM.match(text, max(ending.start() - _LONGEST_STEM, 0), ending.start()):
            # Some exports spell a line break as \n, whose n is no part of the next word.
            start = stem.start() + (text[stem.start() - 1 : stem.start() + 1] in ("\\n", "\\t"))
            if start < ending.start():
                yield Span(start, ending.end())


def stem_of(token: str) -> str | None:
    """'bun' for 'bunself'. None where the token is not one whole reflexive."""
    if Span(0, len(token)) not in reflexive_spans(token):
        return None
    return token[: -4 if token[-1] in "fF" else -6]
