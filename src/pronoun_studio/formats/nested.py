"""Finds the posts in a JSON value, however listings, threads and data frames nest them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pronoun_studio.domain.records import COMMENT, Post
from pronoun_studio.domain.threads import full_id
from pronoun_studio.formats.fields import Columns, Layout, layout_of
from pronoun_studio.formats.thread_fields import Around

_THREAD = re.compile(r"(?i)(?:submission|post|thread|link)(?:_?(?:meta)?(?:data|info))?")
_SEVERAL = re.compile(r"(?i)all|popular|.*[+, ].*")
_CONTAINERS = (dict, list)  # `dict | list` would be built anew for each field of each record


class Found(NamedTuple):
    """An object, which may be a post."""

    layout: Layout
    record: dict[str, object]
    is_post: bool
    around: Around


def objects_in(value: object, columns: Columns) -> Iterator[Found]:
    """The posts in reading order, and the objects around them."""
    stack: list[tuple[str | None, object, Around]] = [(None, value, Around())]
    while stack:
        name, item, around = stack.pop()
        if isinstance(item, dict) and (rows := _data_frame_rows(item, columns)):
            item = rows
        if isinstance(item, list):
            stack += [(None, child, around) for child in reversed(item)]
        elif isinstance(item, dict):
            # ConvoKit keeps the subreddit, and a conversation's title, under "meta".
            if isinstance(meta := item.get("meta"), dict):
                item = meta | item if name is None else {"id": name} | meta | item
            # Old dumps shuffle their keys, and a layout takes long to work out.
            layout = layout_of(tuple(sorted(item) if "subreddit_id" in item else item), columns)
            is_post = any(_holds_text(item[key]) for key in layout.text_keys)
            inner = layout.nested if is_post else item
            children = [(key, item[key]) for key in inner if isinstance(item[key], _CONTAINERS)]
            is_post = is_post or bool(layout.id and layout.shows_deletion(item))
            if children:
                threads = [
                    c for key, c in children if isinstance(c, dict) and _THREAD.fullmatch(key)
                ]
                names = (layout_of(tuple(r), columns).subreddit_of(r) for r in (item, *threads))
                named = (name for name in names if name and not _SEVERAL.fullmatch(name))
                around = around._replace(subreddit=next(named, around.subreddit))
                for thread in threads[:1]:
                    if (head := _undated(layout_of(tuple(thread), columns), thread, around)).text:
                        around = around._replace(thread_id=head.thread_id or head.id)
                below = around
                if is_post and any(child for _, child in children):
                    post = _undated(layout, item, around)
                    if not post.thread_id and post.kind != COMMENT:
                        around = around._replace(thread_id=post.id)
                        post = _undated(layout, item, around)
                    below = Around(around.subreddit, post.thread_id, full_id(post))
                stack += [(key, child, below) for key, child in reversed(children)]
            yield Found(layout, item, is_post, around)


def _undated(layout: Layout, record: dict[str, object], around: Around) -> Post:
    return layout.post(record, lambda _: None, around)


def _data_frame_rows(item: dict[str, Any], columns: Columns) -> list[dict[str, object]]:
    """The rows of a table that pandas wrote column by column, or with orient="split"."""
    if not (item and all(isinstance(value, _CONTAINERS) for value in item.values())):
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
