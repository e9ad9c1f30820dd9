"""Finds where a record surely begins in the middle of a file, without reading up to there.

Each function gives such a place at or after `at`, or else 0, which cuts nothing.
"""

import io
import re
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.formats.streams import CHUNK, LINE_LIMIT
from pronoun_studio.formats.tables import CsvTable

_LINE_END, _PARAGRAPH_END = re.compile(rb"\n"), re.compile(rb"\n\r?\n")
# No letter follows a string's closing quote, so this brace stands outside every string.
_OBJECT_START = re.compile(rb'\{\s*"\w')
_LOOKS = (1 << 14, CHUNK)
"""How far a record's end is searched for, at first and at most."""
_UNIT_TYPES = {"utf-16-le": "<u2", "utf-16-be": ">u2", "utf-32-le": "<u4", "utf-32-be": ">u4"}


class Units:
    """A file with one byte for each code unit of its encoding. Cuts depend on ASCII alone."""

    def __init__(self, file: BinaryIO, encoding: str) -> None:
        self._file, self._type = file, np.dtype(_UNIT_TYPES.get(encoding, "u1"))
        self.width: int = self._type.itemsize

    def read(self, at: int, length: int) -> bytes:
        """`length` code units from the one at `at`, as a byte each."""
        self._file.seek(at * self.width)
        data = self._file.read(length * self.width)
        if self.width == 1:
            return data
        units = np.frombuffer(data, self._type, len(data) // self.width)
        narrow: NDArray[np.uint8] = np.minimum(units, 0xFF).astype(np.uint8)
        narrow[units >> 10 == 0xDC00 >> 10] = 0x80  # as in UTF-8, this continues a character
        return narrow.tobytes()


def line_start(units: Units, at: int) -> int:
    """The start of the next line."""
    return _after(_LINE_END, units, at)


def paragraph_start(units: Units, at: int) -> int:
    """The place after the next empty line."""
    return _after(_PARAGRAPH_END, units, at)


def row_start(table: CsvTable, units: Units, at: int) -> int:
    """The start of a table's next row, though a line may also end inside a quoted cell."""
    if not (start := line_start(units, at)):
        return 0
    for length in _LOOKS:
        lines = io.BytesIO(units.read(start, length)).readlines()
        if count := table.sure_row_end(lines):
            return start + sum(map(len, lines[:count]))
    reach = min(start, LINE_LIMIT)  # no cell is longer
    return 0 if b'"' in units.read(start - reach, reach) else start


def object_start(units: Units, at: int) -> int:
    """The start of a JSON document's next object that is no reply inside another post.

    An object over the size limit is never read whole, only those inside it. So one stands by itself
    if nothing around it closes within that limit.
    """
    for length in (LINE_LIMIT * 9 // 8, LINE_LIMIT * 3):
        data = units.read(at, length)
        if not (first := _OBJECT_START.search(data)):
            continue
        start = _first_outermost(data, first.start())
        if _OBJECT_START.match(data, start) and _characters(data, start) > LINE_LIMIT:
            return at + start
    return 0


def _after(pattern: re.Pattern[bytes], units: Units, at: int) -> int:
    for length in _LOOKS:
        if match := pattern.search(units.read(at, length)):
            return at + match.end()
    return 0


def _first_outermost(data: bytes, start: int) -> int:
    """The first object from `start` on around which none closes, or else the data's end."""
    plain = data[start:].replace(b"\\\\", b"__").replace(b'\\"', b"__")
    codes = np.frombuffer(plain, np.uint8)
    places = np.flatnonzero((codes == ord('"')) | (codes == ord("{")) | (codes == ord("}")))
    is_quote = codes[places] == ord('"')
    braces = places[~(is_quote | np.logical_xor.accumulate(is_quote))]
    opens = codes[braces] == ord("{")
    depths = np.cumsum(np.where(opens, 1, -1))
    outermost = braces[opens & (depths - 1 == min(depths.min(), 0))]
    return start + int(outermost[0]) if outermost.size else len(data)


def _characters(data: bytes, start: int) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8)[start:] & 0xC0 != 0x80))
