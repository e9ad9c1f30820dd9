"""Mining files into a project."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from pronoun_studio.actions.mining.result import MiningResult
from pronoun_studio.actions.mining.run import MiningRun, Saved
from pronoun_studio.actions.projects import (
    PathLike,
    Paths,
    as_paths,
    change_or_create,
    check_project,
)
from pronoun_studio.actions.sets import known_sets
from pronoun_studio.formats.parts import Part, split
from pronoun_studio.formats.posts import find_inputs
from pronoun_studio.mining.scan import Batches
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.runtime.errors import InputError, StudioError
from pronoun_studio.runtime.outputs import check_place
from pronoun_studio.runtime.progress import Cancelled, OnProgress, never
from pronoun_studio.runtime.temporary import scratch_folder
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project, is_taken
from pronoun_studio.tasks import default_schemes
from pronoun_studio.tasks.query import Query
from pronoun_studio.workers import cluster, scanning

__all__ = ["MiningResult", "check_inputs", "mine"]

_WORTH_CHILDREN = 4 << 20
"""Bytes. Fewer are read in less time than a process takes to start."""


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
    result = MiningResult()
    with ExitStack() as stack:

        @cache
        def opened() -> Project:
            if isinstance(project, Project):
                check_project(project)
                return project
            return stack.enter_context(Project.open(target, patient=True))

        def save_with(write: Callable[[Project], Saved]) -> Saved:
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
        result.passed_over, result.private = inputs.passed_over, inputs.private
        parts = [part for file in inputs.files for part in split(file, query.columns)]
        with so_far.transaction():  # a read-only project fails now, not after an hour's scan
            lexicon = Lexicon(so_far.setup.settings().stop_list, known_sets(so_far))
            run = MiningRun(so_far, save_with, parts, query, lexicon, result, again=again)
        try:
            batches = _scan(run.unread, query, lexicon, workers, scheduler)
            run.take(batches, on_progress, cancelled)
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
        cluster.check_scheduler(scheduler)


def _scan(
    parts: Sequence[Part],
    query: Query,
    lexicon: Lexicon,
    workers: int | None,
    scheduler: str | None,
) -> Batches:
    if scheduler is not None:
        return cluster.scan_on_cluster(parts, query, lexicon, scheduler)
    if workers is None:
        pays = len(parts) > 1 and sum(part.size for part in parts) > _WORTH_CHILDREN
        workers = most if pays and (most := scanning.default_workers()) > 1 else 0
    if workers:
        return scanning.scan_in_children(parts, query, lexicon, workers)
    return scanning.scan_here(parts, query, lexicon)
