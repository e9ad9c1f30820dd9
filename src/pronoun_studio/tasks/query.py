"""What a researcher asks of a mining run."""

from dataclasses import dataclass

from pronoun_studio.domain.counts import WORD_FINDER, Search
from pronoun_studio.domain.patterns import UserPattern
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.text import storable
from pronoun_studio.mining.own_finders import PATTERN, WORDS, pattern_finder, word_key, words_finder
from pronoun_studio.mining.scan import Scanner, Selection
from pronoun_studio.mining.search import Finder, Lexicon, Searcher
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.tasks import TASKS, all_finders, task_named

USUAL = ("the usual ones",)
"""As a query's `finders`: none beside its own words or pattern, and else `usual_finders`."""
_MOST_WORDS = 1000


def usual_finders(task: str | None) -> tuple[str, ...]:
    """The finders that run if none is named: a task's defaults, or else all that it has."""
    finders = task_named(task).finders if task else tuple(all_finders().values())
    return tuple(f.name for f in [f for f in finders if f.default] or finders)


@dataclass(frozen=True)
class Query(Selection):
    """What to look for, and in which posts.

    `finders` are names that `mine --find` takes. `subreddits`, `since` and `until` filter the
    posts; both days are included, in UTC. A sampled finder, such as "it", keeps `it_sample`
    matches, which are drawn by `seed`. `columns` names the columns that are not recognised.
    `check_every_line` also parses lines that cannot match, to count every broken one.

    With a `task`, all matches go to it, and `words` or a regular expression as `pattern` can find
    them. All of those are kept, or a `sample` of that size. `exact_counts` counts the words of
    every post, however large the input, and `context` has it read again for the matches'
    parent comments and titles. A small input gets both anyway.
    """

    finders: tuple[str, ...] = USUAL

    def __post_init__(self) -> None:
        is_own = bool(self.words) or self.pattern is not None
        if self.finders is USUAL:
            object.__setattr__(self, "finders", () if is_own else usual_finders(self.task))
        if is_own:
            self._check_own()
        elif self.task and not self.finders:
            raise InputError(f"Say what to find for “{self.task}”: give words, or a pattern.")
        if not (is_own or self.finders) or not set(self.finders) <= set(all_finders()):
            raise InputError(f"Choose one or more finders from: {', '.join(all_finders())}.")
        if self.since and self.until and self.since > self.until:
            raise InputError(f"The first day, {self.since}, is after the last, {self.until}.")
        if self.it_sample < 1 or (self.sample is not None and self.sample < 1):
            raise InputError("A sample must hold at least one match.")

    def _check_own(self) -> None:
        if not self.task:
            raise InputError("Name the task that these matches are for. `task add` makes one.")
        if self.words and self.pattern is not None:
            raise InputError("Give words or a pattern, not both.")
        if self.pattern is not None:
            UserPattern(self.pattern)
        if isinstance(self.words, str) or len(self.words) > _MOST_WORDS:
            raise InputError(f"Give the words as a list, of at most {_MOST_WORDS:,}.")
        given = self.words or (self.pattern or "",)
        if not all(word_key(text) and text == storable(text) for text in given):
            raise InputError("A word or a pattern is blank, or is not text. Type it again.")

    @property
    def tasks(self) -> dict[str, list[Finder]]:
        """The chosen finders, by the name of the task that gets their matches."""
        chosen = {t.name: [f for f in t.finders if f.name in self.finders] for t in TASKS}
        if not self.task:
            return {task: finders for task, finders in chosen.items() if finders}
        finders, sampled = [f for group in chosen.values() for f in group], bool(self.sample)
        if self.words:
            finders.append(words_finder(self.words, sampled=sampled))
        if self.pattern:
            finders.append(pattern_finder(self.pattern, sampled=sampled))
        return {self.task: finders}

    def searches(self, draw: str) -> dict[Search, list[str]]:
        """What the counts are kept under, each with its finders' names. A sample has its own."""
        searches = {}
        for task, finders in self.tasks.items():
            whole = [finder for finder in finders if not finder.sampled]
            for group in filter(None, [whole, *([f] for f in finders if f.sampled)]):
                keys = tuple(sorted(key for finder in group for key in self._looks_for(finder)))
                search = Search(task, keys, "" if group is whole else draw)
                searches[search] = [finder.name for finder in group]
        return searches

    def _looks_for(self, finder: Finder) -> set[str]:
        """Each word has a rate of its own."""
        words = self.words if finder.name == WORDS else [""]
        return {self._counted_as(finder.name, word) for word in words}

    def found_by(self, match: Match) -> str:
        """Which of its search's `finders` found a match."""
        return self._counted_as(match.finder, match.token)

    def _counted_as(self, finder: str, word: str) -> str:
        if finder == WORDS:
            return WORD_FINDER + word_key(word)
        return f"pattern:{self.pattern}" if finder == PATTERN else finder

    def searcher(self, lexicon: Lexicon) -> Searcher:
        """What searches one post with these finders."""
        return Searcher(self.tasks, lexicon)

    def scanner(self, lexicon: Lexicon) -> Scanner:
        """What mines a part of a file for this query."""
        return Scanner(self, self.searcher(lexicon))
