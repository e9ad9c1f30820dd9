"""Cuts a large file of JSON Lines into parts that can be read apart from each other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from pronoun_studio.formats.fields import Columns
from pronoun_studio.formats.sources import text_format
from pronoun_studio.formats.streams import LINE_LIMIT, Stream

PART_BYTES = 64 << 20
"""The same for any number of workers, so that one run can take over another's finished parts."""
_ZSTD_WINDOW = 2 << 30
_USUAL_RATIO, _LARGEST_RATIO = 2, 40
# Each part would read the whole file, to judge such dates.
_DAY_OR_MONTH_FIRST = re.compile(rb'(?i)(?:date|time|creat|post)\w{0,9}": ?"\d\d?[-/.]\d')


@dataclass(frozen=True, slots=True)
class Part:
    """A file, or a stretch of one that holds whole lines."""

    path: Path
    start: int
    stop: int
    """Bytes of the file on disk."""
    is_whole: bool = True
    window: int = 0
    """How many bytes of memory its decompression may take."""

    @property
    def size(self) -> int:
        """Its bytes on disk."""
        return self.stop - self.start

    def open(self, encoding: str | None = None) -> Stream:
        """A tolerant stream of this part alone."""
        stretch = None if self.is_whole else range(self.start, self.stop)
        return Stream(self.path, encoding, tolerant=True, stretch=stretch)


def hold_at_most(parts: Sequence[Part], size: int) -> bool:
    """Whether the parts have no more bytes than that once they are unpacked."""
    if sum(part.size for part in parts) > size:
        return False
    for part in parts:
        with part.open() as stream:
            lengths = map(len, stream.chunks()) if stream.compressed else [part.size]
            for length in lengths:
                if (size := size - length * (_USUAL_RATIO if stream.container else 1)) < 0:
                    return False
    return True


def split(path: Path, columns: Columns) -> list[Part]:
    """A file's parts, of about `PART_BYTES` each. One that cannot be cut is a single part."""
    total = path.stat().st_size
    with Stream(path, columns.encoding, tolerant=True) as stream:
        is_plain = stream.can_be_cut and not _DAY_OR_MONTH_FIRST.search(stream.head)
        if not (total > PART_BYTES and is_plain and text_format(stream, columns) == "json-lines"):
            window = min(_ZSTD_WINDOW, total * _LARGEST_RATIO) if stream.is_zstd else 0
            return [Part(path, 0, total, window=window)]
        cuts = {0, total}
        for aim in range(PART_BYTES, total, PART_BYTES):
            stream.file.seek(aim)
            if stream.file.readline(LINE_LIMIT).endswith(b"\n"):
                cuts.add(stream.file.tell())
    return [Part(path, *ends, is_whole=False) for ends in pairwise(sorted(cuts))]
