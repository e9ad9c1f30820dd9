"""Posts and matches."""

import json
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any

from pronoun_studio.domain.records import Match, Post, Span, token_type
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.database import Database
from pronoun_studio.store.results import IdList, IdTable
from pronoun_studio.store.serialization import post_in

_PAGE = 500
_SCANS = {
    "matches": "matches NOT INDEXED",
    "posts": "posts NOT INDEXED CROSS JOIN matches INDEXED BY matches_by_post ON post = posts.id",
}
# LIKE is far quicker than a call to Python, and in ASCII text it misses nothing.
_SEARCH = """
    (text LIKE :hint OR length(text) < length(CAST(text AS BLOB)))
    AND instr(casefold(text), :search)
"""


@dataclass(frozen=True, slots=True)
class Filter:
    """Which matches to list. None and "" put no limit."""

    task: str | None = None
    type: str | None = None
    subreddit: str | None = None
    finder: str | None = None
    search: str = ""
    """Text that the post contains, in any letter case."""


@dataclass(frozen=True)
class Listing:
    """Some matches, in the order that they were mined."""

    _table: IdTable
    types: list[str]
    """The token types that occur among them."""

    @property
    def ids(self) -> IdList:
        """All their ids."""
        return self._table.ids

    def of_types(self, types: Container[str]) -> IdList:
        """The ids of those that have one of these token types."""
        return self._table.listed({code for code, name in enumerate(self.types) if name in types})

    def type_counts(self) -> list[tuple[str, int]]:
        """Each token type with its number of matches, the most frequent first."""
        counts = ((self.types[code], count) for code, count in self._table.counts.items())
        return sorted(counts, key=lambda pair: (-pair[1], pair[0]))


