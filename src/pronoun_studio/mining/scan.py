"""Mines one part of a file as a series of batches: its matches, and its deleted posts."""

import heapq
import time
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import msgspec

from pronoun_studio.domain.counts import CountedPost
from pronoun_studio.domain.deletions import Block, in_blocks
from pronoun_studio.domain.identity import Identity, identity_of, plain_identity, stands_alone
from pronoun_studio.domain.ids import draw
from pronoun_studio.domain.records import COMMENT, SUBMISSION, Match, Post, day_of
from pronoun_studio.formats.dates import parse_time
from pronoun_studio.formats.fields import Columns, subreddit_name
from pronoun_studio.formats.json_values import LineFilter, every_line
from pronoun_studio.formats.parts import Part
from pronoun_studio.formats.posts import read_posts
from pronoun_studio.formats.read_report import ReadReport
from pronoun_studio.mining.byte_patterns import BytePatterns, as_word, can_scan
from pronoun_studio.mining.counting import PostSample
from pronoun_studio.mining.prefilter import Prefilter
from pronoun_studio.mining.search import Searcher

_PLACEHOLDERS = ("[deleted]", "[removed]")
_BATCH_SECONDS = 0.1
_DELETED_AT_ONCE = 100_000
"""A block of their ids that comes in two batches must be unpacked and packed again."""


@dataclass(frozen=True)
class Selection:
    """What a scan looks for, and in which posts. `tasks.query.Query` describes the fields."""

    # Mining's checkpoints are keyed by the repr.
    finders: tuple[str, ...] = ()
    subreddits: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    it_sample: int = 1000
    seed: int = 1
    columns: Columns = field(default_factory=Columns)
    check_every_line: bool = False
    task: str | None = None
    words: tuple[str, ...] = ()
    pattern: str | None = None
    sample: int | None = None
    exact_counts: bool = False
    context: bool = field(default=False, repr=False)

    @property
    def sample_size(self) -> int:
        """How many matches each sampled finder keeps."""
        return self.sample or self.it_sample

    @property
    def has_filters(self) -> bool:
        """Whether any post can be left out."""
        return bool(self.subreddits or self.since or self.until)

    def wants(self, subreddit: str | None, created_utc: int | None) -> bool | None:
        """Whether a post passes the filters. None if it lacks what one of them asks about."""
        answers: list[bool | None] = []
        if self.subreddits:
            answers.append(subreddit.casefold() in self._subreddit_keys if subreddit else None)
        if self.since or self.until:
            day = None if created_utc is None else day_of(created_utc)
            answers.append((self.since or day) <= day <= (self.until or day) if day else None)
        return False if False in answers else None if None in answers else True

    @cached_property
    def _subreddit_keys(self) -> frozenset[str]:
        return frozenset(subreddit_name(name).casefold() for name in self.subreddits)


class SeededSample:
    """The matches with the lowest draws: the same sample, however the input is ordered or split."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._seed = size, seed
        self._highest_first: list[tuple[float, str]] = []
        self._kept: dict[str, tuple[int, Match | None]] = {}
        self._times: Counter[str] = Counter()
        self.offers = 0

    def offer(self, match_id: str, place: int, match: Match | None) -> None:
        """Keep a match if its draw is low enough. None holds the room of a removed post."""
        self.offers += 1
        self._times[match_id] += 1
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
            _, dropped = heapq.heappushpop(self._highest_first, entry)
            del self._kept[dropped], self._times[dropped]

    def weight(self, finds: float) -> float:
        """How many of those finds a match stands for. The sample shows how many are repeats."""
        return max(finds / self._times.total(), 1) if len(self._kept) == self._size else 1

    @property
    def places(self) -> dict[str, int]:
        """The lowest place at which each id in the sample was offered."""
        return {match_id: place for match_id, (place, _) in self._kept.items()}

    @property
    def matches(self) -> list[Match]:
        """The sample, by place and then as offered."""
        in_order = sorted(self._kept.values(), key=lambda kept: kept[0])
        return [match for _, match in in_order if match]


@dataclass
class Deleted:
    """The identities of deleted posts, packed for saving."""

    wanted: list[Block] = field(default_factory=list)
    filtered_out: list[Block] = field(default_factory=list)
    """They only mark posts that the project has. To keep them would be to keep all of Reddit's."""

    def extend(self, later: "Deleted") -> None:
        """Add those of a later batch."""
        self.wanted += later.wanted
        self.filtered_out += later.filtered_out


class _DumpRecord(msgspec.Struct, gc=False):
    """A record as Reddit itself writes it. Its other hundred fields are skipped, not built."""

    id: str
    subreddit: str
    subreddit_id: str
    created_utc: int | float | str
    parent_id: str | int | None = None
    body: str | None = None
    title: str | None = None
    selftext: str | None = None
    replies: str | None = None


_decode = msgspec.json.Decoder(_DumpRecord).decode_lines


