"""Splits a text into sentences and words by patterns alone, where spaCy would be too slow."""

from collections.abc import Iterator

import regex

from pronoun_studio.domain.records import Span
from pronoun_studio.domain.words import EMOJI, TOKEN

_REACH = 4
"""The context patterns of “it” see this many tokens on each side: nine in all."""
_TOKEN = regex.compile(
    r"(?i)\p{L}+(?=n['’]t\b)|n['’]t\b|(?<=\p{L})['’](?:s|re|ve|d|ll|m)\b"
    rf"|\d+(?:[.,:]\d+)+|{TOKEN}|{EMOJI}|\.+|\S"
)
_BREAK = regex.compile(r"""(?<=[.!?…]["”’')\]]*)\s+|\s*\n\s*\n\s*|\s*\n(?=[-*•>])""")
_LONGEST_WINDOW = 400
"""Characters on each side."""


def split_sentences(text: str) -> Iterator[list[str]]:
    """Split a text into sentences of treebank-like words."""
    return filter(None, map(_TOKEN.findall, _BREAK.split(text)))


def nine_tokens(text: str, span: Span) -> Span:
    """What the patterns see of a match: four tokens on each side, within its sentence."""
    left, right = max(span.start - _LONGEST_WINDOW, 0), span.end + _LONGEST_WINDOW
    for gap in _BREAK.finditer(text, left, right):
        if gap.end() <= span.start:
            left = gap.end()
        elif gap.start() >= span.end:
            right = gap.start()
            break
    tokens = [Span(*token.span()) for token in _TOKEN.finditer(text, left, right)]
    before = [token for token in tokens if token.end <= span.start][-_REACH:]
    after = [token for token in tokens if token.start >= span.end][:_REACH]
    return Span([*before, span][0].start, [span, *after][-1].end)
