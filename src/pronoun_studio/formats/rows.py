"""Rows as JSON Lines, CSV or Parquet."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from pronoun_studio.runtime.errors import InputError

Row = dict[str, Any]
Fields = Mapping[str, type]
"""Each column's type, so that an empty or all-null column still has one."""
Writer = Callable[[Path, Fields, Iterable[Row]], None]

_FORMULA_STARTS = ("=", "+", "-", "@")
_PARQUET_ROWS = 10_000


def write_jsonl(path: Path, fields: Fields, rows: Iterable[Row]) -> None:
    with path.open("wb") as file:
        for row in rows:
            file.write(json_line({name: row[name] for name in fields}) + b"\n")


def json_line(value: object) -> bytes:
    """JSON that stays one line even for readers that break at Unicode's other line ends."""
    line = orjson.dumps(value)
    for character in "" if line.isascii() else "\x85\u2028\u2029":
        line = line.replace(character.encode(), b"\\u%04x" % ord(character))
    return line


def write_csv(path: Path, fields: Fields, rows: Iterable[Row]) -> None:
    # Without the byte-order mark, Excel misreads every emoji.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, fields))
        for row in rows:
            cells = {name: _cell(row[name]) for name in fields}
            if "text" in cells:
                shift = len(cells["text"]) - len(row["text"])
                cells |= {"start": str(row["start"] + shift), "end": str(row["end"] + shift)}
            writer.writerow(cells.values())


def unguarded(cell: str) -> str:
    """Without the quote that kept a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and _cell(cell[1:]) == cell else cell


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else orjson.dumps(value).decode()
    runs = value.startswith("\t") or value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if runs else value


def write_parquet(path: Path, fields: Fields, rows: Iterable[Row]) -> None:
    with parquet_writer(path, fields) as write:
        for row in rows:
            write(row)


@contextmanager
def parquet_writer(path: Path, fields: Fields) -> Iterator[Callable[[Row], None]]:
    # Slow to import, and needed nowhere else.
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {
        str: pa.string(),
        int: pa.int64(),
        bool: pa.bool_(),
        dict: pa.map_(pa.string(), pa.string()),
        # The same for the `datasets` library, which has no maps.
        list: pa.list_(pa.struct({"annotator": pa.string(), "value": pa.string()})),
    }
    schema = pa.schema([(name, types[kind]) for name, kind in fields.items()])
    batch: list[Row] = []
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:

        def write(row: Row) -> None:
            batch.append(row)
            if len(batch) == _PARQUET_ROWS:
                flush()

        def flush() -> None:
            writer.write_table(pa.Table.from_pylist(batch, schema))
            batch.clear()

        yield write
        if batch:
            flush()


def read_parquet(path: Path) -> list[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as file:
            return list(pq.ParquetFile(file).read().to_pylist())
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path.name} is not a whole Parquet file. Is it cut off?") from error


WRITERS: dict[str, Writer] = {"jsonl": write_jsonl, "csv": write_csv, "parquet": write_parquet}
