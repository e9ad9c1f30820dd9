"""The context patterns of “it” and their filler types (Bergsma, Lin and Goebel 2008)."""

import math
import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Self

from pronoun_studio.domain.detokenize import join_words, unescape
from pronoun_studio.runtime.resources import read_resource

SLOT = "_"
SHAPES = tuple((size, before) for size in (5, 4) for before in reversed(range(size)))
"""Each pattern's length, and how many of its words come before the slot."""
FILLER_TYPES = ("it", "they", "pronoun", "rare", "other")
SMOOTHING = 40
"""Web 1T leaves out what it saw fewer times than this."""

_DIGITS = re.compile(r"\d+")
_NO_COUNTS = (0.0,) * len(FILLER_TYPES)
_FILLERS_KEPT = 6


@dataclass(frozen=True, slots=True)
class Pattern:
    """The words before and after the slot in which “it” stands."""

    before: tuple[str, ...]
    after: tuple[str, ...]

    def __str__(self) -> str:
        return join_words([[*self.before, SLOT, *self.after]])[0]


@dataclass(frozen=True, slots=True)
class Fillers:
    """What stands in a pattern's slot, in a corpus or by a language model's estimate."""

    counts: tuple[float, ...] = _NO_COUNTS
    commonest: tuple[tuple[str, float], ...] = ()

    @classmethod
    def of(cls, words: Mapping[str, float], rare: float = 0) -> Self:
        """Sum lower-case words' counts by type. `rare` counts words too rare to name."""
        by_type = dict.fromkeys(FILLER_TYPES, 0.0) | {"rare": rare}
        for word, count in words.items():
            by_type[filler_type(word)] += count
        return cls(tuple(by_type.values()), tuple(Counter(words).most_common(_FILLERS_KEPT)))


def patterns(sentence: Sequence[str], at: int) -> list[Pattern | None]:
    """The pattern of each of `SHAPES` around a word. None where it would leave the sentence."""
    words = tuple(map(unescape, sentence))
    return [
        Pattern(words[at - before : at], words[at + 1 : at + size - before])
        if before <= at <= len(words) - size + before
        else None
        for size, before in SHAPES
    ]


def features(by_shape: Sequence[Fillers | None]) -> list[float]:
    """Log counts by position and type, and a flag for each pattern that there is no room for."""
    row: list[float] = []
    for fillers in by_shape:
        logs = [math.log(count + SMOOTHING) for count in fillers.counts] if fillers else _NO_COUNTS
        row += [float(fillers is None), *logs]
    return row


def filler_type(word: str) -> str:
    """Which of `FILLER_TYPES` a lower-case word is, if it is not rare."""
    return next((kind for kind in FILLER_TYPES[:3] if word in listed(f"fillers.{kind}")), "other")


@lru_cache(maxsize=1 << 20)
def stem(word: str) -> str:
    """A word in lower case and stemmed, with # for digits."""
    plain = _DIGITS.sub("#", word.lower().replace("’", "'"))
    return _stems().get(plain) or str(_stemmer().stemWord(plain)) or plain


@cache
def _stemmer() -> Any:
    from snowballstemmer.porter_stemmer import PorterStemmer

    return PorterStemmer()


@cache
def _word_lists() -> dict[str, Any]:
    return tomllib.loads(read_resource("it.toml"))


@cache
def listed(name: str) -> frozenset[str]:
    """A word list of resources/it.toml, such as "weather.verbs". There, + stands for a space."""
    table, key = name.split(".")
    return frozenset(entry.replace("+", " ") for entry in _word_lists()[table][key].split())


@cache
def _stems() -> dict[str, str]:
    return {form: stem for stem, forms in _word_lists()["stems"].items() for form in forms.split()}
