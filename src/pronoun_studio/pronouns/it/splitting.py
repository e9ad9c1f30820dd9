"""A quick split into treebank-like words and sentences, for where spaCy would be too slow."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.words import EMOJI, TOKEN

REACH = 4
"""The patterns see this many tokens on each side of “it”: nine in all."""

_TOKEN = regex.compile(
    r"(?i)\p{L}+(?=n['’]t\b)|n['’]t\b|(?<=\p{L})['’](?:s|re|ve|d|ll|m)\b"
    rf"|\d+(?:[.,:]\d+)+|{TOKEN}|{EMOJI}|\.+|\S"
)
_BREAK = regex.compile(r"""(?<=[.!?…]["”’')\]]*)\s+|\s*\n\s*\n\s*|\s*\n(?=[-*•>])""")
_LONGEST_WINDOW = 400
"""Characters on each side."""


def split_sentences(text: str) -> Iterator[list[str]]:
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
    before = [token for token in tokens if token.end <= span.start][-REACH:]
    after = [token for token in tokens if token.start >= span.end][:REACH]
    return Span([*before, span][0].start, [span, *after][-1].end)


def in_nine_tokens(match: Match) -> Match:
    """For showing only: the match with no more of its post than that."""
    left, right = nine_tokens(match.post.text, match.span)
    post = replace(match.post, text=match.post.text[left:right])
    return replace(match, post=post, span=Span(match.span.start - left, match.span.end - left))
