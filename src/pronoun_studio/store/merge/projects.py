"""Takes the content of one project into another, and finds what the two changed differently."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pronoun_studio.domain.deletions import in_blocks
from pronoun_studio.domain.identity import identity_of
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.database import Database
from pronoun_studio.store.history import Place
from pronoun_studio.store.logical_clock import stamp_after
from pronoun_studio.store.merge import rules
from pronoun_studio.store.project import Project
from pronoun_studio.store.roster import decode_item
from pronoun_studio.store.setup import PACK

_BATCH = 50_000
_RULES = (
    *(rules.DOCUMENTS, rules.ANNOTATORS, rules.ROUNDS, rules.GUIDELINES, rules.ROSTER),
    *(rules.POSTS, rules.CONTEXT, rules.MATCHES, rules.ENTRIES, rules.REVEALED),
    *(rules.SEALED, rules.WEIGHED, rules.SEARCHES, rules.COUNTED_POSTS, rules.COUNTED_MATCHES),
    *(rules.CHAIN_DOCUMENTS, rules.CHAIN_ENTRIES, rules.CHAIN_REVEALED),
)
# For each change to a table, the post and the match whose derived rows it may outdate.
_TOUCHES = {
    "INSERT ON main.posts": "new.id, NULL",
    "UPDATE ON main.posts": "new.id, NULL",
    "INSERT ON main.context": "new.id, NULL",
    "INSERT ON main.matches": "new.post, NULL",
    "UPDATE ON main.matches": "NULL, new.id",
    "INSERT ON main.entries": "NULL, new.match",
    "INSERT ON main.revealed": "NULL, new.match",
    "UPDATE ON main.revealed": "NULL, new.match",
}
_TOUCHED_MATCHES = "SELECT match FROM touched WHERE match NOT NULL GROUP BY match"
_TOUCHED_POSTS = f"""
    SELECT post FROM (
        SELECT post FROM touched WHERE post NOT NULL
        UNION ALL SELECT post FROM ({_TOUCHED_MATCHES}) CROSS JOIN main.matches ON id = match
    ) GROUP BY post
"""
_DIFFERING_FIELDS = f"""
    SELECT match, field, owner FROM (
        SELECT match, field, owner FROM {{0}}.entries AS theirs NOT INDEXED
        WHERE {rules.ENTRIES.wanted} AND field NOT IN ('withdrawn', 'asked')
        GROUP BY match, field, owner
    ) CROSS JOIN main.latest AS ours USING (match, field, owner)
    CROSS JOIN {{0}}.latest AS other USING (match, field, owner) WHERE ours.value IS NOT other.value
"""
_DIFFERING_ROSTER = """
    SELECT kind, coalesce(ours.value, theirs.value) FROM main.roster AS ours
    JOIN {0}.roster AS theirs USING (kind, id) WHERE ours.value IS NOT theirs.value
    AND NOT instr(ours.past, theirs.stamp) AND NOT instr(theirs.past, ours.stamp) ORDER BY kind, id
"""
_DIFFERING_CHAINS = """
    SELECT ours.document, ours.owner, ours.entry, theirs.entry FROM main.chain_latest AS ours
    JOIN {0}.chain_latest AS theirs USING (document, owner)
    WHERE (SELECT digest FROM main.chain_entries WHERE id = ours.entry)
        IS NOT (SELECT digest FROM {0}.chain_entries WHERE id = theirs.entry) ORDER BY 1, 2
"""


class Rivals:
    """The rival changes of two files. Make it before the project takes in the other's rows."""

    def __init__(self, project: Project, other: Project, schema: str) -> None:
        """`other` is attached to the project as `schema`."""
        self._project, rows = project, project.database.rows
        self.fields: list[Place] = [
            place
            for place in rows(_DIFFERING_FIELDS.format(schema))
            if _is_news(place, project, other) and _is_news(place, other, project)
        ]
        """Labels, notes and other fields of matches."""
        self.guidelines = [
            other.setup.scheme(task)
            for task in _shared_tasks(project, other)
            if project.setup.guidelines_in_force()[task] not in other.setup.guidelines(task)
            and other.setup.guidelines_in_force()[task] not in project.setup.guidelines(task)
        ]
        """The schemes whose guidelines both revised."""
        self.roster = [decode_item(*row) for row in rows(_DIFFERING_ROSTER.format(schema))]
        """People and pronoun sets."""
        self.chains: list[tuple[str, str]] = []
        """The key of a text, and the owner of chains in it. `find_diverged_chains` fills it."""
        self._differing_chains = rows(_DIFFERING_CHAINS.format(schema))

    def find_diverged_chains(self) -> None:
        """Once the rows are in, note the chains where one file's edits lost to the other's."""
        gold_chains = self._project.gold_chains
        for document, owner, *entries in self._differing_chains:
            lineage = {edit.id for edit in gold_chains.history.lineage(document, owner)}
            if not lineage.issuperset(entries) and (text := gold_chains.find(document)):
                self.chains.append((text.key, owner))