class DeletedPosts:
    """Collects the deleted posts that a scan meets."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._wanted: list[Identity] = []
        self._filtered_out: list[Identity] = []

    def take(self, post: Post) -> None:
        """Note a post that was parsed and is deleted."""
        if identity := identity_of(post):
            is_out = self._is_out(post.subreddit, post.created_utc)
            (self._filtered_out if is_out else self._wanted).append(identity)

    def take_lines(self, lines: list[bytes]) -> list[int]:
        """Note the plainly deleted records among these lines. Returns the indexes of the others.

        This is a short cut for dumps, up to a third of which is deleted: it makes no post.
        """
        try:
            records = [] if self._selection.columns.named else _decode(b"".join(lines))
        except (ValueError, RecursionError):
            records = []
        if len(records) != len(lines):
            return list(range(len(lines)))
        left, has_filters = [], self._selection.has_filters
        for index, record in enumerate(records):
            if record.parent_id:
                kind, text = COMMENT, None if record.title or record.selftext else record.body
            else:
                kind, text = SUBMISSION, record.selftext if record.title else None
            if text not in _PLACEHOLDERS or not stands_alone(record.id):
                left.append(index)
                continue
            is_out = has_filters and self._is_out(record.subreddit, parse_time(record.created_utc))
            identity = plain_identity(record.id, kind, record.subreddit)
            (self._filtered_out if is_out else self._wanted).append(identity)
        return left

    def hand_over(self, least: int = 0) -> Deleted:
        """Return the posts noted since the last time, once there are at `least` so many."""
        if len(self._wanted) + len(self._filtered_out) < least:
            return Deleted()
        deleted = Deleted(in_blocks(self._wanted), in_blocks(self._filtered_out))
        self._wanted, self._filtered_out = [], []
        return deleted

    def _is_out(self, subreddit: str | None, created_utc: int | None) -> bool:
        return self._selection.wants(subreddit, created_utc) is False


@dataclass(frozen=True, slots=True)
class Batch:
    """What a scan has found since its last batch."""

    position: int
    """Bytes of the part read so far."""
    matches: list[Match]
    deleted: Deleted = field(default_factory=Deleted)
    counted: list[CountedPost] = field(default_factory=list)
    report: ReadReport | None = None
    """Present on a part's last batch, which also carries the part's samples."""


Batches = Generator[tuple[Part, Batch] | None]
"""As they come from any part, and None while none does."""


class Scanner:
    """Mines parts of files for the posts of a selection, with a searcher's finders."""

    def __init__(self, selection: Selection, searcher: Searcher) -> None:
        self._selection, self._searcher = selection, searcher
        self._deleted = DeletedPosts(selection)
        can_skip = not selection.check_every_line and all(f.prefilter for f in searcher.finders)
        self._pick: LineFilter = every_line
        if can_skip and can_scan():
            self._pick = Prefilter(searcher, self._deleted.take_lines)

    @cached_property
    def _subreddits(self) -> BytePatterns | None:
        names = filter(None, map(subreddit_name, self._selection.subreddits))
        patterns = [as_word([name]) for name in names]
        return BytePatterns(patterns) if patterns and can_scan() else None

    def scan(self, part: Part) -> Iterator[Batch]:
        """Yield what the part holds, about ten times a second."""
        selection = self._selection
        sampled = (finder.name for finder in self._searcher.finders if finder.sampled)
        samples = {name: SeededSample(selection.sample_size, selection.seed) for name in sampled}
        to_count = PostSample(self._pick, self._subreddits, trust_ids=not selection.columns.id)
        matches, counted = list[Match](), list[CountedPost]()
        due = time.monotonic() + _BATCH_SECONDS
        with part.open(selection.columns.encoding) as stream:
            report, pick = stream.report, None if selection.exact_counts else to_count
            for post in read_posts(stream, selection.columns, pick):
                if post and self._take(post, report, samples, matches):
                    has_words = post.text and post.text not in _PLACEHOLDERS
                    if has_words and (weight := to_count.weight(post)):
                        counted.append(CountedPost.of(post, weight))
                if time.monotonic() > due:
                    deleted = self._deleted.hand_over(_DELETED_AT_ONCE)
                    yield Batch(stream.position, matches, deleted, counted)
                    matches, counted, due = [], [], time.monotonic() + _BATCH_SECONDS
            for name, sample in samples.items():
                matches += sample.matches
                report.finds[name] = len(sample.places) * sample.weight(sample.offers)
            yield Batch(part.size, matches, self._deleted.hand_over(), counted, report)

    def _take(
        self, post: Post, report: ReadReport, samples: dict[str, SeededSample], matches: list[Match]
    ) -> bool:
        """Search a post, and return whether it passes the filters."""
        report.has_posts = True
        if post.deleted:
            self._deleted.take(post)
        if (wanted := self._selection.wants(post.subreddit, post.created_utc)) is False:
            return False
        in_post = self._searcher.find(post)
        report.unplaced += bool(in_post and not wanted)
        for match in in_post if wanted else ():
            if sample := samples.get(match.finder):
                sample.offer(match.id, 0, match)
            else:
                matches.append(match)
        return bool(wanted)