class Corpus:
    """Stores the posts and their matches, and searches them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def next_position(self) -> int:
        """The position that lists a match after all others."""
        return int(self._database.value("SELECT max(position) FROM matches") or 0) + 1

    def add(self, matches: Sequence[Match], positions: Mapping[str, int] | None = None) -> int:
        """Store the matches that are new, with their posts, and return how many those were.

        Posts that were removed at their authors' request stay out. By default, the matches are
        listed after all others. `positions` gives their places by id, and a match keeps its lowest.
        `Project.add_matches` also joins the posts with their other versions.
        """
        with self._database.transaction():
            matches = self.admissible(matches)
            posts = dict.fromkeys(match.post for match in matches)
            places = positions or dict(zip((m.id for m in matches), count(self.next_position())))
            self._database.run_many(
                """
                INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL) ON CONFLICT (id)
                DO UPDATE SET subreddit = coalesce(subreddit, ?3),
                    created_utc = coalesce(created_utc, ?4), deleted = max(deleted, ?6),
                    kind = max(kind, ?7), reddit_id = coalesce(reddit_id, ?8)
                """,
                (
                    (
                        *(p.id, p.source_id, p.subreddit, p.created_utc, p.text),
                        *(p.deleted, p.kind, p.reddit_id),
                    )
                    for p in posts
                ),
            )
            # A match that someone added, or fixed onto this span, is not mined a second time.
            added = self._database.run_many(
                """
                INSERT INTO matches (id, position, post, task, finder, start, end, type)
                SELECT :id, :position, :post, :task, :finder, :start, :end, :type
                WHERE NOT EXISTS (
                    SELECT 1 FROM matches INDEXED BY matches_by_post WHERE post = :post
                    AND start = :start AND end = :end AND task = :task AND NOT withdrawn
                )
                ON CONFLICT (id) DO UPDATE SET withdrawn = 0, finder = :finder
                WHERE withdrawn AND same_as IS NULL
                """,
                (
                    {"id": m.id, "post": m.post.id, "task": m.task, "finder": m.finder}
                    | {"start": m.span.start, "end": m.span.end, "type": m.type}
                    | {"position": places[m.id]}
                    for m in matches
                ),
            )
            if positions and added < len(matches):
                self._database.run_many(
                    "UPDATE matches SET position = ?2 WHERE id = ?1 AND position > ?2",
                    positions.items(),
                )
            return added

    def admissible(self, matches: Sequence[Match]) -> Sequence[Match]:
        """Those of the matches whose posts have not been removed."""
        from pronoun_studio.store.removal import Markers  # kept off the launch path

        markers = Markers(self._database)
        if not markers.exist():
            return matches
        removed = set(filter(markers.covers, {match.post for match in matches}))
        removed.update(match.post for match in matches if markers.has_any([match.id]))
        return [match for match in matches if match.post not in removed]

    def match(self, match_id: str) -> Match:
        """The match with this id, or for a double the match that stands for it."""
        head = self._database.value("SELECT same_as FROM matches WHERE id = ?", [match_id])
        for match in self.matches([head or match_id]):
            return match
        raise InputError(f"The project has no match “{match_id}”. `matches` lists their ids.")

    def matches(self, ids: Sequence[str], *, doubles: bool = False) -> Iterator[Match]:
        """The matches with these ids, in that order. Withdrawn ones count only as `doubles`.

        They are read a page at a time, so a slow consumer neither fills memory nor holds a lock.
        """
        for start in range(0, len(ids), _PAGE):
            page = list(ids[start : start + _PAGE])
            by_id = self._select(
                "id IN (SELECT value FROM json_each(?)) "
                "AND (NOT withdrawn OR (? AND same_as NOT NULL))",
                [json.dumps(page), doubles],
            )
            yield from (by_id[match_id] for match_id in page if match_id in by_id)

    def in_post(self, post_id: str, task: str) -> list[Match]:
        """A post's matches of one task."""
        where = "post = ? AND +task = ? AND NOT withdrawn ORDER BY +rowid"
        return list(self._select(where, [post_id, task]).values())

    def _select(self, where: str, parameters: Sequence[object]) -> dict[str, Match]:
        """Some matches by id. Each post is read once, however many of them it has."""
        sql = f"SELECT id, task, post, start, end, finder FROM matches WHERE {where}"
        with self._database.transaction(write=False):
            rows = self._database.rows(sql, parameters)
            sql = "SELECT * FROM posts WHERE id IN (SELECT value FROM json_each(?))"
            wanted = json.dumps([row[2] for row in rows])
            posts = {row[0]: post_in(row) for row in self._database.rows(sql, [wanted])}
        return {
            match_id: Match(match_id, task, posts[post], Span(start, end), finder)
            for match_id, task, post, start, end, finder in rows
            if post in posts
        }

    def post(self, post_id: str) -> Post | None:
        """The post with this id, if the project has it."""
        rows = self._database.rows("SELECT * FROM posts WHERE id = ?", [post_id])
        return post_in(rows[0]) if rows else None

    def posts(self, *, deleted_only: bool = False) -> Iterator[Post]:
        """Every version of every post, or with `deleted_only` of those that were deleted later."""
        sql = "SELECT * FROM posts WHERE rowid >= :low AND rowid < :high AND deleted >= :deleted"
        edges = self._database.row_edges("posts")
        return map(post_in, self._database.paged(sql, {"deleted": deleted_only}, edges))

    def listing(self, where: Filter) -> Listing:
        """The matches that pass a filter."""
        codes: defaultdict[str, int] = defaultdict(count().__next__)
        rows = self._scan("type, json_group_object(matches.id, position)", where, "GROUP BY type")
        return Listing(IdTable((codes[name], ids) for name, ids in rows), list(codes))

    def ids(self, where: Filter) -> IdList:
        """The ids of the matches that pass a filter, in the order that they were mined."""
        return self.listing(where).ids

    def types_of(self, ids: Sequence[str]) -> dict[str, str]:
        """The token type of each of these matches."""
        sql = "SELECT id, type FROM matches WHERE id IN (SELECT value FROM json_each(?))"
        return dict(self._database.rows(sql, [json.dumps(ids)]))

    def has_matches(self, task: str) -> bool:
        """Whether the task has any match."""
        sql = "SELECT 1 FROM matches WHERE task = ? AND withdrawn = 0 LIMIT 1"
        return bool(self._database.value(sql, [task]))

    def count_posts(self, task: str, *, with_deleted: bool) -> int:
        """How many posts have a match of the task. One with several versions counts once."""
        is_counted = "1" if with_deleted else "NOT deleted"
        columns = (
            f"count(DISTINCT post) FILTER (WHERE {is_counted} AND family IS NULL), "
            f"json_group_array(family) FILTER (WHERE {is_counted} AND family NOT NULL)"
        )
        pages = list(self._scan(columns, Filter(task=task), by_post=True))
        families = {family for _, listed in pages for family in json.loads(listed)}
        return sum(alone for alone, _ in pages) + len(families)

    def count_deleted_posts(self) -> int:
        """How many posts an input shows as deleted later."""
        sql = "SELECT count(DISTINCT coalesce(family, id)) FROM posts WHERE deleted"
        return int(self._database.value(sql))

    def count(self, where: Filter) -> int:
        """How many matches pass a filter."""
        return sum(size for (size,) in self._scan("count(*)", where))

    def _scan(
        self, aggregates: str, where: Filter, grouping: str = "", *, by_post: bool = False
    ) -> Iterator[Any]:
        """Run an aggregate query on each page of the matches."""
        conditions = {
            "task = :task": where.task,
            "type = :type": where.type,
            "finder = :finder": where.finder,
            "subreddit = :subreddit COLLATE NOCASE": where.subreddit,
            _SEARCH: where.search,
        }
        clause = " AND ".join(["NOT withdrawn", *(sql for sql, on in conditions.items() if on)])
        table = "posts" if by_post or where.subreddit or where.search else "matches"
        search = where.search.casefold()
        folded = {
            "search": search,
            "hint": f"%{search[:100]}%",
            "type": token_type(where.type or ""),
        }
        return self._database.paged(
            f"SELECT {aggregates} FROM {_SCANS[table]} "
            f"WHERE {table}.rowid >= :low AND {table}.rowid < :high AND {clause} {grouping}",
            asdict(where) | folded,
            self._database.row_edges(table),
        )

    def subreddits(self) -> list[str]:
        """The posts' subreddits. Each is one step along the index, however many posts it has."""
        sql = "SELECT min(subreddit COLLATE NOCASE) FROM posts WHERE subreddit > ? COLLATE NOCASE"
        names = [""]
        while name := self._database.value(sql, names[-1:]):
            names.append(name)
        return names[1:]

    def span(self, match_id: str) -> Span:
        """A match's span as it now is."""
        return Span(
            *self._database.rows("SELECT start, end FROM matches WHERE id = ?", [match_id])[0]
        )

    def move(self, match_id: str, span: Span) -> None:
        """Give a match a new span, and the token type that goes with it."""
        text = self._database.value(
            "SELECT text FROM posts WHERE id = (SELECT post FROM matches WHERE id = ?)", [match_id]
        )
        self._database.run(
            "UPDATE matches SET start = ?, end = ?, type = ? WHERE id = ?",
            [*span, token_type(text[span.start : span.end]), match_id],
        )