def absorb(project: Project, other: Project, attachments: ExitStack) -> Rivals:
    """Take in all that `other` has, and return what the two had changed differently.

    Call it in a transaction, once names are settled and removed posts are erased in both files.
    `other` stays attached until `attachments` is closed, which must be after that transaction.
    """
    database = project.database
    if project.setup.pack_owner() not in (None, other.setup.pack_owner()):
        database.run("DELETE FROM documents WHERE name = ?", [PACK])
    _share_retired_choices(project, other)
    schema = attachments.enter_context(rules.attached(database, other.database))
    _refuse_other_texts(project, other, schema)
    rivals = Rivals(project, other, schema)
    with database.large_cache(), _updating_derived_rows(project):
        try:
            for rule in _RULES:
                rule.copy(database, schema)
        except sqlite3.IntegrityError as error:  # its own tables need not enforce what ours do
            raise other.database.damaged() from error
    project.tombstones.absorb(other.tombstones)
    project.context.prune()
    _join_roster_pasts(database, schema)
    rivals.find_diverged_chains()
    return rivals


def carry_over(project: Project, backup: Project) -> None:
    """Give a backup what going back in time cannot undo: who saw what, seals and deletions."""
    database = backup.database
    with rules.attached(database, project.database) as schema, backup.transaction():
        with _updating_derived_rows(backup):
            rules.REVEALED.copy(database, schema, "+match IN (SELECT id FROM main.matches)")
        rules.SEALED.copy(database, schema)
        database.run(
            "UPDATE main.posts SET deleted = 1 "
            f"WHERE NOT deleted AND id IN (SELECT id FROM {schema}.posts WHERE deleted)"
        )
        deleted = project.corpus.posts(deleted_only=True)
        backup.tombstones.add(in_blocks(filter(None, map(identity_of, deleted))))
        backup.tombstones.absorb(project.tombstones)
        rules.CONTEXT.copy(database, schema, "deleted")
        backup.context.prune()
        for document, viewer in database.rows(
            f"SELECT document, viewer FROM {schema}.chain_revealed "
            "WHERE document IN (SELECT id FROM main.chain_documents)"
        ):
            backup.gold_chains.history.reveal(document, viewer)


def outrank_scheme(project: Project, other: Project, task: str) -> None:
    """Make the project's scheme for a task count as the newer one, and give it to `other` too."""
    sql, name = "SELECT stamp, value FROM documents WHERE name = ?", f"scheme:{task}"
    (own, value), (theirs, _) = (file.database.row(sql, [name]) for file in (project, other))
    stamp = own if own > theirs else stamp_after(theirs)
    sql = "UPDATE documents SET stamp = ?1, value = ?2 WHERE (stamp, value) != (?1, ?2)"
    for file in (project, other):
        file.database.run(f"{sql} AND name = ?3", [stamp, value, name])


@contextmanager
def _updating_derived_rows(project: Project) -> Iterator[None]:
    """After the block, update the labels in force, doubles and deletions where it wrote rows.

    Use it in a transaction, whose failure takes the temporary table and triggers away too.
    """
    database = project.database
    database.run("CREATE TEMP TABLE touched (post, match)")
    for number, (event, values) in enumerate(_TOUCHES.items()):
        database.run(
            f"CREATE TEMP TRIGGER touch_{number} AFTER {event} "
            f"BEGIN INSERT INTO touched VALUES ({values}); END"
        )
    yield
    for number in range(len(_TOUCHES)):
        database.run(f"DROP TRIGGER touch_{number}")
    for match_ids in _in_batches(database, _TOUCHED_MATCHES):
        project.history.digest(match_ids)
    for post_ids in _in_batches(database, _TOUCHED_POSTS):
        project.history.join_versions(post_ids)
        project.tombstones.apply_to(post_ids)
    database.run("DROP TABLE touched")


def _in_batches(database: Database, sql: str) -> Iterator[list[str]]:
    ids = database.column(sql)
    return (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))


def _is_news(place: Place, source: Project, reader: Project) -> bool:
    stamp = source.history.standing(place)
    return bool(stamp) and not reader.history.has(stamp)


def _shared_tasks(project: Project, other: Project) -> list[str]:
    """The tasks that both files have, in the project's order."""
    theirs = other.setup.tasks()
    return [task for task in project.setup.tasks() if task in theirs]


def _share_retired_choices(project: Project, other: Project) -> None:
    """Whichever scheme wins must be able to read the old labels of both."""
    for task in _shared_tasks(project, other):
        retired = {**other.setup.scheme(task).retired, **project.setup.scheme(task).retired}
        for file in (project, other):
            scheme = file.setup.scheme(task)
            if scheme.retired != retired:
                value = scheme.as_dict() | {"guidelines": ""}
                value["retired"] = dict(sorted(retired.items()))
                sql = "UPDATE documents SET value = ? WHERE name = ?"
                file.database.run(sql, [json.dumps(value, ensure_ascii=False), f"scheme:{task}"])


def _refuse_other_texts(project: Project, other: Project, schema: str) -> None:
    if project.database.value(
        f"SELECT 1 FROM {schema}.matches AS theirs NOT INDEXED "
        f"WHERE {rules.differs('matches', 'rowid', 'id', 'post')} "
        "AND post != (SELECT post FROM main.matches WHERE id = theirs.id) LIMIT 1"
    ):
        raise InputError(
            f"{other.name} has another text for some of these matches, as happens when a "
            "masked export is imported. Nothing was merged. Export its labels and import those."
        )


def _join_roster_pasts(database: Database, schema: str) -> None:
    """A person or a set has had every stamp that it had in either file."""
    rows = database.rows(
        f"SELECT ours.past || ' ' || theirs.past, kind, id FROM main.roster AS ours "
        f"JOIN {schema}.roster AS theirs USING (kind, id)"
    )
    database.run_many(
        "UPDATE roster SET past = ?1 WHERE (kind, id) = (?2, ?3) AND past != ?1",
        ((" ".join(sorted(set(pasts.split()))), *key) for pasts, *key in rows),
    )
