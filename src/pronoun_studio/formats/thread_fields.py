"""Which fields of a record tell its thread, its parent and its permalink."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, Self

from pronoun_studio.domain.identity import SHORTEST_LONE_ID
from pronoun_studio.domain.records import COMMENT, SUBMISSION, THREAD_ROW
from pronoun_studio.domain.threads import prefixed, read_permalink

# Names as `fold` leaves them, the likeliest first.
TITLE = ("title", "posttitle", "submissiontitle", "threadtitle")
THREAD_ID = ("postid", "submissionid", "threadid")
OTHER_ID_KEY = re.compile(rb'(?i)"(?:comment|post|submission|thread)[ _]?id"')
"""In JSON that has such a key, "id" need not be the post's own."""
_CONVOKIT = ("conversationid", "root")
_LINK = ("permalink", "commentpermalink", "commenturl", "fulllink", "posturl", "linkpermalink")
_AUTHOR = ("author", "linkauthor", "speaker", "user", "username", "authorname", "postauthor")
_FLAIR = ("authorflairtext", "authorflair", "userflair", "userflairtext")
_NO_VALUE = frozenset(("", "none", "null", "nan", "na", "<na>", "n/a", "-", "-1"))
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


class Around(NamedTuple):
    """What the objects around a record tell of it, for want of its own word."""

    subreddit: str | None = None
    thread_id: str | None = None
    parent_id: str | None = None


class ThreadFields(NamedTuple):
    """For each role, the record's own keys that may fill it."""

    thread: tuple[str, ...]
    parent: tuple[str, ...]
    link: tuple[str, ...]
    url: tuple[str, ...]
    """A link post's leads somewhere else."""
    title: tuple[str, ...]
    own_title: tuple[str, ...]
    author: tuple[str, ...]
    """Read only to keep the name out of a link, and out of a file's name."""
    flair: tuple[str, ...]
    is_reddits: bool
    """Whether Reddit wrote the record, so that even a short number is a real id."""

    @classmethod
    def among(cls, present: Callable[[Iterable[str]], tuple[str, ...]]) -> Self:
        """`present` gives a record's keys that have some names."""
        # Outside ConvoKit, "reply_to" may be a person.
        parent = ("parentid", "parentcommentid", *(["replyto"] if present(_CONVOKIT) else []))
        return cls(
            thread=present(("linkid", *_CONVOKIT, *THREAD_ID)),
            parent=present(parent),
            link=present(_LINK),
            url=present(["url"]),
            title=present(("linktitle", *TITLE)),
            own_title=present(TITLE),
            author=present(_AUTHOR),
            flair=present(_FLAIR),
            is_reddits=bool(present(["subredditid"])),
        )

    def read(
        self, record: Mapping[str, object], own_id: str, kind: str, around: Around
    ) -> tuple[str | None, str | None, str | None, str, str]:
        """A post's `thread_id`, `parent_id`, `permalink`, `title` and `flair`."""
        title, parent = _value(record, self.title), _value(record, self.parent)
        is_reply = kind in (COMMENT, THREAD_ROW) or own_id.startswith("t1_")
        is_head = not is_reply and (
            kind == SUBMISSION or own_id.startswith("t3_") or bool(_value(record, self.own_title))
        )
        bare = own_id.removeprefix("t1_").removeprefix("t3_")
        permalink = linked = None
        for key in self.link + self.url:
            if not (isinstance(text := record[key], str) and (link := read_permalink(text))):
                continue
            is_named = (link.comment or link.thread) == bare and kind != THREAD_ROW
            if is_named or key in self.link or not is_head:
                linked = linked or link.thread
            if is_named or (key in self.link and not (is_head if link.comment else is_reply)):
                permalink = link.without_names(title, authors(record, self.author))
                break
        thread = _value(record, self.thread) or linked or (own_id if is_head else "")
        if thread.isdigit() and len(thread) < SHORTEST_LONE_ID and thread == own_id:
            # A row's number would join it to the same row of every other file.
            thread = thread if linked or self.is_reddits or kind == THREAD_ROW else ""
        thread_id = prefixed(thread, SUBMISSION)
        if not thread_id or thread_id.startswith(COMMENT):
            thread_id = around.thread_id
        if is_head or not parent:
            parent_id = None if is_head else around.parent_id
        else:
            if self.is_reddits and isinstance(number := record[self.parent[0]], int):
                parent = _in_base_36(number)  # as some of Pushshift's months have it
            is_top = prefixed(parent, SUBMISSION) == thread_id
            parent_id = thread_id if is_top else prefixed(parent, COMMENT)
            if not thread_id and parent_id and parent_id.startswith(SUBMISSION):
                thread_id = parent_id
        return thread_id, parent_id, permalink, title, _value(record, self.flair)


def _value(record: Mapping[str, object], keys: Iterable[str]) -> str:
    for key in keys:
        if isinstance(value := record[key], (str, int, float)):
            text = str(value).strip()
            if len(text) > len("none") or text.lower() not in _NO_VALUE:
                return text
    return ""


def authors(record: Mapping[str, object], keys: Iterable[str]) -> Iterable[str]:
    """The names of the accounts that a record gives under those keys."""
    for key in keys:
        author = record[key]
        name = author.get("name") if isinstance(author, dict) else author
        if isinstance(name, str):
            yield name.rpartition("/")[2]


def _in_base_36(number: int) -> str:
    digits = ""
    while number > 0:
        number, digit = divmod(number, len(_DIGITS))
        digits = _DIGITS[digit] + digits
    return digits
