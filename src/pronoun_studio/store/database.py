"""The connection to a project file: opening it safely, transactions, and errors in plain words."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

from pronoun_studio.runtime.diagnosis import Finding
from pronoun_studio.runtime.errors import (
    DamagedError,
    InputError,
    OutputError,
    ProjectError,
    StudioError,
)
from pronoun_studio.runtime.outputs import is_writable, replacing
from pronoun_studio.runtime.progress import Cancelled, never, stop_if
from pronoun_studio.runtime.sqlite_files import uri_of

APPLICATION_ID = 0x50524E53  # "PRNS"
FORMAT = 2
"""Of the files that this version writes. migrations.py leads to it from each earlier one."""
OLDEST_SQLITE = (3, 34)
"""RHEL 9's. It has no RETURNING, and wants the columns after ON CONFLICT."""
_BUSY_SECONDS = 10
_PATIENT_SECONDS = 3600
# A save waits for every reader, so long reads and copies let go of the file every few milliseconds.
PAGE_ROWS = 2000
_COPY_PAGES = 500
_COPY_PATIENCE_SECONDS = 120
_CHECK_STEPS = 100_000
_CACHE_KB, _LARGE_CACHE_KB = 32_000, 200_000

Parameters = Sequence[object] | Mapping[str, object]
GIVEN = "(SELECT value FROM json_each(:ids))"
"""SQL for a list of any length, to follow IN. `given` makes its parameter."""


def given(ids: Iterable[str], **others: object) -> dict[str, object]:
    """The parameters of a statement that uses `GIVEN`: those ids, and any `others`."""
    return {"ids": json.dumps(list(ids)), **others}


def in_pages(ids: Iterable[str], size: int) -> Iterator[list[str]]:
    """Any number of ids, `size` at a time, since one statement should not take them all."""
    rest = iter(ids)
    return iter(lambda: list(islice(rest, size)), [])


@cache
def check_sqlite() -> Finding:
    """Whether the SQLite library that Python uses can hold a project."""
    name = f"SQLite {sqlite3.sqlite_version}"
    with closing(sqlite3.connect(":memory:")) as connection, suppress(sqlite3.OperationalError):
        connection.execute("SELECT json('1')")  # optional before 3.38
        if sqlite3.sqlite_version_info >= OLDEST_SQLITE:
            return Finding("sqlite", True, name)
    oldest = ".".join(map(str, OLDEST_SQLITE))
    detail = f"This Python has {name}, and projects need {oldest} or later, with JSON functions."
    remedy = (
        "Use a Python from python.org or conda-forge, which brings its own. No project is harmed."
    )
    return Finding("sqlite", False, detail, remedy)


class UnreadableError(ProjectError):
    """The file is damaged, or of some other kind."""


class NotAProjectError(UnreadableError):
    """The file is of some other kind."""


class _DamagedError(UnreadableError, DamagedError):
    pass


_PROBLEMS = {
    sqlite3.SQLITE_NOTADB: "{name} is not a Pronoun Studio project, and was left as it is. "
    "Choose a .pronouns file.",
    sqlite3.SQLITE_CORRUPT: "{name} is damaged, and was left as it is. Restore a backup of it, "
    "or open another copy.",
    sqlite3.SQLITE_READONLY: "{name} or its folder is read-only, so nothing was changed. "
    "Make it writable, or work on a copy.",
    sqlite3.SQLITE_FULL: "Cannot save to {name}: the disk is full or failing. The change was not "
    "made, and everything saved before is intact. Free some space and try again.",
    sqlite3.SQLITE_BUSY: "{name} is busy in another program. Try again in a moment.",
    sqlite3.SQLITE_CANTOPEN: "Cannot open {path}. Check its permissions, and that its disk has "
    "room.",
}
_SAME_AS = {
    sqlite3.SQLITE_PERM: sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_IOERR: sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_LOCKED: sqlite3.SQLITE_BUSY,
}
_ERROR_TYPES = {sqlite3.SQLITE_NOTADB: NotAProjectError, sqlite3.SQLITE_CORRUPT: _DamagedError}


