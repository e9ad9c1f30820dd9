"""A file to import, as lines, records or sheets. Unlike in mining, any fault is an error."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from pronoun_studio.domain.text import storable
from pronoun_studio.formats.streams import CHUNK, LINE_LIMIT, Stream, inner_suffix
from pronoun_studio.formats.tables import CsvTable
from pronoun_studio.formats.workbooks import Sheet, is_workbook, read_workbook, with_headers
from pronoun_studio.runtime.errors import InputError

IsHeader = Callable[[Sequence[str]], bool]

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(rb'\s*(?:\{\s*["}]|\[\s*(?:[{\]]|$))')
_ZIP, _PARQUET, _OLD_EXCEL = b"PK\3\4", b"PAR1", b"\xd0\xcf\x11\xe0"
_RECORDS_SAMPLED = 100

Record = Mapping[str, Any]

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")


class InputFile:
    """A file to import. `head`, `text`, `first_records` and `header` never raise for bad content.

    With `predicted`, a record that has both gold chains and a system's gives the system's.
    """

    def __init__(self, path: Path, *, predicted: bool = False) -> None:
        self.path, self.predicted = path, predicted
        with Stream(path) as stream:
            self.head = stream.head
            """The first 512 kB, decompressed and in UTF-8."""
        self.suffix = inner_suffix(path)
        unpacked = path if self.suffix == path.suffix.lower() else Path(path.stem)
        self.stem = storable(unpacked.stem)
        """The name without its extension, or any compression's."""
        self.is_zip = self.head.startswith(_ZIP)
        self.is_parquet = self.head[:4] == _PARQUET and (
            0 in self.head or self.suffix == ".parquet"
        )
        self.is_json = bool(_JSON_START.match(self.head)) or self.suffix in JSON_SUFFIXES
        self.not_utf8 = False
        self.fault: InputError | None = None
        """What one of those four ran into. It is the reason to give if no format fits."""

    @cached_property
    def text(self) -> str:
        """The start of the file, with LF for line ends. Empty for a binary file."""
        return "" if 0 in self.head else self.head.decode(errors="replace").replace("\r", "\n")

    @cached_property
    def first_records(self) -> list[Record]:
        """The first hundred objects of a JSON file, or those before a fault."""
        records: list[Record] = []
        if self.is_json:
            with self._noting_faults(), self.open() as stream:
                for _, record in islice(_json_records(stream, LINE_LIMIT), _RECORDS_SAMPLED):
                    records.append(record)
        return records

    def header(self, is_header: IsHeader) -> list[str]:
        """A table's column names: the first row that `is_header` accepts, or else a guess."""
        with self._noting_faults():
            if self.is_parquet:
                return list(self._parquet_rows[0]) if self._parquet_rows else []
            if not (self.is_json or self.is_archive):
                return next((sheet.header for sheet in self.sheets(is_header, rows=False)), [])
        return []

    @contextmanager
    def open(self) -> Iterator[Stream]:
        """The content from its start, whatever its compression and encoding."""
        with Stream(self.path) as stream:
            yield stream
            self.not_utf8 |= stream.report.not_utf8

    @contextmanager
    def lines(self) -> Iterator[Iterator[tuple[int, str]]]:
        """The numbered lines of a text file, without their line ends, and then an empty one.

        If the file proves to be cut off, that is the error, whatever the block made of its end.
        """
        self.require_text()
        with self.open() as stream:
            lines = (storable(line).rstrip("\r\n") for line in stream.lines())
            try:
                yield enumerate(chain(lines, [""]), 1)
            finally:
                stream.require_whole()

    def require_text(self) -> None:
        """Raise `InputError` for a binary file."""
        if 0 in self.head:
            raise InputError(f"{self.path.name} is not text. Give plain text, CoNLL or JSON Lines.")

    def records(self) -> Iterator[tuple[int, Record]]:
        """Each JSON object with the number of its line, or each Parquet row with its own."""
        if self.is_parquet:
            yield from enumerate(self._parquet_rows, 1)
        else:
            with self.open() as stream:
                yield from _json_records(stream)

    def rows(self, is_header: IsHeader = any) -> Iterator[tuple[str, Record]]:
        """Each record of JSON or Parquet, or each row of a table, after its place for messages."""
        if not (self.is_json or self.is_parquet):
            for sheet in self.sheets(is_header):
                yield from ((f"{sheet.place} {number}", row) for number, row in sheet.rows)
            return
        records, unit = self.records(), "row" if self.is_parquet else "line"
        first = list(islice(records, 2))
        share_a_line = len(first) > 1 and first[0][0] == first[1][0]  # as Label Studio's tasks do
        for count, (number, record) in enumerate(chain(first, records), 1):
            where = f"{self.path.name}, {unit} {number}"
            yield f"{where}, record {count}" if share_a_line else where, record

    def sheets(self, is_header: IsHeader, *, rows: bool = True) -> list[Sheet]:
        """A workbook's sheets, or a text file's one table, whose `rows` need a known header."""
        name = self.path.name
        if self.head.startswith(_OLD_EXCEL):
            raise InputError(f"{name} is an old or locked Excel file. Save it as .xlsx or CSV.")
        if self.is_zip:
            return with_headers(self._workbook, is_header)
        if self.head.count(0) > max(len(self.head) / 500, 2):
            return []
        with self.open() as stream:
            table, body = CsvTable(stream, is_header, keep_spaces=True), []
            if rows and table.recognised:
                empty = dict.fromkeys(table.header, "")
                body = [(number, empty | row) for number, row in table.rows()]
                stream.require_whole()
        return [Sheet(f"{name}, line", table.header, body)]

    @cached_property
    def is_archive(self) -> bool:
        """Whether it is a zip of other files, as against a workbook."""
        return self.is_zip and not is_workbook(self.path)

    @cached_property
    def _workbook(self) -> dict[str, list[tuple[int, list[str]]]]:
        return read_workbook(self.path)

    @cached_property
    def _parquet_rows(self) -> list[Record]:
        import pyarrow as pa  # slow to import
        import pyarrow.parquet as pq

        try:
            with self.path.open("rb") as file:
                return list(pq.ParquetFile(file).read().to_pylist())
        except (pa.ArrowException, OSError) as error:
            problem = f"{self.path.name} is not a whole Parquet file. Is it cut off?"
            raise InputError(problem) from error

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.fault = self.fault or error


