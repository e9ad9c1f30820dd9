"""Which records are versions of one Reddit post, and whether a text says that it was deleted."""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pronoun_studio.domain.records import FLAIR, THREAD_ROW, Post

Identity = str
"""What tells a post from all others: "ID KIND PLACE PROOF", where the last three may be empty.

ID lacks its prefix, and PLACE is a hash of the subreddit. An ID that may be a row number has a
PROOF: "!" if a prefix vouches for it, or else "@" and any time. It is a string because mining
makes millions.
"""

SHORTEST_LONE_ID = 5
_REDDIT_ID = re.compile(r"(?:(t[13])_)?([a-z0-9]+)")
_PROFILE = re.compile(r"(?i)^/?(?:u_|u/|user/)")
_COUNTED = re.compile(r"[a-z]*[0-9]+")
_LINK = re.compile(
    r"(?:(?:^|/)(?:r/(?P<subreddit>[\w.-]+)|u(?:ser)?/(?P<user>[\w-]+)))?"
    r"/comments/(?P<thread>[a-z0-9]+)(?:/[^/?#]*/(?P<comment>[a-z0-9]+))?"
    r"|(?<![\w.])redd\.it/(?P<short>[a-z0-9]+)"
)
_ERASED = re.compile(
    r"(?i)(?:.*\n\n)? ?\[ ?(?:deleted|removed)(?: by (?:reddit|user|moderator).{0,200})? ?\]"
    r"(?:(?P<whole>\s*\Z)|\n\n)"
)


class Link(NamedTuple):
    """The post that a link leads to."""

    id: str
    """With its prefix."""
    subreddit: str | None


def post_in_link(text: str) -> Link | None:
    """The post that a link to Reddit leads to."""
    if not (link := _LINK.search(text)):
        return None
    post = f"t1_{link['comment']}" if link["comment"] else f"t3_{link['thread'] or link['short']}"
    return Link(post, f"u_{link['user']}" if link["user"] else link["subreddit"])


def split_id(source_id: str) -> tuple[str, str] | None:
    """The kind that its prefix gives, if any, and the bare id. None for an id of another shape."""
    match = _REDDIT_ID.fullmatch(source_id)
    return (match[1] or "", match[2]) if match else None


def bare_id(source_id: str) -> str:
    """An id without the prefix for a comment or a submission, which only some dumps give."""
    return (split_id(source_id) or ("", source_id))[1]


def is_reddit_id(source_id: str) -> bool:
    """Whether it names one post in all of Reddit, as a row number does not."""
    parts = split_id(source_id)
    return bool(parts and (parts[0] or stands_alone(parts[1])))


def may_be_a_row_number(source_id: str) -> bool:
    """Whether a script may have made the id up. Both Reddit and scripts have p7 and row12."""
    return not is_reddit_id(source_id) or _COUNTED.fullmatch(source_id) is not None


def identity_of(post: Post) -> Identity | None:
    """A post's identity, or None if only its text identifies it."""
    return identify(post.own_id, post.kind, post.subreddit, post.created_utc)


def identify(
    source_id: str, kind: str, subreddit: str | None, created_utc: int | None
) -> Identity | None:
    """The identity of a post with these fields, or None if only its text identifies it."""
    if kind == THREAD_ROW or not (match := _REDDIT_ID.fullmatch(source_id)):
        return None
    prefix, bare = match.groups()
    if stands_alone(bare):
        proof = ""
    elif prefix:
        proof = "!"
    elif bare.isdigit() and len(bare) < SHORTEST_LONE_ID:
        return None
    else:
        proof = f"@{created_utc or ''}"
    return plain_identity(bare, prefix or ("" if kind == FLAIR else kind), subreddit) + proof


def plain_identity(bare: str, kind: str, subreddit: str | None) -> Identity:
    """A quick `identify`, for a bare id that `stands_alone`."""
    return f"{bare} {kind} {_place(subreddit)} "


def id_in(identity: Identity) -> str:
    """The bare id with which an identity begins."""
    return identity.partition(" ")[0]


def is_same_post(first: Identity, second: Identity) -> bool:
    """Whether two identities can be one post's. One id can be a comment's and a submission's."""
    ids, kinds, places, proofs = zip(first.split(" "), second.split(" "), strict=True)
    times = [proof[1:] for proof in proofs if proof.startswith("@")]
    if any(map(_differ, (ids, kinds, places, times))):
        return False
    return len(times) < 2 or not ids[0].isdigit() or (all(places) and all(times))


def reads_as_deleted(text: str, *, with_comments: bool = False) -> bool:
    """Whether Reddit's placeholder stands for the text, or for all that follows its title.

    `with_comments` allows for a thread's comments after it.
    """
    match = _ERASED.match(text) if "[" in text else None
    return bool(match and (with_comments or match["whole"] is not None))


def is_profile(subreddit: str) -> bool:
    """Whether a subreddit is a user's profile, which Reddit files under u_NAME."""
    return _PROFILE.match(subreddit) is not None


def stands_alone(bare: str) -> bool:
    """Whether an id without its prefix can be nothing but Reddit's."""
    return len(bare) >= SHORTEST_LONE_ID and bare.isalnum() and not bare.isdigit()


def _differ(values: Iterable[str]) -> bool:
    return len(set(values) - {""}) > 1


@lru_cache(maxsize=1 << 16)
def _place(subreddit: str | None) -> str:
    """A profile is spelled in several ways, and once masked in an export it is no known place."""
    if not subreddit or "[" in subreddit:
        return ""
    name = _PROFILE.sub("u_", subreddit).casefold()
    return f"{zlib.crc32(name.encode()) & 0xFFFF:x}"
