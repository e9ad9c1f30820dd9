"""Reads the posts of any supported file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from rapidfuzz import fuzz

from pronoun_studio.domain.records import Post
from pronoun_studio.domain.text import normalise
from pronoun_studio.formats.archives import members
from pronoun_studio.formats.column_checks import PrivateInputError, check_columns
from pronoun_studio.formats.dates import Dates
from pronoun_studio.formats.fields import Columns, Layout
from pronoun_studio.formats.json_values import LineFilter
from pronoun_studio.formats.nested import Found, objects_in
from pronoun_studio.formats.sources import (
    LINE_SUFFIXES,
    TABLE_SUFFIXES,
    DamagedError,
    Header,
    Source,
    sources_of,
    text_format,
)
from pronoun_studio.formats.streams import COMPRESSED_SUFFIXES, ZIP, Readable, Stream, inner_suffix
from pronoun_studio.runtime.errors import InputError

SUFFIXES = {*LINE_SUFFIXES, ".json", *TABLE_SUFFIXES, ".txt", ".xlsx", ".parquet", ".zip"}
SUFFIXES |= {".db", ".sqlite", ".sqlite3", ".zst_blocks"}
_OWN_TABLE = {"id", "task", "token"}
# Fields that the JSON of `export` has, and no dump does.
_OWN_JSON = re.compile(rb'"post_id": ?"[0-9a-f]{16}",\s*"(?:subreddit|source_id)"')
_STARTS_AS_JSON = re.compile(rb'[\s\[\]{}]*+(?:\Z|(?<=\{)"|(?<=\s)"[^"]*"\s*:)')
_LONGEST_PARAGRAPH = 5000
_RECORDS_SAMPLED = 200
_LEAST_ALIKE = 80

Posts = Iterator[Post | None]
"""Now and then None comes, so that a caller regains control between posts."""


def read_posts(stream: Stream, columns: Columns, pick: LineFilter | None = None) -> Posts:
    """A file's posts. Past its start, only the records that `pick` chooses are read."""
    for posts in _readers(stream, columns, pick, is_named=True):
        yield from posts


def check_readable(path: Readable, columns: Columns, *, is_named: bool = True) -> None:
    """Raise what reading would, from the start of the file alone.

    A file that the user has not named must also look like one of posts, and be no export.
    """
    with _opened(path, columns, is_named) as stream:
        next(_readers(stream, columns, None, is_named))


def _opened(path: Readable, columns: Columns, is_named: bool) -> Stream:
    suffix = inner_suffix(path)
    is_known = is_named or suffix in SUFFIXES or path.suffix.lower() in COMPRESSED_SUFFIXES
    if is_known or not suffix:
        stream = Stream(path, columns.encoding, tolerant=True)
        # Unpacked dumps have no extension, but neither has a LICENSE.
        if is_known or re.match(rb'\s*[\[{]\s*["{]', stream.head):
            return stream
        stream.file.close()
    raise InputError(f"{path.name} is not a kind of file that holds posts.")


def _readers(
    stream: Stream, columns: Columns, pick: LineFilter | None, is_named: bool
) -> Iterator[Posts]:
    """One for each source or member that can be mined. It is an error if none can."""
    errors: list[InputError] = []
    has_any = False

    def pass_over(name: str, error: InputError) -> None:
        errors.append(error)
        stream.report.notes[name] = f"Passed over, in {stream.path.name}: {error}"
        stream.report.private += [name] if isinstance(error, PrivateInputError) else []

    if stream.container == ZIP and (files := members(stream)) is not None:
        if not isinstance(stream.path, Path):
            raise InputError(f"{stream.path.name} is a zip in a zip. Unzip the outer one.")
        for file in files:
            is_usable, is_chosen = False, is_named and len(files) == 1
            try:
                with _opened(file, columns, is_chosen) as member:
                    for posts in _readers(member, columns, pick, is_chosen):
                        has_any = is_usable = True
                        yield posts
                stream.report.extend(member.report, file.at)
            except InputError as error:
                if is_usable or isinstance(error, DamagedError):
                    raise
                pass_over(file.at, error)
    elif not stream.container and text_format(stream, columns) == "text":
        has_any = True
        yield _paragraphs(stream)
    else:
        for source in sources_of(stream, columns, pick):
            try:
                reader = _Reader(source, stream, columns, is_named)
            except InputError as error:
                pass_over(source.name, error)
            else:
                has_any = True
                yield reader.posts()
    if not has_any:
        empty = InputError(f"{stream.path.name} holds nothing to mine. Is it the right file?")
        raise errors[0] if errors else empty


