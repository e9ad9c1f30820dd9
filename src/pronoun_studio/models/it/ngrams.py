"""Counts the fillers of many patterns in one pass over n-gram files."""

from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from pronoun_studio.formats.corpora.ngrams import SENTENCE_EDGES, UNKNOWN, ngram_files, read_ngrams
from pronoun_studio.formats.streams import Stream
from pronoun_studio.pronouns.it.patterns import Fillers, Pattern, stem
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import OnProgress, Progress

_LINES_A_REPORT = 50_000


class NgramFiles:
    def __init__(self, path: Path) -> None:
        self._path, self._files = path, ngram_files(path)

    def fillers(
        self, patterns: Collection[Pattern], on_progress: OnProgress
    ) -> dict[Pattern, Fillers]:
        keys = {pattern: _key(pattern.stemmed()) for pattern in patterns}
        found = self._count(set(keys.values()), on_progress)
        rare = {key: words.pop(UNKNOWN.lower(), 0) for key, words in found.items()}
        return {p: Fillers.of(found[key], rare.get(key, 0)) for p, key in keys.items()}

    def _count(
        self, wanted: set[tuple[str, ...]], on_progress: OnProgress
    ) -> dict[tuple[str, ...], Counter[str]]:
        found: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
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
                            found[key][word.lower()] += count
            done += _size(path)
        if not usable:
            raise InputError(f"{self._path.name} holds no 4-grams or 5-grams, which patterns need.")
        return found


def _key(pattern: Pattern) -> tuple[str, ...]:
    return (*pattern.before, "", *pattern.after)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
