"""The parents and the threads' titles of the posts that have matches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pronoun_studio.domain.records import FLAIR, SUBMISSION, Post
from pronoun_studio.domain.threads import Context, full_id, without_slug
from pronoun_studio.store.database import Database, Tables
from pronoun_studio.store.merge import rules
from pronoun_studio.store.serialization import post_in
from pronoun_studio.store.versions import BARE_ID

_ANSWERING = f"main.posts WHERE kind NOT IN ('{FLAIR}', '{SUBMISSION}')"
_THREAD = "coalesce(thread_id, '')"
# No NULL may be among what IN is given, or each miss would read all of it.
_IS_PARENT = f"(name, thread) IN (SELECT parent_id, {_THREAD} FROM {_ANSWERING} AND parent_id > '')"
_IS_THREAD = f"name IN (SELECT thread_id FROM {_ANSWERING} AND thread_id > '')"
_LACKING = f"""
    SELECT parent_id, {_THREAD}, subreddit, 1 FROM {_ANSWERING} AND parent_id NOT NULL
    AND NOT EXISTS (
        SELECT 1 FROM context
        WHERE name = parent_id AND thread = {_THREAD} AND (deleted OR text != '')
    )
    UNION SELECT thread_id, thread_id, subreddit, 0 FROM {_ANSWERING} AND thread_id NOT NULL
    AND NOT EXISTS (
        SELECT 1 FROM context
        WHERE name = thread_id AND thread = thread_id AND (deleted OR title != '')
    )
"""
_BLANK_DELETED = """
    UPDATE context SET deleted = 1, text = '', title = '' WHERE (text != '' OR title != '')
    AND (deleted OR id IN (SELECT id FROM posts WHERE deleted))
"""
_LINKS_INTO_DELETED = """
    SELECT permalink, id FROM posts WHERE permalink NOT NULL
    AND thread_id IN (SELECT name FROM context WHERE deleted AND name = thread)
"""


class Wanted(NamedTuple):
    """A post whose text, or only whose title, a match lacks."""

    name: str
    """Its `full_id`."""
    thread: str
    subreddit: str | None
    is_parent: bool

    def fits(self, post: Post) -> bool:
        """Whether a post of that name is the one. Scripts number the rows of each file anew."""
        pairs = ((self.thread, post.thread_id), (self.subreddit, post.subreddit))
        return not any(a and b and a.casefold() != b.casefold() for a, b in pairs)


class Contexts(Tables):
    """Stores what matches answer, and looks it up."""

    def of(self, post: Post) -> Context:
        """What is known of a post's parent and thread."""
        if post.kind == FLAIR:
            return Context()
        thread = post.thread_id or ""
        with self._database.transaction(write=False):
            head, title = self._find(Wanted(thread, thread, post.subreddit, False))
            parent, _ = self._find(Wanted(post.parent_id or "", thread, post.subreddit, True))
        text = parent.text if parent and not parent.deleted else ""
        if post.parent_id == thread and title:
            text = text.removeprefix(title).lstrip("\n")
        return Context(title, text, bool(head and head.deleted), bool(parent and parent.deleted))

    def _find(self, wanted: Wanted) -> tuple[Post | None, str]:
        """A post and its title: as it was fetched, or else as it was mined for its own matches."""
        database = self._database
        sql = f"SELECT title, {rules.CONTEXT.columns} FROM context WHERE (name, thread) = (?, ?)"
        for title, *row in database.rows(sql, wanted[:2]):
            if wanted.fits(post := post_in(row[:8])):
                return post, title
        sql = f"SELECT * FROM posts WHERE (id = ?1 OR {BARE_ID} = substr(?1, 4)) AND kind != ?2"
        for post in map(post_in, database.rows(sql, [wanted.name, FLAIR]) if wanted.name else ()):
            if full_id(post) == wanted.name and wanted.fits(post):
                has_title = post.kind == SUBMISSION and not post.deleted
                return post, post.text.partition("\n\n")[0] if has_title else ""
        return None, ""

    def lacking(self) -> list[Wanted]:
        """The parents and titles that the project has yet to fetch."""
        return [Wanted(*row) for row in self._database.rows(_LACKING)]

    def add(self, posts: Iterable[tuple[Wanted, Post]]) -> None:
        """Store the title of each post, or its text if it is a parent. Then `prune`."""
        rows = (
            (
                *(p.id, p.source_id, p.subreddit, p.created_utc),
                p.text if wanted.is_parent and not p.deleted else "",
                *(p.deleted, p.kind, p.reddit_id, wanted.name, wanted.thread),
                p.title if wanted.name == wanted.thread and not p.deleted else "",
            )
            for wanted, p in posts
        )
        self._database.run_many(rules.CONTEXT.upsert, rows)

    def all(self) -> Iterator[tuple[Post, str, str, str]]:
        """Each post that is kept as context, with its name, thread and title."""
        rows = self._database.stream(f"SELECT {rules.CONTEXT.columns} FROM context")
        return ((post_in(row), name, thread, title) for *row, name, thread, title in rows)

    def prune(self) -> None:
        """Erase the words of deleted posts, and whatever no match needs any more."""
        if self._database.value("SELECT 1 FROM context LIMIT 1"):
            self._database.run(f"DELETE FROM context WHERE NOT ({_IS_PARENT} OR {_IS_THREAD})")
            self._database.run(
                f"UPDATE context SET text = '' WHERE text != '' AND NOT {_IS_PARENT}"
            )
            self._database.run(_BLANK_DELETED)
            self.erase_slugs(self._database.rows(_LINKS_INTO_DELETED))

    def erase_slugs(self, links: Iterable[Sequence[str]]) -> None:
        """Take the thread's title out of these permalinks. Each comes with its post's id."""
        sql = "UPDATE posts SET permalink = ?1 WHERE id = ?2 AND permalink IS NOT ?1"
        self._database.run_many(sql, ((without_slug(link), key) for link, key in links))


def copy_needed(database: Database, schema: str) -> None:
    """Copy from an attached project only what this file's posts need, and no byte more."""
    columns = rules.CONTEXT.columns
    needed = columns.replace("text", f"iif({_IS_PARENT}, text, '')")
    source = f"{schema}.context WHERE {_IS_PARENT} OR {_IS_THREAD}"
    database.run(f"INSERT INTO main.context ({columns}) SELECT {needed} FROM {source}")