class _Reader:
    """Makes posts of one source's records. Its first ones are checked at once."""

    def __init__(self, source: Source, stream: Stream, columns: Columns, is_named: bool) -> None:
        self._source, self._report, self._columns = source, stream.report, columns
        self._dates = Dates(columns.date_format, self._date_column, stream.note)
        keys: dict[str, object] = {}
        for value in islice(source.again(), _RECORDS_SAMPLED):
            for found in objects_in(value, columns):
                keys |= dict.fromkeys(found.record if found.is_post else ())
            keys |= dict.fromkeys(value if isinstance(value, dict) else ())
            if isinstance(value, Header):
                break
        if not is_named and (keys.keys() >= _OWN_TABLE or _OWN_JSON.search(stream.head)):
            raise InputError(f"{source.name} is Pronoun Studio’s own output.")
        if keys:
            check_columns(source.name, keys, columns)
        elif not (stream.container or _STARTS_AS_JSON.match(stream.head)):
            raise InputError(f"{source.name} holds no JSON objects. Is it the right file?")

    def posts(self) -> Posts:
        """Each record's post, after its thread's submission if that is another than the last."""
        unread, last_thread = self._report.unread, None
        for value in self._source.values:
            yield None
            for layout, record, is_post, around in objects_in(value, self._columns):
                unread += layout.unread_text(record, unread) if len(unread) < 50 else ()
                if not is_post:
                    continue
                layout = self._for_this_file(layout)
                if layout.thread:
                    thread = layout.thread.post(record, self._dates, around)
                    if thread.text and not thread.thread_id:
                        thread = replace(thread, thread_id=thread.id)
                    if last_thread is None or thread.id != last_thread.id or thread.deleted:
                        yield (last_thread := thread)
                    post = layout.post(record, self._dates, around)
                    yield _in_thread_of(thread, post)
                else:
                    yield layout.post(record, self._dates, around)

    def _look_ahead(self) -> Iterator[Found]:
        objects = (objects_in(value, self._columns) for value in self._source.again())
        return (found for found in chain.from_iterable(objects) if found.is_post)

    @cached_property
    def _sample(self) -> list[Found]:
        return list(islice(self._look_ahead(), _RECORDS_SAMPLED))

    def _date_column(self) -> Iterator[object]:
        return (record[key] for layout, record, *_ in self._look_ahead() for key in layout.date)

    def _for_this_file(self, layout: Layout) -> Layout:
        """Columns alone do not tell whether a row is a post, or a comment beside its thread's."""
        if layout.by_thread_id and self._shares_ids:
            layout = layout.by_thread_id
        if layout.by_repeated_post and self._repeats_posts:
            return layout.by_repeated_post
        return layout.by_thread_id if layout.by_thread_id and self._shares_links else layout

    @cached_property
    def _shares_ids(self) -> bool:
        return _repeats((post.source_id, comment) for post, comment in self._as_rows) > 0

    @cached_property
    def _shares_links(self) -> bool:
        return _repeats((post.own_id, comment) for post, comment in self._as_rows) > 0

    @cached_property
    def _as_rows(self) -> list[tuple[Post, Post]]:
        """Each record of the sample as a post, and as a comment that has its thread's id."""
        pairs = ((layout, layout.by_thread_id, record) for layout, record, *_ in self._sample)
        return [(own.post(record), row.post(record)) for own, row, record in pairs if row]

    @cached_property
    def _repeats_posts(self) -> bool:
        """Whether submissions come with different comments. Posts may share a mere title."""
        pairs, least = [], 1.0
        for layout, record, *_ in self._sample:
            if (row := layout.by_repeated_post) and row.thread:
                pairs.append((row.thread.post(record).text, row.post(record)))
                if not row.comments:
                    least = max(len(pairs) / 3, 3 if row.thread.has_only_a_title else 1)
        return _repeats(pairs) >= least


def _in_thread_of(thread: Post, comment: Post) -> Post:
    """A comment of a row that holds its submission too."""
    thread_id = thread.thread_id or comment.thread_id
    is_top = comment.parent_id and comment.parent_id == comment.thread_id
    return replace(
        comment, thread_id=thread_id, parent_id=thread_id if is_top else comment.parent_id
    )


def _repeats(pairs: Iterable[tuple[str, Post]]) -> int:
    """How often a key comes with a post that is too unlike its first to be an edit of it."""
    firsts: dict[str, str] = {}
    count = 0
    for key, post in pairs:
        if key and post.text and not post.deleted:
            shorter, longer = sorted((firsts.setdefault(key, post.text), post.text), key=len)
            count += shorter not in longer and fuzz.ratio(shorter, longer) < _LEAST_ALIKE
    return count


def _paragraphs(stream: Stream) -> Iterator[Post]:
    """Plain text: a post is a paragraph, cut at a line end if it grows long."""
    lines: list[str] = []
    size = 0
    for line in chain(stream.lines(), ["\n"]):
        if not line.isspace():
            lines.append(line)
            size += len(line)
        if lines and (line.isspace() or size > _LONGEST_PARAGRAPH):
            yield Post.create("", normalise("".join(lines)).rstrip("\n"))
            lines, size = [], 0
