"""Counts how the matches, and the work on them, change within one transaction.

The earlier state is kept in temporary tables. Each is sorted by its key and compared in that order,
so the time grows in proportion to the project.
"""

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
_COUNTED = {
    "matches": f"""
        (SELECT id AS match FROM matches ORDER BY id LIMIT -1)
        WHERE match NOT IN old_matches AND {_IS_LIVE}
    """,
    "posts": """
        posts WHERE rowid IN (SELECT rowid FROM posts WHERE id NOT IN old_posts AND id > '')
        AND (family IS NULL OR (family = id AND NOT EXISTS (
            SELECT 1 FROM posts AS version WHERE family = posts.id AND id IN old_posts
        )))
    """,
    "withdrawn_matches": "matches WHERE withdrawn AND +id IN old_matches",
    "removed_posts": "old_posts WHERE id NOT IN (SELECT id FROM posts)",
}


class Diff:
    """A snapshot of a project. Make it inside the transaction, whose failure then drops it too."""

    def __init__(self, database: Database) -> None:
        self._database = database
        for sql in _SNAPSHOT:
            database.run(sql)
        self._rows_written = database.value("SELECT total_changes()")

    def wrote_rows(self) -> bool:
        """Whether any row at all has been written since the snapshot. Ask before `finish`."""
        return bool(self._database.value("SELECT total_changes()") > self._rows_written)

    def finish(self) -> tuple[dict[str, int], list[tuple[str, str, int]]]:
        """Count the changes since the snapshot, and drop it.

        Returns the numbers of new and gone matches and posts, and then for each owner and field
        the number of matches on which it differs.
        """
        database = self._database
        for table in ("old_matches", "old_fields"):
            database.run(_FOLLOW_DOUBLES.format(table))
        counts = {key: database.value(f"SELECT count(*) FROM {_COUNTED[key]}") for key in _COUNTED}
        work = database.rows(_WORK)
        for table in ("old_posts", "old_matches", "old_fields"):
            database.run(f"DROP TABLE temp.{table}")
        return counts, work
