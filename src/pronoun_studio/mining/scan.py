"""Mines one part of a file, as a series of batches."""

import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from pronoun_studio.domain.records import IT, Match
from pronoun_studio.formats.parts import Part
from pronoun_studio.formats.posts import read_posts
from pronoun_studio.formats.streams import ReadReport
from pronoun_studio.mining.deleted import Deleted, DeletedPosts
from pronoun_studio.mining.finders import Finder, Lexicon, Query, SeededSample
from pronoun_studio.runtime.installation import absent

_BATCH_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Batch:
    position: int
    """Bytes of the part read so far."""
    matches: list[Match]
    deleted: Deleted = field(default_factory=Deleted)
    report: ReadReport | None = None
    """Present on a part's last batch, which also carries the part's sample of *it*."""


Batches = Generator[tuple[Part, Batch] | None]
"""As they come from any part, and None while none does."""


class Scanner:
    def __init__(self, query: Query, lexicon: Lexicon) -> None:
        self._query = query
        self._finder = Finder(query.finders, lexicon)
        self._deleted = DeletedPosts(query)
        # "it" is on most lines, so there is nothing to skip.
        thorough = query.check_every_line or "it" in query.finders
        self._prefilter = None
        if not (thorough or absent(["hyperscan"])):  # it has no build for Windows on Arm
            from pronoun_studio.mining.prefilter import Prefilter

            self._prefilter = Prefilter(self._finder, self._deleted.take_lines)

    def scan(self, part: Part) -> Iterator[Batch]:
        query = self._query
        sample = SeededSample(query.it_sample, query.seed)
        matches: list[Match] = []
        due = time.monotonic() + _BATCH_SECONDS
        with part.open() as stream:
            for post in read_posts(stream, query.columns, self._prefilter, part.format):
                stream.report.has_posts |= post is not None
                if post and post.deleted:
                    self._deleted.take(post)
                if post and (wanted := query.wants(post.subreddit, post.created_utc)) is not False:
                    found = self._finder.find(post)
                    stream.report.unplaced += bool(found and not wanted)
                    for match in found if wanted else ():
                        (sample.offer if match.task == IT else matches.append)(match)
                if time.monotonic() > due:
                    yield Batch(stream.position, matches, self._deleted.hand_over())
                    matches, due = [], time.monotonic() + _BATCH_SECONDS
            yield Batch(
                part.size, matches + sample.matches, self._deleted.hand_over(), stream.report
            )
