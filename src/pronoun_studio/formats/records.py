"""JSON records with their line numbers, from JSON Lines or from one list. Any fault is an error."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice, repeat
from typing import Any

from pronoun_studio.formats.streams import CHUNK, Stream
from pronoun_studio.runtime.errors import InputError

Record = Mapping[str, Any]

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")


def read_records(stream: Stream, limit: int | None = None) -> Iterator[tuple[int, Record]]:
    """Each object with its line. Of a list, which is read at once, only `limit` bytes are taken."""
    is_document = re.match(rb"\s*(?:\[|\{\s*\n)", stream.head)
    for number, record in _document(stream, limit) if is_document else _lines(stream):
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


def _lines(stream: Stream) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(stream.lines(), 1):
        if text := line.strip("\ufeff\x1a \t\r\n"):
            try:
                yield number, _DECODER.decode(text)
            except (ValueError, RecursionError) as error:
                raise _not_json(stream, number, error) from error


def _document(stream: Stream, limit: int | None) -> Iterator[tuple[int, object]]:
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
        ends_early = "Unterminated" in error.msg or error.pos >= len(error.doc)
        why = f" ({error.msg.removesuffix(' at')}, column {error.colno:,})."
        if ends_early:
            why += " Is it cut off?"
    return InputError(f"{stream.path.name}, line {number}: not JSON{why}")
