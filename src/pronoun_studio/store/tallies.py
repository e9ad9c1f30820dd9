"""Counts of what was done in a project, and to which posts, for the data card and the report."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pronoun_studio.store.database import GIVEN, Database, given, in_pages
from pronoun_studio.store.history import LATEST_IN_PAGE, MATCHES_IN_PAGE
from pronoun_studio.store.independence import IS_BULK, ROUND_KEY
from pronoun_studio.store.logical_clock import CLOCK_DIGITS
from pronoun_studio.store.results import Scratch

_PAGE = 5000
_NEXT_TO = f"printf('%0{CLOCK_DIGITS}d%s', substr(e.stamp, 1, {CLOCK_DIGITS}) {{}}, "
_NEXT_TO += f"substr(e.stamp, {CLOCK_DIGITS + 1}))"
# A merge brings no steps. But a step's stamps are in a row, and only an import or a bulk label
# gives several labels in one step.
_IS_IMPORTED = f"""
    CASE WHEN field = 'verdict' THEN actor = 'import'
    WHEN step NOT NULL THEN (SELECT description GLOB 'Import *' FROM steps WHERE id = step)
    ELSE {IS_BULK} IS NOT TRUE AND EXISTS (
        SELECT 1 FROM entries WHERE stamp IN ({_NEXT_TO.format("- 1")}, {_NEXT_TO.format("+ 1")})
        AND field = 'label'
    ) END
"""
_HAS_PURPOSE = """EXISTS (
    SELECT 1 FROM latest WHERE (match, field) = (e.match, 'purpose') AND value NOT NULL
)"""
_ACTS = f"""
    SELECT acts, count(*) FROM (
        SELECT (
            SELECT json_group_array(json(act)) FROM (
                SELECT json_array(
                    field, iif(owner = '', actor, owner), {ROUND_KEY},
                    guidelines, substr(at, 1, 10), value IS NULL, {_IS_IMPORTED},
                    json_extract(value, '$.bulk'), json_extract(value, '$.suggested'),
                    {_HAS_PURPOSE} AND NOT EXISTS (SELECT 1 FROM weighed WHERE label = e.stamp)
                ) AS act FROM entries AS e INDEXED BY entries_by_place
                WHERE match = item.atom AND field IN ('label', 'verdict') AND undoes IS NULL
                AND NOT EXISTS (
                    SELECT 1 FROM entries
                    WHERE (match, field, owner, undoes) = (e.match, e.field, e.owner, e.stamp)
                ) ORDER BY stamp
            )
        ) AS acts FROM json_each(:ids) AS item LIMIT -1  -- or it is run twice
    ) GROUP BY acts
"""
_MATCHES = f"""
    SELECT finder, EXISTS (SELECT 1 FROM counted_matches WHERE match = matches.id),
        post IN (SELECT id FROM posts INDEXED BY deleted_posts WHERE deleted), count(*)
    FROM {MATCHES_IN_PAGE} GROUP BY 1, 2, 3
"""
_SKIPPED = f"""
    SELECT count(DISTINCT match) FROM {LATEST_IN_PAGE} AND field = 'skipped' AND value NOT NULL
    AND NOT EXISTS (
        SELECT 1 FROM latest AS l
        WHERE l.match = latest.match AND l.field IN ('label', 'verdict') AND l.value NOT NULL
    ) AND (SELECT :deleted OR NOT deleted FROM matches JOIN posts ON posts.id = post
        WHERE matches.id = match)
"""
_POSTS = """
    SELECT json_group_array(json_array(coalesce(family, posts.id), subreddit, day)) FROM (
        SELECT posts.id, family, subreddit, date(created_utc, 'unixepoch') AS day
        FROM json_each(:ids) AS item {}
    ) AS posts
"""
_OF_MATCHES = (
    "CROSS JOIN matches ON matches.id = item.atom CROSS JOIN posts ON posts.id = matches.post"
)
_CHAIN_WORK = f"""
    SELECT document, actor, owner = '', min(substr(at, 1, 10)), max(substr(at, 1, 10))
    FROM chain_entries WHERE document IN {GIVEN} AND origin != 'import' GROUP BY 1, 2, 3
"""


class Act(NamedTuple):
    """A label or a verdict that was given and not undone."""

    field: str
    name: str
    round: str
    """In folded case."""
    guidelines: str
    day: str
    """In UTC, by the clock of the computer that it was given on."""
    cleared: bool
    imported: bool
    bulk: bool
    suggested: bool
    is_test: bool
    """Whether it is the known answer of a practice item or a check, or an answer to one."""


class Found(NamedTuple):
    """A kind of match."""

    finder: str
    is_mined_here: bool
    """False if it came by an import, in a pack, or from a version that kept no record."""
    deleted: bool


class Posts(NamedTuple):
    """The posts that some items are in. One with several versions counts once."""

    size: int
    most_items: int
    """In any one of them."""
    subreddits: list[tuple[str | None, int]]
    """With their numbers of items."""
    days: list[str]
    """The first and the last, or none if no post has a date."""
    undated: int


class ChainWork(NamedTuple):
    """What one person did on one document, other than by an import."""

    document: str
    name: str
    is_adjudication: bool
    first_day: str
    last_day: str


def acts_by_match(
    database: Database, match_ids: Sequence[str], first_round: str
) -> Iterator[tuple[list[Act], int]]:
    """Each sequence of acts that these matches have, and how many have it. One may come twice."""
    for page in in_pages(match_ids, _PAGE):
        for acts, size in database.rows(_ACTS, given(page, first=first_round.casefold())):
            yield list(map(Act._make, json.loads(acts))), size


def count_matches(database: Database, task: str) -> Counter[Found]:
    """How many matches of each kind a task has."""
    counts = Counter[Found]()
    for *kind, size in database.paged(_MATCHES, {"task": task}):
        counts[Found(*kind)] += size
    return counts


def count_skipped(database: Database, task: str, *, with_deleted: bool) -> int:
    """How many of a task's matches someone has skipped, and nobody has labelled."""
    pages = database.paged(_SKIPPED, {"task": task, "deleted": with_deleted})
    return sum(size for (size,) in pages)


def posts_of(database: Database, ids: Sequence[str], *, are_posts: bool = False) -> Posts:
    """Describe the posts of the matches with these ids, or the posts with them."""
    scratch = Scratch()
    scratch.rows("CREATE TABLE items (post, subreddit COLLATE NOCASE, day)")
    sql = _POSTS.format("CROSS JOIN posts ON posts.id = item.atom" if are_posts else _OF_MATCHES)
    columns = ", ".join(f"json_extract(value, '$[{at}]')" for at in range(3))
    for page in in_pages(ids, _PAGE):
        rows = database.value(sql, given(page))
        scratch.rows(f"INSERT INTO items SELECT {columns} FROM json_each(?)", rows)
    ((size, most, undated, *days),) = scratch.rows(
        "SELECT count(*), coalesce(max(items), 0), count(*) - count(day), min(day), max(day) "
        "FROM (SELECT count(*) AS items, min(day) AS day FROM items GROUP BY post)"
    )
    sql = "SELECT min(subreddit COLLATE BINARY), count(*) FROM items GROUP BY subreddit"
    return Posts(size, most, scratch.rows(sql), list(filter(None, days)), undated)


def chain_work(database: Database, document_ids: Sequence[str]) -> list[ChainWork]:
    """Who worked on the chains of these documents, and when."""
    return list(map(ChainWork._make, database.rows(_CHAIN_WORK, given(document_ids))))
