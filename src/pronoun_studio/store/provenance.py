"""Who gave each label, and in which round."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from pronoun_studio.store.database import Database
from pronoun_studio.store.history import MATCHES_IN_PAGE
from pronoun_studio.store.independence import ROUND_KEY
from pronoun_studio.store.results import IdMap, IdTable

# In SQLite, the columns beside max() come from the row that has the maximum.
_BY_MATCH = f"""
    SELECT given, json_group_object(id, position) FROM (
        SELECT id, position, (
            SELECT json_group_array(json_array(owner, name, value)) FROM (
                SELECT owner, {ROUND_KEY} AS name, value, max(stamp)
                FROM entries AS e INDEXED BY entries_by_place
                WHERE match = id AND field IN ('label', 'verdict')
                AND undoes IS NULL AND NOT EXISTS (
                    SELECT 1 FROM entries
                    WHERE (match, field, owner, undoes) = (e.match, e.field, e.owner, e.stamp)
                ) GROUP BY owner, name HAVING value NOT NULL ORDER BY max(stamp)
            )
        ) AS given FROM {MATCHES_IN_PAGE} LIMIT -1  -- or it is run twice
    ) WHERE given != '[]' GROUP BY given
"""


class Given(NamedTuple):
    """The last label that an annotator gave a match in one round. A verdict has no owner."""

    owner: str
    round: str
    """In folded case."""
    value: str


def given_by_round(database: Database, task: str, first_round: str) -> IdMap[tuple[Given, ...]]:
    """What was given to each of a task's matches and not undone, the oldest first."""
    codes = defaultdict[str, int](count().__next__)

    def groups() -> Iterator[tuple[int, str]]:
        parameters = {"task": task, "first": first_round.casefold()}
        return ((codes[given], ids) for given, ids in database.paged(_BY_MATCH, parameters))

    table = IdTable(groups())
    return IdMap(table, {n: tuple(map(Given._make, json.loads(each))) for each, n in codes.items()})


def contributors(database: Database) -> list[str]:
    """Everyone who has work in the history: labels, verdicts or chains."""
    return database.column(
        "SELECT actor FROM entries WHERE actor = owner OR actor != 'import' "
        "UNION SELECT actor FROM chain_entries WHERE actor != ''"
    )


def secrets_of(database: Database) -> dict[str, str]:
    """For each annotator and adjudicator, a random value that stays theirs and that no export has.

    An annotator has their own. The others' comes from the project's, or from its first entry.
    """
    secret = database.value(
        "SELECT coalesce((SELECT value FROM documents WHERE name = 'identity'), "
        "(SELECT min(stamp) FROM entries), (SELECT id FROM chain_entries ORDER BY at, id))"
    )
    own = dict(database.rows("SELECT name, identity FROM annotators"))
    return {name: f"{secret} {name.casefold()}" for name in contributors(database)} | own
