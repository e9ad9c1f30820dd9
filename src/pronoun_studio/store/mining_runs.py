"""The record of what mining looked for, and in which files, which the data card tells.

Each record is a document that is named by its content and never changes, so merges unite them.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

import msgspec

from pronoun_studio.domain.ids import content_id
from pronoun_studio.store.database import Database, given
from pronoun_studio.store.logical_clock import OLDEST
from pronoun_studio.store.setup import Setup

_MINED = "mined:"


@dataclass(frozen=True, order=True)
class MinedFile:
    """An input file. Its name has no folder, and is masked."""

    name: str
    size: int
    cut_off: bool = False


@dataclass(frozen=True)
class Sought:
    """What a run looked for. `finders` are as in a `Search`, and `sample` is 0 for every find."""

    task: str
    finders: tuple[str, ...]
    sample: int = 0
    seed: int = 0
    subreddits: tuple[str, ...] = ()
    since: date | None = None
    until: date | None = None
    stop_words: int | None = None
    """The length of the stop list, if it applied and was not the default one."""


@dataclass(frozen=True)
class MiningRun:
    """One search of some files, on a day in UTC. If not `finished`, it may have read only part."""

    sought: Sought
    files: tuple[MinedFile, ...]
    day: date
    version: str
    finished: bool
    finds: int = 0
    """About how many a sample was drawn from."""

    @property
    def search(self) -> tuple[Sought, tuple[MinedFile, ...]]:
        """Runs that share this are one search. A sample is drawn from one run's files alone."""
        return self.sought, self.files if self.sought.sample else ()


def mining_runs(database: Database) -> list[MiningRun]:
    """Every recorded run, by day. A record that cannot be read counts as none."""
    runs = []
    for _, value, _ in Setup(database).documents(_MINED):
        with suppress(msgspec.DecodeError):
            runs.append(msgspec.json.decode(value, type=MiningRun))
    return sorted(runs, key=lambda run: run.day)


def record_run(database: Database, run: MiningRun) -> None:
    """Keep a run, without the files that the same search has read as far already."""
    known = {
        file
        for old in mining_runs(database)
        if old.search == run.search and old.finished >= run.finished
        for file in old.files
    }
    if files := tuple(file for file in run.files if file not in known):
        value = msgspec.to_builtins(replace(run, files=files))
        Setup(database).overwrite(_MINED + content_id(value), value, OLDEST)


def last_row(database: Database) -> int:
    """The number of the newest row of matches. Those that are added next get higher ones."""
    return int(database.value("SELECT max(rowid) FROM matches") or 0)


def rows_of(database: Database, match_ids: Iterable[str]) -> list[int]:
    """For each of the ids that is stored, the row of the match that stands for it."""
    sql = """
        SELECT head.rowid FROM json_each(:ids) CROSS JOIN matches AS own ON own.id = value
        CROSS JOIN matches AS head ON head.id = coalesce(own.same_as, own.id)
    """
    return database.column(sql, given(match_ids))
