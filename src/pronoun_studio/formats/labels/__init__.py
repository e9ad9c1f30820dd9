"""Reads labels that were made elsewhere. A file's format is told from its content."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from pronoun_studio.formats.archives import ZIP_DAMAGE
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.labels import doccano, label_studio, prodigy, tables
from pronoun_studio.formats.labels.items import Item
from pronoun_studio.formats.records import Record, is_json, read_records, reading
from pronoun_studio.formats.rows import read_parquet
from pronoun_studio.formats.sheets import Sheet, is_workbook, read_sheets
from pronoun_studio.formats.streams import Stream
from pronoun_studio.formats.tables import Table
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.temporary import needing_room, scratch_folder

UNREAD = Loss("column", "Left out {} with an unknown name.")
NOT_UTF_8 = Loss("file", "Read {} as Windows-1252, being not all UTF-8.")
NO_LABELS = Loss("file", "Found no labels in {}.")
TABLE = "table"
SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xlsx", ".parquet", ".zip")
"""Of the files that are tried in a folder."""

_RECORDS_SAMPLED = 100
_TOOL_KEY = re.compile(rb'"(?:from_name|annotation_id|_input_hash)"|"(?:spans|label)": ?\[')
_ZIP, _PARQUET, _OLD_EXCEL = b"PK\3\4", b"PAR1", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class LabelFile:
    format: str
    """label-studio, doccano, prodigy or table."""
    items: list[Item]


def read_labels(path: Path, losses: Losses) -> LabelFile | None:
    """None for a file that is in none of the label formats."""
    with Stream(path) as stream:
        if not stream.head.strip():
            return None
        if stream.head.startswith(_ZIP) and not is_workbook(path):
            return _archive(path, losses)
        if is_json(stream):
            found = _json(stream, losses)
        elif stream.head.startswith(_PARQUET):
            rows = read_parquet(path)
            is_known = rows and tables.is_header(list(rows[0]))
            found = _rows(enumerate(rows, 1), f"{path.name}, row", losses) if is_known else None
        else:
            found = _sheets(open_tables(stream, _is_header), losses)
        losses.add(NO_LABELS, path.name, bool(found and not found.items))
        losses.add(NOT_UTF_8, path.name, bool(found) and stream.report.not_utf8)
        return found


def holds_labels(path: Path) -> bool:
    """From its start alone, and only for the formats that cannot be mined."""
    with Stream(path) as stream:
        return stream.head.startswith(_ZIP) or bool(
            is_json(stream) and _TOOL_KEY.search(stream.head)
        )


def open_tables(
    stream: Stream, is_header: Callable[[Sequence[str]], bool] = tables.is_header
) -> list[Sheet]:
    """A workbook's sheets, or the one table of a text file. Rows only under a known header."""
    path = stream.path
    if stream.head.startswith(_OLD_EXCEL):
        raise InputError(f"{path.name} is an old or locked Excel file. Save it as .xlsx or CSV.")
    if stream.head.startswith(_ZIP):
        return read_sheets(path, is_header)
    if stream.head.count(0) > max(len(stream.head) / 500, 2):
        return []
    table = Table(stream, is_header, keep_spaces=True)
    rows = list(table.rows()) if table.recognised else []
    if table.recognised:
        stream.require_whole()
    filled = dict.fromkeys(table.header, "")
    return [Sheet(f"{path.name}, line", table.header, [(n, filled | row) for n, row in rows])]


def _is_header(row: Sequence[str]) -> bool:
    return tables.is_header(row) or label_studio.is_header(row)


def _sheets(sheets: list[Sheet], losses: Losses) -> LabelFile | None:
    if not (sheets and _is_header(sheets[0].header)):
        return None
    items: list[Item] = []
    if label_studio.is_header(sheets[0].header):
        for number, row in sheets[0].rows:
            with reading(where := f"{sheets[0].place} {number}", "a Label Studio task"):
                items += label_studio.read(label_studio.from_row(row), losses, where)
        return LabelFile("label-studio", items)
    for sheet in sheets:
        for column in tables.layout_of(tuple(sheet.header)).unread:
            losses.add(UNREAD, f"“{column[:40]}”")
        items += _rows(sheet.rows, sheet.place, losses).items
    return LabelFile(TABLE, items)


def _rows(rows: Iterable[tuple[int, Record]], place: str, losses: Losses) -> LabelFile:
    items: list[Item] = []
    for number, row in rows:
        with reading(where := f"{place} {number}", "a row of labels"):
            items += tables.read(row, losses, where)
    return LabelFile(TABLE, items)


def _json(stream: Stream, losses: Losses) -> LabelFile | None:
    name, rest = stream.path.name, read_records(stream)
    first = list(islice(rest, _RECORDS_SAMPLED))
    sample, records = [record for _, record in first], chain(first, rest)
    stem = Path(stream.path.stem if stream.compressed else name).stem
    readers = (
        ("label-studio", "a Label Studio task", label_studio.fits, label_studio.read),
        ("prodigy", "a Prodigy example", prodigy.fits, prodigy.read),
        ("doccano", "a doccano record", doccano.fits, lambda r, *a: doccano.read(r, stem, *a)),
    )
    for found, what, fits, read in readers:
        if any(map(fits, sample)) or (not sample and stream.head.lstrip().startswith(b"[")):
            items: list[Item] = []
            for count, (line, record) in enumerate(records, 1):
                # Label Studio writes all its tasks on one line.
                crowded = len(first) > 1 and first[0][0] == first[1][0]
                where = f"{name}, line {line}" + f", record {count}" * crowded
                with reading(where, what):
                    items += read(record, losses, where)
            return LabelFile(found, items)
    if any({"label", "start"} & tables.layout_of(tuple(r)).roles.keys() for r in sample):
        return _rows(records, f"{name}, line", losses)
    return None


def _archive(path: Path, losses: Losses) -> LabelFile | None:
    """doccano's download, with a file for each annotator."""
    with scratch_folder() as folder:
        files = [one for file in _unpacked(path, folder) if (one := read_labels(file, losses))]
    if not files:
        return None
    return LabelFile(files[0].format, [item for file in files for item in file.items])


def _unpacked(path: Path, folder: Path) -> Iterator[Path]:
    try:
        with needing_room(), ZipFile(path) as archive:
            for member in sorted(archive.namelist()):
                name = PurePosixPath(member.replace("\\", "/").replace(":", "_")).name
                if name.endswith((".jsonl", ".json")) and not name.startswith("."):
                    with archive.open(member) as packed, (folder / name).open("wb") as file:
                        shutil.copyfileobj(packed, file)
                    yield folder / name
    except (*ZIP_DAMAGE, RuntimeError) as error:
        raise InputError(f"{path.name} is cut off, damaged or locked: {error}.") from error
