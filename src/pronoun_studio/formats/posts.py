"""Reads posts from any supported file, and finds such files in folders."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from rapidfuzz import fuzz

from pronoun_studio.domain.records import THREAD_ROW, Post
from pronoun_studio.domain.text import normalise
from pronoun_studio.formats.fields import (
    Columns,
    Layout,
    PrivateInputError,
    check_columns,
    layout_of,
)
from pronoun_studio.formats.json_values import DocumentValues, LineFilter, line_values, parse_line
from pronoun_studio.formats.streams import COMPRESSED_SUFFIXES, Stream, files_in, inner_suffix
from pronoun_studio.formats.tables import CsvTable
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import is_own_output

PostFormat = Literal["json-lines", "json", "table", "text"]

_LINE_SUFFIXES = (".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
SUFFIXES = (*_LINE_SUFFIXES, ".json", *_TABLE_SUFFIXES, ".txt")
# Under a post, only these keys hold further posts. Its polls, flairs and embeds have text too.
_NESTED = re.compile(r"(?i).*(?:comments|replies)|children|data|posts|submissions|results|items")
# The header of each table that `export` writes, and fields that its JSON has and no dump does.
_OWN_EXPORT = re.compile(
    rb'\A"?id"?[,;\t]"?task"?[,;\t]"?token"?[,;\t]'
    rb'|"post_id": ?"[0-9a-f]{16}",\s*"(?:subreddit|source_id)"'
)
_CONTAINERS = (dict, list)  # `dict | list` would be built anew for each field of each record
_LONGEST_PARAGRAPH = 5000
_RECORDS_SAMPLED = 200
_LEAST_ALIKE = 80


class _DamagedError(InputError):
    """Passing over such a file would leave a hole in the corpus."""


def read_posts(
    stream: Stream,
    columns: Columns,
    pick: LineFilter | None = None,
    known: PostFormat | None = None,
) -> Iterator[Post | None]:
    """The file's posts, and now and then None, so that a caller regains control between them."""
    if (form := known or detect(stream, columns)) == "text":
        yield from _paragraphs(stream)
        return
    has_rows = cache(partial(_has_a_row_for_each_comment, stream.path, columns, form))
    for item in _laid_out(stream, columns, form, pick):
        if item is None:
            yield None
            continue
        layout, record = item
        posts, by_row = layout.posts(record), layout.by_row
        if by_row and (by_row.kind == THREAD_ROW or posts[-1].reddit_id) and has_rows():
            posts = by_row.posts(record)
        yield from posts


def _laid_out(
    stream: Stream, columns: Columns, form: PostFormat, pick: LineFilter | None = None
) -> Iterator[tuple[Layout, Mapping[str, object]] | None]:
    if form == "table":
        table = table_of(stream, columns)
        layout = layout_of(tuple(table.header), columns)
        if layout.has_only_a_title and not columns.text:
            stream.report.unread_columns = [k for k in table.header if k not in layout.text_keys]
        yield from ((layout, row) for _, row in table.rows())
        return
    for value in _values(stream, form, columns, pick):
        if value is None:
            yield None
        yield from (
            (layout_of(tuple(record), columns), record) for record in _records(value, columns)
        )


def _has_a_row_for_each_comment(path: Path, columns: Columns, form: PostFormat) -> bool:
    """Whether an id near the file's start has texts that are too unlike to be edits of one."""
    texts: dict[str, str] = {}
    with Stream(path) as stream:
        records = filter(None, _laid_out(stream, columns, form))
        for layout, record in islice(records, _RECORDS_SAMPLED):
            if layout.by_row and (name := layout.post(record).own_id):
                comment = layout.by_row.post(record)
                if comment.text and not comment.deleted:
                    first = texts.setdefault(name, comment.text)
                    shorter, longer = sorted((first, comment.text), key=len)
                    if shorter not in longer and fuzz.ratio(shorter, longer) < _LEAST_ALIKE:
                        return True
    return False


