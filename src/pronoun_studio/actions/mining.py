"""Mining files into a project. A run saves as it goes, and a later one skips its finished parts."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, reduce
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pronoun_studio import __version__
from pronoun_studio.actions.context import fetch_context
from pronoun_studio.actions.mining_record import RunRecord
from pronoun_studio.actions.mining_result import MiningResult
from pronoun_studio.actions.projects import (
    PathLike,
    Paths,
    as_paths,
    change_or_create,
    check_project,
)
from pronoun_studio.actions.schemes import add_task
from pronoun_studio.actions.sets import known_sets
from pronoun_studio.domain.counts import CountedPost
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.records import Match
from pronoun_studio.formats.inputs import find_inputs
from pronoun_studio.formats.parts import Part, hold_at_most, split
from pronoun_studio.formats.read_report import ReadReport
from pronoun_studio.mining.scan import Batch, Batches, Deleted, SeededSample
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.runtime.errors import InputError, StudioError
from pronoun_studio.runtime.outputs import check_place
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress, never, unreported
from pronoun_studio.runtime.temporary import scratch_folder
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.database import FORMAT
from pronoun_studio.store.mining_runs import last_row, rows_of
from pronoun_studio.store.project import Project, is_taken
from pronoun_studio.tasks import TASKS, default_schemes
from pronoun_studio.tasks.query import Query
from pronoun_studio.workers import scanning

# A short run is one transaction. A long one saves as it goes, so that a crash costs little.
_SAVE_EVERY_MATCHES = 5000
_SAVE_EVERY_CHARACTERS = 32 << 20
_SAVE_EVERY_COUNTED = 100_000
_SAVE_EVERY_SECONDS = 20
_SAVE_FINISHED_SECONDS = 1
_PLACES_A_PART = 1 << 28
"""Each part has positions of its own, and keeps them from run to run. So matches are listed in
order whichever part ends first, and wherever a run was stopped."""
_SMALL = 50 << 20
"""Bytes of input, up to which every post is counted. That takes a few seconds."""


class _Saved(NamedTuple):
    """What one save made of its finds."""

    admitted: int
    """Those in no removed post."""
    added: int
    duplicates: int
    rows: list[range]
    """The rows of matches that the run has written so far."""


_Write = Callable[[Project], _Saved]


def mine(
    project: Project | PathLike,
    paths: Paths,
    query: Query | None = None,
    *,
    workers: int | None = 0,
    scheduler: str | None = None,
    again: bool = False,
    on_progress: OnProgress | None = None,
    cancelled: Cancelled = never,
) -> MiningResult:
    """Add the matches in files and folders to a project. Given a free path, create the project.

    `query` says what to look for in `paths`; a task that the project lacks is added to it. Up to
    `workers` child processes read: with None as many as pay, and with 0 this process alone. With a
    `scheduler`'s address, a Dask cluster does. What an earlier run has mined in the same way is
    skipped, unless `again`. `on_progress` is told the bytes read. Once `cancelled` returns true,
    the run keeps what it found, but adds no sample until a later run has read all the input.
    """
    query = query or Query()
    if workers and workers < 0:
        raise InputError("The number of workers cannot be negative.")
    target = project.path if isinstance(project, Project) else Path(project)
    with ExitStack() as stack:

        @cache
        def opened() -> Project:
            if isinstance(project, Project):
                check_project(project)
                return project
            return stack.enter_context(Project.open(target, patient=True))

        def save_with(write: _Write) -> _Saved:
            return change_or_create(target, write) if is_absent() else write(opened())

        def is_absent() -> bool:
            return not (isinstance(project, Project) or is_taken(target))

        if is_absent():  # it comes with the first save, so that a failed run leaves none
            check_place(target)
            blank = stack.enter_context(scratch_folder()) / target.name
            so_far = stack.enter_context(Project.create(blank, default_schemes()))
        else:
            so_far = opened()
        inputs = find_inputs(as_paths(paths), query.columns, project=target)
        result = MiningResult(passed_over=inputs.passed_over, private_files=inputs.private)
        parts = [part for file in inputs.files for part in split(file, query.columns)]
        with so_far.transaction():  # a read-only project fails now, not after an hour's scan
            if query.task and query.task not in (*so_far.setup.tasks(), *TASKS.names()):
                raise InputError(f"{target.name} has no task “{query.task}”. `task add` makes one.")
            lexicon = Lexicon(so_far.setup.settings().stop_list, known_sets(so_far))
            run = _Run(so_far, save_with, parts, query, lexicon, result, again=again)
        is_small = hold_at_most(run.unread, _SMALL)
        try:
            query = replace(query, exact_counts=query.exact_counts or is_small)
            batches = scanning.scan(run.unread, query, lexicon, workers, scheduler)
            run.take(batches, on_progress or unreported, cancelled)
            files = dict.fromkeys(part.path for part in (parts if query.context else run.unread))
            if files and (query.context or is_small) and not result.cancelled:
                result.context = fetch_context(
                    opened(), [*files], query.columns, on_progress=on_progress, cancelled=cancelled
                )
                result.cancelled = result.context.cancelled
        except StudioError as error:
            if result.matches:
                kept = f"The {counted(result.matches, 'match')} saved so far are kept."
                raise StudioError(f"{error} {kept}") from error
            if run.has_saved_parts:
                raise StudioError(f"{error} The next run goes on from there.") from error
            raise
    return result


def check_inputs(paths: Paths, query: Query | None = None, *, scheduler: str | None = None) -> None:
    """Raise what `mine` would about these `paths`, `query` and `scheduler`, and mine nothing.

    Only the first lines of each file are read.
    """
    find_inputs(as_paths(paths), (query or Query()).columns)
    if scheduler is not None:
        scanning.check_scheduler(scheduler)


class _Run:
    """Takes a run's batches into a project, and fills in `result`.

    `project` tells what has been mined, and may stand in for one that is yet to be made.
    `save_with` applies a write to the real one. With `again`, finished parts are read too.
    """

    def __init__(
        self,
        project: Project,
        save_with: Callable[[_Write], _Saved],
        parts: Sequence[Part],
        query: Query,
        lexicon: Lexicon,
        result: MiningResult,
        *,
        again: bool,
    ) -> None:
        self._save_with, self._result, self._tasks = save_with, result, query.tasks
        self._query = query
        sampled = [f.name for finders in self._tasks.values() for f in finders if f.sampled]
        self._keys, self._draw = _keys(parts, query, lexicon, is_sampled=bool(sampled))
        self._searches = query.searches(self._draw)
        self._record = RunRecord(query, lexicon, parts)
        self._rows: list[range] = []
        self._samples = {name: SeededSample(query.sample_size, query.seed) for name in sampled}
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
        self._counted: list[CountedPost] = []
        self._finished: dict[str, ReadReport] = {}
        """The parts that have ended since the last save."""
        self._saved_at = time.monotonic()

    def take(self, batches: Batches, on_progress: OnProgress, cancelled: Cancelled) -> None:
        """Save the batches until they end or the run is cancelled."""
        result, started = self._result, time.monotonic()
        total = sum(part.size for part in self.unread)
        with closing(batches):
            for news in batches:
                if news:
                    self._take(*news)
                    count = result.matches + result.repeats + len(self._matches)
                    done, elapsed = result.bytes_read, time.monotonic() - started
                    on_progress(Progress("Mining", done, total, elapsed=elapsed, matches=count))
                if len(self._reports) < len(self._keys) and cancelled():
                    result.cancelled = True
                    break
                wait = _SAVE_FINISHED_SECONDS if self._finished else _SAVE_EVERY_SECONDS
                is_full = len(self._counted) > _SAVE_EVERY_COUNTED
                if is_full or time.monotonic() - self._saved_at > wait:
                    self._save()
        self._save(is_last=not result.cancelled)
        for path, parts in groupby(self._keys, lambda part: part.path):
            if all(reports := list(map(self._reports.get, parts))):
                result.files[path] = reduce(ReadReport.extend, filter(None, reports), ReadReport())
        result.seconds = time.monotonic() - started

    def _take(self, part: Part, batch: Batch) -> None:
        for match in batch.matches:
            place = self._places[part] = self._places[part] + 1
            if sample := self._samples.get(match.finder):
                sample.offer(match.id, place, match)
            else:
                self._keep(match, place)
        self._deleted.extend(batch.deleted)
        self._counted += batch.counted
        self._result.bytes_read += batch.position - self._read[part]
        self._read[part] = batch.position
        if batch.report:
            self._reports[part] = batch.report
            if not batch.report.cut_off:  # a failing disk or network may do better next time
                self._finished[self._keys[part]] = batch.report

    def _keep(self, match: Match, place: int) -> None:
        if not self._matches or self._matches[-1].post.id != match.post.id:
            # Only between posts, or each save would go through the same long post again.
            is_full = self._characters > _SAVE_EVERY_CHARACTERS
            if is_full or len(self._matches) >= _SAVE_EVERY_MATCHES:
                self._save()
            self._characters += len(match.post.text)
        self._matches.append(match)
        self._positions[match.id] = min(place, self._positions.get(match.id, place))

    def _save(self, *, is_last: bool = False) -> None:
        if is_last or self._matches:
            self._record.name_files()
        saved = self._save_with(lambda project: self._write(project, is_last))
        admitted, added, duplicates, self._rows = saved
        self._result.duplicates += duplicates
        self.has_saved_parts |= bool(self._finished)
        self._unreserved, self._deleted, self._counted = {}, Deleted(), []
        drawn = sum(len(sample.places) for sample in self._samples.values()) if is_last else 0
        self._result.matches += added
        self._result.repeats += admitted - added
        self._result.removed += len(self._matches) + drawn - admitted
        self._matches, self._positions, self._characters, self._finished = [], {}, 0, {}
        self._saved_at = time.monotonic()

    def _write(self, project: Project, is_last: bool) -> _Saved:
        corpus, checkpoints = project.corpus, project.checkpoints
        with project.transaction():
            for task in self._tasks:
                add_task(project, task)
            kept = corpus.admissible(self._matches)
            samples = self._samples.values() if is_last else ()
            drawn = corpus.admissible([match for sample in samples for match in sample.matches])
            saved = self._add(project, kept, drawn)
            self._count(project, [*kept, *drawn], is_last)
            project.tombstones.add(self._deleted.wanted)
            project.tombstones.add(self._deleted.filtered_out, keep=False)
            if is_last:
                project.context.prune()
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
        return saved

    def _add(self, project: Project, kept: Sequence[Match], drawn: Sequence[Match]) -> _Saved:
        """Other runs may save in between, so this one's own matches are known by their rows."""
        database, finds, rows = project.database, [*kept, *drawn], [*self._rows]
        first = last_row(database) + 1
        added = project.add_matches(kept, self._positions) + project.add_matches(drawn)
        first = rows.pop().start if rows and rows[-1].stop == first else first
        rows.append(range(first, last_row(database) + 1))
        stored = rows_of(database, (match.id for match in finds)) if added < len(finds) else ()
        own = sum(any(row in written for written in rows) for row in stored)
        return _Saved(len(finds), added, max(own - added, 0), rows)

    def _count(self, project: Project, matches: Sequence[Match], is_last: bool) -> None:
        counts = project.counts
        for search, names in self._searches.items():
            counts.add_posts(search, self._counted)
            weight, population = 1.0, 0
            if search.draw:
                finds = sum(report.finds[names[0]] for report in self._reports.values())
                weight = (sample := self._samples[names[0]]).weight(finds)
                population = round(weight * len(sample.places)) if is_last else 0
            own = [m for m in matches if m.finder in names]
            counts.add_matches(search, ((m.id, self._query.found_by(m)) for m in own), weight)
            # A sample's words wait for its matches, or a stopped run would lower every rate.
            if is_last or not search.draw:
                counts.add_search(search)
            if is_last:
                self._result.counts[search.task] = counts.total(search)
                self._record.finished(project, search, self._reports, population)
            elif own:
                self._record.begun(project, search)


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
