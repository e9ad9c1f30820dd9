"""What to look for, and the search of one post."""

import heapq
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from pronoun_studio.domain.ids import draw
from pronoun_studio.domain.records import IT, NEOPRONOUN, Match, Post, Span, day_of, token_type
from pronoun_studio.domain.settings import default_stop_list
from pronoun_studio.domain.text import link_spans
from pronoun_studio.formats.fields import Columns, subreddit_name
from pronoun_studio.mining.known import KnownSets
from pronoun_studio.mining.reflexives import reflexive_spans
from pronoun_studio.pronouns.catalogue import shipped_sets
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.errors import InputError

FINDERS = ("reflexives", "known", "it")

# Not in "do-it-yourself". "IT" is mostly the trade, so it counts only in a post that shouts.
_IT = re.compile(r"(?<![^\W_])(?<!\w[-.'’])[iI][tT](?![^\W_]|-\w)")


@dataclass(frozen=True)
class Query:
    """What a researcher asks of a mining run."""

    finders: tuple[str, ...] = ("reflexives", "known")
    subreddits: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    """Both days are included, in UTC."""
    it_sample: int = 1000
    seed: int = 1
    columns: Columns = field(default_factory=Columns)
    check_every_line: bool = False
    """Parse lines that cannot match too, to count every broken one."""

    def __post_init__(self) -> None:
        if not self.finders or not set(self.finders) <= set(FINDERS):
            raise InputError(f"Choose one or more finders from: {', '.join(FINDERS)}.")
        if self.since and self.until and self.since > self.until:
            raise InputError(f"The first day, {self.since}, is after the last, {self.until}.")
        if self.it_sample < 1:
            raise InputError("The sample of “it” must hold at least one match.")

    @property
    def has_filters(self) -> bool:
        return bool(self.subreddits or self.since or self.until)

    def wants(self, subreddit: str | None, created_utc: int | None) -> bool | None:
        """None where a post lacks the date or the subreddit that a filter asks about."""
        answers = (self._wants_subreddit(subreddit), self._wants_date(created_utc))
        return False if False in answers else None if None in answers else True

    @cached_property
    def _subreddit_keys(self) -> frozenset[str]:
        return frozenset(subreddit_name(name).casefold() for name in self.subreddits)

    def _wants_subreddit(self, subreddit: str | None) -> bool | None:
        if not self.subreddits:
            return True
        return subreddit.casefold() in self._subreddit_keys if subreddit else None

    def _wants_date(self, created_utc: int | None) -> bool | None:
        if not (self.since or self.until):
            return True
        if created_utc is None:
            return None
        day = day_of(created_utc)
        return (self.since or day) <= day <= (self.until or day)


@dataclass(frozen=True)
class Lexicon:
    """What a project knows about words."""

    stop_list: tuple[str, ...] = field(default_factory=default_stop_list)
    sets: tuple[PronounSet, ...] = field(default_factory=shipped_sets)


class Finder:
    def __init__(self, finders: Iterable[str], lexicon: Lexicon) -> None:
        self.names = frozenset(finders)
        self.stop_list = frozenset(map(token_type, lexicon.stop_list))
        self.known = KnownSets(lexicon.sets, self.stop_list) if "known" in self.names else None

    def find(self, post: Post) -> list[Match]:
        """The post's matches in reading order. A span that two finders find comes once."""
        text = post.text
        found: dict[Span, str] = {}
        links = None
        if self.known and self.known.may_occur_in(text):
            links = link_spans(text)
            found |= dict.fromkeys(self.known.spans(text, links), "known")
        if "reflexives" in self.names:
            found |= dict.fromkeys(reflexive_spans(text), "reflexives")
        found = {
            span: finder
            for span, finder in found.items()
            if token_type(text[span.start : span.end]) not in self.stop_list
        }
        if "it" in self.names:
            its = (it for it in _IT.finditer(text) if it[0] != "IT" or text.isupper())
            found |= {Span(*it.span()): "it" for it in its}
        if found and links is None:
            links = link_spans(text)
        return [
            Match.create(post, IT if finder == "it" else NEOPRONOUN, span, finder)
            for span, finder in sorted(found.items())
            if not any(span.overlaps(link) for link in links or ())
        ]


class SeededSample:
    """The matches with the lowest draws: the same sample, however the input is ordered or split."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._seed = size, seed
        self._highest_first: list[tuple[float, str]] = []
        self._kept: dict[str, tuple[int, Match | None]] = {}

    def offer(self, match: Match, place: int = 0) -> None:
        """`matches` lists them by their lowest place, and then as they came."""
        self.enter(match.id, place, match)

    def enter(self, match_id: str, place: int, match: Match | None) -> None:
        """Without its match, an id only takes up room: that of a post which was removed."""
        if match_id in self._kept:
            first, known = self._kept[match_id]
            is_flagged = known and known.post.deleted
            self._kept[match_id] = (min(place, first), known if is_flagged else match)
            return
        self._kept[match_id] = (place, match)
        entry = (-draw(self._seed, "sample", match_id), match_id)
        if len(self._highest_first) < self._size:
            heapq.heappush(self._highest_first, entry)
        else:
            del self._kept[heapq.heappushpop(self._highest_first, entry)[1]]

    @property
    def places(self) -> dict[str, int]:
        """Of every id in the sample."""
        return {match_id: place for match_id, (place, _) in self._kept.items()}

    @property
    def matches(self) -> list[Match]:
        in_order = sorted(self._kept.values(), key=lambda kept: kept[0])
        return [match for _, match in in_order if match]
