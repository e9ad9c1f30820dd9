"""Keeps what mining has read and found, from which rates are worked out."""

import json
from collections.abc import Iterable, Sequence

from pronoun_studio.domain.counts import CountedPost
from pronoun_studio.domain.ids import content_id
from pronoun_studio.store.database import Tables
from pronoun_studio.store.merge import rules


class Counts(Tables):
    """Adds to the counts. Whatever is added again still counts once."""

    def add_posts(self, task: str, finders: Iterable[str], posts: Iterable[CountedPost]) -> None:
        """Note posts that were searched for a task's matches with these finders."""
        listed = json.dumps(sorted(finders), ensure_ascii=False)
        search = int(content_id(task, listed)[:7], 16)
        self._database.run(rules.SEARCHES.upsert, [search, task, listed])
        self._database.run_many(rules.COUNTED_POSTS.upsert, ((search, *p) for p in sorted(posts)))

    def add_matches(self, finds: Sequence[tuple[str, str, float]]) -> None:
        """Note the id, the finder and the weight of matches that were found in those posts."""
        self._database.run_many(rules.COUNTED_MATCHES.upsert, finds)
