"""The name under which an input file may be kept and published."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from pronoun_studio.domain.identity import bare_id, may_be_a_row_number
from pronoun_studio.domain.masking import MASK, mask_text
from pronoun_studio.domain.text import storable
from pronoun_studio.formats.fields import Columns
from pronoun_studio.formats.nested import Found, objects_in
from pronoun_studio.formats.sources import sources_of
from pronoun_studio.formats.streams import Stream
from pronoun_studio.formats.thread_fields import authors
from pronoun_studio.runtime.errors import InputError

_RECORDS, _SHORTEST_NAME, _TITLE_WORDS = 20, 3, 3
_WORD = re.compile(r"[^\W_]+")
_SUFFIXES = re.compile(r"(?:\.\w{1,7}){0,2}$")
_ACCOUNT_EXPORT = re.compile(r"(?i)(?<=^export_).+(?=_\d{8})")
"""As Reddit names the export of an account."""


def public_file_name(path: Path, columns: Columns) -> str:
    """A file's name without its folder, and without an account's name or a post's id or title.

    Scrapers name a file after the user or the thread that it holds, which its first records show.
    """
    name = _ACCOUNT_EXPORT.sub(MASK, storable(path.name))
    suffixes = "".join(_SUFFIXES.findall(name))
    words = _spaced(_WORD.findall(name))
    for layout, record, _, around in _first_posts(path, columns):
        post = layout.post(record, lambda _: None, around)
        ids = [bare_id(own) for own in (post.own_id, post.thread_id or "") if own]
        traces = [[own] for own in ids if not may_be_a_row_number(own)]
        if len(title := _WORD.findall(post.title)[:_TITLE_WORDS]) > 1:
            traces.append(title)
        if any(_spaced(trace) in words for trace in traces):
            return f"[post]{suffixes}"
        for author in authors(record, layout.in_thread.author):
            if len(author) >= _SHORTEST_NAME:
                name = re.sub(rf"(?i)(?<![^\W_]|\[){re.escape(author)}(?![^\W_])", MASK, name)
    return mask_text(name)


def _spaced(words: list[str]) -> str:
    return f" {' '.join(words).casefold()} "


def _first_posts(path: Path, columns: Columns) -> Iterator[Found]:
    """None of plain text or of a zip of files, which have no records of their own."""
    with suppress(InputError), Stream(path, columns.encoding, tolerant=True) as stream:
        values = chain.from_iterable(source.values for source in sources_of(stream, columns))
        objects = (found for v in islice(values, _RECORDS) for found in objects_in(v, columns))
        yield from islice((found for found in objects if found.is_post), _RECORDS)
