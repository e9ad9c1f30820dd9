"""Markers of posts that their authors had removed. A marker is a hash, and holds no text."""

import json
from collections.abc import Collection, Iterable

from pronoun_studio.domain.identity import SHORTEST_LONE_ID, bare_id, is_reddit_id, split_id
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.masking import text_keys
from pronoun_studio.domain.records import COMMENT, SUBMISSION, Post
from pronoun_studio.store.database import Database

_SHORTEST_TEXT = 40
"""Two people may well write the same short sentence."""
_ANYWHERE, _UNPLACED = "*", ""


class Markers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> set[str]:
        return {marker for (marker,) in self._database.rows("SELECT marker FROM removed")}

    def exist(self) -> bool:
        return bool(self._database.value("SELECT 1 FROM removed LIMIT 1"))

    def add(self, markers: Iterable[str]) -> int:
        with self._database.transaction():
            sql = "INSERT OR IGNORE INTO removed VALUES (?)"
            return self._database.run_many(sql, ([marker] for marker in markers))

    def covers(self, post: Post) -> bool:
        """Whether this is a removed post, an edited version of one, or a copy of its text."""
        return self.exist() and self.has_any(signs_of(post))

    def covers_document(self, post_id: str | None, text: str) -> bool:
        return self.exist() and self.has_any(signs_of_document(post_id, text))

    def has_any(self, signs: Collection[str]) -> bool:
        sql = "SELECT 1 FROM removed WHERE marker IN (SELECT value FROM json_each(?))"
        return bool(self._database.value(sql, [json.dumps(list(signs))]))


def markers_for(post: Post) -> set[str]:
    """What a removal leaves behind. A post is covered if one of its `signs_of` is among them."""
    names = full_ids(post)
    names = names if len(names) == 1 else {bare_id(post.own_id)}
    return _keys(post, names, (post.subreddit or _UNPLACED, _ANYWHERE)) | text_keys(post.text)


def markers_for_id(source_id: str, subreddit: str | None = None) -> set[str]:
    """For a post of which only the Reddit id or link is known. Empty if that is no Reddit id."""
    places = (subreddit or _UNPLACED).casefold(), _ANYWHERE
    return {content_id("source", source_id, place) for place in places if is_reddit_id(source_id)}


def signs_of(post: Post) -> set[str]:
    names = {bare_id(post.own_id), *full_ids(post)}
    return _keys(post, names, (post.subreddit, _UNPLACED) if post.subreddit else (_ANYWHERE,))


def full_ids(post: Post) -> set[str]:
    """Its id with its prefix, or with either prefix if its kind is not known."""
    prefix, bare = split_id(post.own_id) or ("", post.own_id)
    kinds = (COMMENT, SUBMISSION)
    known = prefix or post.kind
    return {f"{kind}_{bare}" for kind in kinds if kind == known or known not in kinds}


def signs_of_document(post_id: str | None, text: str) -> set[str]:
    """Even a short text is taken for a removed post's, unless it is known to be another's."""
    return {post_id, *text_keys(text, _SHORTEST_TEXT)} if post_id else text_keys(text)


def _keys(post: Post, names: Iterable[str], places: Collection[str]) -> set[str]:
    """The places make one id match itself unless the two subreddits are known to differ."""
    keys, source = signs_of_document(post.id, post.text), bare_id(post.own_id)
    if is_reddit_id(post.own_id):
        keys |= {content_id("source", name, place.casefold()) for name in names for place in places}
    elif post.subreddit and split_id(source):
        # A short id is trusted within its subreddit, and one of digits only with the post's time.
        if not source.isdigit():
            keys |= {content_id("source", name, post.subreddit.casefold()) for name in names}
        elif post.created_utc and len(source) >= SHORTEST_LONE_ID:
            keys.add(content_id("source", source, post.subreddit.casefold(), post.created_utc))
    return keys
