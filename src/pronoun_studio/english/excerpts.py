"""Cuts a text down to what surrounds a match."""

from itertools import islice
from typing import Literal

import regex

from pronoun_studio.domain.records import Span
from pronoun_studio.english.lexicon import TITLES

Context = int | Literal["sentence"]
"""So many words on each side of a match, or its sentence."""
SENTENCE_REACH = 50
"""Words on each side. Many posts run on without a full stop."""

# The limit is for links, and for scripts that have no spaces.
_WORD, _WORD_BEFORE = (regex.compile(rf"{way}\S{{1,40}}") for way in ("", "(?r)"))
_ABBREVIATIONS = "|".join(
    [*sorted(TITLES - {"miss", "doctor", "professor"}), "vs", "cf", r"e\.g", r"i\.e"]
)
_GAP = regex.compile(
    rf"""(?=\s)(?<=[.!?…]["”’')\]*_~<]{{0,5}})(?<!\b(?i:{_ABBREVIATIONS})\.)\s+
       | (?<=[。！？])
       | (?<!\s)[^\S\n]*+\n(?!\p{{Ll}})\s*  # before a small letter, the line was only wrapped""",
    regex.VERBOSE,
)


def surroundings(text: str, span: Span, context: Context) -> Span:
    """The stretch of a text that holds the span and its context. A word is what spaces part."""
    reach = SENTENCE_REACH if context == "sentence" else context
    # What touches the match, such as a bracket, is no word of its own.
    before = reach + bool(text[max(span.start - 1, 0) : span.start].strip())
    after = reach + bool(text[span.end : span.end + 1].strip())
    earlier = islice(_WORD_BEFORE.finditer(text, 0, span.start), min(before, len(text)))
    later = islice(_WORD.finditer(text, span.end), min(after, len(text)))
    start = min((word.start() for word in earlier), default=span.start)
    end = max((word.end() for word in later), default=span.end)
    for gap in _GAP.finditer(text, start, end) if context == "sentence" else ():
        if gap.end() <= span.start:
            start = gap.end()
        elif gap.start() >= span.end:
            return Span(start, gap.start())
    return Span(start, end)
