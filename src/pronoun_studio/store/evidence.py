"""The reads behind rates, collocates and declarations. Each goes a page at a time."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from pronoun_studio.domain.records import FLAIR, SUBMISSION, THREAD_ROW
from pronoun_studio.metrics.rates import WordsRead
from pronoun_studio.runtime.progress import stop_if
from pronoun_studio.store.database import GIVEN, Tables
from pronoun_studio.store.versions import BARE_ID

_POSTS_AT_ONCE = 20_000
_MONTH = "coalesce(strftime('%Y-%m', created_utc, 'unixepoch'), '')"
_OF_POST = {
    "subreddit": "coalesce(subreddit, '')",
    "month": _MONTH,
    "year": f"substr({_MONTH}, 1, 4)",
}
# A stranger's file may hold anything in place of a month or a weight.
_OF_COUNTED = {
    "subreddit": "CAST(subreddit AS TEXT)",
    "month": "iif(month GLOB '[0-9][0-9][0-9][0-9]-[01][0-9]', month, '')",
    "year": "iif(month GLOB '[0-9][0-9][0-9][0-9]-*', substr(month, 1, 4), '')",
}
_WEIGHT = "iif(weight BETWEEN 0 AND 1e12, weight, 0)"
_KNOWN_THREAD = f"""coalesce(
    substr(thread_id, instr(thread_id, '_') + 1),
    iif(kind IN ('{SUBMISSION}', '{THREAD_ROW}'), nullif({BARE_ID}, ''), NULL)
)"""
THREAD = f"""coalesce(
    (SELECT max({_KNOWN_THREAD}) FROM posts AS version WHERE version.family = posts.family),
    {_KNOWN_THREAD}, family, posts.id
)"""
"""A post's thread, which any of its versions may tell. Failing that, the versions stand for one."""
_IN_SUBREDDIT = "(:subreddit IS NULL OR subreddit = :subreddit COLLATE NOCASE)"
_OF_TASK = """
    posts NOT INDEXED CROSS JOIN matches INDEXED BY matches_by_post ON post = posts.id {}
    WHERE posts.rowid >= :low AND posts.rowid < :high AND matches.task = :task
    AND NOT withdrawn
"""
_COUNTED = "counted_matches AS counted ON match = matches.id"
_BY_DRAW = "LEFT JOIN searches ON searches.id = search"
_FINDS = f"""
    SELECT matches.id, type, iif({_IN_SUBREDDIT}, {{}}, NULL), {THREAD}, {_KNOWN_THREAD} NOT NULL,
        kind = '{FLAIR}', counted.finder, sampled, {_WEIGHT}
    FROM {_OF_TASK.format(f"LEFT JOIN {_COUNTED} {_BY_DRAW}")}
"""
_FINDS_OF_DOUBLES = f"""
    SELECT same_as, counted.finder, sampled, {_WEIGHT} FROM matches INDEXED BY doubles
    CROSS JOIN {_COUNTED} {_BY_DRAW} WHERE same_as NOT NULL
"""
_TEXTS = f"""
    SELECT text, {THREAD}, json_group_array(json_array(matches.id, start, end))
    FROM {_OF_TASK.format("")} AND (:flair OR kind != '{FLAIR}') GROUP BY posts.rowid
"""
_BY_POST = f"""
    SELECT posts.rowid, matches.id, position, start, type
    FROM {_OF_TASK.format("")} ORDER BY posts.rowid, start
"""
_PAGE_END = f"""
    SELECT min((
        SELECT post FROM counted_posts WHERE search = value AND post >= :low
        ORDER BY post LIMIT 1 OFFSET {_POSTS_AT_ONCE}
    )) FROM json_each(:ids)
"""
# In SQLite, the columns beside min() come from the row that has the minimum.
_WORDS = f"""
    SELECT {{group}}, total(1.0 * words * weight),
        total(1.0 * words * words * weight * (weight - 1)), total(1.0 * words * (weight - 1)),
        count(*)
    FROM (
        SELECT subreddit, month, words, {{weight}} AS weight FROM counted_posts
        WHERE search IN {GIVEN} AND post BETWEEN :low AND :high {{once}}
    ) WHERE {_IN_SUBREDDIT} AND weight BETWEEN 1 AND 1e12 AND words BETWEEN 0 AND 1e12 GROUP BY 1
"""


