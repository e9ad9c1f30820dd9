"""Counts how the matches and the work on them change within one transaction.

The earlier state is kept in SQLite's temporary tables, which spill to a file that has no name.
"""

from typing import NamedTuple

from pronoun_studio.store.database import Database

_MATCHES = "SELECT id, post, withdrawn FROM matches"
_LIVE = "SELECT id FROM {} WHERE NOT withdrawn"
_FIELDS = """
    SELECT match, field, owner, value FROM latest
    WHERE value NOT NULL AND match NOT IN (SELECT id FROM matches WHERE withdrawn)
"""
_WORK = f"""
    SELECT owner, field, count(*) FROM (
        SELECT match, field, owner FROM (SELECT * FROM old_fields EXCEPT {_FIELDS})
        UNION SELECT match, field, owner FROM ({_FIELDS} EXCEPT SELECT * FROM old_fields)
    ) JOIN matches ON id = match WHERE NOT withdrawn GROUP BY owner, field
"""
# Neither a post's further version nor work that moved from a double is news.
_FOLLOW_DOUBLES = [
    f"UPDATE {table} SET {column} = same_as FROM matches AS m "
    f"WHERE m.id = {table}.{column} AND same_as NOT NULL"
    for table, column in (("old_matches", "id"), ("old_fields", "match"))
]
_POSTS = "SELECT coalesce(family, post) FROM {} JOIN posts ON posts.id = post"


class Changed(NamedTuple):
    work: list[tuple[str, str, int]]
    """An owner, a field, and on how many matches it differs."""
    matches: int
    posts: int
    withdrawn_matches: int
    removed_posts: int


class Tidemark:
    """Make it inside the transaction, whose failure then takes the tables away too."""

    def __init__(self, database: Database) -> None:
        self._database = database
        database.run(f"CREATE TEMP TABLE old_matches AS {_MATCHES}")
        database.run(f"CREATE TEMP TABLE old_fields AS {_FIELDS}")

    def changed(self) -> Changed:
        """It can be asked once."""
        for sql in _FOLLOW_DOUBLES:
            self._database.run(sql)
        old, new = _LIVE.format("old_matches"), _LIVE.format("matches")
        found = Changed(
            self._database.rows(_WORK),
            matches=self._surplus(new, old),
            posts=self._surplus(_POSTS.format("matches"), _POSTS.format("old_matches")),
            withdrawn_matches=self._surplus(f"{old} AND post IN (SELECT post FROM matches)", new),
            removed_posts=self._surplus("SELECT post FROM old_matches", "SELECT post FROM matches"),
        )
        for table in ("old_matches", "old_fields"):
            self._database.run(f"DROP TABLE temp.{table}")
        return found

    def _surplus(self, these: str, those: str) -> int:
        return int(self._database.value(f"SELECT count(*) FROM ({these} EXCEPT {those})"))
