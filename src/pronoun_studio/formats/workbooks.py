"""Excel workbooks. Every cell is read as text, and no text is written as a formula."""

import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from pronoun_studio.formats.archives import ZIP_DAMAGE
from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.tables import HEADER_WITHIN, distinct
from pronoun_studio.runtime.errors import InputError, OutputError
from pronoun_studio.runtime.temporary import needing_room, transient

SHORTENED = Loss("text", "Cut {} down to the part around the match, to fit Excel’s cells.")
CONTROLS = Loss("cell", "Replaced control characters, which xlsx cannot hold, in {}.")

_MOST_UNITS = 32_767
_MOST_ROWS = 1_048_575
_AROUND = 8000
"""Code points on either side of a match. Even if all are emoji, they fit a cell."""
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
_WIDTHS = {"context": 70, "text": 50, "id": 19, "post_id": 19, "start": 8, "end": 8}


@dataclass(frozen=True)
class Sheet:
    """A table's header, and its numbered rows by column name."""

    place: str
    """What a row's number follows in a message."""
    header: list[str]
    rows: list[tuple[int, dict[str, str]]]


def is_workbook(path: Path) -> bool:
    """Whether the file is a zip with an Excel workbook in it."""
    try:
        with ZipFile(path) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except (*ZIP_DAMAGE, RuntimeError):
        return False


def read_workbook(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """The numbered rows that are not empty, for each visible sheet under its `Sheet.place`."""
    import openpyxl  # slow to import

    try:
        # From an open file, so that the name's extension does not matter.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, data_only=True)
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each have their own
        raise InputError(f"{path.name} is not a workbook that can be read: {error}.") from error
    pages = {}
    for page in (page for page in book.worksheets if page.sheet_state == "visible"):
        texts = (list(map(_as_text, row)) for row in page.iter_rows(min_row=1, values_only=True))
        if rows := [(n, row) for n, row in enumerate(texts, 1) if any(map(str.strip, row))]:
            pages[f"{path.name}, sheet “{page.title}”, row"] = rows
    return pages


def with_headers(
    workbook: Mapping[str, list[tuple[int, list[str]]]], is_header: Callable[[Sequence[str]], bool]
) -> list[Sheet]:
    """The sheets that have a row that `is_header` accepts, or else only the first sheet."""
    sheets = []
    for place, rows in workbook.items():
        top = next((at for at, (_, row) in enumerate(rows[:HEADER_WITHIN]) if is_header(row)), 0)
        header = distinct([cell.strip() for cell in rows[top][1]])
        body = [
            (number, dict(zip(header, row, strict=False)))
            for number, row in rows[top + 1 :]
            if row != rows[top][1]
        ]
        sheets.append(Sheet(place, header, body))
    return [sheet for sheet in sheets if is_header(sheet.header)] or sheets[:1]


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def write_workbook(
    path: Path,
    fields: Collection[str],
    rows: Iterable[dict[str, Any]],
    choices: dict[str, list[str]],
    losses: Losses,
) -> None:
    """Write the rows to one sheet. `choices` gives some columns a drop-down list."""
    import openpyxl
    from openpyxl.cell import Cell, WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = openpyxl.Workbook(write_only=True)
    page = book.create_sheet("Labels")
    page.freeze_panes = "A2"

    def cell(value: str | int | None, *, bold: bool = False) -> Cell:
        if isinstance(value, str):
            value, replaced = _UNWRITABLE.subn("\ufffd", value)
            losses.add(CONTROLS, count=bool(replaced))
        made = WriteOnlyCell(page, None if value == "" else value)
        if isinstance(made.value, str):
            made.data_type = "s"  # or "=1+1" would be a formula
        if bold:
            made.font = Font(bold=True)
        return made

    letters = {name: get_column_letter(number) for number, name in enumerate(fields, 1)}
    for name, letter in letters.items():
        page.column_dimensions[letter].width = _WIDTHS.get(name, max(len(name) + 3, 14))
    page.append([cell(name, bold=True) for name in fields])
    written = 0
    with transient(Path(page._writer.out)):  # openpyxl has no public name for its copy of the rows
        with needing_room(), closing(page):
            for written, row in enumerate(_fitted(rows, losses), 1):
                if written > _MOST_ROWS:
                    raise OutputError(
                        f"A workbook holds {_MOST_ROWS:,} rows, and these are more. Use CSV."
                    )
                page.append([cell(row[name]) for name in fields])
            for name, letter in letters.items():
                listed = ",".join(names := choices.get(name, ()))
                if 0 < len(listed) <= 255 and not re.search('[",]', "".join(names)):
                    rule = DataValidation("list", f'"{listed}"', allow_blank=True)
                    rule.add(f"{letter}2:{letter}{written + 2}")
                    page.data_validations.append(rule)
        book.save(path)


def _fitted(rows: Iterable[dict[str, Any]], losses: Losses) -> Iterator[dict[str, Any]]:
    for row in rows:
        text = row.get("text", "")
        if len(text.encode("utf-16-le")) // 2 > _MOST_UNITS:
            losses.add(SHORTENED, row["id"])
            cut = max(row["start"] - _AROUND, 0)
            kept = text[cut : row["start"] + _AROUND]
            row = row | {"text": kept, "start": row["start"] - cut, "end": row["end"] - cut}
        yield row
