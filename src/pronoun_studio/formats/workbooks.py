"""Excel workbooks. Every cell is read as text, and no text is written as a formula."""

import json
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from pronoun_studio.formats.conversion_warnings import Loss, Losses
from pronoun_studio.formats.streams import Stream
from pronoun_studio.runtime.errors import InputError, OutputError
from pronoun_studio.runtime.temporary import needing_room, transient

SHORTENED = Loss(
    "text",
    "Cut {} down to the part around the match, to fit Excel’s 32,767 characters. With --context "
    "you choose what is kept.",
)
CONTROLS = Loss("cell", "Replaced control characters, which xlsx cannot hold, in {}.")

_MOST_UNITS = 32_767
_MOST_ROWS = 1_048_575
_AROUND = 8000
"""Code points on either side of a match. Even if all are emoji, they fit a cell."""
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
_WIDTHS = {"context": 70, "text": 50, "id": 19, "post_id": 19, "start": 8, "end": 8}


def read_sheets(stream: Stream) -> dict[str, Callable[[], Iterator[tuple[int, list[str]]]]]:
    """For each visible sheet by its title, what gives its numbered rows while the file is open."""
    import openpyxl  # slow to import

    @contextmanager
    def reading() -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each have their own
            problem = f"{stream.path.name} is not a workbook that can be read: {error}."
            raise InputError(problem) from error

    def rows(page: Any) -> Iterator[tuple[int, list[str]]]:
        page.reset_dimensions()  # many programs write them wrongly
        numbered = enumerate(page.iter_rows(values_only=True), 1)
        while True:
            with reading():
                batch = [
                    (number, list(map(_as_text, row))) for number, row in islice(numbered, 100)
                ]
            if not batch:
                return
            yield from batch

    with reading():  # from an open file, so that the name's extension does not matter
        book = openpyxl.load_workbook(stream.file, read_only=True, data_only=True)
    return {p.title: partial(rows, p) for p in book.worksheets if p.sheet_state == "visible"}


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).replace("_x000D_", "\r")  # as Excel spells it


def overflows(cell: str) -> bool:
    """Whether a cell is too long for Excel, which counts UTF-16 units."""
    return len(cell) * 2 > _MOST_UNITS and len(cell.encode("utf-16-le")) > 2 * _MOST_UNITS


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

    def cell(value: Any, *, bold: bool = False) -> Cell:
        value = json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value
        if isinstance(value, str):
            if overflows(value):  # openpyxl would cut it without a word
                raise OutputError(f"“{value[:40]}…” is too long for a cell of Excel. Use CSV.")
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
        if overflows(text):
            losses.add(SHORTENED, row["id"])
            cut = max(row["start"] - _AROUND, 0)
            kept = text[cut : max(row["start"] + _AROUND, row["end"])]
            row = row | {"text": kept, "start": row["start"] - cut, "end": row["end"] - cut}
            row["excerpt_start"] = (row["excerpt_start"] or 0) + cut
        yield row
