"""Takes a post out of a project for good, and keeps markers that stop it from coming back.

A marker is a hash of a post's id, its Reddit id or its text, and holds no text itself. A post's
*signs* are the markers that would stand for it, and a post is *covered* if the project has one.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.identity import SHORTEST_LONE_ID, bare_id, is_reddit_id, split_id
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.records import COMMENT, FLAIR, SUBMISSION, Post
from pronoun_studio.domain.threads import full_id, without_slug
from pronoun_studio.store.context import Contexts
from pronoun_studio.store.database import GIVEN, Database, Tables, given
from pronoun_studio.store.merge import rules
from pronoun_studio.store.serialization import post_in, unpack
from pronoun_studio.store.versions import Versions

_SHORTEST_TEXT = 40
"""Two people may well write the same short sentence."""
_QUOTATION_WORDS = 8
_ANYWHERE, _UNPLACED = "*", ""
_GONE = "SELECT id FROM matches WHERE post IN removed"
_ERASE = (
    f"DELETE FROM entries WHERE match IN ({_GONE})",
    f"DELETE FROM latest WHERE match IN ({_GONE})",
    f"DELETE FROM revealed WHERE match IN ({_GONE})",
    "DELETE FROM steps WHERE NOT EXISTS (SELECT 1 FROM entries WHERE step = steps.id)",
    # A step in bulk can still be undone for its other matches, but its description quotes this one.
    f"""
    UPDATE steps SET description = 'Label matches in bulk',
        match = (SELECT match FROM entries WHERE step = steps.id)
    WHERE match IN ({_GONE})
    """,
    "DELETE FROM matches WHERE post IN removed",
    "DELETE FROM posts WHERE id IN removed",
    # An unfinished sample may hold the post, and a suggester may have learnt from its labels.
    "DELETE FROM mined_parts WHERE draw != ''",
    "DELETE FROM candidates",
    "UPDATE suggesters SET learnt = NULL",
)


class Markers(Tables):
    """The markers that a project keeps."""

    def all(self) -> set[str]:
        """Every marker in the file."""
        return set(self._database.column("SELECT marker FROM removed"))

    def exist(self) -> bool:
        """Whether any post was ever removed."""
        return bool(self._database.value("SELECT 1 FROM removed LIMIT 1"))

    def covers(self, post: Post) -> bool:
        """Whether this is a removed post, an edited version of one, or a copy of its text."""
        return self.exist() and self.has_any(signs_of(post))

    def covers_context(self, post: Post, name: str, thread: str) -> bool:
        """As `covers`, for a post that is kept under this name in this thread."""
        return self.has_any(_signs_of_context(post, name, thread))

    def without_removed_titles(self, posts: Iterable[Post]) -> Iterable[Post]:
        """The posts, whose links no longer spell the title of a submission that was removed."""
        if not self.exist():
            return posts
        return [
            replace(post, permalink=without_slug(post.permalink))
            if post.permalink and self.has_any(_signs_of_thread(post.thread_id, post.subreddit))
            else post
            for post in posts
        ]

    def covers_document(self, post_id: str | None, text: str) -> bool:
        """Whether a text for chains is a removed post, by its post's id or by its words."""
        return self.exist() and self.has_any(_signs_of_document(post_id, text))

    def has_any(self, signs: Collection[str]) -> bool:
        """Whether the project has one of these markers."""
        sql = f"SELECT 1 FROM removed WHERE marker IN {GIVEN}"
        return bool(self._database.value(sql, given(signs)))


def markers_for(post: Post) -> set[str]:
    """The markers that removing a post leaves behind."""
    names = _full_ids(post)
    names = names if len(names) == 1 else {bare_id(post.own_id)}
    markers = _keys(post, names, (post.subreddit or _UNPLACED, _ANYWHERE))
    return markers if post.kind == FLAIR else markers | _text_keys(post.text) | names_of(post)


def names_of(post: Post) -> set[str]:
    """The markers that keep a post out of others' context, whatever its id is like."""
    threads = (post.thread_id, "") if post.thread_id and post.kind != FLAIR else ()
    return {content_id("context", full_id(post), thread) for thread in threads}


def markers_for_id(source_id: str, subreddit: str | None = None) -> set[str]:
    """The markers for a post of which only the Reddit id is known. Empty for any other id."""
    places = (subreddit or _UNPLACED).casefold(), _ANYWHERE
    return {content_id("source", source_id, place) for place in places if is_reddit_id(source_id)}