def check_readable(path: Path, columns: Columns) -> None:
    """Raise what reading would, from the start of the file alone."""
    with Stream(path) as stream:
        form = detect(stream, columns)
        if form == "table":
            check_columns(path.name, table_of(stream, columns).header, columns)
        elif form != "text":
            keys: dict[str, None] = {}
            for value in islice(_values(stream, form, columns, None), _RECORDS_SAMPLED):
                for record in (*_records(value, columns), value):
                    keys |= dict.fromkeys(record if isinstance(record, dict) else ())
            if keys:
                check_columns(path.name, keys, columns)
            elif not stream.report.cut_off and stream.head.strip(b"[]{} \t\r\n"):
                raise InputError(f"{path.name} holds no JSON objects. Is it the right file?")


def detect(stream: Stream, columns: Columns) -> PostFormat:
    """How a file of posts is laid out, by its start and its name. A binary file is refused."""
    head, suffix = stream.head.lstrip(), stream.suffix
    if head.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"%PDF-", b"PAR1")) or (
        head[:2000].count(0) > max(len(head[:2000]) / 100, 1)
    ):
        raise InputError(
            f"{stream.path.name} is not text. Unpack it, or save it as CSV, JSON or plain text."
        )
    if not (suffix or stream.compressed or head[:1] in b"{[") and stream.path.suffix:
        raise _DamagedError(f"{stream.path.name} is not compressed. Download it again.")
    if not head:
        if stream.report.cut_off and "ends early" not in stream.report.cut_off:
            raise _DamagedError(f"{stream.path.name} is damaged. Download it again.")
        return "text"
    if suffix in _TABLE_SUFFIXES:
        return "table"
    lines = head.split(b"\n", 50)[:50]
    whole = [_is_record(line, stream) for line in lines]
    if not whole[0] and re.match(rb"\[\s*[{\[\]]|\{\s*\n", head):
        return "json"
    if whole[0] or (suffix != ".txt" and any(whole)) or suffix in _LINE_SUFFIXES:
        return "json-lines"
    if suffix == ".json":
        return "json"
    if re.match(rb'\{\s*"', head):
        return "json-lines"
    # Excel's "Unicode text" is a tab-separated .txt file.
    table = table_of(stream, columns)
    first = re.split(r"[\t,;|]", lines[0].decode(errors="replace"))
    headed = len(table.header) > 1 and [cell.strip(' "\r') for cell in first] == table.header
    like_prose = b", " in lines[0] and not layout_of(tuple(table.header), columns).id
    if table.recognised and (columns.text or (headed and not like_prose)):
        return "table"
    return "text"


@dataclass
class Inputs:
    """The files to mine, and those that were passed over."""

    files: list[Path] = field(default_factory=list)
    """To read. Each has been checked."""
    passed_over: list[str] = field(default_factory=list)
    """Why each other file is not."""
    private: list[str] = field(default_factory=list)
    """The names of those others that were never public."""


def find_inputs(paths: Iterable[Path], columns: Columns, *, project: Path | None = None) -> Inputs:
    """The files to mine. Private ones are passed over, as are a folder's unusable ones."""
    inputs, own = Inputs(), project.resolve() if project else None
    for path in paths:
        if path.is_dir():
            files = {
                f: f.relative_to(path).as_posix() for f in files_in(path) if f.resolve() != own
            }
        elif not path.is_file():
            problem = "is not a regular file" if path.exists() else "does not exist"
            raise InputError(f"{path} {problem}. Give a dump or a folder of them.")
        elif path.resolve() == own:
            raise InputError(f"{path.name} is the project itself. Give a dump to mine.")
        else:
            files = {path: path.name}
        usable, reasons = [], []
        for file, name in files.items():
            try:
                (_check_in_folder if path.is_dir() else check_readable)(file, columns)
                usable.append(file)
            except InputError as error:
                if isinstance(error, PrivateInputError):
                    inputs.private.append(name)
                elif not path.is_dir() or isinstance(error, _DamagedError):
                    raise
                reasons.append(str(error).replace(file.name, name, 1))
        if path.is_dir() and not usable:
            raise InputError(
                f"The folder {path} holds nothing to mine. {next(iter(reasons), 'It is empty.')}"
            )
        inputs.files += usable
        inputs.passed_over += reasons
    if inputs.private and not inputs.files:
        raise InputError(inputs.passed_over[0])
    inputs.files = list({file.resolve(): file for file in inputs.files}.values())
    return inputs


