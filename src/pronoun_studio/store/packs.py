"""Fills a pack. It starts as an empty file, so nothing of others' work is ever in its bytes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from pronoun_studio.pronouns.openpronoun import public_view
from pronoun_studio.store.context import copy_needed
from pronoun_studio.store.database import GIVEN, Database, given
from pronoun_studio.store.merge import rules
from pronoun_studio.store.project import Project
from pronoun_studio.store.roster import encode_item
from pronoun_studio.store.setup import PACK

_HELD = "+match IN (SELECT id FROM main.matches)"
_HELD_TEXT = "document IN (SELECT id FROM main.chain_documents)"
_SETUP = (rules.ROUNDS, rules.GUIDELINES, rules.MARKERS)
_TOLD = f"field IN ('verdict', 'purpose') AND match IN {GIVEN}"
_OWN = "IN (SELECT stamp FROM main.entries)"
_WORK = (
    (rules.ENTRIES, f"(owner = :name OR field IN ('span', 'withdrawn') OR {_TOLD}) AND {_HELD}"),
    (rules.SEALED, f"entry {_OWN}"),
    (rules.WEIGHED, f"label {_OWN} AND verdict {_OWN}"),
    (rules.REVEALED, f"viewer = :name AND {_HELD}"),
)
_CHAINS = (
    (rules.CHAIN_DOCUMENTS, "removals % 2 = 0"),
    (rules.CHAIN_ENTRIES, f"owner = :name AND {_HELD_TEXT}"),
    (rules.CHAIN_REVEALED, f"viewer = :name AND {_HELD_TEXT}"),
)


def fill_pack(
    project: Project,
    pack: Project,
    annotator: str,
    match_ids: Iterable[str],
    told: Iterable[str],
    *,
    chains: bool,
) -> int:
    """Copy those matches and the annotator's own work into a new pack. Returns how many matches.

    An id may be given twice. Only the matches in `told` come with their verdicts.
    With `chains`, the pack gets the texts for chains too.
    """
    database, wanted = pack.database, given(told, name=annotator)
    # The project's references are sound, and a pack's matches are written before their posts.
    database.run("PRAGMA foreign_keys = OFF")
    with rules.attached(database, project.database) as schema, pack.transaction():
        for table in ("documents", "guidelines"):
            database.run(f"DELETE FROM {table}")
        rules.DOCUMENTS.copy(database, schema, "name NOT GLOB 'mined:*'")  # the lead's file names
        for rule in _SETUP:
            rule.copy(database, schema)
        # Not from the attached schema, where a newcomer is not saved yet.
        sql = f"SELECT {rules.ANNOTATORS.columns} FROM annotators WHERE name = ?"
        database.run(rules.ANNOTATORS.upsert, project.database.row(sql, [annotator]))
        _copy_roster(project, pack)
        with _indexing_afterwards(database), database.large_cache():
            count = _copy_matches(database, schema, match_ids)
            for rule, where in (*_WORK, *_CHAINS) if chains else _WORK:
                rule.copy(database, schema, where, **wanted)
        copy_needed(database, schema)
        pack.history.digest()
        sql = f"SELECT id FROM {schema}.posts WHERE family NOT NULL UNION ALL "
        sql += f"SELECT post FROM {schema}.matches WHERE same_as NOT NULL"
        pack.history.join_versions(database.column(sql))
        # Others' work may be what keeps an added match.
        database.run("UPDATE matches SET withdrawn = 0 WHERE withdrawn AND same_as IS NULL")
        sql = f"SELECT match, ?, NULL FROM {schema}.latest WHERE field = 'verdict' AND {_HELD}"
        sql += f" AND match NOT IN (SELECT match FROM {schema}.latest WHERE field = 'purpose')"
        database.run(f"INSERT OR IGNORE INTO revealed {sql}", [annotator])
        pack.setup.save(PACK, annotator)
        # The sample has been drawn, and nobody else is here to take a share: all is in the queue.
        pack.setup.save_settings(replace(project.setup.settings(), samples={}))
    return count


def hand_out(pack: Project, queue: Iterable[tuple[str, bool]]) -> None:
    """Fix a queue of a pack: its matches in order, each with whether a suggestion may show."""
    rows = ((match_id, turn, is_advised) for turn, (match_id, is_advised) in enumerate(queue))
    with pack.transaction(), pack.database.large_cache():
        pack.database.run_many("INSERT INTO handed_out VALUES (?, ?, ?)", rows)


@contextmanager
def _indexing_afterwards(database: Database) -> Iterator[None]:
    """An index is built by one sort, which is far quicker than growing it in random order."""
    sql = "SELECT name, sql FROM main.sqlite_schema WHERE type = 'index' AND sql NOT NULL"
    indexes = database.rows(sql)
    for name, _ in indexes:
        database.run(f"DROP INDEX main.{name}")
    yield
    for _, sql in indexes:
        database.run(sql)


def _copy_matches(database: Database, schema: str, match_ids: Iterable[str]) -> int:
    """With their posts. Both are read in the order of their rowids, which they keep."""
    database.run("CREATE TEMP TABLE chosen (id TEXT)")
    database.run_many("INSERT INTO chosen VALUES (?)", zip(match_ids))
    for rule, ids in (
        (rules.MATCHES, "SELECT id FROM chosen GROUP BY id"),
        (rules.POSTS, "SELECT post AS id FROM main.matches GROUP BY post"),
    ):
        source = f"{schema}.{rule.table}"
        database.run(
            f"CREATE TEMP TABLE chosen_{rule.table} AS SELECT source.rowid AS number "
            f"FROM ({ids}) CROSS JOIN {source} AS source USING (id) ORDER BY number"
        )
        database.run(
            f"INSERT INTO main.{rule.table} (rowid, {rule.columns}) SELECT number, {rule.columns} "
            f"FROM chosen_{rule.table} CROSS JOIN {source} AS source ON source.rowid = number"
        )
    return int(database.value("SELECT count(*) FROM chosen_matches"))


def _copy_roster(project: Project, pack: Project) -> None:
    """People come without their notes and private pronouns, and the sets without the latter."""
    entries = [e for person in project.roster.people() for e in person.entries]
    hidden = {entry.pronouns.key for entry in entries if entry.pronouns and entry.privacy}
    hidden -= {entry.pronouns.key for entry in entries if entry.pronouns and not entry.privacy}
    private = {encode_item(own) for own in project.roster.sets() if own.key in hidden}
    public = {
        ("person", person.id): encode_item(shown)
        for person in project.roster.people()
        if (shown := public_view(person)) != person
    }
    rows = project.database.rows(f"SELECT {rules.ROSTER.columns} FROM roster")
    for kind, key, value, stamp, whole, past in rows:
        if value not in private:
            if (kind, key) in public:
                value, whole = public[kind, key], False
            pack.database.run(rules.ROSTER.upsert, [kind, key, value, stamp, whole, past])