def _json_records(stream: Stream, limit: int | None = None) -> Iterator[tuple[int, Record]]:
    """Each object with its line. Of a list, which is read at once, only `limit` bytes are taken."""
    is_document = re.match(rb"\s*(?:\[|\{\s*\n)", stream.head)
    for number, record in _json_list(stream, limit) if is_document else _json_lines(stream):
        if not isinstance(record, dict):
            raise InputError(f"{stream.path.name}, line {number}: a record is an object in {{ }}.")
        yield number, record
    stream.require_whole()


@contextmanager
def reading(where: str, what: str) -> Iterator[None]:
    """Name the place of a ValueError, and of a record that has some other shape than expected."""
    try:
        yield
    except ValueError as error:
        raise InputError(f"{where}: {error}") from error
    except KeyError as error:
        raise InputError(f"{where}: {what} needs “{error.args[0]}”.") from error
    except (TypeError, AttributeError, IndexError, RecursionError) as error:
        raise InputError(f"{where}: this does not have the shape of {what}.") from error


def _json_lines(stream: Stream) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(stream.lines(), 1):
        if text := line.strip("\ufeff\x1a \t\r\n"):
            try:
                yield number, _DECODER.decode(text)
            except (ValueError, RecursionError) as error:
                raise _not_json(stream, number, error) from error


def _json_list(stream: Stream, limit: int | None) -> Iterator[tuple[int, object]]:
    chunks = islice(stream.chunks(), limit and limit // CHUNK)
    text = stream.decode(b"".join(chunks)).rstrip("\x1a \t\r\n")
    is_list = text.lstrip().startswith("[")
    at, number, counted = _skip(text, text.index("[") + 1 if is_list else 0), 1, 0
    between, closing = (",", "]") if is_list else ("", "")
    for separator in chain([""], repeat(between)):
        if text[at : at + 2] == closing:
            return
        try:
            if not text.startswith(separator, at):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
            start = _skip(text, at + len(separator))
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise _not_json(stream, getattr(error, "lineno", number), error) from error
        number, counted = number + text.count("\n", counted, start), start
        yield number, value
        at = _skip(text, end)


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _not_json(stream: Stream, number: int, error: Exception) -> InputError:
    stream.require_whole()
    why = "."
    if isinstance(error, json.JSONDecodeError):
        why = f" ({error.msg.removesuffix(' at')}, column {error.colno:,})."
        if "Unterminated" in error.msg or error.pos >= len(error.doc):
            why += " Is it cut off?"
    return InputError(f"{stream.path.name}, line {number}: not JSON{why}")
