"""JSON records with their line numbers, from JSON Lines or from one list. Any fault is an error."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, repeat
from typing import Any

from pronoun_studio.formats.streams import Stream
from pronoun_studio.runtime.errors import InputError

Record = Mapping[str, Any]

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")


def is_json(stream: Stream) -> bool:
    starts_so = re.match(rb'\s*(?:\{\s*["}]|\[\s*(?:[{\]]|$))', stream.head)
    return bool(starts_so) or stream.suffix in (".json", ".jsonl", ".ndjson")


def read_records(stream: Stream) -> Iterator[tuple[int, Record]]:
    spread = re.match(rb"\s*(?:\[|\{\s*\n)", stream.head)
    for number, record in (_document if spread else _lines)(stream):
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


def _document(stream: Stream) -> Iterator[tuple[int, object]]:
    text = stream.decode(b"".join(stream.chunks())).rstrip("\x1a \t\r\n")
    is_list = text.lstrip().startswith("[")
    at, number, counted = _skip(text, text.index("[") + 1 if is_list else 0), 1, 0
    for separator in chain([""], repeat("," * is_list)):
        if text[at : at + 2] == "]" * is_list:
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
    found = _SPACE.match(text, at)
    return found.end() if found else at


def _not_json(stream: Stream, number: int, error: Exception) -> InputError:
    stream.require_whole()
    why = "."
    if isinstance(error, json.JSONDecodeError):
        ends_early = "Unterminated" in error.msg or error.pos >= len(error.doc)
        why = f" ({error.msg.removesuffix(' at')}, column {error.colno:,})."
        why += " Is it cut off?" * ends_early
    return InputError(f"{stream.path.name}, line {number}: not JSON{why}")
