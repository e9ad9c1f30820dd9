"""Which posts a run reads, and which matches of a sampled finder it keeps."""

import heapq
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from pronoun_studio.domain.ids import draw
from pronoun_studio.domain.records import Match, day_of
from pronoun_studio.formats.fields import Columns, subreddit_name


@dataclass(frozen=True)
class Selection:
    """The posts to read, and the columns to read them from. See `Query` for the fields."""

    subreddits: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    columns: Columns = field(default_factory=Columns)
    check_every_line: bool = False

    @property
    def has_filters(self) -> bool:
        """Whether any post can be left out."""
        return bool(self.subreddits or self.since or self.until)

    def wants(self, subreddit: str | None, created_utc: int | None) -> bool | None:
        """Whether a post passes the filters. None if it lacks what one of them asks about."""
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


class SeededSample:
    """The matches with the lowest draws: the same sample, however the input is ordered or split."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._seed = size, seed
        self._highest_first: list[tuple[float, str]] = []
        self._kept: dict[str, tuple[int, Match | None]] = {}

    def offer(self, match_id: str, place: int, match: Match | None) -> None:
        """Keep a match if its draw is low enough. None holds the room of a removed post."""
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
        """The lowest place at which each id in the sample was offered."""
        return {match_id: place for match_id, (place, _) in self._kept.items()}

    @property
    def matches(self) -> list[Match]:
        """The sample, by place and then as offered."""
        in_order = sorted(self._kept.values(), key=lambda kept: kept[0])
        return [match for _, match in in_order if match]
