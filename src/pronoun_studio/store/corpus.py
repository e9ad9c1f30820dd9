"""Posts and matches."""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, count, islice
from operator import attrgetter
from typing import Any

from pronoun_studio.domain.records import Match, Post, Span, token_type
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.database import GIVEN, Parameters, Tables, given
from pronoun_studio.store.merge import rules
from pronoun_studio.store.removal import Markers
from pronoun_studio.store.results import IdList, IdTable
from pronoun_studio.store.serialization import post_in

_PAGE = 500
_POST_ROW = attrgetter(*rules.POSTS.columns.split(", "))
_ADD_POST = """
    INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?) ON CONFLICT (id)
    DO UPDATE SET subreddit = coalesce(subreddit, ?3), created_utc = coalesce(created_utc, ?4),
        deleted = max(deleted, ?6), kind = max(kind, ?7), reddit_id = coalesce(reddit_id, ?8),
        thread_id = coalesce(max(thread_id, ?9), thread_id, ?9),
        parent_id = coalesce(max(parent_id, ?10), parent_id, ?10),
        permalink = coalesce(permalink, ?11), breaks = coalesce(breaks, ?12)
"""
# A match that someone added, or fixed onto this span, is not mined a second time.
_ADD_MATCH = """
    INSERT INTO matches (id, position, post, task, finder, start, end, type)
    SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 WHERE NOT EXISTS (
        SELECT 1 FROM matches INDEXED BY matches_by_post
        WHERE post = ?3 AND task = ?4 AND start = ?6 AND end = ?7 AND NOT withdrawn
    ) ON CONFLICT (id) DO UPDATE SET withdrawn = 0, finder = ?5 WHERE withdrawn AND same_as IS NULL
"""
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

    def first(self, most: int | None, key: Callable[[str], Any] | None = None) -> "Listing":
        """The first so many, or all, by a `key` of their ids if one is given."""
        ordered = sorted(self._table, key=lambda row: key(row[0])) if key else self._table
        return Listing(IdTable.of(islice(ordered, most)), self.types)


class Corpus(Tables):
    """Stores the posts and their matches, and searches them."""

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
            new = self.admissible(matches)
            place = positions or dict(zip((m.id for m in new), count(self.next_position())))
            posts = Markers(self._database).without_removed_titles(
                dict.fromkeys(m.post for m in new)
            )
            self._database.run_many(_ADD_POST, map(_POST_ROW, posts))
            rows = ((m.id, place[m.id], m.post.id, m.task, m.finder, *m.span, m.type) for m in new)
            added = self._database.run_many(_ADD_MATCH, rows)
            if positions and added < len(new):
                sql = "UPDATE matches SET position = ?2 WHERE id = ?1 AND position > ?2"
                self._database.run_many(sql, positions.items())
            return added

    def admissible(self, matches: Sequence[Match]) -> Sequence[Match]:
        """Those of the matches whose posts have not been removed."""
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
        where = f"id IN {GIVEN} AND (NOT withdrawn OR (:doubles AND same_as NOT NULL))"
        for start in range(0, len(ids), _PAGE):
            page = ids[start : start + _PAGE]
            by_id = self._select(where, given(page, doubles=doubles))
            yield from (by_id[match_id] for match_id in page if match_id in by_id)

    def in_post(self, post_id: str, task: str) -> list[Match]:
        """A post's matches of one task."""
        where = "post = ? AND +task = ? AND NOT withdrawn ORDER BY +rowid"
        return list(self._select(where, [post_id, task]).values())

    def _select(self, where: str, parameters: Parameters) -> dict[str, Match]:
        """Some matches by id. Each post is read once, however many of them it has."""
        sql = f"SELECT id, task, post, start, end, finder FROM matches WHERE {where}"
        with self._database.transaction(write=False):
            rows = self._database.rows(sql, parameters)
            sql, wanted = f"SELECT * FROM posts WHERE id IN {GIVEN}", given(row[2] for row in rows)
            posts = {row[0]: post_in(row) for row in self._database.rows(sql, wanted)}
        return {
            match_id: Match(match_id, task, posts[post], Span(start, end), finder)
            for match_id, task, post, start, end, finder in rows
            if post in posts
        }

    def posts(self, *, deleted_only: bool = False) -> Iterator[Post]:
        """Every version of every post, or with `deleted_only` of those that were deleted later."""
        sql = "SELECT * FROM posts WHERE rowid >= :low AND rowid < :high AND deleted >= :deleted"
        return map(post_in, self._database.paged(sql, {"deleted": deleted_only}, "posts"))

    def listing(self, where: Filter, among: Iterable[Sequence[str]] | None = None) -> Listing:
        """The matches that pass a filter, of all or `among` some pages of ids."""
        codes: defaultdict[str, int] = defaultdict(count().__next__)
        columns = "type, json_group_object(matches.id, position)"
        rows = self._scan(columns, where, "GROUP BY type", among=among)
        return Listing(IdTable((codes[name], ids) for name, ids in rows), list(codes))

    def ids(self, where: Filter) -> IdList:
        """The ids of the matches that pass a filter, in the order that they were mined."""
        return self.listing(where).ids

    def types_of(self, ids: Sequence[str]) -> dict[str, str]:
        """The token type of each of these matches."""
        sql = f"SELECT id, type FROM matches WHERE id IN {GIVEN}"
        return dict(self._database.rows(sql, given(ids)))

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
        self,
        aggregates: str,
        where: Filter,
        grouping: str = "",
        *,
        by_post: bool = False,
        among: Iterable[Sequence[str]] | None = None,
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
        parameters = asdict(where) | {"search": search, "hint": f"%{search[:100]}%"}
        parameters["type"] = token_type(where.type or "")
        if among is not None:
            source = f"{GIVEN} AS wanted CROSS JOIN matches ON matches.id = wanted.value"
            if table == "posts":
                source += " CROSS JOIN posts ON posts.id = post"
            sql = f"SELECT {aggregates} FROM {source} WHERE {clause} {grouping}"
            pages = (self._database.rows(sql, given(sorted(ids), **parameters)) for ids in among)
            return chain.from_iterable(pages)
        page = f"{table}.rowid >= :low AND {table}.rowid < :high"
        sql = f"SELECT {aggregates} FROM {_SCANS[table]} WHERE {page} AND {clause} {grouping}"
        return self._database.paged(sql, parameters, table)

    def subreddits(self) -> list[str]:
        """The posts' subreddits. Each is one step along the index, however many posts it has."""
        sql = "SELECT min(subreddit COLLATE NOCASE) FROM posts WHERE subreddit > ? COLLATE NOCASE"
        names = [""]
        while name := self._database.value(sql, names[-1:]):
            names.append(name)
        return names[1:]

    def move(self, match_id: str, span: Span) -> None:
        """Give a match a new span, and the token type that goes with it."""
        sql = "SELECT text FROM posts WHERE id = (SELECT post FROM matches WHERE id = ?)"
        token = self._database.value(sql, [match_id])[span.start : span.end]
        sql = "UPDATE matches SET start = ?, end = ?, type = ? WHERE id = ?"
        self._database.run(sql, [*span, token_type(token), match_id])
