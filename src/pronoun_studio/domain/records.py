"""Posts and their matches. Offsets are code points, end exclusive."""

import re
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import NamedTuple, Self

from pronoun_studio.domain.ids import content_id
from pronoun_studio.runtime.wording import one_line

COMMENT, SUBMISSION = "t1", "t3"
"""Reddit's own names for the two kinds of post."""
THREAD_ROW = "row"
"""The kind of a comment that has no id but its thread's."""
FLAIR = "flair"
"""The kind of a post that is the flair of another's author."""
ADDED = "added"
"""The finder of a match that an annotator added."""


class Span(NamedTuple):
    """A stretch of text, by its offsets."""

    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        """Whether the two share a character."""
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Post:
    """A submission, comment or paragraph. Its author is never kept."""

    id: str
    source_id: str
    text: str
    subreddit: str | None = None
    created_utc: int | None = None
    deleted: bool = False
    """Whether any input shows this or another version of it as deleted or removed."""
    kind: str = ""
    """COMMENT, SUBMISSION, THREAD_ROW or FLAIR, where the input tells."""
    reddit_id: str | None = None
    """Where `source_id` is no Reddit id, but the input has one elsewhere, as in a link."""
    thread_id: str | None = None
    """The id of its submission, such as t3_abc12, where the input tells. A submission has its own.

    A thread that has no id in the input goes by the `id` of its first post."""
    parent_id: str | None = None
    """The id of the comment (t1_…) or the submission (t3_…) that it answers.

    A flair has the `id` of the post that showed it."""
    permalink: str | None = None
    """Its link, unless that names a user."""
    breaks: str | None = None
    """Where comments share its text, the offsets at which they start, apart by spaces."""
    title: str = field(default="", compare=False, repr=False)
    """Its thread's title as the input spells it. Only a post that was just read has one."""
    flair: str = field(default="", compare=False, repr=False)
    """Its author's flair, likewise."""

    @classmethod
    def create(
        cls,
        source_id: str,
        text: str,
        subreddit: str | None = None,
        created_utc: int | None = None,
        deleted: bool = False,
        kind: str = "",
        reddit_id: str | None = None,
    ) -> Self:
        """Make a post whose id follows from its source id and its text."""
        post_id = content_id(source_id, text)
        return cls(post_id, source_id, text, subreddit, created_utc, deleted, kind, reddit_id)

    def flair_post(self, text: str) -> Self:
        """Its normalised flair as a post. It keeps the ids, so removal and deletion cover it."""
        source_id = "" if self.kind == THREAD_ROW else self.source_id
        own = replace(self, kind=FLAIR, parent_id=self.id, breaks=None, title="", flair="")
        post_id = content_id(source_id or self.id, text, FLAIR)
        return replace(own, id=post_id, source_id=source_id, text=text)

    @property
    def comment_starts(self) -> list[int]:
        """The offsets of its `breaks`."""
        offsets = re.findall(r"[0-9]{1,9}", str(self.breaks or ""))
        return sorted({start for start in map(int, offsets) if 0 < start < len(self.text)})

    @property
    def own_id(self) -> str:
        """The best id that the input gave it."""
        return self.reddit_id or self.source_id

    @property
    def day(self) -> date | None:
        """The day on which it was written, in UTC, if that is known."""
        return None if self.created_utc is None else day_of(self.created_utc)


def day_of(seconds: int) -> date:
    """The UTC day of a Unix time. On Windows, fromtimestamp refuses some years."""
    return date(1970, 1, 1) + timedelta(seconds=seconds)


@dataclass(frozen=True, slots=True)
class Match:
    """A span of a post that is to be labelled. Fixing the span keeps the id."""

    id: str
    task: str
    post: Post
    span: Span
    finder: str

    @classmethod
    def create(cls, post: Post, task: str, span: Span, finder: str) -> Self:
        """Make a match whose id follows from its post, task and span."""
        return cls(content_id(post.id, task, *span), task, post, span, finder)

    @property
    def token(self) -> str:
        """The matched text."""
        return self.post.text[self.span.start : self.span.end]

    @property
    def type(self) -> str:
        """The `token_type` of the matched text."""
        return token_type(self.token)

    def context(self, width: int) -> tuple[str, str]:
        """Up to `width` characters before the match and after it, each on one line."""
        text, (start, end) = self.post.text, self.span
        return one_line(text[max(start - width, 0) : start]), one_line(text[end : end + width])

    def as_dict(self) -> dict[str, object]:
        """The match and its post, as commands print them."""
        return {
            "id": self.id,
            "task": self.task,
            "token": self.token,
            "text": self.post.text,
            "start": self.span.start,
            "end": self.span.end,
            "post_id": self.post.id,
            "subreddit": self.post.subreddit,
            "source_id": self.post.source_id or None,
            "created_utc": self.post.created_utc,
            "finder": self.finder,
            "thread_id": self.post.thread_id,
            "parent_id": None if self.post.kind == FLAIR else self.post.parent_id,
            "permalink": self.post.permalink,
            "in_flair": self.post.kind == FLAIR,
        }


def token_type(token: str) -> str:
    """What tokens are counted and capped under. ❤️ and ❤ differ only in how they are drawn."""
    return token.lower().replace("\ufe0f", "")
