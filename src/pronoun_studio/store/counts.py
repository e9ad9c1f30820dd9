"""Keeps what mining has read and found, from which rates are worked out."""

import json
from collections.abc import Iterable
from operator import attrgetter

from pronoun_studio.domain.counts import CountedPost, Search, Total
from pronoun_studio.store.database import Tables
from pronoun_studio.store.merge import rules

# As in `posts`, a copy of a text in another subreddit leaves the first where it was.
_ADD_POST = rules.COUNTED_POSTS._replace(
    joined={**(rules.COUNTED_POSTS.joined or {})}
    | {fact: f"iif({fact} = '', excluded.{fact}, {fact})" for fact in ("subreddit", "month")}
).upsert
_TOTAL = """
    SELECT total(weight), total(words * weight), max(weight)
    FROM (SELECT words, min(weight) AS weight FROM counted_posts WHERE search = ? GROUP BY post)
"""


class Counts(Tables):
    """Adds to the counts. Whatever is added again still counts once."""

    def add_search(self, search: Search) -> None:
        """Let what a search has read and found count in rates."""
        row = [search.id, search.task, json.dumps(search.finders), bool(search.draw)]
        self._database.run(rules.SEARCHES.upsert, row)

    def add_posts(self, search: Search, posts: Iterable[CountedPost]) -> None:
        """Note posts that a search has read."""
        key, in_order = search.id, sorted(posts, key=attrgetter("key"))
        rows = ((key, p.key, p.version if search.draw else 0, *p[2:]) for p in in_order)
        self._database.run_many(_ADD_POST, rows)

    def add_matches(self, search: Search, finds: Iterable[tuple[str, str]], weight: float) -> None:
        """Note the id and the finder of matches in those posts. Each stands for `weight` finds."""
        key = search.id
        rows = ((match_id, key, finder, weight) for match_id, finder in finds)
        self._database.run_many(rules.COUNTED_MATCHES.upsert, rows)

    def total(self, search: Search) -> Total:
        """All that a search has read, in any run."""
        posts, words, heaviest = self._database.row(_TOTAL, [search.id])
        return Total(int(posts), int(words), (heaviest or 1) > 1)
