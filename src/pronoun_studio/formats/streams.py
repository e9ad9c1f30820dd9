"""A file as a stream of UTF-8 bytes, whatever its compression and encoding, in bounded memory."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path, PurePath
from typing import Self, cast

from pronoun_studio.formats.read_report import ReadReport
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.sqlite_files import SQLITE

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Readable = Path | zipfile.Path
"""A file on disk, or one in a zip."""

CHUNK = 1 << 19
"""Small enough that each pass over a chunk finds it in the processor's cache."""
LINE_LIMIT = 16 << 20
TOO_LONG = f"longer than {LINE_LIMIT >> 20} MB"
COMPRESSED_SUFFIXES = (".zst", ".zstd", ".gz", ".bz2", ".xz")
DAMAGE = (OSError, ValueError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
"""What the libraries raise for damaged data."""

ZIP, PARQUET, OLD_EXCEL = b"PK\3\4", b"PAR1\x15", b"\xd0\xcf\x11\xe0"

# Given a second single-byte encoding to choose from, chardet misreads short Western files.
_LEGACY = {"cp1252": "Windows-1252", "cp932": "Shift-JIS", "gb18030": "GB18030", "cp949": "EUC-KR"}
_LIKELY = (*_LEGACY, *(f"utf-{bits}{end}" for bits in (16, 32) for end in ("", "-le", "-be")))
_TELLING = re.compile(rb"[\0\x80-\xff]")
_ENDS_WITH_RETURN = re.compile(rb"[^\r\n]*\r(?!\r*\n)")


class Stream:
    """One open input. Read it once, by `chunks`, `blocks`, `pieces`, `lines` or `text`.

    `encoding` overrules the guess. A fault is an `InputError`, unless the stream is `tolerant`:
    then it goes into `report`. `stretch` narrows it to those bytes, of a file that `can_be_cut`.
    """

    def __init__(
        self,
        path: Readable,
        encoding: str | None = None,
        *,
        tolerant: bool = False,
        stretch: range | None = None,
    ) -> None:
        self.path, self.suffix, self.stretch = path, inner_suffix(path), stretch
        self.tolerant, self.report = tolerant, ReadReport()
        self._named = encoding and check_encoding(encoding)
        try:
            file = path.open("rb", CHUNK) if isinstance(path, Path) else path.open("rb")
            self.file = cast(io.BufferedReader, file)
            magic = self.file.peek(16)[:16]
        except RuntimeError as error:  # another password, or a method that zipfile lacks
            raise InputError(f"{path.name} is locked. Unzip it, and give the folder.") from error
        except (*DAMAGE, EOFError) as error:
            reason = getattr(error, "strerror", None) or "it is damaged"
            raise InputError(f"Cannot read {path}: {reason}.") from error
        self.container = next(filter(magic.startswith, (ZIP, PARQUET, SQLITE, OLD_EXCEL)), None)
        """Which of those it is, if any. A library then reads `file`."""
        self._reader = _decompressor(self.file, magic)
        self.compressed = self._reader is not self.file
        self.is_zstd = isinstance(self._reader, zstd.ZstdFile)
        chunks = self._read() if self.container else self._as_utf8(self._read())
        head = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        self._chunks: Iterator[bytes] = chain([head], chunks)
        self._has_returns = not (stretch or self.container) and _ENDS_WITH_RETURN.match(head)
        if self._has_returns:  # as Excel for the Mac ends rows, whose cells still hold LF
            newlines = io.IncrementalNewlineDecoder(None, translate=True)
            texts = (newlines.decode(chunk.decode("latin-1")) for chunk in self._chunks)
            self._chunks = (text.encode("latin-1") for text in texts)
        self.head = next(self._chunks)
        """The first chunk, for telling formats apart."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def reopened(self) -> "Stream":
        """The whole file once more, for looking ahead. Its faults go to a report of its own."""
        return Stream(self.path, self._named, tolerant=True)

    @property
    def position(self) -> int:
        """How many bytes of the file on disk have been read."""
        return self.file.tell() - (self.stretch.start if self.stretch else 0)

    @property
    def is_text(self) -> bool:
        """Whether it is not binary. A stray NUL is allowed for."""
        start = self.head[:2000]
        is_other = self.container or start.startswith(b"%PDF-")
        return not is_other and start.count(0) <= max(len(start) / 100, 1)

    @property
    def can_be_cut(self) -> bool:
        """Whether its lines stand on disk as they are read."""
        return not (self.compressed or self.container or self._has_returns or self.report.encoding)

    def chunks(self) -> Iterator[bytes]:
        """The content in pieces of about `CHUNK` bytes, which may end anywhere."""
        return chain([self.head], self._chunks)

    def blocks(self) -> Iterator[bytes]:
        """Runs of whole lines, which `report.lines` counts once they are done with.

        Only the last may lack its LF. A line that is too long comes as an empty one.
        """
        import numpy as np  # counts line ends several times as fast as bytes.count

        pending: list[bytes] = []
        size = 0
        for chunk in self.chunks():
            first, last = chunk.find(b"\n"), chunk.rfind(b"\n") + 1
            if last:
                if size + first > LINE_LIMIT:
                    self.fault(self.report.lines + 1, TOO_LONG)
                    block = chunk[first:last]
                else:
                    block = b"".join([*pending, chunk[:last]])
                yield block
                self.report.lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == 10))
                pending, size = [], 0
            size += len(chunk) - last
            pending = [*pending, chunk[last:]] if 0 < size <= LINE_LIMIT else []
        if size > LINE_LIMIT:
            self.fault(self.report.lines + 1, TOO_LONG)
        elif size and not self.report.cut_off:
            yield b"".join(pending)

    def lines(self) -> Iterator[str]:
        """Every line with its line end."""
        return chain.from_iterable(map(self.lines_in, self.blocks()))

    def lines_in(self, block: bytes) -> Iterator[str]:
        """The lines of one of the `blocks`."""
        self.decode(block)  # for its warning about lost bytes
        # Line by line, since one wide character makes a whole text slow to work on.
        return map(str, io.BytesIO(block), repeat("utf-8"), repeat("replace"))

    def text(self, too_long: str) -> str:
        """All of it, with LF for line ends. Past `LINE_LIMIT`, the error says it is `too_long`."""
        text = ""
        for piece in self.pieces():
            if len(text := text + piece) > LINE_LIMIT:
                raise InputError(f"{self.path.name} is {too_long}")
        return text.replace("\r\n", "\n")

    def decode(self, data: bytes) -> str:
        """Some of the stream's bytes as text."""
        return self._checked(data.decode(errors="replace"), data)

    def pieces(self) -> Iterator[str]:
        """The `chunks` as text."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        return (self._checked(decoder.decode(chunk), chunk) for chunk in self.chunks())

    def _checked(self, text: str, data: bytes = b"") -> str:
        if "\ufffd" in text and text.count("\ufffd") > data.count("\ufffd".encode()):
            self.note("lost", "has bytes that its encoding lacks. Is --encoding needed?")
        return text

    def note(self, kind: str, remark: str) -> None:
        """Add a warning about the file, unless it has one of this kind."""
        self.report.notes.setdefault(kind, f"{self.path.name} {remark}")

    def fault(self, number: int, reason: str, detail: str = "") -> None:
        """Raise or report a bad line. An error gives the `detail` for the reason, if it has one."""
        if not self.tolerant:
            raise InputError(f"{self.path.name}, line {number}: {detail or reason}.")
        self.report.bad_line(number, reason)

    def cut_off(self, reason: str) -> None:
        """Raise or report that the file ends early."""
        if not self.tolerant:
            raise InputError(f"{self.path.name} is cut off: {reason}.")
        self.report.cut_off = self.report.cut_off or reason

    def _read(self) -> Iterator[bytes]:
        view = memoryview(buffer := bytearray(CHUNK))
        size, left = 0, len(self.stretch) if self.stretch else sys.maxsize
        try:
            if self.stretch:
                self.file.seek(self.stretch.start)
            # A piece at a time, because `read` drops what it had gathered when the data gives out.
            while left and (count := self._reader.readinto1(view[size:][:left])):
                size, left = size + count, left - count
                if size == CHUNK:
                    cut = buffer.rfind(b"\n") + 1 or CHUNK  # spares `blocks` a copy
                    yield bytes(view[:cut])
                    view[: (size := CHUNK - cut)] = view[cut:]
            if self.stretch and left:
                self.cut_off("it became shorter while it was read")
            elif self.compressed and self.file.read(CHUNK).strip(b"\0\r\n"):
                self.cut_off("what follows the compressed data is damaged")
        except EOFError:
            self.cut_off("the compressed data ends early")
        except DAMAGE as error:
            self.cut_off(f"the rest cannot be read ({error})")
        if size:
            yield bytes(view[:size])

    def _as_utf8(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        encoding = self._named
        for chunk in chunks:
            if encoding or not chunk.isascii() or 0 in chunk[:4]:
                break
            yield chunk  # plain ASCII says nothing about the encoding
        else:
            return
        encoding = encoding or _guess_encoding(chunk)
        if encoding == "utf-8":
            yield from chain([chunk], chunks)
            return
        self.report.encoding = encoding
        try:
            for text in codecs.iterdecode(chain([chunk], chunks), encoding, "replace"):
                yield self._checked(text).encode(errors="replace")
        except UnicodeError as error:
            raise InputError(f"{self.path.name} is not in {encoding}: {error}.") from error


def check_encoding(name: str) -> str:
    """Python's own name for an encoding that the user gave."""
    try:
        "a".encode(name)
    except (LookupError, ValueError) as error:
        known = "such as utf-8, cp1252, cp1251 or shift-jis"
        raise InputError(f"“{name[:40]}” is not an encoding, {known}.") from error
    return codecs.lookup(name).name


def describe_encoding(name: str) -> str:
    """An encoding as people know it, and as --encoding takes it."""
    return f"{_LEGACY[name]} ({name})" if name in _LEGACY else name.upper()


def files_in(folder: Path) -> list[Path]:
    """A folder's files at any depth, in the order of their names, without hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    )


def unpacked_name(path: Readable) -> PurePath:
    """A file's name without any compression's extension: a.jsonl for a.jsonl.gz."""
    name = PurePath(path.name)
    return name.with_suffix("") if name.suffix.lower() in COMPRESSED_SUFFIXES else name


def inner_suffix(path: Readable) -> str:
    """The extension of the `unpacked_name`, in lower case."""
    return unpacked_name(path).suffix.lower()


def _decompressor(file: io.BufferedReader, magic: bytes) -> io.BufferedIOBase:
    """Go by content: downloads are often renamed, or unpacked by the browser."""
    if magic[:4] == b"\x28\xb5\x2f\xfd" or magic[1:4] == b"\x2a\x4d\x18":
        # Reddit dumps declare a 2 GiB window, which zstd refuses by default.
        return zstd.ZstdFile(file, options={zstd.DecompressionParameter.window_log_max: 31})
    if magic[:2] == b"\x1f\x8b":
        return gzip.GzipFile(fileobj=file)
    if magic[:3] == b"BZh" and magic[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        return bz2.BZ2File(file)
    if magic[:6] == b"\xfd7zXZ\0":
        return lzma.LZMAFile(file)
    return file


def _guess_encoding(data: bytes) -> str:
    """chardet weighs only the start of what it is given, so lines of plain ASCII are left out."""
    import chardet

    guess = chardet.detect(
        b"".join(filter(_TELLING.search, data.splitlines(keepends=True))),
        include_encodings=("utf-8", *_LIKELY),
        no_match_encoding="utf-8",
        compat_names=False,
    )
    return guess["encoding"] or "utf-8"
