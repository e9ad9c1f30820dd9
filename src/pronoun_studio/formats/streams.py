"""A file as a stream of UTF-8 bytes, whatever its compression and encoding, in bounded memory."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Self

from pronoun_studio.runtime.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK = 1 << 19
"""Small enough that each pass over a chunk finds it in the processor's cache."""
LINE_LIMIT = 16 << 20
TOO_LONG = f"longer than {LINE_LIMIT >> 20} MB"
COMPRESSED_SUFFIXES = (".zst", ".zstd", ".gz", ".bz2", ".xz")
_LISTED_PROBLEMS = 100

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_TELLING_BYTES = 512


@dataclass
class ReadReport:
    """What went wrong while one file was read."""

    bad_lines: int = 0
    problems: list[tuple[int, str]] = field(default_factory=list)
    """The number and the fault of the first hundred bad lines."""
    cut_off: str | None = None
    """Why the file ended early."""
    not_utf8: bool = False
    has_posts: bool = False
    unread_columns: list[str] = field(default_factory=list)
    """Of a table in which only a title was recognised."""
    unplaced: int = 0
    """Posts with matches that a filter left out for lack of a date or a subreddit."""
    lines: int = 0
    open_lists: int = 0
    """How many more lists it opens than closes, in a JSON document."""

    def bad_line(self, number: int, reason: str) -> None:
        """Count a line that could not be read, and keep the reason for the first hundred."""
        self.bad_lines += 1
        if len(self.problems) < _LISTED_PROBLEMS:
            self.problems.append((number, reason))

    @classmethod
    def of_parts(cls, reports: Iterable["ReadReport"]) -> Self:
        """One report from those on a file's parts in order, which each count lines from 1."""
        whole = cls()
        for report in reports:
            whole._extend(report)
        whole.check_lists()
        return whole

    def check_lists(self) -> None:
        """Note at a file's end that a list is still open, unless a bad record spoilt the count."""
        if self.open_lists > 0 and not self.bad_lines:
            self.cut_off = self.cut_off or "its list is never closed"

    def _extend(self, later: "ReadReport") -> None:
        self.problems += [(number + self.lines, reason) for number, reason in later.problems]
        del self.problems[_LISTED_PROBLEMS:]
        self.bad_lines += later.bad_lines
        self.cut_off = self.cut_off or later.cut_off
        self.not_utf8 |= later.not_utf8
        self.has_posts |= later.has_posts
        self.unread_columns = self.unread_columns or later.unread_columns
        self.unplaced += later.unplaced
        self.lines += later.lines
        self.open_lists += later.open_lists


