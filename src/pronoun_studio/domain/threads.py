"""Where a post stands in its thread: the ids that threads and replies go by, and permalinks."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pronoun_studio.domain.identity import is_profile
from pronoun_studio.domain.records import COMMENT, SUBMISSION, THREAD_ROW, Post

_ID = re.compile(r"(?:(t[13])_)?([\w.-]{1,64}?)(?:\.0)?")  # pandas writes 12 as 12.0
_PERMALINK = re.compile(
    r"(?:(?:https?://)?(?:\w+\.)?reddit\.com)?/?"
    r"(?:r/(?P<subreddit>[\w.-]+)/|(?P<user>u(?:ser)?/[\w-]+/))?"
    r"comments/(?P<thread>[a-z0-9]+)"
    r"(?:/(?P<slug>[^/?#\s]*)(?:/(?P<comment>[a-z0-9]+)?/?)?)?(?=[?#]|\s*\Z)"
)
# A slug spells u/name as "uname", which cannot be told from any but the commonest words.
_MAY_NAME_A_USER = re.compile(
    r"(?:^|_)u(?!(?:s(?:ed|es|ing|age)|nder(?:stand)?|ntil|pdate|niversity)(?:_|$))(?:_|[^_]{3})"
    r"|http|www"
)
_NAMES_A_USER = re.compile(r"(?i)(?<![a-z0-9])u(?:ser)?/|@|\.[a-z]+/")
_LONG_NAME = 6
"""A shorter name may be a part of any word."""


class Context(NamedTuple):
    """A thread's `title`, and the text of a post's `parent`. Each is empty if it is not known."""

    title: str = ""
    parent: str = ""
    """A submission's comes without its title."""
    thread_deleted: bool = False
    parent_deleted: bool = False


class Permalink(NamedTuple):
    """A link to a post on Reddit."""

    thread: str
    comment: str | None
    """Both ids are bare."""
    parts: re.Match[str]

    def without_names(self, title: str, authors: Iterable[str]) -> str | None:
        """The link without its query, or None if it names a user. A doubtful slug is left out."""
        subreddit, user, slug = self.parts.group("subreddit", "user", "slug")
        if user or (subreddit and is_profile(subreddit)):
            return None
        if not slug:
            return self.parts[0]
        if ("/" in title or "@" in title) and _NAMES_A_USER.search(title):
            return None
        words = f"_{slug.lower()}_"
        for author in authors:
            name = author.lower().replace("-", "")
            if name and name in words and (len(name) >= _LONG_NAME or f"_{name}_" in words):
                return None
        return self.without_slug if _MAY_NAME_A_USER.search(slug) else self.parts[0]

    @property
    def without_slug(self) -> str:
        """The link with an underscore for its slug."""
        link, (start, end) = self.parts[0], self.parts.span("slug")
        return f"{link[:start]}_{link[end:]}" if start < end else link


def read_permalink(text: str) -> Permalink | None:
    """The link that a text is, if it leads to a post."""
    parts = _PERMALINK.match(text)
    return parts and Permalink(parts["thread"], parts["comment"], parts)


def without_slug(permalink: str | None) -> str | None:
    """A link without the words of its thread's title. It leads to the same place."""
    link = read_permalink(permalink or "")
    return link and link.without_slug


def prefixed(source_id: str, kind: str) -> str | None:
    """An id with its own prefix, or else that of `kind`. None for a text that is no id."""
    parts = _ID.fullmatch(source_id)
    return parts and f"{parts[1] or kind}_{parts[2]}"


def full_id(post: Post) -> str:
    """What a reply has as its `parent_id`. For a post with no id of its own, that is its hash."""
    if post.kind == THREAD_ROW or post.thread_id == post.id:
        return post.id
    as_thread = prefixed(post.own_id, SUBMISSION)
    if post.kind == SUBMISSION:
        return post.thread_id or as_thread or post.id
    is_reply = post.parent_id or post.kind == COMMENT or as_thread != post.thread_id
    return (prefixed(post.own_id, COMMENT) if is_reply else as_thread) or post.id
