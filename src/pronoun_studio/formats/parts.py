"""Cuts a large file of posts into parts that can be read apart from each other."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from pronoun_studio.formats import cuts
from pronoun_studio.formats.fields import Columns
from pronoun_studio.formats.posts import PostFormat, detect, table_of
from pronoun_studio.formats.streams import Stream

PART_BYTES = 64 << 20
"""The same for any number of workers, so that one run can take over another's finished parts."""
_CUTS = {"json-lines": cuts.line_start, "json": cuts.object_start, "text": cuts.paragraph_start}
_ZSTD_WINDOW = 2 << 30
_LARGEST_RATIO = 40


@dataclass(frozen=True, slots=True)
class Part:
    """A file, or a stretch of one that holds whole records."""

    path: Path
    start: int
    stop: int
    """Bytes of the file on disk."""
    format: PostFormat | None = None
    """None for a whole file, whose own start tells."""
    window: int = 0
    """How many bytes of memory its decompression may take."""

    @property
    def size(self) -> int:
        """Its bytes on disk."""
        return self.stop - self.start

    def open(self) -> Stream:
        """A stream of this part alone."""
        return Stream(self.path, range(self.start, self.stop) if self.format else None)


def split(path: Path, columns: Columns) -> list[Part]:
    """A file's parts, of about `PART_BYTES` each. One that cannot be cut is a single part."""
    total = path.stat().st_size
    with Stream(path) as stream:
        form = detect(stream, columns) if total > PART_BYTES and stream.can_be_cut else None
        table = table_of(stream, columns) if form == "table" else None
        window = min(_ZSTD_WINDOW, total * _LARGEST_RATIO) * stream.is_zstd
    if not form or (table and table.ends_rows_with_returns):
        return [Part(path, 0, total, window=window)]
    cut = partial(cuts.row_start, table) if table else _CUTS[form]
    with path.open("rb") as file:
        units = cuts.Units(file, stream.encoding)
        aims = range(PART_BYTES, total, PART_BYTES)
        starts = {cut(units, at // units.width) * units.width for at in aims}
    return [Part(path, *ends, form) for ends in pairwise(sorted({0, total} | starts))]
