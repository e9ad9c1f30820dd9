"""The steps from each released file format to the next."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from pronoun_studio.domain.identity import reads_as_deleted
from pronoun_studio.domain.names import name_key, tidy_name
from pronoun_studio.store.database import FORMAT, Database
from pronoun_studio.store.history import History
from pronoun_studio.store.independence import Independence
from pronoun_studio.store.renaming import RULING, move_work
from pronoun_studio.store.setup import SEALED_LATE, Setup

_TABLES_OF_2 = (
    "CREATE TABLE tombstones (block TEXT PRIMARY KEY, identities BLOB NOT NULL)",
    "CREATE TABLE searches (id INTEGER PRIMARY KEY, task TEXT NOT NULL, finders TEXT NOT NULL, "
    "sampled INTEGER NOT NULL)",
    "CREATE TABLE counted_posts (search INTEGER NOT NULL, post INTEGER NOT NULL, "
    "version INTEGER NOT NULL, subreddit TEXT NOT NULL, month TEXT NOT NULL, "
    "words INTEGER NOT NULL, weight INTEGER NOT NULL, PRIMARY KEY (search, post, version)) "
    "WITHOUT ROWID",
    "CREATE TABLE counted_matches (match TEXT NOT NULL, search INTEGER NOT NULL, "
    "finder TEXT NOT NULL, weight REAL NOT NULL, PRIMARY KEY (match, search)) WITHOUT ROWID",
    "ALTER TABLE posts ADD COLUMN kind TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE posts ADD COLUMN reddit_id TEXT",
    *(
        f"ALTER TABLE posts ADD COLUMN {column} TEXT"
        for column in ("family", "thread_id", "parent_id", "permalink", "breaks")
    ),
    "CREATE TABLE context (id TEXT NOT NULL, source_id TEXT NOT NULL, subreddit TEXT, "
    "created_utc INTEGER, text TEXT NOT NULL, deleted INTEGER NOT NULL, kind TEXT NOT NULL, "
    "reddit_id TEXT, name TEXT NOT NULL, thread TEXT NOT NULL, title TEXT NOT NULL, "
    "PRIMARY KEY (name, thread))",
    "CREATE INDEX context_by_id ON context (id)",
    *(
        f"CREATE INDEX {table}_by_bare_id ON {table} "
        "(substr(coalesce(reddit_id, source_id), instr(coalesce(reddit_id, source_id), '_') + 1))"
        for table in ("posts", "context")
    ),
    "CREATE INDEX posts_by_family ON posts (family) WHERE family NOT NULL",
    "ALTER TABLE matches ADD COLUMN same_as TEXT",
    "CREATE INDEX doubles ON matches (post) WHERE same_as NOT NULL",
    "DROP INDEX matches_by_post",
    "CREATE INDEX matches_by_post ON matches (post, start)",
    *(
        f"ALTER TABLE entries ADD COLUMN {column}"
        for column in ("origin TEXT", "seconds REAL", "suggestion TEXT")
    ),
    "CREATE TABLE sealed (entry TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE weighed (label TEXT NOT NULL REFERENCES entries (stamp) ON DELETE CASCADE, "
    "verdict TEXT NOT NULL, PRIMARY KEY (label, verdict)) WITHOUT ROWID",
    "CREATE TABLE handed_out (match TEXT PRIMARY KEY REFERENCES matches (id) ON DELETE CASCADE, "
    "turn INTEGER NOT NULL, advised INTEGER NOT NULL) WITHOUT ROWID",
    "DROP TRIGGER entries_update_latest",
    "DROP TABLE latest",
    "CREATE TABLE latest (match TEXT NOT NULL, field TEXT NOT NULL, owner TEXT NOT NULL, "
    "task TEXT NOT NULL, value TEXT, entry TEXT NOT NULL, round TEXT NOT NULL, "
    "guidelines TEXT NOT NULL, is_plain INTEGER NOT NULL, PRIMARY KEY (match, field, owner)) "
    "WITHOUT ROWID",
    """
    CREATE TRIGGER entries_update_latest AFTER INSERT ON entries WHEN new.step NOT NULL
    BEGIN
        INSERT OR REPLACE INTO latest VALUES (
            new.match, new.field, new.owner, (SELECT task FROM matches WHERE id = new.match),
            new.value, new.stamp, new.round, new.guidelines, new.independent AND NOT EXISTS (
                SELECT 1 FROM latest WHERE (match, field, owner) = (new.match, new.field, new.owner)
            )
        );
    END
    """,
    "DROP VIEW independent_entries",
    """
    CREATE VIEW independent_entries AS
    SELECT * FROM entries AS e WHERE independent AND NOT EXISTS (
        SELECT 1 FROM revealed
        WHERE match = e.match AND viewer = e.owner AND since < e.stamp AND e.field = 'label'
    )
    """,
    "DROP TRIGGER entries_are_never_changed",
    """
    CREATE TRIGGER entries_are_never_changed
    BEFORE UPDATE OF stamp, step, cause, field, value, previous, undoes, independent, round,
        guidelines, at, seconds, suggestion ON entries
    BEGIN SELECT RAISE(ABORT, 'the history is append-only'); END
    """,
    """
    CREATE TRIGGER entries_keep_their_origin BEFORE UPDATE OF match, origin ON entries
    WHEN coalesce(new.origin, new.match) != coalesce(old.origin, old.match)
    BEGIN SELECT RAISE(ABORT, 'the history is append-only'); END
    """,
)


def upgrade(database: Database, *, keep_original: bool = True) -> None:
    """Bring a file to the newest format in one transaction, after copying it as it is."""
    with database.transaction():
        if (version := database.format) == FORMAT:  # another program was quicker
            return
        if keep_original:
            with closing(Database(database.path)) as reader:  # a writer cannot be copied
                reader.copy_to(Path(f"{database.path}.format-{version}.backup"))
        try:
            for step in STEPS[version - 1 :]:
                step(database)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise database.damaged() from error
        database.run(f"PRAGMA user_version = {FORMAT}")


def _to_format_2(database: Database) -> None:
    """A post's versions become one post, and a name's spellings one annotator."""
    for sql in _TABLES_OF_2:
        database.run(sql)
    candidates = database.stream("SELECT id, text FROM posts WHERE instr(text, '[')")
    gone = [[post_id] for post_id, text in candidates if reads_as_deleted(text, with_comments=True)]
    database.run_many("UPDATE posts SET deleted = 1 WHERE id = ?", gone)
    _join_spellings(database)
    History(database).digest()
    History(database).join_versions(None)
    # What a verdict had seen went unrecorded. Taking it for all leaves the gold as it was.
    database.run(
        "INSERT INTO weighed SELECT l.stamp, v.stamp FROM entries AS v JOIN entries AS l "
        "USING (match) WHERE (v.field, l.field) = ('verdict', 'label') AND v.undoes IS NULL"
    )
    if not Setup(database).pack_owner():
        Independence(database).seal_closed()
        if database.value("SELECT 1 FROM sealed LIMIT 1"):
            Setup(database).note(SEALED_LATE, True)


def _join_spellings(database: Database) -> None:
    """Make one annotator of the spellings of each name."""
    identities = dict(database.rows("SELECT name, identity FROM annotators"))
    viewers = database.column("SELECT viewer FROM revealed UNION SELECT viewer FROM chain_revealed")
    spellings = defaultdict(list)
    for name in {*identities, *viewers}:
        spellings[name_key(name)].append(name)
    for names in (names for names in spellings.values() if len(names) > 1):
        kept, *others = sorted(names, key=lambda n: (n not in identities, n != tidy_name(n), n))
        for name in others:
            move_work(database, name, kept)
        if len(own := sorted(identities[name] for name in names if name in identities)) > 1:
            # So that packs written for either spelling merge without a question.
            database.run("UPDATE annotators SET identity = ? WHERE name = ?", [own[0], kept])
            stamp = Setup(database).new_stamp("documents")
            for old in own:
                Setup(database).overwrite(RULING + old, [own[0], kept], stamp)


STEPS: list[Callable[[Database], None]] = [_to_format_2]
"""STEPS[0] takes format 1 to format 2, and so on. schema/ always holds the newest format."""