class Stream:
    """One open input. Read it once, by `chunks`, `blocks` or `lines`."""

    def __init__(self, path: Path, stretch: range | None = None) -> None:
        """`stretch` narrows it to those bytes, of a file that `can_be_cut`."""
        self.path = path
        self.report = ReadReport()
        try:
            self._file = path.open("rb")
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        self.start = stretch.start if stretch else 0
        self.stops_short = bool(stretch and stretch.stop < os.fstat(self._file.fileno()).st_size)
        """Whether the file goes on after the stretch."""
        self.compressed = self.is_zstd = False
        self.encoding = "utf-8"
        self._chunks = self._as_utf8(self._read(stretch) if stretch else self._decompressed())
        self.head = next(self._chunks, b"")
        """The first chunk, for telling formats apart."""
        returns = 0 if stretch else self.head.count(b"\r")
        self._bare_returns = returns > 0 and returns > 2 * self.head.count(b"\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    @property
    def position(self) -> int:
        """How many bytes of the file on disk have been read."""
        return self._file.tell() - self.start

    @property
    def can_be_cut(self) -> bool:
        """Whether its line ends stand on disk as they are read."""
        return not (self.compressed or self._bare_returns)

    @property
    def suffix(self) -> str:
        """The file's extension under any compression's."""
        return inner_suffix(self.path)

    def chunks(self) -> Iterator[bytes]:
        """The content in pieces of about `CHUNK` bytes, which may end anywhere."""
        chunk = self.head
        while chunk:
            yield chunk.replace(b"\r", b"\n") if self._bare_returns else chunk
            chunk = next(self._chunks, b"")

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Runs of whole lines, each with its first line's number. Only the last may lack its LF."""
        import numpy as np  # counts line ends several times as fast as bytes.count

        number = 1
        pending: list[bytes] = []
        pending_size = 0
        for chunk in self.chunks():
            first, last = chunk.find(b"\n") + 1, chunk.rfind(b"\n") + 1
            if not last:
                pending_size += len(chunk)
                pending = [*pending, chunk] if pending_size <= LINE_LIMIT else []
                continue
            if pending_size + first - 1 > LINE_LIMIT:
                self.report.bad_line(number, TOO_LONG)
                block = chunk[first - 1 : last]
            else:
                block = b"".join([*pending, memoryview(chunk)[:last]])
            yield number, block
            number += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            self.report.lines = number - 1
            pending, pending_size = [chunk[last:]], len(chunk) - last
        if pending_size > LINE_LIMIT:
            self.report.bad_line(number, TOO_LONG)
        elif pending_size and not self.report.cut_off:
            yield number, b"".join(pending)

    def lines(self) -> Iterator[str]:
        """Every line with its line end. One that is too long comes as an empty line."""
        for _, block in self.blocks():
            yield from io.StringIO(self.decode(block), newline="\n")

    def decode(self, data: bytes) -> str:
        """Bytes as text. What is not UTF-8 is read as Windows-1252, and noted in the report."""
        try:
            return data.decode()
        except UnicodeDecodeError:
            self.report.not_utf8 = True
            return data.decode(errors=WINDOWS_FALLBACK)

    def require_whole(self) -> None:
        """Raise `InputError` if what was read was cut off or had a bad line."""
        if self.report.cut_off:
            raise InputError(f"{self.path.name} is cut off: {self.report.cut_off}.")
        for number, reason in self.report.problems:
            raise InputError(f"{self.path.name}, line {number}: {reason}.")

    def _read(self, stretch: range) -> Iterator[bytes]:
        try:
            self.encoding = _encoding(self._file.read(_TELLING_BYTES))
            self._file.seek(stretch.start)
            while left := stretch.stop - self._file.tell():
                if not (chunk := self._file.read(min(left, CHUNK))):
                    self.report.cut_off = "it became shorter while it was read"
                    return
                yield chunk
        except OSError as error:
            self.report.cut_off = f"the rest cannot be read ({error})"

    def _decompressed(self) -> Iterator[bytes]:
        pieces: list[bytes] = []
        size = 0
        try:
            reader = _decompressor(self._file)
            self.compressed = reader is not self._file
            self.is_zstd = isinstance(reader, zstd.ZstdFile)
            # read1, because read drops what it had gathered when the data gives out.
            while piece := reader.read1(CHUNK - size):
                pieces.append(piece)
                size += len(piece)
                if size == CHUNK:
                    yield b"".join(pieces)
                    pieces, size = [], 0
            if self._file.read(CHUNK).strip(b"\0\r\n"):
                self.report.cut_off = "what follows the compressed data is damaged"
        except EOFError:
            self.report.cut_off = "the compressed data ends early"
        except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            self.report.cut_off = f"the rest cannot be read ({error})"
        if size:
            yield b"".join(pieces)

    def _as_utf8(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        head = next(chunks, b"")
        if not self.start:
            self.encoding = _encoding(head)
            head = head.removeprefix("\ufeff".encode(self.encoding))
        decoder = codecs.getincrementaldecoder(self.encoding)(errors="replace")
        for chunk in chain([head], chunks):
            yield chunk if self.encoding == "utf-8" else decoder.decode(chunk).encode()


def files_in(folder: Path) -> list[Path]:
    """A folder's files at any depth, in the order of their names, without hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    )


def inner_suffix(path: Path) -> str:
    """The extension under any compression's: .jsonl for a.jsonl.gz."""
    if path.suffix.lower() in COMPRESSED_SUFFIXES:
        path = path.with_suffix("")
    return path.suffix.lower()


def _decompressor(file: io.BufferedReader) -> io.BufferedIOBase:
    """Go by content: downloads are often renamed, or unpacked by the browser."""
    magic = file.peek(10)[:10]
    source: BinaryIO = file
    if magic[:4] == b"\x28\xb5\x2f\xfd" or magic[1:4] == b"\x2a\x4d\x18":
        # Reddit dumps declare a 2 GiB window, which zstd refuses by default.
        return zstd.ZstdFile(source, options={zstd.DecompressionParameter.window_log_max: 31})
    if magic[:2] == b"\x1f\x8b":
        return gzip.GzipFile(fileobj=source)
    if magic[:3] == b"BZh" and magic[4:] in (b"1AY&SY", b"\x17rE8P\x90"):
        return bz2.BZ2File(source)
    if magic[:6] == b"\xfd7zXZ\0":
        return lzma.LZMAFile(source)
    return file


def _encoding(head: bytes) -> str:
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    # Without a mark, UTF-16 shows by the zero half of each Latin letter.
    even, odd = head[0:_TELLING_BYTES:2], head[1:_TELLING_BYTES:2]
    if odd.count(0) > len(odd) / 2 and even.count(0) <= len(even) / 20:
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and odd.count(0) <= len(odd) / 20:
        return "utf-16-be"
    return "utf-8"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


WINDOWS_FALLBACK = "pronoun-studio-windows-1252"
"""Reads bytes that are not UTF-8 as Excel's default encoding, and the rest of the text as is."""
codecs.register_error(WINDOWS_FALLBACK, _as_windows_1252)
