"""Counts how the matches, and the work on them, change within one transaction.

The earlier state is kept in temporary tables. Each is sorted by its key and compared in that order,
so the time grows in proportion to the project.
"""

from typing import NamedTuple

from pronoun_studio.store.database import Database

_IS_LIVE = "match NOT IN (SELECT id FROM main.matches WHERE withdrawn)"
_SNAPSHOT = (
    "CREATE TEMP TABLE old_posts (id TEXT PRIMARY KEY) WITHOUT ROWID",
    "INSERT INTO old_posts SELECT id FROM posts ORDER BY id",
    "CREATE TEMP TABLE old_matches (match TEXT PRIMARY KEY) WITHOUT ROWID",
    "INSERT INTO old_matches SELECT id FROM matches WHERE NOT withdrawn ORDER BY +id",
    "CREATE TEMP TABLE old_fields (match TEXT, field TEXT, owner TEXT, value TEXT, "
    "PRIMARY KEY (match, field, owner, value)) WITHOUT ROWID",
    "INSERT INTO old_fields SELECT match, field, owner, value FROM latest "
    f"WHERE value NOT NULL AND {_IS_LIVE}",
)
# Neither a post's further version nor work that moved from a double is news.
_FOLLOW_DOUBLES = """
    UPDATE OR REPLACE {0} SET match = (SELECT same_as FROM matches WHERE id = match)
    WHERE match IN (SELECT id FROM matches WHERE same_as NOT NULL)
"""
_LACKS = """
    SELECT match, field, owner FROM {0} AS this WHERE value NOT NULL AND NOT EXISTS (
        SELECT 1 FROM {1} WHERE (match, field, owner, value)
            = (this.match, this.field, this.owner, this.value)
    )
"""
_WORK = f"""
    SELECT owner, field, count(*) FROM (
        SELECT * FROM (
            {_LACKS.format("old_fields", "latest")}
            UNION ALL {_LACKS.format("latest", "old_fields")}
        ) GROUP BY match, field, owner
    ) WHERE {_IS_LIVE} AND match IN (SELECT id FROM matches) GROUP BY owner, field
"""
_NEW_MATCHES = f"""
    SELECT count(*) FROM (SELECT id AS match FROM matches ORDER BY id LIMIT -1)
    WHERE match NOT IN old_matches AND {_IS_LIVE}
"""
_NEW_POSTS = """
    SELECT count(*) FROM posts
    WHERE rowid IN (SELECT rowid FROM posts WHERE id NOT IN old_posts AND id > '')
    AND (family IS NULL OR (family = id AND NOT EXISTS (
        SELECT 1 FROM posts AS version WHERE family = posts.id AND id IN old_posts
    )))
"""
_WITHDRAWN = "SELECT count(*) FROM matches WHERE withdrawn AND +id IN old_matches"
_REMOVED_POSTS = "SELECT count(*) FROM old_posts WHERE id NOT IN (SELECT id FROM posts)"


class Changes(NamedTuple):
    """How many things of each kind are new, different or gone."""

    work: list[tuple[str, str, int]]
    """An owner, a field, and on how many matches it differs."""
    matches: int
    posts: int
    withdrawn_matches: int
    removed_posts: int
    any_rows: bool
    """Whether any row at all was written."""


class Diff:
    """A snapshot of a project. Make it inside the transaction, whose failure then drops it too."""

    def __init__(self, database: Database) -> None:
        self._database = database
        for sql in _SNAPSHOT:
            database.run(sql)
        self._rows_written = database.value("SELECT total_changes()")

    def finish(self) -> Changes:
        """Count the changes since the snapshot, and drop it."""
        database = self._database
        any_rows = database.value("SELECT total_changes()") > self._rows_written
        for table in ("old_matches", "old_fields"):
            database.run(_FOLLOW_DOUBLES.format(table))
        changes = Changes(
            database.rows(_WORK),
            matches=database.value(_NEW_MATCHES),
            posts=database.value(_NEW_POSTS),
            withdrawn_matches=database.value(_WITHDRAWN),
            removed_posts=database.value(_REMOVED_POSTS),
            any_rows=any_rows,
        )
        for table in ("old_posts", "old_matches", "old_fields"):
            database.run(f"DROP TABLE temp.{table}")
        return changes
