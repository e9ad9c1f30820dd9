"""Reads an ids-only export, and finds its posts' lines in a dump."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from pronoun_studio.formats.fields import fold, is_set
from pronoun_studio.formats.input_file import InputFile, reading
from pronoun_studio.formats.json_values import LineFilter
from pronoun_studio.formats.labels.items import is_own_id, map_in, whole_number, word
from pronoun_studio.formats.rows import Fields, Row, Shares, gold_fields, unguarded
from pronoun_studio.formats.streams import files_in
from pronoun_studio.formats.thread_fields import OTHER_ID_KEY
from pronoun_studio.runtime.errors import InputError

_NEEDED = ("id", "post_id", "start", "end")
_PLAIN_ID = r"[0-9A-Za-z_-]+"
_ID_FIELD = re.compile(rf'"id" *: *"?({_PLAIN_ID})'.encode())


def read_rows(path: Path) -> list[Row]:
    """The typed rows of JSON Lines, CSV, Parquet or a data set's folder."""
    if path.is_dir():
        if files := [file for file in files_in(path) if file.suffix == ".parquet"]:
            return [row for file in files for row in read_rows(file)]
        raise InputError(f"The folder {path} holds no Parquet files. Give an ids-only export.")
    rows, file = [], InputFile(path, as_gold=True)
    has_records = file.is_binary or file.is_json or not file.head.strip()
    if not (has_records or (file.text and _is_header(file.header(_is_header)))):
        needs = f"it needs {', '.join(_NEEDED)} from line 1"
        raise InputError(f"{path.name} is not an ids-only export: {needs}.")
    for where, record in file.rows(_is_header):
        with reading(where, "a row of an ids-only export"):
            given = {fold(key): value for key, value in record.items()}
            fields = _fields(tuple(record))
            row = {n: _typed(given[fold(n)], n, fields[n]) for n in fields if fold(n) in given}
            _, post_id, start, end = (row[name] for name in _NEEDED)
            if None in (start, end) or not (is_own_id(post_id or "") and start < end):
                raise ValueError("the post_id or the span is not as it was exported.")
            rows.append(row)
    return rows


def fields_of(rows: Iterable[Row]) -> Fields:
    """Every column that gold data can have, with the attributes of these rows."""
    return _fields(tuple(dict.fromkeys(name for row in rows for name in row)))


def id_filter(ids: Collection[str], head: bytes) -> LineFilter | None:
    """Picks the lines that name one of the ids. None where that could miss a post."""
    is_json = head.lstrip().startswith(b"{") and _ID_FIELD.search(head)
    if not (is_json and all(re.fullmatch(_PLAIN_ID, name) for name in ids)):
        return None
    if OTHER_ID_KEY.search(head):
        return None
    wanted = {name.encode() for name in ids}

    return lambda block: (f.start() for f in _ID_FIELD.finditer(block) if f[1] in wanted)


def _is_header(row: Sequence[str]) -> bool:
    return set(map(fold, _NEEDED)) <= set(map(fold, row))


@lru_cache(maxsize=8)
def _fields(columns: tuple[str, ...]) -> Fields:
    """An export has its attributes between "basis" and "collapsed"."""
    folded = list(map(fold, columns))
    if not {"basis", "collapsed"} <= set(folded):
        return gold_fields()
    known = set(map(fold, gold_fields()))
    between = columns[folded.index("basis") : folded.index("collapsed")]
    return gold_fields(name for name in between if fold(name) not in known)


def _typed(value: object, name: str, kind: type) -> Any:
    if kind is dict:
        return map_in(value)
    if kind is Shares:
        return {label: float(str(share)) for label, share in map_in(value).items()}
    if kind is bool:
        return is_set(value)
    if value in (None, ""):
        return None
    if kind is int:
        return whole_number(value, name)
    return unguarded(value) if isinstance(value, str) else word(value)
