"""Streams of JSON values: a value a line, or the objects of a document of any size."""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Iterator

import orjson

from pronoun_studio.formats.streams import LINE_LIMIT, TOO_LONG, WINDOWS_FALLBACK, Stream

LineFilter = Callable[[bytes], Iterable[tuple[int, int]]]
"""Picks the (start, end) of the lines of a block that are worth parsing, in order."""

_DECODER = json.JSONDecoder(strict=False)
_STRUCTURE = re.compile(r'["{\[\]]')
_STRING_BODY = re.compile(r'(?:[^"\\\n]+|\\.)*+')
_BLANK = b" \t\r\n\0\x1a\xef\xbb\xbf"
_FIRST_SLICE = 1 << 14
_MOST_TRIES = 100
"""Each object around a fault is parsed up to it again. No real file nests so many."""


def parse_line(line: bytes, stream: Stream) -> object:
    """One line's JSON value. Raises `ValueError` if it has none."""
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        # The standard parser also takes half an emoji, NaN, and a raw tab inside a string.
        text = stream.decode(line).strip("\ufeff \t\r\n").removesuffix(",")
        try:
            return _DECODER.decode(text)
        except RecursionError as error:
            raise ValueError("nested too deeply") from error


def line_values(stream: Stream, pick: LineFilter | None) -> Iterator[object]:
    """The lines that parse. None comes after each block, so that callers can report progress."""
    for first, block in stream.blocks():
        # The start of a file is parsed whole: a file that is broken throughout shows it there.
        is_deep = first > 1 or stream.start > 0
        chosen = pick(block) if pick and is_deep and block.endswith(b"\n") else _lines(block)
        counted_to, number = 0, first
        for start, end in chosen:
            line = block[start:end]
            try:
                value = parse_line(line, stream)
                if isinstance(value, dict | list):
                    yield value
                    continue
                fault = "not a JSON object"
            except ValueError:
                fault = "not valid JSON"
            if line.strip(_BLANK):
                number += block.count(b"\n", counted_to, start)
                counted_to = start
                stream.report.bad_line(number, fault)
                if end == len(block) and line.lstrip().startswith((b"{", b"[")):
                    which = "its last line" if stream.start else f"line {number:,}"
                    stream.report.cut_off = f"it ends in the middle of {which}"
        yield None


def _lines(block: bytes) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(block):
        end = block.find(b"\n", start)
        end = len(block) if end < 0 else end
        yield start, end
        start = end + 1


class DocumentValues:
    """The outermost objects of a document that can be parsed whole.

    An object that is broken or over the size limit is entered instead, so that a fault in one
    record, or a wrapper around millions, does not cost the others.
    """

    def __init__(self, stream: Stream, is_text_key: Callable[[str], bool]) -> None:
        self._stream, self._report = stream, stream.report
        self._is_text_key = is_text_key
        self._chunks = stream.chunks()
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors=WINDOWS_FALLBACK)
        self._text = ""
        self._at = 0
        self._dropped = 0
        self._counted_to, self._line_number = 0, 1
        self._stuck_at, self._tries = 0, 0
        self._last_fault = (0, "")
        self._oversize_line = 1 if stream.start else 0
        """Where the object last entered begins, if it is too long, as any around a cut is."""

    def __iter__(self) -> Iterator[object]:
        while self._seek():
            if self._tries > _MOST_TRIES:
                self._report.cut_off = "it is nested too deeply"
                return
            mark = self._text[self._at]
            if mark == "{":
                yield self._object()
            elif mark == '"':
                self._skip_string()
            else:
                self._report.open_lists += 1 if mark == "[" else -1
                self._at += 1
        self._report.lines = self._line(self._at) - 1
        if not (self._stream.start or self._stream.stops_short):
            self._report.check_lists()

    def _seek(self) -> bool:
        while not (mark := _STRUCTURE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._read_more():
                return False
        self._at = mark.start()
        return True

    def _object(self) -> object:
        # From a slice, since the decoder's error counts the lines of all that it was given.
        size, oversize_line = _FIRST_SLICE, 0
        while True:
            piece = self._text[self._at : self._at + min(size, LINE_LIMIT + 1)]
            try:
                value, length = _DECODER.raw_decode(piece)
                self._at += length
                return value
            except json.JSONDecodeError as error:
                stuck_at = self._dropped + self._at + error.pos
                if "Unterminated" not in error.msg and len(piece) - error.pos >= 10:
                    self._fault(self._line(self._at + error.pos), "not valid JSON")
                elif len(piece) <= LINE_LIMIT and self._at + size < len(self._text):
                    size *= 8
                    continue
                elif len(piece) <= LINE_LIMIT and self._read_more():
                    continue
                elif len(piece) > LINE_LIMIT or self._stream.stops_short:  # only those are cut
                    oversize_line, stuck_at = self._line(self._at), self._dropped + self._at
                else:
                    self._report.cut_off = self._report.cut_off or "it ends inside a record"
            except RecursionError:
                self._fault(self._line(self._at), "not valid JSON")
                stuck_at = -1
            except ValueError:  # a number of thousands of digits
                self._fault(self._line(self._at), "not valid JSON")
                stuck_at = self._dropped + self._at
            self._tries = self._tries + 1 if stuck_at == self._stuck_at else 1
            self._stuck_at, self._oversize_line = stuck_at, oversize_line
            self._at += 1
            return None

    def _skip_string(self) -> None:
        self._at += 1
        while True:
            start = self._at
            body = _STRING_BODY.match(self._text, start)
            self._at = body.end() if body else start
            if self._at < len(self._text) - 1 or not self._read_more():
                break
        # Text outside every whole object belongs to a record that was too big to parse.
        if self._oversize_line and self._is_text_key(self._text[start : self._at][:100]):
            self._fault(self._oversize_line, TOO_LONG)
        self._at += 1

    def _read_more(self) -> bool:
        """Double what is held, so that a big object is parsed only a few times."""
        held = self._text[self._at :]
        pieces, size = [held], 0
        for chunk in self._chunks:
            pieces.append(self._decoder.decode(chunk))
            size += len(chunk)
            if size >= min(len(held), LINE_LIMIT - len(held)):
                break
        self._line(self._at)
        self._dropped += self._at
        self._text, self._at, self._counted_to = "".join(pieces), 0, 0
        return size > 0

    def _line(self, position: int) -> int:
        """Counts on, or back, from the position last asked about."""
        self._line_number += self._text.count("\n", self._counted_to, position)
        self._line_number -= self._text.count("\n", position, self._counted_to)
        self._counted_to = position
        return self._line_number

    def _fault(self, line: int, reason: str) -> None:
        # Each object around a fault trips over it again.
        if (line, reason) != self._last_fault:
            self._report.bad_line(line, reason)
        self._last_fault = (line, reason)
