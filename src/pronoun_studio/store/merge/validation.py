"""Checks a file that is about to enter a project, so that its damage does not spread.

The file may be a stranger's, so only its tables are used. In a working copy, its triggers, views
and indexes are dropped unread, and this program's own take their place.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import get_args

from pronoun_studio.domain.deletions import decompress
from pronoun_studio.domain.settings import Sample, Settings
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.temporary import scratch_folder
from pronoun_studio.store import migrations
from pronoun_studio.store.database import Database, schema_script
from pronoun_studio.store.history import Field
from pronoun_studio.store.logical_clock import PATTERN
from pronoun_studio.store.project import Project
from pronoun_studio.store.stored_values import decode_label, decode_purpose

_ALL_BUT_TABLES = "SELECT name, type, sql FROM sqlite_schema WHERE type != 'table' AND sql NOT NULL"
_COLUMNS = """
    SELECT s.name, c.name, c.hidden FROM sqlite_schema AS s, pragma_table_xinfo(s.name) AS c
    WHERE s.type = 'table' AND rootpage > 0
"""
_LISTING_INDEXES = ("matches_by_type", "matches_by_task", "posts_by_subreddit")
_ONE_OF = "(SELECT value FROM json_each(:{}))".format
_FAULTS = (
    # A match's post is looked up below, and once is slow enough.
    "SELECT 1 FROM sqlite_schema AS s, pragma_foreign_key_check(s.name) "
    "WHERE type = 'table' AND s.name != 'matches'",
    "SELECT 1 FROM posts WHERE (typeof(text), typeof(source_id)) != ('text', 'text') "
    "OR kind NOT IN ('', 't1', 't3', 'row', 'flair') OR typeof(subreddit) NOT IN ('text', 'null') "
    "OR 'blob' IN (typeof(reddit_id), typeof(thread_id), typeof(parent_id), typeof(permalink))",
    """
    SELECT 1 FROM context WHERE typeof(text) != 'text'
    OR typeof(created_utc) NOT IN ('integer', 'null') OR 'blob' IN (
        typeof(id), typeof(source_id), typeof(subreddit), typeof(kind), typeof(reddit_id),
        typeof(name), typeof(thread), typeof(title)
    )
    """,
    f"""
    SELECT 1 FROM matches NOT INDEXED LEFT JOIN posts ON posts.id = post
    WHERE task NOT IN {_ONE_OF("tasks")} OR start < 0 OR end > coalesce(length(text), -1)
    """,
    f"SELECT 1 FROM entries WHERE field NOT IN {_ONE_OF('fields')} OR stamp NOT GLOB :stamp",
    "SELECT 1 FROM entries WHERE owner != '' AND owner NOT IN (SELECT name FROM annotators)",
    "SELECT 1 FROM entries WHERE typeof(seconds) NOT IN ('real', 'null') "
    "OR seconds NOT BETWEEN 0 AND 1e9 OR typeof(suggestion) NOT IN ('text', 'null')",
    "SELECT 1 FROM documents WHERE NOT json_valid(value)",
    *(
        f"SELECT 1 FROM {table} WHERE stamp NOT IN ('', '0') AND stamp NOT GLOB :stamp"
        for table in ("documents", "rounds", "guidelines", "annotators", "roster")
    ),
)
_LABELS = (
    "SELECT DISTINCT value FROM entries WHERE field IN ('label', 'verdict') AND value NOT NULL"
)
_PURPOSES = "SELECT value FROM entries WHERE field = 'purpose' AND value NOT NULL"
_SPANS = """
    SELECT value, previous, length(text) FROM entries CROSS JOIN matches ON matches.id = match
    CROSS JOIN posts ON posts.id = post WHERE field = 'span'