def signs_of(post: Post) -> set[str]:
    """The markers of which any one would cover this post."""
    names = {bare_id(post.own_id), *_full_ids(post)}
    return _keys(post, names, (post.subreddit, _UNPLACED) if post.subreddit else (_ANYWHERE,))


def posts_named(database: Database, name: str, subreddit: str | None = None) -> list[Post]:
    """The posts that have `name` as their id, as a match's id, or as the id from their source.

    A comment and a submission can have one id, so a prefix or a subreddit must not differ.
    """
    bare = bare_id(name)
    rows = database.rows(
        "SELECT * FROM posts WHERE id = :name OR id IN (SELECT post FROM matches WHERE id = :name) "
        "OR (:bare != '' AND (source_id = :name "
        "OR coalesce(reddit_id, source_id) IN (:bare, 't1_' || :bare, 't3_' || :bare)))",
        {"name": name, "bare": bare},
    )
    return [
        post
        for post in map(post_in, rows)
        if (name == bare or name in _full_ids(post))
        and not (subreddit and post.subreddit and subreddit.casefold() != post.subreddit.casefold())
    ]


def covered_posts(
    database: Database, markers: set[str], cleared: Database | None = None
) -> dict[Post, list[str]]:
    """Each post that the markers stand for, with the ids of its matches.

    That takes hashing every post, except those that are also in a file `cleared` of these markers.
    """
    # An imported match keeps its id even where its text was masked.
    sql = f"SELECT post FROM matches WHERE id IN {GIVEN} GROUP BY post"
    post_ids = database.column(sql, given(markers))
    with ExitStack() as stack:
        where = "1"
        if cleared and not database.in_transaction:
            schema = stack.enter_context(rules.attached(database, cleared))
            where = rules.differs("posts", "rowid", "id", *rules.POST_FACTS, schema=schema)
        posts = map(post_in, database.stream(f"SELECT * FROM main.posts AS theirs WHERE {where}"))
        post_ids = [post.id for post in posts if not markers.isdisjoint(signs_of(post))] + post_ids
    # A version whose id may be a row number is told by its words. Format 1 joins no versions.
    versions = Versions(database)
    while database.format > 1 and (more := versions.sharing_a_match(post_ids) - {*post_ids}):
        post_ids += sorted(more)
    return {
        post_in(row): database.column("SELECT id FROM matches WHERE post = ?", [post_id])
        for post_id in post_ids
        for row in database.rows("SELECT * FROM posts WHERE id = ?", [post_id])
    }


def context_named(database: Database, name: str, subreddit: str | None = None) -> list[Post]:
    """As `posts_named`, among the posts that are kept as context."""
    return [
        replace(post, thread_id=thread or None, parent_id=thread if own != thread else None)
        for post, own, thread, _ in Contexts(database).all()
        if name in (post.id, post.source_id, own, own[len("t1_") :])
        and name
        and not (subreddit and post.subreddit and subreddit.casefold() != post.subreddit.casefold())
    ]


def covered_context(database: Database, markers: set[str]) -> dict[tuple[str, str], Post]:
    """The context that the markers stand for, by its name and thread."""
    return {
        (name, thread): replace(post, title=title)
        for post, name, thread, title in (Contexts(database).all() if database.format > 1 else ())
        if not markers.isdisjoint(_signs_of_context(post, name, thread))
    }


def covered_documents(database: Database, markers: set[str]) -> list[str]:
    """The ids of the texts for chains that the markers stand for."""
    documents = _documents(database)
    return [key for key, post, text in documents if markers & _signs_of_document(post, text)]


def erase(database: Database, markers: set[str]) -> list[str]:
    """Keep the markers, and delete the posts whose own ids are among them with all work on those.

    Returns the posts whose versions must be joined again. After the commit, `compact` the file.
    """
    with database.transaction():
        database.run_many("INSERT OR IGNORE INTO removed VALUES (?)", zip(markers))
        if database.format > 1:
            database.run(f"DELETE FROM counted_matches WHERE match IN ({_GONE})")
        for sql in _ERASE:
            database.run(sql)
        documents = covered_documents(database, markers)
        database.run_many("DELETE FROM chain_documents WHERE id = ?", zip(documents))
        if database.format == 1:
            return []
        _erase_context(database, markers)
        return Versions(database).survivors()


