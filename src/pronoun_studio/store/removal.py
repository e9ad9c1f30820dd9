"""Taking a post out of a project for good, with everything that quotes it."""

import json
from collections.abc import Iterator, Sequence

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.identity import bare_id
from pronoun_studio.domain.records import TASKS, Post
from pronoun_studio.store.corpus import post_in
from pronoun_studio.store.database import FORMAT
from pronoun_studio.store.markers import full_ids, signs_of, signs_of_document
from pronoun_studio.store.project import Project
from pronoun_studio.store.serialization import unpack

_QUOTATION_WORDS = 8
_POSTS = "SELECT * FROM posts"
_GONE = "SELECT id FROM matches WHERE post IN removed"
_NOTHING_LEFT = "NOT EXISTS (SELECT 1 FROM entries WHERE step = steps.id)"
_ERASE = (
    f"DELETE FROM entries WHERE match IN ({_GONE})",
    f"DELETE FROM latest WHERE match IN ({_GONE})",
    f"DELETE FROM revealed WHERE match IN ({_GONE})",
    f"DELETE FROM steps WHERE {_NOTHING_LEFT}",
    # A step in bulk can still be undone for its other matches, but its description quotes this one.
    f"""
    UPDATE steps SET description = 'Label matches in bulk',
        match = (SELECT match FROM entries WHERE step = steps.id)
    WHERE match IN ({_GONE})
    """,
    "DELETE FROM matches WHERE post IN removed",
    "DELETE FROM posts WHERE id IN removed",
)


def posts_named(project: Project, name: str, subreddit: str | None = None) -> list[Post]:
    """By the post's id, the id of one of its matches, or the id that its source gave it.

    A comment and a submission can have one id, so a prefix or a subreddit must not differ.
    """
    bare = bare_id(name)
    rows = project.database.rows(
        f"{_POSTS} WHERE id = :name OR id IN (SELECT post FROM matches WHERE id = :name) "
        "OR (:bare != '' AND (source_id = :name "
        "OR coalesce(reddit_id, source_id) IN (:bare, 't1_' || :bare, 't3_' || :bare)))",
        {"name": name, "bare": bare},
    )
    return [
        post
        for post in map(post_in, rows)
        if (name == bare or name in full_ids(post))
        and not (subreddit and post.subreddit and subreddit.casefold() != post.subreddit.casefold())
    ]


def covered_posts(project: Project, markers: set[str]) -> Iterator[tuple[Post, list[str]]]:
    """Each post that the markers stand for, with the ids of its matches."""
    database = project.database
    # An imported match keeps its id even where its text was masked.
    marked = database.rows(
        "SELECT post FROM matches WHERE id IN (SELECT value FROM json_each(?))",
        [json.dumps(list(markers))],
    )
    markers = markers.union(*marked)
    posts = map(post_in, database.stream(_POSTS))
    covered = [post.id for post in posts if not markers.isdisjoint(signs_of(post))]
    # A version whose id may be a row number is told by its words. An old backup joins none.
    while database.format == FORMAT and (
        more := project.versions.sharing_a_match(covered) - {*covered}
    ):
        covered += sorted(more)
    for post in filter(None, map(project.corpus.post, covered)):
        matches = database.rows("SELECT id FROM matches WHERE post = ?", [post.id])
        yield post, [match_id for (match_id,) in matches]


def count_covered_documents(project: Project, markers: set[str]) -> int:
    return sum(not markers.isdisjoint(signs_of_document(*one)) for one in _documents(project))


def erase(projects: Sequence[Project], markers: set[str]) -> int:
    """Give the files each other's markers and these, and delete all that they cover.

    Returns how many markers were new to the first. If any were, `compact` it after the commit.
    """
    held = [project.markers.all() for project in projects]
    markers = markers.union(*held)
    # What one file knows of a post can tell that it is covered, where another's cannot.
    for project, own in zip(projects, held, strict=True):
        if own != markers:
            for post, match_ids in list(covered_posts(project, markers)):
                markers |= {post.id, *match_ids}
    for project, own in zip(projects, held, strict=True):
        if own != markers:
            _delete_covered(project, markers)
    return len(markers - held[0])


def compact(project: Project) -> None:
    """Deleted rows are zeroed, but a page that was once split can still hold a copy of one."""
    project.database.run("VACUUM")


def quoting(project: Project, posts: Sequence[Post]) -> list[str]:
    """The places that still hold several words in a row of these posts."""
    phrases = {phrase for post in posts for phrase in _phrases(post.text)}
    if not phrases:
        return []

    def column(sql: str) -> list[str]:
        return [text for (text,) in project.database.rows(sql)]

    places = {
        "the guidelines": column("SELECT text FROM guidelines"),
        "a note on a person": [person.note for person in project.roster.people()],
        "a note on another post": column(
            "SELECT value FROM entries WHERE field = 'note' AND value NOT NULL"
        ),
        "a text for chains": [text for _, text in _documents(project)],
    }
    found = [
        place
        for place, texts in places.items()
        if any(not phrases.isdisjoint(_phrases(text)) for text in texts)
    ]
    for post_id, text in project.database.stream("SELECT id, text FROM posts"):
        if not phrases.isdisjoint(_phrases(text)):
            return [*found, f"other posts, such as {post_id}"]
    return found


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    words = text.split()
    return zip(*(words[start:] for start in range(_QUOTATION_WORDS)), strict=False)


def _documents(project: Project) -> Iterator[tuple[str | None, str]]:
    """The post and the text of each text for chains, also of those taken off the list."""
    rows = project.database.rows("SELECT post, value FROM chain_documents")
    return ((post_id, unpack(Document, value).text) for post_id, value in rows)


def _delete_covered(project: Project, markers: set[str]) -> None:
    with project.transaction():
        project.markers.add(markers)
        for sql in _ERASE:
            project.database.run(sql)
        if project.database.format == FORMAT:
            project.history.join_versions(project.versions.survivors())
        project.checkpoints.forget_draws()
        for task in TASKS:
            project.suggestions.save_learnt(task, None)
        project.gold_chains.forget(
            lambda post_id, text: not markers.isdisjoint(signs_of_document(post_id, text))
        )
