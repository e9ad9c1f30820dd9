"""Cuts a document into windows of pieces that an encoder can take, and maps words to pieces."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from pronoun_studio.domain.detokenize import join_words, unescape
from pronoun_studio.domain.documents import Sentences

_LONGEST_WORD = 24
"""Characters. The rest of an address or a key smash says nothing of reference."""
_MOST_PIECES = 16

Pieces = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Window:
    """As much of a text as the encoder reads at once, in word pieces."""

    pieces: Pieces
    """With the encoder's own first and last."""
    words: tuple[tuple[int, int], ...]
    """Each word's first piece, and the piece after its last."""


@dataclass(frozen=True, slots=True)
class _Segment:
    """Words that stay in one window: a sentence, or part of a very long one."""

    pieces: Pieces
    words: tuple[tuple[int, int], ...]


class WindowSplitter:
    """Splits texts between sentences, into windows of at most `size` of the tokenizer's pieces."""

    def __init__(self, tokenizer: Any, size: int) -> None:
        self._tokenizer = tokenizer
        self._room = size - 2
        self._first, self._last = tokenizer("")["input_ids"]

    def windows(self, sentences: Sentences) -> list[Window]:
        """A text's windows. They are of about equal size, so that the last has context too."""
        segments = [segment for sentence in sentences for segment in self._segments(sentence)]
        sizes = [len(segment.pieces) for segment in segments]
        fewest = len(_pack(sizes, self._room))
        rooms = range(max(sizes, default=1), self._room + 1)
        room = rooms[bisect_left(rooms, True, key=lambda r: len(_pack(sizes, r)) <= fewest)]
        return [self._window(segments[start:end]) for start, end in _pack(sizes, room)]

    def _segments(self, words: Sequence[str]) -> Iterator[_Segment]:
        # The encoder learnt from running text, where "do" and "n't" are "don't".
        shown = [unescape(word.strip())[:_LONGEST_WORD] or "-" for word in words]
        text, spans = join_words([shown])
        encoded = self._tokenizer(
            " " + text,
            add_special_tokens=False,
            return_offsets_mapping=True,
            split_special_tokens=True,
            verbose=False,
        )
        pieces = encoded["input_ids"] or [self._tokenizer.unk_token_id]
        starts = [start - 1 for start, _ in encoded["offset_mapping"]]
        ends = [end - 1 for _, end in encoded["offset_mapping"]]
        places = []
        for span in spans:
            first = min(bisect_right(ends, span.start), len(pieces) - 1)
            last = max(bisect_left(starts, span.end), first + 1)
            places.append((first, min(last, first + min(_MOST_PIECES, self._room))))
        while places:
            offset = places[0][0]
            count = bisect_right(places, offset + self._room, key=lambda place: place[1])
            taken, places = places[:count], places[count:]
            yield _Segment(
                tuple(pieces[offset : max(end for _, end in taken)]),
                tuple((start - offset, end - offset) for start, end in taken),
            )

    def _window(self, segments: Sequence[_Segment]) -> Window:
        offsets = accumulate((len(segment.pieces) for segment in segments), initial=1)
        return Window(
            (self._first, *(piece for segment in segments for piece in segment.pieces), self._last),
            tuple(
                (start + offset, end + offset)
                for segment, offset in zip(segments, offsets, strict=False)
                for start, end in segment.words
            ),
        )


def _pack(sizes: Sequence[int], room: int) -> list[tuple[int, int]]:
    groups: list[tuple[int, int]] = []
    used = room
    for at, size in enumerate(sizes):
        if used + size > room:
            groups.append((at, at))
            used = 0
        groups[-1] = (groups[-1][0], at + 1)
        used += size
    return groups