class Database:
    """One connection, for one thread."""

    def __init__(
        self, path: Path, name: str = "", *, patient: bool = False, stand_in: Path | None = None
    ) -> None:
        """A `patient` one waits its turn among long jobs. A `stand_in` is read for `path`."""
        if not (library := check_sqlite()).ok:
            raise StudioError(f"{library.detail} {library.remedy}")
        self.path, self._patient, self._stand_in = path, patient, stand_in
        self.name = name or path.name
        """What messages call the file."""
        self.cancelled: Cancelled = never
        """Asked between the pages of a long read or a copy."""
        self.uri = uri_of(stand_in or path)
        """Of the file that is really read, without any options."""
        with self._explained():
            # mode=rw, so that a mistyped path is an error and not a new file.
            self._connection = sqlite3.connect(
                f"{self.uri}?mode=rw", uri=True, timeout=_BUSY_SECONDS, isolation_level=None
            )
        try:
            self.run("PRAGMA foreign_keys = ON")
            self.run("PRAGMA synchronous = FULL")
            self.run("PRAGMA fullfsync = ON")  # on macOS, fsync stops at the drive's cache
            self.run("PRAGMA secure_delete = ON")
            self.run("PRAGMA trusted_schema = OFF")
            self.run("PRAGMA cell_size_check = ON")  # finds a damaged page as soon as it is read
            self.run(f"PRAGMA cache_size = -{_CACHE_KB}")
            self.run("PRAGMA threads = 2")  # for sorts that outgrow the cache
        except ProjectError:
            self.close()
            raise
        self._connection.create_function("casefold", 1, str.casefold, deterministic=True)

    def close(self) -> None:
        """Close the connection. A transaction that is still open is rolled back."""
        self._connection.close()

    @property
    def read_only(self) -> bool:
        """Whether nothing can be saved. The journal needs the file's folder to be writable too."""
        path = self.path.resolve()
        is_locked = path.exists() and not (is_writable(path) and is_writable(path.parent))
        return is_locked or self._stand_in is not None

    @property
    def in_transaction(self) -> bool:
        """Whether a transaction is open."""
        return self._connection.in_transaction

    @property
    def format(self) -> int:
        """The file's format version."""
        return int(self.value("PRAGMA user_version"))

    def check_format(self) -> None:
        """Refuse a file that is foreign, too new or cut short. It reads only the first pages."""
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise self._error(sqlite3.SQLITE_NOTADB)
        if (version := self.format) > FORMAT:
            raise ProjectError(
                f"{self.name} was saved by a newer Pronoun Studio (format {version}; this one "
                f"reads up to {FORMAT}). Update Pronoun Studio to open it."
            )
        if version < 1:
            raise self.damaged()

    def check_integrity(self) -> None:
        """Read every page, and refuse a damaged file. Saves wait until it has ended."""
        self._check_pages(self._connection)

    def check_beside_saves(self) -> bool:
        """As `check_integrity`, but saves go on. False if they kept it from an answer.

        It reads without a lock, so a save can look like damage. That counts only if there was no
        save meanwhile, and if a check under the lock agrees.
        """
        version = self.value("PRAGMA data_version")
        try:
            with self._explained():
                unlocked = sqlite3.connect(f"{self.uri}?mode=ro&immutable=1", uri=True)
            with closing(unlocked):
                unlocked.execute("PRAGMA trusted_schema = OFF")
                unlocked.set_progress_handler(self.cancelled, _CHECK_STEPS)
                self._check_pages(unlocked)
        except ProjectError:
            self._stop_if_cancelled()
            if self.value("PRAGMA data_version") != version:
                return False
            self.check_integrity()
        return True

    def create_tables(self) -> bool:
        """Make the tables, inside a transaction. False if another program has been quicker."""
        if self.value("SELECT count(*) FROM sqlite_schema"):
            return False
        statement = ""  # executescript would commit
        for line in schema_script().splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                self.run(statement)
                statement = ""
        self.run(f"PRAGMA application_id = {APPLICATION_ID}")
        self.run(f"PRAGMA user_version = {FORMAT}")
        return True

    def _check_pages(self, connection: sqlite3.Connection) -> None:
        with self._explained():
            if connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise self.damaged()

    def data_version(self) -> int | None:
        """A number that moves with others' saves. It never waits, and is None if it would."""
        self.run("PRAGMA busy_timeout = 0")
        try:
            return int(self.value("PRAGMA data_version"))
        except ProjectError:
            return None
        finally:
            self.run(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    def copy_to(self, target: Path, *, check: bool = False) -> None:
        """Copy the file, starting again after each save. `check` refuses a damaged copy."""
        started, left = time.monotonic(), None

        def watch(status: int, remaining: int, _: int) -> None:
            nonlocal left
            self._stop_if_busy(status)
            self._stop_if_cancelled()
            has_restarted, left = left is not None and remaining >= left, remaining
            if has_restarted and time.monotonic() - started > _COPY_PATIENCE_SECONDS:
                raise ProjectError(
                    f"{self.name} kept changing while it was being copied. "
                    "Pause the work on it for a moment, and try again."
                )

        with replacing(target) as draft:
            try:
                with closing(sqlite3.connect(draft)) as copy:
                    copy.execute("PRAGMA synchronous = OFF")  # `replacing` flushes it, unlocked
                    self._connection.backup(copy, pages=_COPY_PAGES, progress=watch)
                    if check:
                        self._check_pages(copy)
            except sqlite3.Error as error:
                raise OutputError(
                    f"Cannot write {target}: {error}. Free some space there and try again."
                ) from error

    def overwrite_with(self, source: "Database") -> None:
        """Take on the whole content of another file, in one transaction."""
        with self.transaction():  # says why, if this file is read-only or busy
            pass
        with self._explained():
            source._connection.backup(self._connection, progress=self._stop_if_busy)

    def _stop_if_cancelled(self) -> None:
        stop_if(self.cancelled, f"Reading {self.name} was cancelled.")

    def _stop_if_busy(self, status: int, *_: int) -> None:
        """Python would try again for ever."""
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise self._error(sqlite3.SQLITE_BUSY)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Do all of a block or none of it. Inside another transaction, it is part of that one."""
        if self._connection.in_transaction:
            yield
            return
        if write and not self.path.exists():
            raise ProjectError(
                f"{self.name} was moved or deleted, so nothing can be saved. "
                "Open it from its new place."
            )
        if write and self.read_only:
            raise self._error(sqlite3.SQLITE_READONLY)
        self.run("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            with self._explained():
                self._connection.rollback()
            raise

    @contextmanager
    def large_cache(self) -> Iterator[None]:
        """Keep more pages in memory, for a block that looks up many matches in random order."""
        self.run(f"PRAGMA main.cache_size = -{_LARGE_CACHE_KB}")
        try:
            yield
        finally:
            self.run(f"PRAGMA main.cache_size = -{_CACHE_KB}")

    def run(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        """Run one statement."""
        with self._explained():
            return self._execute(sql, parameters)

    def _execute(self, sql: str, parameters: Parameters) -> sqlite3.Cursor:
        """The long wait is made of short ones, since Ctrl+C cannot interrupt SQLite's."""
        started = time.monotonic()
        while True:
            try:
                return self._connection.execute(sql, parameters)
            except sqlite3.OperationalError as error:
                may_wait = self._patient and time.monotonic() - started < _PATIENT_SECONDS
                if not (may_wait and getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY):
                    raise

    def run_many(self, sql: str, rows: Iterable[Parameters]) -> int:
        """Run a statement with each of `rows` as its parameters. Returns how many rows changed."""
        with self._explained():
            return self._connection.executemany(sql, rows).rowcount

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """All the rows of a query."""
        with self._explained():
            return self._execute(sql, parameters).fetchall()

    def row(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first row of a query, or None if it has none."""
        return next(iter(self.rows(sql, parameters)), None)

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """The first column of a query."""
        return [row[0] for row in self.stream(sql, parameters)]

    def paged(self, sql: str, parameters: Mapping[str, object], table: str = "") -> Iterator[Any]:
        """Run a query on each of the `pages`, and let saves in between."""
        for page in self.pages(table):
            yield from self.rows(sql, {**parameters, **page})

    def pages(self, table: str = "") -> Iterator[dict[str, object]]:
        """The bounds :low and :high of each page of a table's rowids, or else of match ids."""
        last = self.value(f"SELECT max(rowid) FROM {table or 'matches'}") or 0
        edges: Sequence[object] = range(0, last + 1 + PAGE_ROWS, PAGE_ROWS)
        if not table:  # ids are hashes, so even steps give even pages
            edges = [*(f"{2**64 * page // len(edges):016x}" for page in range(len(edges))), "g"]
        for low, high in pairwise(edges):
            self._stop_if_cancelled()
            yield {"low": low, "high": high}

    def stream(self, sql: str, parameters: Parameters = ()) -> Iterator[Any]:
        """A query's rows one by one, for more than memory should hold. Saves wait meanwhile."""
        with self._explained():
            yield from self._execute(sql, parameters)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of a query's first row, or None if it has no row."""
        return next(iter(self.column(sql, parameters)), None)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            raise InputError("That text is not valid Unicode. Type it again.") from error
        except UnicodeDecodeError as error:  # SQLite's message quotes the garbled bytes
            raise self.damaged() from error
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise  # a fault of the program, not of the file
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            raise self._error(_SAME_AS.get(code, code), error) from error

    def _error(self, code: int, cause: object = "") -> ProjectError:
        message = _PROBLEMS.get(code, "{name} cannot be read ({cause}). Open a backup of it.")
        message = message.format(name=self.name, path=self.path, cause=cause)
        return _ERROR_TYPES.get(code, ProjectError)(message)

    def damaged(self) -> ProjectError:
        """The error for a damaged file."""
        return self._error(sqlite3.SQLITE_CORRUPT)


class Tables:
    """The base of the classes that each read and write some of a project's tables."""

    def __init__(self, database: Database) -> None:
        self._database = database


def schema_script() -> str:
    """The SQL that makes an empty project."""
    parts = sorted(Path(__file__).with_name("schema").glob("*.sql"))
    return "".join(part.read_text(encoding="utf-8") for part in parts)
