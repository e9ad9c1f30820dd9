"""Finds the few passages of a long text that are worth tokenizing."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import regex

from pronoun_studio.domain.records import Span
from pronoun_studio.mining.byte_patterns import BytePatterns, can_scan

_SHORT, _WORTH_COMPILING = 2000, 2_000_000
"""Characters: of one text, and of all the longer ones so far."""
_MARGIN = 40
_CONTINUING = bytes(range(0x80, 0xC0))
"""The bytes of UTF-8 that start no character."""
# No link holds such a space, and nor do words that slashes join.
_GAP, _GAP_BEFORE = (regex.compile(rf"{way}(?<!/)\s[^/]") for way in ("", "(?r)"))


class Passages:
    """Gives the stretches of a text around the places where some byte patterns end.

    A short text is one passage, and so is any text where Hyperscan is not installed.
    """

    def __init__(self, expressions: Sequence[str]) -> None:
        self._expressions, self._seen = expressions, 0

    @cached_property
    def _patterns(self) -> BytePatterns | None:
        return BytePatterns(self._expressions) if can_scan() else None

    def __call__(self, text: str) -> Iterator[Span]:
        """The passages in order. They do not overlap."""
        self._seen += 0 if len(text) < _SHORT else len(text)
        if len(text) < _SHORT or self._seen < _WORTH_COMPILING or not self._patterns:
            yield Span(0, len(text))
            return
        (hits,) = self._patterns.hits(data := text.encode(errors="replace") + b" ")
        start = end = at = counted_to = 0
        for hit in sorted(hits):
            at, counted_to = at + len(data[counted_to:hit].translate(None, _CONTINUING)), hit
            if at + _MARGIN <= end or end == len(text):
                continue
            if at - _MARGIN > end and (gap := _GAP_BEFORE.search(text, end, at - _MARGIN)):
                yield Span(start, end)
                start = gap.start()
            gap = _GAP.search(text, at + _MARGIN)
            end = gap.start() if gap else len(text)
        yield Span(start, end)
