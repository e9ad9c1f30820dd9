"""The rows of Parquet files and of SQLite databases, as records."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pronoun_studio.formats.streams import Readable
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.sqlite_files import uri_of

_BATCH_ROWS = 500
# A view or a virtual table would run the file's own code. A full-text index holds no posts.
_TABLES = """
    SELECT name FROM sqlite_master
    WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite!_%' ESCAPE '!'
    AND name NOT IN (
        SELECT name || column1
        FROM sqlite_master, (VALUES ('_config'), ('_data'), ('_docsize'), ('_idx'))
        WHERE type = 'table' AND rootpage = 0
    )
    ORDER BY name
"""


def parquet_rows(file: Any, name: str) -> Iterator[dict[str, Any]]:
    """Each row of an open Parquet file."""
    import pyarrow as pa  # slow to import
    import pyarrow.parquet as pq

    try:
        parquet = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        for batch in parquet.iter_batches(_BATCH_ROWS, use_threads=False):
            yield from map(_with_text, batch.to_pylist())
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not a whole Parquet file. Is it cut off?") from error


def sqlite_tables(path: Readable) -> list[str]:
    """The names of a database's tables."""
    with _connected(path) as connection:
        return [name.decode(errors="replace") for (name,) in connection.execute(_TABLES)]


def sqlite_rows(path: Readable, table: str) -> Iterator[dict[str, Any]]:
    """Each row of one of those."""
    quoted = table.replace('"', '""')
    with _connected(path) as connection:
        cursor = connection.execute(f'SELECT * FROM "{quoted}"')
        names = [column[0] for column in cursor.description]
        yield from (_with_text(dict(zip(names, row, strict=True))) for row in cursor)


def exported_rows(path: Readable, *, as_gold: bool) -> Iterator[dict[str, Any]]:
    """An SQLite export's verdicts and labels, or with `as_gold` its gold. Each row has its post."""
    if not {"posts", "gold", "labels"} <= set(sqlite_tables(path)):
        raise InputError(f"{path.name} has lost one of its tables. Export it again.")
    posts = {post.pop("id", None): post for post in sqlite_rows(path, "posts")}
    for row in sqlite_rows(path, "gold"):
        if as_gold or row.get("basis") == "adjudicated":  # other gold follows from the labels
            yield row | posts.get(row.get("post_id"), {})
    for row in () if as_gold else sqlite_rows(path, "labels"):
        # In a long table, an empty cell would stand for the label itself.
        row["independent_label"] = row.get("independent_label") or "(none)"
        yield row | posts.get(row.get("post_id"), {})


def _with_text(row: dict[str, Any]) -> dict[str, Any]:
    """Some programs store text as bytes."""
    return {k: v.decode(errors="replace") if isinstance(v, bytes) else v for k, v in row.items()}


@contextmanager
def _connected(path: Readable) -> Iterator[sqlite3.Connection]:
    if not isinstance(path, Path):
        raise InputError(f"{path.name} is a database, which cannot be read in a zip. Unzip it.")
    try:
        with closing(sqlite3.connect(f"{uri_of(path)}?mode=ro", uri=True)) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            connection.text_factory = bytes
            yield connection
    except sqlite3.Error as error:
        raise InputError(f"{path.name} is a database that cannot be read: {error}.") from error
