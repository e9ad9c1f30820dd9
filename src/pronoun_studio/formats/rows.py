"""Rows of gold or of labels, as JSON Lines, CSV or Parquet."""

import csv
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.labels import STANDARD_ATTRIBUTES
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.interface import Destination
from pronoun_studio.formats.workbooks import overflows

Row = dict[str, Any]
Fields = Mapping[str, type]
"""Each column's type, so that an empty or all-null column still has one."""


class Shares(dict[str, float]):
    """The type of a column that has a number for each label."""


PROVENANCE: Fields = {"round": str, "suggested": bool, "votes": int, "vote_shares": Shares}
TOO_LONG = Loss(
    "cell",
    "Wrote {} of over 32,767 characters, which is more than Excel can hold. Export with "
    "--context to keep only what surrounds each match.",
)

_FORMULA_STARTS = ("=", "+", "-", "@")
_PARQUET_ROWS = 10_000


def attribute_columns(attributes: Iterable[str]) -> tuple[str, ...]:
    """The attributes that a table has columns for: the standard ones, and then these."""
    return tuple(dict.fromkeys((*STANDARD_ATTRIBUTES, *attributes)))


def by_annotator(aspect: str) -> str:
    """The column of gold data that has each annotator's label, or their value of an attribute."""
    return f"{aspect}s"


def gold_fields(attributes: Iterable[str] = ()) -> Fields:
    """Every column that gold data with these attributes can have, in order."""
    attributes = attribute_columns(attributes)
    return {
        **dict.fromkeys(("id", "task", "token", "text"), str),
        **dict.fromkeys(("start", "end", "excerpt_start"), int),
        **dict.fromkeys(("post_id", "thread", "subreddit", "source_id"), str),
        "created_utc": int,
        **dict.fromkeys(("finder", "label", "basis", *attributes, "collapsed"), str),
        **dict.fromkeys(("hostile", "deleted"), bool),
        "split": str,
        **PROVENANCE,
        **dict.fromkeys(map(by_annotator, ("label", *attributes, "independent_label")), dict),
    }


@dataclass(frozen=True)
class GoldData:
    """What a writer of gold is given."""

    fields: Fields
    rows: Iterable[Row]
    """One for each gold item, with a value for every field. They can be read once."""
    documents: Callable[[], Mapping[str, Sequence[Document]]] = dict
    """Gives the gold chains by split, for a format that holds those too."""
    card: Callable[[Sequence[str]], str] = "\n\n".join
    """Gives the data card around some blocks of Markdown. Call it last, for its counts."""
    simulated: bool = False
    """Whether any annotator is."""
    label_fields: Fields = field(default_factory=dict)
    label_rows: Iterable[Row] = ()
    """One for each annotator's label of each match, disputed or not. They can be read once."""


def export_jsonl(gold: GoldData, out: Destination) -> None:
    """Write a JSON object on a line for each row."""
    with out.draft().open("wb") as file:
        for row in gold.rows:
            file.write(json_line({name: row[name] for name in gold.fields}) + b"\n")


def export_csv(gold: GoldData, out: Destination) -> None:
    """Write the rows under a header."""
    write_csv(out.draft(), gold.fields, gold.rows, out.losses)


def export_parquet(gold: GoldData, out: Destination) -> None:
    """Write the rows with their fields' types."""
    with parquet_writer(out.draft(), gold.fields) as write:
        for row in gold.rows:
            write(row)


def json_line(value: object) -> bytes:
    """JSON that stays one line even for readers that break at Unicode's other line ends."""
    line = msgspec.json.encode(value)
    for character in "" if line.isascii() else "\x85\u2028\u2029":
        line = line.replace(character.encode(), b"\\u%04x" % ord(character))
    return line


def write_csv(
    path: Path, fields: Collection[str], rows: Iterable[Row], losses: Losses | None = None
) -> None:
    """Write rows with their cells `guarded`. A quote before a text moves its offsets by one."""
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
            if losses:
                losses.add(TOO_LONG, row.get("id") or "", sum(map(overflows, cells.values())))


def guarded(cell: str) -> str:
    """A CSV cell, with a quote before it if a spreadsheet would run it as a formula."""
    runs = cell.startswith("\t") or cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if runs else cell


def unguarded(cell: str) -> str:
    """A CSV cell without the quote that `guarded` put before it."""
    return cell[1:] if cell.startswith("'") and guarded(cell[1:]) == cell else cell


def _cell(value: object) -> str:
    if isinstance(value, str):
        return guarded(value)
    return "" if value is None else msgspec.json.encode(value).decode()


@contextmanager
def parquet_writer(path: Path, fields: Fields) -> Iterator[Callable[[Row], None]]:
    """Give a function that writes one row. The file is whole when the block ends."""
    # Slow to import, and needed nowhere else.
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {
        str: pa.string(),
        int: pa.int64(),
        bool: pa.bool_(),
        dict: pa.map_(pa.string(), pa.string()),
        Shares: pa.map_(pa.string(), pa.float64()),
        # The same two for the `datasets` library, which has no maps.
        list: pa.list_(pa.struct({"annotator": pa.string(), "value": pa.string()})),
        tuple: pa.list_(pa.struct({"label": pa.string(), "share": pa.float64()})),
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
