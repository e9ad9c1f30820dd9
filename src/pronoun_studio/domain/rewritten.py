"""Carries offsets between a text and a changed copy of it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from pronoun_studio.domain.records import Span


class Rewritten:
    """A `text` in which some spans were replaced. `changes` are in order, and do not overlap."""

    def __init__(self, original: str, changes: Iterable[tuple[Span, str]]) -> None:
        self._old, self._new = list[Span](), list[Span]()
        pieces, at, length = list[str](), 0, 0
        for span, replacement in changes:
            length += span.start - at
            self._old.append(span)
            self._new.append(Span(length, length := length + len(replacement)))
            pieces += original[at : span.start], replacement
            at = span.end
        self.text = "".join([*pieces, original[at:]])

    def span(self, span: Span) -> Span:
        """Where a span of the original lies. One that cuts a change takes in all of it."""
        return _carried(span, self._old, self._new)

    def original_span(self, span: Span) -> Span:
        """Where a span of the new text lies in the original."""
        return _carried(span, self._new, self._old)


def _carried(span: Span, source: list[Span], target: list[Span]) -> Span:
    start, end = span
    if (at := bisect_right(source, start, key=lambda change: change.start) - 1) >= 0:
        past = start - source[at].end
        start = target[at].start if past < 0 else target[at].end + past
    if (at := bisect_left(source, end, key=lambda change: change.start) - 1) >= 0:
        end = target[at].end + max(end - source[at].end, 0)
    return Span(start, max(start, end))
