"""Keeps what mining has read and found, from which rates are worked out."""

import json
from collections.abc import Iterable

from pronoun_studio.domain.counts import CountedPost, Total
from pronoun_studio.domain.ids import content_id
from pronoun_studio.store.database import GIVEN, Tables, given
from pronoun_studio.store.merge import rules

_ADD_MATCH = """
    INSERT INTO counted_matches VALUES (?, ?, ?) ON CONFLICT (match)
    DO UPDATE SET finder = ?2, weight = ?3 WHERE weight != 1
"""


class Counts(Tables):
    """Adds to the counts. Whatever is added again still counts once."""

    def add_search(self, task: str, finders: Iterable[str]) -> int:
        """The id of the search for a task's matches with these finders."""
        listed = json.dumps(sorted(finders), ensure_ascii=False)
        self._database.run(rules.SEARCHES.upsert, [search := search_id(task, listed), task, listed])
        return search

    def add_posts(self, search: int, posts: Iterable[CountedPost]) -> None:
        """Note posts that a search has read. Under an id that is no search's, they only wait."""
        self._database.run_many(rules.COUNTED_POSTS.upsert, ((search, *p) for p in sorted(posts)))

    def move_posts(self, waiting: int, search: int) -> None:
        """Give a search the posts that waited under another id."""
        sql = "SELECT ?, post, subreddit, month, words, weight FROM counted_posts WHERE search = ?"
        rows = self._database.stream(sql, [search, waiting])
        self._database.run_many(rules.COUNTED_POSTS.upsert, rows)
        self._database.run("DELETE FROM counted_posts WHERE search = ?", [waiting])

    def add_matches(self, finds: Iterable[tuple[str, str, float]]) -> None:
        """Note the id, the finder and the weight of matches that were found in those posts."""
        self._database.run_many(_ADD_MATCH, finds)

    def sampled_matches(self) -> frozenset[str]:
        """The ids of the matches that stand for other finds too."""
        sql = "SELECT match FROM counted_matches WHERE weight > 1"
        return frozenset(self._database.column(sql))

    def supersede(self, match_ids: Iterable[str]) -> None:
        """Take an earlier sample's matches out of the rates: a new one stands for their finds."""
        sql = f"UPDATE counted_matches SET weight = 0 WHERE weight > 1 AND match IN {GIVEN}"
        self._database.run(sql, given(match_ids))

    def total(self, search: int) -> Total:
        """All that a search has read, in any run."""
        posts, words, heaviest = self._database.row(
            "SELECT total(weight), total(words * weight), max(weight) FROM counted_posts "
            "WHERE search = ?",
            [search],
        )
        return Total(int(posts), int(words), (heaviest or 1) > 1)


def search_id(*parts: str) -> int:
    """A short hash, since every counted post repeats it."""
    return int(content_id(*parts)[:7], 16)
