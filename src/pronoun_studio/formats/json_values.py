"""Streams of JSON values: a value a line, or the objects of a document of any size.

The standard parser reads whatever msgspec refuses. It also takes half an emoji, NaN and a raw
tab in a string, which scripts write.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, runtime_checkable

import msgspec

from pronoun_studio.formats.streams import CHUNK, LINE_LIMIT, TOO_LONG, Stream

LineFilter = Callable[[bytes], Iterable[int]]
"""Picks the lines of a block that are worth parsing, each by any offset in it."""
Values = Iterator[tuple[int, object]]
"""Each with the number of its line. Now and then one is None, so that callers regain control."""

_DECODER = json.JSONDecoder(strict=False)
_ENCODER = msgspec.json.Encoder(enc_hook=str)
_STRUCTURE = re.compile(r'"(?:[^"\\\n]+|\\.)*+"?|[{\[\]]')
_BLANK = b" \t\r\n\0\x1a\xef\xbb\xbf"
_NOT_JSON = "not valid JSON"
_MOST_TRIES = 100
"""Each object around a fault is parsed up to it again. No real file nests so many."""


@runtime_checkable
class SamplingFilter(Protocol):
    """A `LineFilter` that also has a sample of the other lines parsed."""

    def with_sample(self, block: bytes, offset: int, starts: list[int]) -> Iterator[int]:
        """The starts of all lines to parse. Each line is done with before the next is asked for."""


def parse_line(line: bytes, stream: Stream) -> object:
    """One line's JSON value. Raises `ValueError` or `RecursionError` if it has none."""
    try:
        return msgspec.json.decode(line)
    except ValueError:
        return _DECODER.decode(stream.decode(line).strip("\ufeff \t\r\n").removesuffix(","))


def line_values(stream: Stream, pick: LineFilter | None = None) -> Values:
    """The objects and lists of JSON Lines."""
    offset = stream.stretch.start if stream.stretch else 0
    is_later_part = bool(offset)
    for block in stream.blocks():
        number, counted_to = stream.report.lines + 1, 0
        for start in _line_starts(block, offset, pick):
            line = block[start : block.find(b"\n", start) + 1 or None]
            try:
                value = parse_line(line, stream)
            except (ValueError, RecursionError) as error:
                value = error
            if not (pick and isinstance(value, dict)):  # counting is slow, and is for messages
                number, counted_to = number + block.count(b"\n", counted_to, start), start
            if isinstance(value, dict | list):
                yield number, value
            elif isinstance(value, Exception):
                if line.strip(_BLANK):
                    stream.fault(number, _NOT_JSON, _detail(value))
                if not line.endswith(b"\n") and line.lstrip().startswith((b"{", b"[")):
                    which = "its last line" if is_later_part else f"line {number:,}"
                    stream.cut_off(f"it ends in the middle of {which}")
            else:
                stream.fault(number, "not a JSON object")
        offset += len(block)
        yield number, None


def picked(values: Iterable[object], pick: LineFilter | None) -> Iterator[object]:
    """Those of any values that `pick` chooses once they are JSON Lines, and all the first ones."""
    values, offset = iter(values), 0
    while pick:
        by_start, block = {}, bytearray()
        for value in filter(None, values):
            by_start[len(block)] = value
            try:
                block += _ENCODER.encode(value) + b"\n"
            except (ValueError, TypeError, RecursionError):  # half an emoji
                block += b"?\n"  # which is picked as a broken line
            if len(block) > CHUNK:
                break
        if not block:
            return
        yield from (by_start[start] for start in _line_starts(bytes(block), offset, pick))
        yield None
        offset += len(block)
    yield from values


def _line_starts(block: bytes, offset: int, pick: LineFilter | None) -> Iterable[int]:
    # The start of a file is parsed whole: a file that is broken throughout shows it there.
    if pick and offset and block.endswith(b"\n"):
        starts = sorted(lines_at(block, pick(block)))
    else:
        starts = every_line(block)
    return pick.with_sample(block, offset, starts) if isinstance(pick, SamplingFilter) else starts