def _erase_context(database: Database, markers: set[str]) -> None:
    contexts = Contexts(database)
    contexts.prune()
    sql = "DELETE FROM context WHERE (name, thread) = (?, ?)"
    database.run_many(sql, covered_context(database, markers))
    links = database.stream(
        "SELECT permalink, id, thread_id, subreddit FROM posts WHERE permalink NOT NULL"
    )
    titled = [
        (link, post_id)
        for link, post_id, *thread in links
        if not markers.isdisjoint(_signs_of_thread(*thread))
    ]
    contexts.erase_slugs(titled)


def compact(database: Database) -> None:
    """Rewrite the file. Deleted rows are zeroed, but a page that was once split can hold a copy."""
    database.run("VACUUM")


def quoting(database: Database, posts: Sequence[Post], people_notes: Iterable[str]) -> list[str]:
    """In words, the places that still hold several words in a row of these posts."""
    phrases = {phrase for post in posts for phrase in _phrases(post.text.split())}
    if not phrases:
        return []
    longest_words = {max(phrase, key=len) for phrase in phrases}

    def quotes(text: str) -> bool:
        words = text.split()
        return not (longest_words.isdisjoint(words) or phrases.isdisjoint(_phrases(words)))

    notes = "SELECT value FROM entries WHERE field = 'note' AND value NOT NULL"
    texts_by_place = {
        "the guidelines": database.column("SELECT text FROM guidelines"),
        "a note on a person": people_notes,
        "a note on another post": database.column(notes),
        "the context of other posts": database.column("SELECT text FROM context"),
        "a text for chains": [text for *_, text in _documents(database)],
    }
    places = [place for place, texts in texts_by_place.items() if any(map(quotes, texts))]
    for post_id, text in database.stream("SELECT id, text FROM posts"):
        if quotes(text):
            return [*places, f"other posts, such as {post_id}"]
    return places


def _phrases(words: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_QUOTATION_WORDS)), strict=False)


def _documents(database: Database) -> Iterator[tuple[str, str | None, str]]:
    """The id, post and text of each text for chains, also of those taken off the list."""
    for document_id, post_id, value in database.rows("SELECT id, post, value FROM chain_documents"):
        yield document_id, post_id, unpack(Document, value).text


def _full_ids(post: Post) -> set[str]:
    """Its id with its prefix, or with either prefix if its kind is not known."""
    prefix, bare = split_id(post.own_id) or ("", post.own_id)
    kinds = (COMMENT, SUBMISSION)
    known = prefix or post.kind
    return {f"{kind}_{bare}" for kind in kinds if kind == known or known not in kinds}


def _signs_of_context(post: Post, name: str, thread: str) -> set[str]:
    return {*signs_of(post), content_id("context", name, thread)}


def _signs_of_thread(thread: str | None, subreddit: str | None) -> set[str]:
    places = (subreddit.casefold(), _UNPLACED) if subreddit else (_ANYWHERE,)
    by_id = (content_id("source", thread, place) for place in places)
    return {content_id("context", thread, thread), *by_id}


def _signs_of_document(post_id: str | None, text: str) -> set[str]:
    """Even a short text is taken for a removed post's, unless it is known to be another's."""
    return {post_id, *_text_keys(text, _SHORTEST_TEXT)} if post_id else _text_keys(text)


def _text_keys(text: str, shortest: int = 0) -> set[str]:
    from pronoun_studio.domain.masking import text_keys  # its patterns would slow every launch

    return text_keys(text, shortest)


def _keys(post: Post, names: Iterable[str], places: Collection[str]) -> set[str]:
    """The places make one id match itself unless the two subreddits are known to differ."""
    # Many people have one flair, which goes only with the post that showed it.
    is_flair = post.kind == FLAIR
    keys = (
        {post.id, post.parent_id or post.id} if is_flair else _signs_of_document(post.id, post.text)
    )
    if is_reddit_id(post.own_id):
        keys |= {content_id("source", name, place.casefold()) for name in names for place in places}
    elif post.subreddit and split_id(source := bare_id(post.own_id)):
        # A short id is trusted within its subreddit, and one of digits only with the post's time.
        if not source.isdigit():
            keys |= {content_id("source", name, post.subreddit.casefold()) for name in names}
        elif post.created_utc and len(source) >= SHORTEST_LONE_ID:
            keys.add(content_id("source", source, post.subreddit.casefold(), post.created_utc))
    return keys
