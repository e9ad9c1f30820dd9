"""Counts the fillers of patterns, in an index of a corpus or in files of n-grams."""

import zipfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.english.it_patterns import Fillers, Pattern, filler_type, stem
from pronoun_studio.formats.corpora.ngrams import SENTENCE_EDGES, UNKNOWN, ngram_files, read_ngrams
from pronoun_studio.formats.streams import Stream
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import replacing
from pronoun_studio.runtime.progress import OnProgress, Progress

FORMAT = 1
_EDGE = 0
"""The word between two sentences, which matches nothing and fills no slot."""
_MARGIN = 5
_LONGEST_WORD = 40
_LINES_A_REPORT = 50_000

_Key = tuple[str, ...]
"""A pattern's stems, with "" for its slot."""


class IndexBuilder:
    """Collects a corpus's sentences, and writes their index."""

    def __init__(self) -> None:
        self._numbers = {"": _EDGE}
        self._text = array("I", [_EDGE] * _MARGIN)
        self.words = 0

    def add(self, sentences: Iterable[Sequence[str]]) -> None:
        """Add sentences, each a list of words."""
        numbers = self._numbers
        for sentence in sentences:
            words = (word.lower()[:_LONGEST_WORD] for word in sentence)
            self._text.extend([numbers.setdefault(word, len(numbers)) for word in words])
            self._text.append(_EDGE)
            self.words += len(sentence)

    def save(self, path: Path) -> None:
        """Sort the places of each stem, and write the index."""
        self._text.extend([_EDGE] * _MARGIN)
        stems: dict[str, int] = {}
        stem_of = np.array([stems.setdefault(stem(word), len(stems)) for word in self._numbers])
        text = np.frombuffer(self._text, np.uint32)
        stemmed = stem_of.astype(np.uint32)[text]
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(
                file,
                format=FORMAT,
                words=_packed(self._numbers),
                stems=_packed(stems),
                stem_of=stem_of,
                text=text,
                places=np.argsort(stemmed, kind="stable").astype(np.min_scalar_type(len(text))),
                starts=np.concatenate([[0], np.bincount(stemmed).cumsum()]),
            )


class Index:
    """An index of a corpus, read into memory."""

    def __init__(self, path: Path) -> None:
        try:
            with np.load(path) as file:
                if file["format"] > FORMAT:
                    raise InputError(f"{path.name} is from a newer Pronoun Studio. Upgrade.")
                self._words, stems = (_unpacked(file[name]) for name in ("words", "stems"))
                self._stem_of, self._text = file["stem_of"], file["text"]
                self._places, self._starts = file["places"], file["starts"]
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{path.name} is damaged, or is no index. Build one with `it-index`."
            ) from error
        self._stems = {word: number for number, word in enumerate(stems) if number != _EDGE}
        self._is_rare = np.bincount(self._text) == 1

    def fillers(self, patterns: list[Pattern], on_progress: OnProgress) -> dict[Pattern, Fillers]:
        """Count what fills each pattern in the corpus."""
        return {pattern: self._fillers(pattern) for pattern in patterns}

    def _fillers(self, pattern: Pattern) -> Fillers:
        steps = [*range(-len(pattern.before), 0), *range(1, len(pattern.after) + 1)]
        numbers = [self._stems.get(stem(word), _EDGE) for word in (*pattern.before, *pattern.after)]
        if _EDGE in numbers:
            return Fillers()
        # Begin from the places of the rarest word, and keep those where the rest fit.
        pairs = zip(steps, numbers, strict=True)
        (step, number), *rest = sorted(pairs, key=lambda pair: len(self._places_of(pair[1])))
        slots = self._places_of(number).astype(np.int64) - step
        for step, number in rest:
            slots = slots[self._stem_of[self._text[slots + step]] == number]
        counts = Counter(self._text[slots].tolist())
        del counts[_EDGE]
        rare = {n for n in counts if self._is_rare[n] and filler_type(self._words[n]) == "other"}
        return Fillers.of({self._words[n]: counts[n] for n in counts if n not in rare}, len(rare))

    def _places_of(self, number: int) -> NDArray[np.integer]:
        return np.asarray(self._places[self._starts[number] : self._starts[number + 1]])


def is_index(path: Path) -> bool:
    """Whether the file is an index, as opposed to n-grams."""
    try:
        with zipfile.ZipFile(path) as file:
            return "stem_of.npy" in file.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def _packed(words: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\n".join(words).encode(), np.uint8)


def _unpacked(data: NDArray[np.uint8]) -> list[str]:
    return data.tobytes().decode().split("\n")


class NgramFiles:
    """A file or folder of n-grams in Web 1T's format."""

    def __init__(self, path: Path) -> None:
        self._path, self._files = path, ngram_files(path)

    def fillers(self, patterns: list[Pattern], on_progress: OnProgress) -> dict[Pattern, Fillers]:
        """Count what fills each pattern, in one pass over the files."""
        keys = {pattern: _key(pattern) for pattern in patterns}
        counts = self._count(set(keys.values()), on_progress)
        rare = {key: words.pop(UNKNOWN.lower(), 0) for key, words in counts.items()}
        return {p: Fillers.of(counts[key], rare.get(key, 0)) for p, key in keys.items()}

    def _count(self, wanted: set[_Key], on_progress: OnProgress) -> dict[_Key, Counter[str]]:
        counts: dict[_Key, Counter[str]] = defaultdict(Counter)
        # Whichever word is the slot, one end of an n-gram is two fixed words.
        firsts, lasts = {key[:2] for key in wanted}, {key[-2:] for key in wanted}
        done, total, usable = 0, sum(map(_size, self._files)), 0
        for path in self._files:
            with Stream(path) as stream:
                for words, count in read_ngrams(stream):
                    if len(words) not in (4, 5):
                        continue
                    if not (usable := usable + 1) % _LINES_A_REPORT:
                        on_progress(Progress("Counting fillers", done + stream.position, total))
                    stems = tuple(map(stem, words))
                    if stems[:2] not in firsts and stems[-2:] not in lasts:
                        continue
                    for at, word in enumerate(words):
                        key = (*stems[:at], "", *stems[at + 1 :])
                        if key in wanted and word not in SENTENCE_EDGES:
                            counts[key][word.lower()] += count
            done += _size(path)
        if not usable:
            raise InputError(f"{self._path.name} holds no 4-grams or 5-grams, which patterns need.")
        return counts


def _key(pattern: Pattern) -> _Key:
    return (*map(stem, pattern.before), "", *map(stem, pattern.after))


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