def lines_at(block: bytes, offsets: Iterable[int]) -> set[int]:
    """The starts of the lines that hold these offsets."""
    return {block.rfind(b"\n", 0, at) + 1 for at in offsets}


def every_line(block: bytes) -> list[int]:
    """The `LineFilter` that leaves nothing out."""
    return [line.start() for line in re.finditer(rb"[^\n]+", block)]


def document_values(stream: Stream, is_text_key: Callable[[str], bool] = bool) -> Values:
    """The outermost objects of a document that can be parsed whole.

    An object that is broken or over the size limit is entered instead, so that a fault in one
    record, or a wrapper around millions, does not cost the others. One that is too long is a fault
    if it has a key for text.
    """
    pieces = filter(None, stream.pieces())
    text, at, line, has_more = "", 0, 1, True
    open_lists = oversize_line = tries = 0
    last_fault, last_stop = (0, ""), 0

    def fault(number: int, reason: str, detail: str = "") -> None:
        nonlocal last_fault  # each object around a fault trips over it again
        if (number, reason) != last_fault:
            stream.fault(number, reason, detail)
        last_fault = (number, reason)

    while True:
        if has_more and len(text) - at <= LINE_LIMIT:  # so that any object under it is held whole
            held, size = [text[at:]], len(text) - at
            while size < LINE_LIMIT * 3 // 2 and (has_more := bool(piece := next(pieces, ""))):
                held.append(piece)
                size += len(piece)
            text, at, last_stop = "".join(held), 0, last_stop - at
        mark = _STRUCTURE.search(text, at)
        start = mark.start() if mark else len(text)
        line += text.count("\n", at, start)
        if has_more and len(text) - start <= LINE_LIMIT:
            at = start
            continue
        if not mark:
            break
        at = mark.end()
        if mark[0] != "{":
            open_lists += {"[": 1, "]": -1}.get(mark[0], 0)
            if oversize_line and mark[0][0] == '"' and is_text_key(mark[0][1:100].rstrip('"')):
                fault(oversize_line, TOO_LONG)
            continue
        try:
            value, length = _parse_object(text, start)
        except (ValueError, RecursionError) as error:
            stop = start + getattr(error, "pos", 0)
            if not _ran_out(error):
                oversize_line = 0
                fault(line + text.count("\n", start, stop), _NOT_JSON, _detail(error))
            elif len(text) - start > LINE_LIMIT:
                oversize_line, stop = line, start
            else:
                stream.cut_off(f"it ends inside the record on line {line:,}")
            is_stuck = stop == last_stop or isinstance(error, RecursionError)
            tries, last_stop = tries + 1 if is_stuck else 1, stop
            if tries > _MOST_TRIES:
                stream.cut_off("it is nested too deeply")
                return
            yield line, None
        else:
            yield line, value
            at = start + length
            line += text.count("\n", start, at)
    if open_lists > 0 and not stream.report.bad_lines:
        stream.cut_off("its list is never closed")


def _parse_object(text: str, start: int) -> tuple[object, int]:
    """From ever longer slices, since the parser's error counts all the lines that it is given."""
    size = 1 << 12
    while True:
        try:
            return _DECODER.raw_decode(text[start : start + min(size, LINE_LIMIT)])
        except json.JSONDecodeError as error:
            if not _ran_out(error) or size >= min(len(text) - start, LINE_LIMIT):
                raise
        size *= 8


def _ran_out(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        "Unterminated" in error.msg or len(error.doc) - error.pos < 10
    )


def _detail(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return ""
    is_cut = "Unterminated" in error.msg or error.pos >= len(error.doc)
    return f"not JSON ({error.msg.removesuffix(' at')}{'; is it cut off?' if is_cut else ''})"
