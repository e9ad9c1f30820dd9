"""Gold data as an SQLite database of `gold`, `labels` and `posts`, which Datasette can browse."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from pronoun_studio.formats.conversion_warnings import Loss
from pronoun_studio.formats.interface import Destination, beside
from pronoun_studio.formats.rows import Fields, GoldData, Row, Shares
from pronoun_studio.runtime.sqlite_files import EXPORT_ID
from pronoun_studio.runtime.wording import one_line

if TYPE_CHECKING:
    from sqlite_utils import Database

_OF_THE_POST = ("text", "source_id", "subreddit", "created_utc", "deleted")
_TO_POST, _TO_GOLD = ("post_id", "posts", "id"), ("gold_id", "gold", "id")
_DISPUTED = Loss("label", "Beside the gold, the file has {} in dispute, and the posts of those.")
_CONTEXT = 60
_BATCH_ROWS = 1000


def export(gold: GoldData, out: Destination) -> None:
    """Write the three tables, with their keys and a full-text index for each."""
    from sqlite_utils import Database  # slow to import
    from sqlite_utils.utils import OperationalError

    try:
        with closing(Database(out.draft(), execute_plugins=False)) as database:
            # A draft that fails is thrown away whole, so it needs no journal.
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
            database.execute(f"PRAGMA application_id = {EXPORT_ID}")
            _fill(database, gold, out)
    except OperationalError as error:
        raise OSError(str(error)) from error  # which `out` explains, as for any other file


def files_of(path: Path, tasks: Sequence[str]) -> list[Path]:
    """An earlier database's journals hold edits to it, which SQLite would apply to the new one."""
    return [beside(path, ending) for ending in ("-journal", "-wal")]


def _fill(database: "Database", gold: GoldData, out: Destination) -> None:
    posts, items, labels = map(database.table, ("posts", "gold", "labels"))
    of_post = {name: gold.fields[name] for name in _OF_THE_POST if name in gold.fields}
    of_post |= {"thread_id": str, "permalink": str}
    if "excerpt_start" in gold.fields:  # each item then has a text of its own
        del of_post["text"]
    posts.create({"id": str, **of_post}, pk="id")
    items.create(_own(gold.fields, of_post | {"thread": str}), pk="id", foreign_keys=[_TO_POST])
    labels.create(
        {"id": str, "gold_id": str, **_own(gold.label_fields, of_post)},
        pk=("id", "annotator"),
        foreign_keys=[_TO_GOLD, _TO_POST],
    )
    for table, rows in ((items, iter(gold.rows)), (labels, iter(gold.label_rows))):
        names = list(table.columns_dict)
        while batch := list(islice(rows, _BATCH_ROWS)):
            by_id = {row["post_id"]: row | {"id": row["post_id"]} for row in batch}
            posts.insert_all(_only(by_id.values(), ["id", *of_post]), ignore=True)
            table.insert_all(_only(map(_with_context, batch), names))
    database.execute("UPDATE labels SET gold_id = id WHERE id IN (SELECT id FROM gold)")
    out.losses.add(_DISPUTED, count=labels.count_where("gold_id IS NULL"))
    database.index_foreign_keys()
    for table, column in ((posts, "text"), (items, "context"), (labels, "context")):
        out.stop_if_cancelled()
        if column in table.columns_dict:
            table.enable_fts([column])


def _own(fields: Fields, of_post: Fields) -> dict[str, type]:
    """The columns that no other table holds. The match's context stands where the text stood."""
    own: dict[str, type] = {}
    for name, kind in fields.items():
        own |= {"context": str} if name == "text" else {}
        if name not in of_post and kind is not dict:
            own[name] = str if kind is Shares else kind
    return own


def _with_context(row: Row) -> Row:
    text, start, end = row["text"], row["start"], row["end"]
    before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
    return row | {"context": one_line(f"{before}[{text[start:end]}]{after}")}


def _only(rows: Iterable[Row], names: Sequence[str]) -> list[Row]:
    return [{name: row.get(name) for name in names} for row in rows]
