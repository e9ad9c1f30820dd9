"""Draws the sample of a task's matches that is queued."""

import json
from collections.abc import Mapping

from pronoun_studio.domain.assignment import Plan
from pronoun_studio.domain.settings import Sample
from pronoun_studio.store.database import Database
from pronoun_studio.store.history import MATCHES_IN_PAGE
from pronoun_studio.store.results import Scratch

_FAMILY = "(SELECT coalesce(family, id) FROM posts WHERE id = post)"
_ADD = """
    INSERT INTO turns SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'),
        json_extract(value, '$[2]') FROM json_each(?)
"""
_CAPPED = """(
    SELECT turn, type, post FROM (
        SELECT *, row_number() OVER (PARTITION BY {} ORDER BY turn) AS nth FROM {}
    ) WHERE nth <= {:d}
)"""
MOST = 2**62
"""More than any turn, and than any number of matches."""


class DrawnSample:
    """The matches whose turns come first, within the caps. That on a post applies first."""

    def __init__(self, database: Database, task: str, plan: Plan, sample: Sample) -> None:
        self._scratch = scratch = Scratch()
        scratch.rows("CREATE TABLE turns (turn, type, post)")
        post = _FAMILY if sample.cap_per_post else "0"
        for page in database.pages():
            rows = database.rows(
                f"SELECT id, type, {post} FROM {MATCHES_IN_PAGE}", {"task": task} | page
            )
            turns = plan.turns([row[0] for row in rows])
            scratch.rows(_ADD, json.dumps([(turns[match_id], *rest) for match_id, *rest in rows]))
        source = "turns"
        for column, cap in (("post", sample.cap_per_post), ("type", sample.cap_per_type)):
            source = _CAPPED.format(column, source, min(cap, MOST)) if cap else source
        scratch.rows("CREATE TABLE taken (turn INTEGER PRIMARY KEY)")
        sql = f"INSERT OR IGNORE INTO taken SELECT turn FROM {source} ORDER BY turn LIMIT ?"
        scratch.rows(sql, min(sample.size or MOST, MOST))
        scratch.rows("DROP TABLE turns")

    def among(self, turns: Mapping[str, int]) -> set[str]:
        """Those of the matches, given with their turns, that are in the sample."""
        sql = "SELECT key FROM json_each(?) WHERE value IN taken"
        return {match_id for (match_id,) in self._scratch.rows(sql, json.dumps(turns))}