def _check_in_folder(path: Path, columns: Columns) -> None:
    suffix = inner_suffix(path)
    if suffix not in SUFFIXES and path.suffix.lower() not in COMPRESSED_SUFFIXES:
        # Unpacked dumps have no extension, but neither has a LICENSE.
        with Stream(path) as stream:
            if suffix or detect(stream, columns) not in ("json", "json-lines"):
                raise InputError(f"{path.name} is not a kind of file that holds posts.")
    with Stream(path) as stream:
        if _OWN_EXPORT.search(stream.head) or is_own_output(path):
            raise InputError(f"{path.name} is Pronoun Studio’s own output.")
    check_readable(path, columns)


def _is_record(line: bytes, stream: Stream) -> bool:
    try:
        return line.startswith(b"{") and isinstance(parse_line(line, stream), dict)
    except ValueError:
        return False


def table_of(stream: Stream, columns: Columns) -> CsvTable:
    """The file as a table, whose header is the first row that names a column of text."""

    def is_header(row: Sequence[str]) -> bool:
        return bool(layout_of(tuple(row), columns).text_keys)

    return CsvTable(stream, is_header)


def _values(
    stream: Stream, form: PostFormat, columns: Columns, pick: LineFilter | None
) -> Iterable[object]:
    if form == "json-lines":
        return line_values(stream, pick)
    return DocumentValues(stream, lambda key: any(layout_of((key,), columns).parts))


def _records(value: object, columns: Columns) -> Iterator[dict[str, object]]:
    """The objects that hold text, however listings, threads and wrappers nest them."""
    stack: list[tuple[str | None, object]] = [(None, value)]
    while stack:
        name, item = stack.pop()
        if isinstance(item, list):
            stack += [(None, child) for child in reversed(item)]
        elif isinstance(item, dict) and (rows := _data_frame_rows(item, columns)):
            stack += [(None, row) for row in reversed(rows)]
        elif isinstance(item, dict):
            # ConvoKit keeps the subreddit, and a conversation's title, under "meta".
            if isinstance(meta := item.get("meta"), dict):
                item = meta | item if name is None else {"id": name} | meta | item
            layout = layout_of(tuple(item), columns)
            is_post = any(_holds_text(item[key]) for key in layout.text_keys)
            if is_post or (layout.id and layout.shows_deletion(item)):
                yield item
            stack += [
                (key, child)
                for key, child in reversed(item.items())
                if isinstance(child, _CONTAINERS) and (not is_post or _NESTED.fullmatch(key))
            ]


def _data_frame_rows(item: dict[str, Any], columns: Columns) -> list[dict[str, object]]:
    """The rows of a table that pandas wrote column by column, or with orient="split"."""
    if not (item and all(isinstance(value, dict | list) for value in item.values())):
        return []
    if {"columns", "data"} <= item.keys():
        names, rows = item["columns"], item["data"]
    elif any(layout_of(tuple(item), columns).parts) and len(set(map(len, item.values()))) == 1:
        names = item
        rows = zip(*(v.values() if isinstance(v, dict) else v for v in item.values()), strict=True)
    else:
        return []
    header = [str(name) if isinstance(name, str | int) else "" for name in names]
    return [dict(zip(header, row, strict=False)) for row in rows if isinstance(row, list | tuple)]


def _holds_text(value: object) -> bool:
    return isinstance(value, str) or (
        isinstance(value, list) and any(isinstance(item, str) for item in value)
    )


def _paragraphs(stream: Stream) -> Iterator[Post]:
    """Plain text: a post is a paragraph, cut at a line end if it grows long."""
    lines: list[str] = []
    size = 0
    for line in stream.lines():
        if not line.isspace():
            lines.append(line)
            size += len(line)
        if lines and (line.isspace() or size > _LONGEST_PARAGRAPH):
            yield _paragraph(lines)
            lines, size = [], 0
    if lines:
        yield _paragraph(lines)


def _paragraph(lines: list[str]) -> Post:
    return Post.create("", normalise("".join(lines)).rstrip("\n"))