"""


@contextmanager
def working_copy(project: Project) -> Iterator[Project]:
    """A temporary copy of a project, to change at will."""
    with scratch_folder() as folder:
        project.copy_to(path := folder / project.path.name)
        with Project(path, project.name) as copy:
            for setting in ("synchronous", "secure_delete"):
                copy.database.run(f"PRAGMA {setting} = OFF")
            yield copy


@contextmanager
def validated_copy(path: Path, name: str = "", *, to_merge: bool = False) -> Iterator[Project]:
    """A checked working copy of a file, in the newest format. Messages call it `name`.

    A copy that is only `to_merge` goes without the indexes for listing matches.
    """
    unused = _LISTING_INDEXES if to_merge else ()
    definitions = {key: sql for key, sql in _own_schema()[0].items() if key not in unused}
    with ExitStack() as stack:
        with Project.open(path, upgrade=False, check=False, name=name) as original:
            copy = stack.enter_context(working_copy(original))
        database = copy.database
        with database.transaction():
            dropped = _drop_all_but_tables(database)
            # With only the ids' indexes left, the check finds all that it looks up in the cache.
            _check_pages(database)
            for object_name in filter(dropped.__contains__, definitions):
                database.run(definitions[object_name])
            migrations.upgrade(database, keep_original=False)
            present = database.column(_ALL_BUT_TABLES)
            for object_name in definitions.keys() - present:
                database.run(definitions[object_name])
        _check_content(copy)
        database.run("PRAGMA shrink_memory")  # many copies may be open at once
        yield copy


def validate(project: Project) -> None:
    """Raise if a project's pages, its references or its stored values are damaged."""
    _check_pages(project.database)
    _check_content(project)


@cache
def _own_schema() -> tuple[dict[str, str], set[tuple[str, str, int]]]:
    """The definition of each trigger, view and index by its name, and every table's columns."""
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.executescript(schema_script())
        definitions = {name: sql for name, _, sql in empty.execute(_ALL_BUT_TABLES)}
        return definitions, set(empty.execute(_COLUMNS))


def _drop_all_but_tables(database: Database) -> set[str]:
    objects = database.rows(_ALL_BUT_TABLES)
    for name, kind, _ in objects:
        if kind not in ("trigger", "view", "index") or not isinstance(name, str):
            raise database.damaged()
        quoted = name.replace('"', '""')
        database.run(f'DROP {kind} IF EXISTS "{quoted}"')  # a view takes its triggers with it
    return {name for name, *_ in objects}


def _check_pages(database: Database) -> None:
    with database.large_cache():
        if database.value("PRAGMA main.integrity_check(1)") != "ok":
            raise database.damaged()


def _check_content(project: Project) -> None:
    database, expected = project.database, _own_schema()[1]
    tables = {table for table, *_ in expected}
    if {column for column in database.rows(_COLUMNS) if column[0] in tables} != expected:
        raise database.damaged()
    known = {"tasks": json.dumps(project.setup.tasks()), "fields": json.dumps(get_args(Field))}
    try:
        with database.large_cache():
            if any(database.value(f"{sql} LIMIT 1", known | {"stamp": PATTERN}) for sql in _FAULTS):
                raise database.damaged()
        _decode_all(project)
    except (InputError, ValueError, TypeError, LookupError, AttributeError, zlib.error) as error:
        raise database.damaged() from error


def _decode_all(project: Project) -> None:
    database = project.database
    project.setup.settings()
    for task in {*project.setup.tasks(), *database.column("SELECT task FROM guidelines")}:
        project.setup.scheme(task)
        for name in ("", *project.setup.rounds()):
            project.setup.scheme_of_round(task, name)
        for plan in project.setup.plans(task):
            limits = Sample(plan["size"], plan["cap_per_type"], plan["cap_per_post"])
            Settings(plan["overlap"], plan["seed"], samples={plan["round"].casefold(): limits})
    project.roster.people()
    project.roster.sets()
    for value in database.column(_LABELS):
        decode_label(value)
    for value in database.column(_PURPOSES):
        decode_purpose(value)
    for *spans, length in database.rows(_SPANS):
        if not all(0 <= start < end <= length for start, end in map(json.loads, spans)):
            raise database.damaged()
    for (packed,) in database.stream("SELECT identities FROM tombstones"):
        if any(identity.count(" ") != 3 for identity in decompress(packed)):
            raise database.damaged()
    for table in ("chain_documents", "chain_entries"):
        for (packed,) in database.stream(f"SELECT value FROM {table} WHERE value NOT NULL"):
            zlib.decompress(packed)  # it carries a checksum
