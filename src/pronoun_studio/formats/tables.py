"""CSV and TSV as scripts and spreadsheets save them. Every cell stays text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from pronoun_studio.formats.streams import LINE_LIMIT, TOO_LONG, Stream

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = ",\t;|"
HEADER_WITHIN = 20
_AS_BLANKS = str.maketrans("10", " \xa0")

# Real cells pass the default of 131,072 characters. The limit is the process's, not a reader's.
csv.field_size_limit(max(LINE_LIMIT, csv.field_size_limit()))


class CsvTable:
    """A table whose header is the first row that `is_header` accepts; titles may stand above it.

    Where no row is accepted, `header` is the best guess, for an error message to list.
    With `keep_spaces`, a cell keeps those that it starts with, unless the header has them too.
    """

    def __init__(
        self,
        stream: Stream,
        is_header: Callable[[Sequence[str]], bool],
        *,
        keep_spaces: bool = False,
    ) -> None:
        self._stream, self._head = stream, stream.head
        if stream.start:
            with Stream(stream.path) as whole:
                self._head = whole.head
        head = self._head.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
        preferred = "\t" if stream.suffix in (".tsv", ".tab") else ","
        guesses = [
            ((is_header(row), len(row) > 1, -index, len(row), mark == preferred), index, mark, row)
            for mark in _DELIMITERS
            for index, row in enumerate(islice(_reader(io.StringIO(head), mark), HEADER_WITHIN))
            if any(cell.strip() for cell in row)
        ]
        rank, self._header_index, self._delimiter, header = max(
            guesses, default=((False, False, 0, 0, False), 0, ",", [])
        )
        self.recognised = rank[0]
        as_written = _reader(io.StringIO(head), self._delimiter, skip_spaces=False)
        self._skip_spaces = not keep_spaces or header not in islice(as_written, HEADER_WITHIN)
        self._header_as_read = header
        self.header = distinct([cell.strip() for cell in header])

    def rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row that is not empty, with the number of its first line."""
        report = self._stream.report
        ended = False
        number = 1
        taken: list[str] = []

        def lines() -> Iterator[str]:
            nonlocal ended
            for line in self._lines():
                taken.append(_without_returns(line))
                yield taken[-1]
            ended = True

        reader = _reader(lines(), self._delimiter, self._skip_spaces)
        header: list[str] | None = self._header_as_read
        try:
            if not self._stream.start:
                header = next(islice(reader, self._header_index, None), None)
        except csv.Error:
            ended = True
        if ended and not report.cut_off:
            report.cut_off = "a quote in its header is never closed"
        while not ended:
            number += len(taken)
            taken.clear()
            try:
                cells = next(reader, [])
            except csv.Error:
                report.bad_line(number, f"a cell is {TOO_LONG}")
                continue
            if self._are_unquoted_rows(taken):
                for offset, line in enumerate(taken):
                    yield number + offset, self._named(line.rstrip("\n").split("\t"))
            elif not any(cell.strip() for cell in cells) or cells == header:
                continue
            elif ended:  # only an open quote makes the reader ask for a line past the last
                where = "in its last row" if self._stream.start else f"on line {number:,}"
                report.cut_off = report.cut_off or f"the quote {where} is never closed"
            elif any(cell.strip() for cell in cells[len(self.header) :]):
                report.bad_line(number, f"{len(cells)} cells under {len(self.header)} columns")
            else:
                yield number, self._named(cells)

    def sure_row_end(self, lines: Sequence[bytes]) -> int | None:
        """After how many of these lines a row ends, whether or not they start inside a quote."""
        text = [_without_returns(line.decode(errors="replace")) for line in lines]

        def ends(opening: str) -> set[int]:
            reader = _reader(
                iter([opening + text[0], *text[1:]]), self._delimiter, self._skip_spaces
            )
            return {reader.line_num for _ in reader} - {len(text)}  # the last may be unfinished

        return min(ends("") & ends('"'), default=None) if text else None

    @property
    def ends_rows_with_returns(self) -> bool:
        """Whether a bare CR ends rows, as in Excel for the Mac, whose cells still hold LF."""
        return bool(re.match(rb"[^\r\n]*\r(?!\r*\n)", self._head))

    def _lines(self) -> Iterator[str]:
        if not self.ends_rows_with_returns:
            return self._stream.lines()
        return (row for line in self._stream.lines() for row in io.StringIO(line, newline=None))

    def _named(self, cells: list[str]) -> dict[str, str]:
        return dict(zip(self.header, cells, strict=False))

    def _are_unquoted_rows(self, lines: list[str]) -> bool:
        """In TSV that was written without quoting, a text that opens with a quote swallows rows."""
        tabs = len(self.header) - 1
        is_candidate = self._delimiter == "\t" and tabs > 0 and len(lines) > 1
        return is_candidate and all(line.count("\t") == tabs for line in lines)


def _without_returns(line: str) -> str:
    """The csv module rejects a bare CR outside quotes."""
    return line.replace("\r\n", "\n").replace("\r", " ") if "\r" in line else line


def _reader(lines: Iterator[str], delimiter: str, skip_spaces: bool = True) -> "Reader":
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=skip_spaces)


def distinct(names: list[str]) -> list[str]:
    """Pad a repeated name with blanks, which name matching ignores, so that no column is lost.

    The blanks spell its count in binary, since a spreadsheet may save 16,000 nameless columns.
    """
    seen: Counter[str] = Counter()
    kept = []
    for name in names:
        kept.append(name + f"{seen[name]:b}".lstrip("0").translate(_AS_BLANKS))
        seen[name] += 1
    return kept
