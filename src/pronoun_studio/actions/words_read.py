"""The words that mining read while it looked for something, and what each match stands for."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from pronoun_studio.metrics import rates
from pronoun_studio.metrics.rates import WordsRead
from pronoun_studio.store.evidence import Evidence, Find


class Words(NamedTuple):
    """The words that were read in one group."""

    group: str
    estimate: rates.Estimate
    is_sampled: bool


class Denominators:
    """A task's counts, grouped `by` subreddit, month or year. Groups go by their folded names."""

    def __init__(self, evidence: Evidence, task: str, by: str, subreddit: str | None) -> None:
        self._evidence, self._by, self._subreddit = evidence, by, subreddit
        self.searches, self._draws = evidence.searches(task), evidence.draws()
        self._running, self._sums = cache(self._searches_with), cache(self._add_up)
        self._words = cache(self._estimate)

    def words(self, finders: Iterable[str]) -> dict[str, Words]:
        """By group, the words that any of the finders was run on."""
        return self._words(self._running(frozenset(finders)))

    def weighted(self, find: Find) -> Find:
        """With the weight of all the finds that it stands for, each once.

        Samples may overlap, so they are pooled: their finds are set against all that they read,
        repeats included. That rate stands for the words that no full search has read.
        """
        share = 1.0
        if find.weight and find.group is not None:
            searches, group = self._running(frozenset(find.finders)), find.group.casefold()
            read, whole, drawn = (
                sums[group].words if group in sums else 0
                for sums in (
                    self._sums(searches, True),
                    self._sums(searches - self._draws, True),
                    self._sums(searches & self._draws, False),
                )
            )
            share = max(read - whole, 0) / drawn if drawn else 1
        return find._replace(weight=find.is_sure + share * find.weight)

    def _searches_with(self, finders: frozenset[str]) -> frozenset[int]:
        return frozenset(key for key, run in self.searches.items() if run & finders)

    def _estimate(self, searches: frozenset[int]) -> dict[str, Words]:
        sums = self._sums(searches, True)
        return {
            key: Words(sums[key].group, words, is_sampled=words.high > words.value)
            for key, words in rates.count_words(sums).items()
        }

    def _add_up(self, searches: frozenset[int], once: bool) -> dict[str, WordsRead]:
        # One full search has each post once already.
        once = once and bool(len(searches) > 1 or searches & self._draws)
        sums: dict[str, WordsRead] = {}
        for piece in self._evidence.words(searches, self._by, self._subreddit, once=once):
            key = piece.group.casefold()
            sums[key] = sums[key].plus(piece) if key in sums else piece
        return sums
