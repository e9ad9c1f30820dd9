"""Saves batches of matches as they come, and notes each finished part in the same transaction."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

from pronoun_studio import __version__
from pronoun_studio.actions.mining.result import MiningResult
from pronoun_studio.actions.schemes import add_task
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.records import Match
from pronoun_studio.formats.parts import Part
from pronoun_studio.formats.streams import ReadReport
from pronoun_studio.mining.deleted import Deleted
from pronoun_studio.mining.scan import Batch, Batches
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.mining.selection import SeededSample
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress
from pronoun_studio.store.database import FORMAT
from pronoun_studio.store.project import Project
from pronoun_studio.tasks.query import Query

# A short run is one transaction. A long one saves as it goes, so that a crash costs little.
_SAVE_EVERY_MATCHES = 5000
_SAVE_EVERY_CHARACTERS = 32 << 20
_SAVE_EVERY_SECONDS = 20
_SAVE_FINISHED_SECONDS = 1
_PLACES_A_PART = 1 << 28
"""Each part has positions of its own, and keeps them from run to run. So matches are listed in
order whichever part ends first, and wherever a run was stopped."""


class Saved(NamedTuple):
    """What one save did with its matches."""

    admitted: int
    """Matches that are in no removed post."""
    added: int


class MiningRun:
    """Takes a run's batches into a project, and fills in `result`.

    `project` tells what has been mined, and may stand in for one that is yet to be made.
    `save_with` applies a write to the real one. With `again`, finished parts are read too.
    """

    def __init__(
        self,
        project: Project,
        save_with: Callable[[Callable[[Project], Saved]], Saved],
        parts: Sequence[Part],
        query: Query,
        lexicon: Lexicon,
        result: MiningResult,
        *,
        again: bool,
    ) -> None:
        self._save_with, self._result = save_with, result
        self._tasks = query.tasks
        sampled = [f.name for finders in self._tasks.values() for f in finders if f.sampled]
        self._keys, self._draw = _keys(parts, query, lexicon, is_sampled=bool(sampled))
        self._samples = {name: SeededSample(query.it_sample, query.seed) for name in sampled}
        self._draws = {n: self._draw + n if at else self._draw for at, n in enumerate(sampled)}
        """What each sample's candidates are saved under."""
        stored = {} if again else project.checkpoints.finished(list(self._keys.values()))
        self._reports = {part: stored[key] for part, key in self._keys.items() if key in stored}
        for name, sample in self._samples.items():
            for candidate in project.checkpoints.candidates(self._draws[name]):
                sample.offer(*candidate)
        self.unread = [part for part in parts if part not in self._reports]
        result.bytes_skipped = sum(part.size for part in self._reports)
        self.has_saved_parts = False

        self._starts = _reserve(project, [self._keys[part] for part in self.unread])
        self._unreserved = self._starts
        """Noted at the first save, so that a run which fails before it changes nothing."""
        self._places = {part: self._starts[self._keys[part]] for part in self.unread}
        self._read: Counter[Part] = Counter()
        self._matches: list[Match] = []
        self._positions: dict[str, int] = {}
        self._characters = 0
        self._deleted = Deleted()
        self._finished: dict[str, ReadReport] = {}
        """The parts that have ended since the last save."""
        self._saved_at = time.monotonic()

    def take(self, batches: Batches, on_progress: OnProgress | None, cancelled: Cancelled) -> None:
        """Save the batches until they end or the run is cancelled."""
        result, started = self._result, time.monotonic()
        total = sum(part.size for part in self.unread)
        with closing(batches):
            for news in batches:
                if news:
                    self._take(*news)
                if news and on_progress:
                    count = result.matches + result.repeats + len(self._matches)
                    elapsed = time.monotonic() - started
                    on_progress(
                        Progress("Mining", result.bytes_read, total, elapsed=elapsed, matches=count)
                    )
                if len(self._reports) < len(self._keys) and cancelled():
                    result.cancelled = True
                    break
                wait = _SAVE_FINISHED_SECONDS if self._finished else _SAVE_EVERY_SECONDS
                if time.monotonic() - self._saved_at > wait:
                    self._save()
        self._save(is_last=not result.cancelled)
        self._report_on_files()
        result.seconds = time.monotonic() - started

    def _take(self, part: Part, batch: Batch) -> None:
        for match in batch.matches:
            place = self._places[part] = self._places[part] + 1
            if sample := self._samples.get(match.finder):
                sample.offer(match.id, place, match)
            else:
                self._keep(match, place)
        self._deleted.extend(batch.deleted)
        self._result.bytes_read += batch.position - self._read[part]
        self._read[part] = batch.position
        if batch.report:
            self._reports[part] = batch.report
            if not batch.report.cut_off:  # a failing disk or network may do better next time
                self._finished[self._keys[part]] = batch.report

    def _keep(self, match: Match, place: int) -> None:
        if not self._matches or self._matches[-1].post.id != match.post.id:
            # Only between posts, or each save would go through the same long post again.
            if (
                len(self._matches) >= _SAVE_EVERY_MATCHES
                or self._characters > _SAVE_EVERY_CHARACTERS
            ):
                self._save()
            self._characters += len(match.post.text)
        self._matches.append(match)
        self._positions[match.id] = min(place, self._positions.get(match.id, place))

    def _save(self, *, is_last: bool = False) -> None:
        saved = self._save_with(lambda project: self._write(project, is_last))
        self.has_saved_parts |= bool(self._finished)
        self._unreserved, self._deleted = {}, Deleted()
        drawn = sum(len(sample.places) for sample in self._samples.values()) if is_last else 0
        self._result.matches += saved.added
        self._result.repeats += saved.admitted - saved.added
        self._result.removed += len(self._matches) + drawn - saved.admitted
        self._matches, self._positions, self._characters, self._finished = [], {}, 0, {}
        self._saved_at = time.monotonic()

    def _write(self, project: Project, is_last: bool) -> Saved:
        corpus, checkpoints = project.corpus, project.checkpoints
        with project.transaction():
            for task in self._tasks:
                add_task(project, task)
            kept = corpus.admissible(self._matches)
            samples = self._samples.values() if is_last else ()
            drawn = corpus.admissible([match for sample in samples for match in sample.matches])
            added = project.add_matches(kept, self._positions) + project.add_matches(drawn)
            project.tombstones.add(self._deleted.wanted)
            project.tombstones.add(self._deleted.filtered_out, keep=False)
            checkpoints.reserve(self._unreserved, self._draw)
            for key, report in self._finished.items():
                checkpoints.finish(key, self._draw, self._starts[key], report)
            for name, sample in self._samples.items():
                if is_last:
                    checkpoints.forget_draws(self._draws[name])
                elif self._finished:
                    # A removed post keeps its room in the sample, or a later run would fill it.
                    leading = corpus.admissible(sample.matches)
                    checkpoints.save_candidates(self._draws[name], sample.places, leading)
        return Saved(len(kept) + len(drawn), added)

    def _report_on_files(self) -> None:
        for path, group in groupby(self._keys, lambda part: part.path):
            if all(reports := list(map(self._reports.get, group))):
                self._result.files[path] = ReadReport.of_parts(filter(None, reports))


def _reserve(project: Project, keys: Sequence[str]) -> dict[str, int]:
    """The position after which each part's matches go: as an earlier run had it, or at the end."""
    first = max(project.corpus.next_position(), project.checkpoints.last_place() + _PLACES_A_PART)
    fresh = {key: first + at * _PLACES_A_PART for at, key in enumerate(keys)}
    return fresh | project.checkpoints.places(keys)


def _keys(
    parts: Sequence[Part], query: Query, lexicon: Lexicon, *, is_sampled: bool
) -> tuple[dict[Part, str], str]:
    """What names each part's checkpoint, and what names the run's samples, if it has any."""
    files = {}
    for path in {part.path for part in parts}:
        status = path.stat()
        files[path] = content_id(path.resolve().as_uri(), status.st_size, status.st_mtime_ns)
    asked = content_id(__version__, FORMAT, query, lexicon)
    # A sample is drawn from all of a run's files, so its parts serve no run with other ones.
    draw = content_id(asked, *sorted(files.values())) if is_sampled else ""
    return {p: content_id(asked, draw, files[p.path], p.start, p.stop) for p in parts}, draw
