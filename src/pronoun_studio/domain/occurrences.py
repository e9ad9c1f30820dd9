"""Finds the words that several versions of one text share, however each was edited."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

_WORD_OR_BREAK = re.compile(r"(?P<link>https?://[^\s)]+)|[^\W_]+|[^\0-\x7f\s\w‘’“”]|\n[ \t]*\n")
_CONTEXT_WORDS = 8
_LEAST_SHARED = 0.5
_LEAST_SPELT_ALIKE = 80
_MANY_WORDS = 7
_RIVALS = 100
"""On either side. Comparing an edited word with no more keeps a long thread's time linear."""


class _Context(NamedTuple):
    """A word, and its neighbours within its paragraph."""

    before: tuple[str, ...]
    word: str
    after: tuple[str, ...]


def number_occurrences(
    texts: Sequence[str], offsets: Sequence[Collection[int]], *, wary: bool = False
) -> list[dict[int, int]]:
    """For each text, a number for the word at each of its offsets. Shared words share a number.

    A word is shared if its context is the same or, failing that, mostly the same. Words that nobody
    asked about take part too, or two neighbouring uses of "it" could pass for one. `wary` asks
    for more likeness, where the texts may not be versions of one text after all.
    """
    split = [_Words(text) for text in texts]
    wanted = {w.words[w.place(at)] for w, some in zip(split, offsets, strict=True) for at in some}
    known, numbered = _Known(_wary_likeness if wary else _likeness), []
    for words, some in zip(split, offsets, strict=True):
        numbers = known.take(dict(words.contexts(wanted)))
        numbered.append({at: numbers[words.place(at)] for at in some})
    return numbered


class _Words:
    def __init__(self, text: str) -> None:
        tokens = [token for token in _WORD_OR_BREAK.finditer(text) if not token["link"]]
        self.words = [*(token[0].strip().casefold() for token in tokens), ""]
        """An empty one ends a paragraph."""
        self._ends = [token.end() for token in tokens]

    def place(self, offset: int) -> int:
        return bisect_right(self._ends, offset)

    def contexts(self, wanted: Collection[str]) -> Iterator[tuple[int, _Context]]:
        start = 0
        for at, word in enumerate(self.words):
            if word in wanted:
                before = self.words[max(at - _CONTEXT_WORDS, start) : at]
                after = [*self.words[at + 1 : at + 1 + _CONTEXT_WORDS], ""]
                yield at, _Context(tuple(before), word, tuple(after[: after.index("")]))
            if not word:
                start = at + 1


class _Known:
    """The occurrences of the versions so far."""

    def __init__(self, likeness: Callable[[_Context, _Context], float]) -> None:
        self._likeness, self._fresh = likeness, count()
        self._by_context: defaultdict[_Context, dict[int, None]] = defaultdict(dict)
        self._by_word: defaultdict[str, dict[int, _Context]] = defaultdict(dict)

    def take(self, contexts: dict[int, _Context]) -> dict[int, int]:
        """Number one more version's words, by their places. No two get the same number."""
        numbers: dict[int, int] = {}
        used: set[int] = set()
        equal = {c: iter(self._by_context.get(c, ())) for c in contexts.values()}
        edited: defaultdict[str, dict[int, _Context]] = defaultdict(dict)
        for at, context in contexts.items():
            number = next((n for n in equal[context] if n not in used), None)
            if number is None:
                edited[context.word][at] = context
            else:
                numbers[at] = number
                used.add(number)
        for word, unplaced in edited.items():
            rivals = [pair for pair in self._by_word[word].items() if pair[0] not in used]
            for _, at, number in sorted(self._likely_pairs(unplaced, rivals)):
                if at not in numbers and number not in used:
                    numbers[at] = number
                    used.add(number)
        for at, context in contexts.items():
            number = numbers[at] if at in numbers else numbers.setdefault(at, next(self._fresh))
            self._by_context[context][number] = None
            self._by_word[context.word][number] = context
        return numbers

    def _likely_pairs(
        self, unplaced: dict[int, _Context], rivals: Sequence[tuple[int, _Context]]
    ) -> Iterator[tuple[float, int, int]]:
        """Each as its negated likeness, a place and a number, so that the likeliest sort first."""
        for rank, (at, context) in enumerate(unplaced.items()):
            middle = rank * len(rivals) // len(unplaced)
            for number, other in rivals[max(middle - _RIVALS, 0) : middle + _RIVALS]:
                if likeness := self._likeness(context, other):
                    yield -likeness, at, number


def _likeness(first: _Context, second: _Context) -> float:
    """0 unless the longer context keeps half of the shorter one's words, or most of its letters."""
    kept, most = _kept_words(first, second)
    spelling = fuzz.ratio(*(" ".join(c.before + c.after) for c in (first, second)))
    is_alike = kept >= _LEAST_SHARED * most or spelling >= _LEAST_SPELT_ALIKE
    return kept + (1 + spelling) / 101 if is_alike else 0


def _wary_likeness(first: _Context, second: _Context) -> float:
    """0 unless words were only added, or one of many was changed."""
    kept, most = _kept_words(first, second)
    return kept if kept == most or kept == most - 1 >= _MANY_WORDS else 0


def _kept_words(first: _Context, second: _Context) -> tuple[int, int]:
    """How many words the two have in common, in order, and how many the shorter has."""
    kept = LCSseq.similarity(first.before, second.before)
    kept += LCSseq.similarity(first.after, second.after)
    return kept, min(len(c.before) + len(c.after) for c in (first, second))
