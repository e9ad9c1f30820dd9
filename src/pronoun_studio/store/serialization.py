"""Records as the project stores them: mostly compressed JSON, read back by type annotations."""

import json
import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cache, lru_cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from pronoun_studio.domain.records import Post
from pronoun_studio.runtime.errors import ProjectError

T = TypeVar("T")
_Reader = Callable[[Any], Any]


def post_in(row: Sequence[Any]) -> Post:
    """The post in a whole row of `posts`. In a backup of format 1, the row ends before the kind."""
    post_id, source_id, subreddit, created, text, deleted, *later = row
    return Post(post_id, source_id, text, subreddit, created, bool(deleted), *later[:2], *later[3:])


def pack(record: object) -> bytes:
    """A frozen record as compressed JSON. Its field names become part of the file format.

    Fields that are kept out of its repr are kept out of the file too.
    """
    return zlib.compress(json.dumps(record, default=_plain, separators=(",", ":")).encode(), 6)


def unpack(kind: type[T], packed: bytes) -> T:
    """The record of type `kind` that `pack` wrote."""
    return cast(T, _unpacked(cast(Hashable, kind), packed))


@lru_cache(maxsize=16)
def _unpacked(kind: Hashable, packed: bytes) -> object:
    """Cached because every key press reads the same few records again."""
    try:
        return _reader(kind)(json.loads(zlib.decompress(packed)))
    except (zlib.error, ValueError, TypeError, AttributeError) as error:
        raise ProjectError("A record in the project is damaged. Open a backup of it.") from error


def _plain(value: Any) -> object:
    """A mapping's keys may be tuples, so it becomes a list of pairs."""
    if not is_dataclass(value):
        return sorted(value)
    parts = ((field.name, getattr(value, field.name)) for field in fields(value) if field.repr)
    return {
        name: sorted(part.items()) if isinstance(part, Mapping) else part for name, part in parts
    }


@cache
def _reader(kind: Any) -> _Reader:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        read = _reader(next(option for option in arguments if option is not NoneType))
        return lambda value: None if value is None else read(value)
    if origin in (Mapping, dict):
        read_key, read = map(_reader, arguments)
        return lambda pairs: {read_key(key): read(value) for key, value in pairs}
    if origin is frozenset or (origin is tuple and arguments[-1] is ...):
        read = _reader(arguments[0])
        return lambda values: origin(map(read, values))
    if origin is tuple:
        return _in_turn(arguments, lambda *parts: parts)
    if is_dataclass(kind):
        readers = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        make: Any = kind
        return lambda parts: make(**{n: readers[n](v) for n, v in parts.items() if n in readers})
    if hasattr(kind, "_fields"):
        return _in_turn(tuple(get_type_hints(kind).values()), kind)
    return lambda value: value


def _in_turn(kinds: tuple[Any, ...], make: Callable[..., object]) -> _Reader:
    if all(kind in (int, str) for kind in kinds):
        return lambda values: make(*values)
    readers = list(map(_reader, kinds))
    return lambda values: make(*(read(v) for read, v in zip(readers, values, strict=False)))
