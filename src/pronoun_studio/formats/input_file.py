"""A file to import, as lines, records or sheets. Unlike in mining, any fault is an error."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pronoun_studio.domain.labels import STANDARD_ATTRIBUTES
from pronoun_studio.domain.text import storable
from pronoun_studio.formats.archives import members
from pronoun_studio.formats.databases import exported_rows, parquet_rows
from pronoun_studio.formats.json_values import document_values, line_values
from pronoun_studio.formats.read_report import ReadReport
from pronoun_studio.formats.streams import PARQUET, ZIP, Readable, Stream, unpacked_name
from pronoun_studio.formats.tables import IsHeader, Table, read_tables
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.sqlite_files import is_export

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(rb'\s*(?:\{\s*["}]|\[\s*(?:[{\]]|$))')
_RECORDS_SAMPLED = 100

Record = Mapping[str, Any]


class InputFile:
    """A file to import. `head`, `text`, `first_records` and `header` never raise for bad content.

    `encoding` overrules the guess. With `predicted`, a record that has both gold chains and a
    system's gives the system's. `attributes` are those that the project's labels can have. With
    `as_gold`, an SQLite export gives its gold, and not the labels that it follows from.
    """

    def __init__(
        self,
        path: Readable,
        encoding: str | None = None,
        *,
        predicted: bool = False,
        attributes: tuple[str, ...] = STANDARD_ATTRIBUTES,
        as_gold: bool = False,
    ) -> None:
        self.path, self.encoding, self.predicted = path, encoding, predicted
        self.attributes, self.as_gold = attributes, as_gold
        with Stream(path, encoding, tolerant=True) as stream:
            self.head, self.suffix = stream.head, stream.suffix
            """The first 512 kB, decompressed and in UTF-8, and the extension."""
            self.is_archive = stream.container == ZIP and members(stream) is not None
            """Whether it is a zip of other files, as against a workbook."""
        self.stem = storable(unpacked_name(path).stem)
        """The name without its extension, or any compression's."""
        self.is_parquet = stream.container == PARQUET
        self.is_export = isinstance(path, Path) and is_export(path)
        """Whether it is a database that `export` wrote."""
        self.is_binary = self.is_parquet or self.is_export
        """Whether it has `records` that are not JSON."""
        self.is_json = bool(_JSON_START.match(self.head)) or self.suffix in JSON_SUFFIXES
        self.report = ReadReport()
        """On the last reading."""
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
        with self._noting_faults():
            for _, record in islice(self.records() if self.is_json else (), _RECORDS_SAMPLED):
                records.append(record)
        return records

    def header(self, is_header: IsHeader) -> list[str]:
        """A table's column names: the first row that `is_header` accepts, or else a guess."""
        with self._noting_faults():
            if self.is_binary:
                return next((list(record) for _, record in self.records()), [])
            if not (self.is_json or self.is_archive):
                return next((table.header for table in self.tables(is_header)), [])
        return []

    @contextmanager
    def open(self) -> Iterator[Stream]:
        """The content from its start, whatever its compression and encoding."""
        with Stream(self.path, self.encoding) as stream:
            self.report = stream.report
            yield stream

    @contextmanager
    def lines(self) -> Iterator[Iterator[tuple[int, str]]]:
        """The numbered lines of a text file, without their line ends, and then an empty one."""
        self.require_text()
        with self.open() as stream:
            lines = (storable(line).rstrip("\r\n") for line in stream.lines())
            yield enumerate(chain(lines, [""]), 1)

    def require_text(self) -> None:
        """Raise `InputError` for a binary file."""
        if 0 in self.head:
            raise InputError(f"{self.path.name} is not text. Give plain text, CoNLL or JSON Lines.")

    def records(self) -> Iterator[tuple[int, Record]]:
        """Each JSON object with the number of its line, or each binary row with its own."""
        if self.is_export:
            yield from enumerate(exported_rows(self.path, as_gold=self.as_gold), 1)
            return
        with self.open() as stream:
            if self.is_parquet:
                yield from enumerate(parquet_rows(stream.file, self.path.name), 1)
                return
            is_document = re.match(rb"\s*(?:\[|\{\s*\n)", self.head)
            for number, value in document_values(stream) if is_document else line_values(stream):
                if isinstance(value, dict):
                    yield number, value
                elif value is not None:
                    stream.fault(number, "a record is an object in { }")

    def rows(self, is_header: IsHeader = any) -> Iterator[tuple[str, Record]]:
        """Each of the `records`, or each row of a table, after its place for messages."""
        if not (self.is_json or self.is_binary):
            for table in (table for table in self.tables(is_header) if table.recognised):
                yield from ((table.place(number), row) for number, row in table.rows())
            return
        records, unit = self.records(), "row" if self.is_binary else "line"
        first = list(islice(records, 2))
        share_a_line = len(first) > 1 and first[0][0] == first[1][0]  # as Label Studio's tasks do
        for count, (number, record) in enumerate(chain(first, records), 1):
            where = f"{self.path.name}, {unit} {number}"
            yield f"{where}, record {count}" if share_a_line else where, record

    def tables(self, is_header: IsHeader) -> Iterator[Table]:
        """The sheets that have a header, or else the first one. A text file has one table."""
        with self.open() as stream:
            tables = read_tables(stream, is_header, keep_spaces=True)
            yield from [table for table in tables if table.recognised] or tables[:1]

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.fault = self.fault or error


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