class Find(NamedTuple):
    """A match as rates count it."""

    id: str
    type: str
    group: str | None
    """Its subreddit, month or year: "" if unknown, None if outside the subreddit asked for."""
    thread: str
    """Its thread, or else its post."""
    has_thread: bool
    is_flair: bool
    finders: tuple[str, ...]
    """Those that found it or a double of it. None did, if mining has not counted it."""
    is_sure: bool
    """Whether a search that keeps every find has found it."""
    weight: float
    """How many finds it stands for in the samples that drew it, added up."""


class Placed(NamedTuple):
    """A match, by its place in the project and in its post."""

    id: str
    position: int
    start: int
    type: str


class Evidence(Tables):
    """Reads a task's matches beside what mining has counted."""

    def searches(self, task: str) -> dict[int, set[str]]:
        """The finders of each of a task's searches."""
        sql = """
            SELECT searches.id, value FROM searches, json_each(finders)
            WHERE task = ? AND json_each.type = 'text'
        """
        finders = defaultdict[int, set[str]](set)
        for search, finder in self._database.rows(sql, [task]):
            finders[search].add(finder)
        return finders

    def draws(self) -> set[int]:
        """The searches that kept only a sample of their finds."""
        return set(self._database.column("SELECT id FROM searches WHERE sampled"))

    def finds(self, task: str, by: str, subreddit: str | None) -> Iterator[Find]:
        """A task's matches, grouped `by` subreddit, month or year."""
        of_doubles = defaultdict[str, list[Any]](list)
        for head, *counted in self._database.rows(_FINDS_OF_DOUBLES):
            of_doubles[head].append(counted)
        parameters = {"task": task, "subreddit": subreddit}
        rows = self._database.paged(_FINDS.format(_OF_POST[by]), parameters, "posts")
        for facts, alike in groupby(rows, lambda row: row[:6]):
            counts = [row[6:] for row in alike if row[6]] + of_doubles.get(facts[0], [])
            finders = tuple({finder for finder, *_ in counts})
            is_sure = any(not sampled for _, sampled, _ in counts)
            weight = sum(weight for _, sampled, weight in counts if sampled)
            yield Find._make((*facts, finders, is_sure, weight))

    def words(
        self, searches: Collection[int], by: str, subreddit: str | None, *, once: bool
    ) -> Iterator[WordsRead]:
        """The words that the searches read, in pieces. With `once`, no post counts twice."""
        weight, grouping = ("min(weight)", "GROUP BY post") if once else ("weight", "")
        sql = _WORDS.format(group=_OF_COUNTED[by], weight=weight, once=grouping)
        parameters = {"ids": json.dumps(list(searches)), "subreddit": subreddit}
        low = -(2**63) if searches else None
        while low is not None:
            stop_if(self._database.cancelled)
            end = self._database.value(_PAGE_END, parameters | {"low": low})
            page = {"low": low, "high": 2**63 - 1 if end is None else end - 1}
            yield from map(WordsRead._make, self._database.rows(sql, parameters | page))
            low = end

    def texts(self, task: str, *, with_flair: bool) -> Iterator[tuple[str, str, list[Any]]]:
        """Each post with matches of the task: its text, its thread, and their (id, start, end)."""
        rows = self._database.paged(_TEXTS, {"task": task, "flair": with_flair}, "posts")
        return ((text, thread, json.loads(spans)) for text, thread, spans in rows)

    def matches_by_post(self, task: str) -> Iterator[list[Placed]]:
        """For each post, its matches of a task in reading order."""
        rows = self._database.paged(_BY_POST, {"task": task}, "posts")
        return ([Placed(*row[1:]) for row in post] for _, post in groupby(rows, itemgetter(0)))
