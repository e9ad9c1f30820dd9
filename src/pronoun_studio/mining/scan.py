"""Mines one part of a file, as a series of batches."""

import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from pronoun_studio.domain.records import Match
from pronoun_studio.formats.parts import Part
from pronoun_studio.formats.posts import read_posts
from pronoun_studio.formats.streams import ReadReport
from pronoun_studio.mining.deleted import Deleted, DeletedPosts
from pronoun_studio.mining.prefilter import Prefilter
from pronoun_studio.mining.search import Searcher
from pronoun_studio.mining.selection import SeededSample, Selection
from pronoun_studio.runtime.installation import absent

_BATCH_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Batch:
    """What a scan has found since its last batch."""

    position: int
    """Bytes of the part read so far."""
    matches: list[Match]
    deleted: Deleted = field(default_factory=Deleted)
    report: ReadReport | None = None
    """Present on a part's last batch, which also carries the part's samples."""


Batches = Generator[tuple[Part, Batch] | None]
"""As they come from any part, and None while none does."""


class Scanner:
    """Mines parts of files. Each sampled finder keeps `sample_size` matches a part, by `seed`."""

    def __init__(
        self, selection: Selection, searcher: Searcher, sample_size: int, seed: int
    ) -> None:
        self._selection, self._searcher = selection, searcher
        self._sample_size, self._seed = sample_size, seed
        self._deleted = DeletedPosts(selection)
        can_skip = not selection.check_every_line and all(f.prefilter for f in searcher.finders)
        self._prefilter = None
        if can_skip and not absent(["hyperscan"]):  # it has no build for Windows on Arm
            self._prefilter = Prefilter(searcher, self._deleted.take_lines)

    def scan(self, part: Part) -> Iterator[Batch]:
        """Yield what the part holds, about ten times a second."""
        selection = self._selection
        samples = {
            finder.name: SeededSample(self._sample_size, self._seed)
            for finder in self._searcher.finders
            if finder.sampled
        }
        matches: list[Match] = []
        due = time.monotonic() + _BATCH_SECONDS
        with part.open() as stream:
            for post in read_posts(stream, selection.columns, self._prefilter, part.format):
                stream.report.has_posts |= post is not None
                if post and post.deleted:
                    self._deleted.take(post)
                if (
                    post
                    and (wanted := selection.wants(post.subreddit, post.created_utc)) is not False
                ):
                    in_post = self._searcher.find(post)
                    stream.report.unplaced += bool(in_post and not wanted)
                    for match in in_post if wanted else ():
                        if sample := samples.get(match.finder):
                            sample.offer(match.id, 0, match)
                        else:
                            matches.append(match)
                if time.monotonic() > due:
                    yield Batch(stream.position, matches, self._deleted.hand_over())
                    matches, due = [], time.monotonic() + _BATCH_SECONDS
            matches += [match for sample in samples.values() for match in sample.matches]
            yield Batch(part.size, matches, self._deleted.hand_over(), stream.report)
