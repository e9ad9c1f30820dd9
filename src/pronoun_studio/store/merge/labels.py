"""The union of two projects.

Every rule here takes a set union, a minimum or a maximum, so neither the order of merges nor a
repeat can change the result.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from pronoun_studio.domain.records import ADDED, TASKS
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.history import IN_PAGE, Place
from pronoun_studio.store.logical_clock import stamp_after
from pronoun_studio.store.project import Project
from pronoun_studio.store.roster import Item, decode_item
from pronoun_studio.store.setup import IDENTITY, PACK


class Rule(NamedTuple):
    """How one table takes another file's rows."""

    table: str
    columns: str
    joined: dict[str, str] | None = None
    """For a row that both have, what a column becomes. `excluded` is the other file's row."""
    shared: str = "1"
    """Which rows leave their file at all."""

    def copy(self, source: Project, target: Project, where: str = "1", **values: object) -> None:
        slots = ", ".join("?" for _ in self.columns.split(","))
        action = "NOTHING"
        if self.joined:
            old, new = ", ".join(self.joined), ", ".join(self.joined.values())
            action = f"UPDATE SET ({old}) = ({new}) WHERE ({old}) IS NOT ({new})"
        target.database.run_many(
            f"INSERT INTO {self.table} ({self.columns}) VALUES ({slots}) ON CONFLICT DO {action}",
            source.database.stream(
                f"SELECT {self.columns} FROM {self.table} WHERE {self.shared} AND ({where})", values
            ),
        )


def _least(*columns: str) -> dict[str, str]:
    return {one: f"coalesce(min({one}, excluded.{one}), {one}, excluded.{one})" for one in columns}


def _of_the_higher(rank: Sequence[str], *columns: str) -> dict[str, str]:
    theirs = f"({', '.join(f'excluded.{one}' for one in rank)}) > ({', '.join(rank)})"
    return {one: f"iif({theirs}, excluded.{one}, {one})" for one in (*rank, *columns)}


POSTS = Rule(
    "posts",
    "id, source_id, subreddit, created_utc, text, deleted, kind, reddit_id",
    _least("subreddit", "created_utc", "reddit_id")
    | {one: f"max({one}, excluded.{one})" for one in ("deleted", "kind")},
)
_MINED_FIRST = f"(excluded.finder = '{ADDED}', excluded.finder) < (finder = '{ADDED}', finder)"
MATCHES = Rule(
    "matches",
    "id, position, post, task, finder, start, end, type",
    _least("position") | {"finder": f"iif({_MINED_FIRST}, excluded.finder, finder)"},
)
ENTRIES = Rule(
    "entries",
    "stamp, actor, cause, match, field, owner, value, previous, undoes, independent, round, "
    "guidelines, at, origin",
)
REVEALED = Rule("revealed", "match, viewer, since", _least("since"), shared="since NOT NULL")
ANNOTATORS = Rule(
    "annotators",
    "name, simulated, active, identity, stamp",
    _of_the_higher(["stamp"], "simulated", "active"),
)
DOCUMENTS = Rule(
    "documents",
    "name, value, stamp",
    _of_the_higher(["stamp", "value"]),
    f"name NOT IN ('{PACK}', '{IDENTITY}')",
)
ROUNDS = Rule("rounds", "name, stamp", _least("stamp"))
GUIDELINES = Rule("guidelines", "task, version, text, stamp", _least("stamp"))
ROSTER = Rule(
    "roster", "kind, id, value, stamp, whole, past", _of_the_higher(["stamp", "whole"], "value")
)
_RULES = (POSTS, MATCHES, ENTRIES, REVEALED, ANNOTATORS, ROUNDS, GUIDELINES, ROSTER)


# Notes the posts that get or change a row, since only theirs can be new doubles.
_NOTE_POSTS = {
    "posts": "SELECT new.id",
    "matches": "SELECT new.post",
    **dict.fromkeys(("entries", "revealed"), "SELECT post FROM matches WHERE id = new.match"),
}


def absorb(project: Project, other: Project) -> None:
    """All but the chains. Names must be settled and removed posts erased in both."""
    _refuse_other_texts(project, other)
    pasts = _pasts(project), _pasts(other)
    with project.transaction():
        if project.setup.pack_owner() not in (None, other.setup.pack_owner()):
            project.database.run("DELETE FROM documents WHERE name = ?", [PACK])
        _share_retired_choices(project, other)
        with _noting_posts(project) as posts:
            for rule in (DOCUMENTS, *_RULES):
                rule.copy(other, project)
        if posts:
            project.history.digest()
            project.history.join_versions(posts)
        project.tombstones.absorb(other.tombstones)
        project.database.run_many(
            "UPDATE roster SET past = ?1 WHERE (kind, id) = (?2, ?3) AND past != ?1",
            (
                (" ".join(sorted(pasts[0][key] | pasts[1][key])), *key)
                for key in pasts[0].keys() & pasts[1].keys()
            ),
        )


@contextmanager
def _noting_posts(project: Project) -> Iterator[list[str]]:
    """Within a transaction, whose failure takes the table and the triggers away too."""
    database, posts = project.database, list[str]()
    triggers = [(table, event) for table in _NOTE_POSTS for event in ("INSERT", "UPDATE")]
    database.run("CREATE TEMP TABLE noted (post)")
    for table, event in triggers:
        database.run(
            f"CREATE TEMP TRIGGER note_{table}_{event} AFTER {event} ON {table} "
            f"BEGIN INSERT INTO noted {_NOTE_POSTS[table]}; END"
        )
    yield posts
    posts += (post for (post,) in database.stream("SELECT DISTINCT post FROM noted"))
    for table, event in triggers:
        database.run(f"DROP TRIGGER note_{table}_{event}")
    database.run("DROP TABLE noted")


def rival_entries(project: Project, other: Project) -> list[Place]:
    """The fields that each file set differently, unaware of the other. Ask before `absorb`."""
    sql = f"SELECT match, field, owner, value FROM latest WHERE {IN_PAGE} AND field != 'withdrawn'"

    def is_news(place: Place, source: Project, reader: Project) -> bool:
        stamp = source.history.standing(place)[0]
        return bool(stamp) and not reader.history.has(stamp)

    differing = _differing(project, other, sql)
    return [at for at in differing if is_news(at, project, other) and is_news(at, other, project)]


def rival_guidelines(project: Project, other: Project) -> list[str]:
    """The tasks whose guidelines each file revised, unaware of the other. Ask before `absorb`."""
    ours, theirs = project.setup, other.setup
    return [
        task
        for task in TASKS
        if ours.guidelines_in_force()[task] not in theirs.guidelines(task)
        and theirs.guidelines_in_force()[task] not in ours.guidelines(task)
    ]


def rival_items(project: Project, other: Project) -> list[Item]:
    """The people and sets that each file changed unaware of the other. Ask before `absorb`."""
    sql = "SELECT kind, id, stamp, past, value FROM roster"
    ours = {row[:2]: row[2:] for row in project.database.rows(sql)}
    found = []
    for kind, key, stamp, past, value in other.database.rows(sql):
        own_stamp, own_past, own = ours.get((kind, key), (stamp, past, value))
        if own != value and stamp not in own_past and own_stamp not in past:
            found.append(decode_item(kind, own or value))
    return found


def outrank_scheme(project: Project, other: Project, task: str) -> None:
    """Have the project's scheme count as the newer, and be the other file's too."""
    sql, name = "SELECT stamp, value FROM documents WHERE name = ?", f"scheme:{task}"
    (own, value), (theirs, _) = (one.database.rows(sql, [name])[0] for one in (project, other))
    stamp = own if own > theirs else stamp_after(theirs)
    for one in (project, other):
        one.database.run(
            "UPDATE documents SET stamp = ?1, value = ?2 WHERE name = ?3 "
            "AND (stamp, value) != (?1, ?2)",
            [stamp, value, name],
        )


def rows_written(project: Project) -> int:
    """Through this connection, since it was opened."""
    return int(project.database.value("SELECT total_changes()"))


def _share_retired_choices(project: Project, other: Project) -> None:
    """Whichever scheme wins must be able to read the old labels of both."""
    for task in TASKS:
        retired = {**other.setup.scheme(task).retired, **project.setup.scheme(task).retired}
        for one in (project, other):
            scheme = one.setup.scheme(task)
            if scheme.retired != retired:
                value = scheme.as_dict() | {"guidelines": ""}
                value["retired"] = dict(sorted(retired.items()))
                one.database.run(
                    "UPDATE documents SET value = ? WHERE name = ?",
                    [json.dumps(value, ensure_ascii=False), f"scheme:{task}"],
                )


def _refuse_other_texts(project: Project, other: Project) -> None:
    sql = "SELECT id, post FROM matches WHERE id >= :low AND id < :high"
    if list(_differing(project, other, sql)):
        raise InputError(
            f"{other.name} has another text for some of these matches, as happens when a "
            "masked export is imported. Nothing was merged. Export its labels and import those."
        )


def _differing(project: Project, other: Project, sql: str) -> Iterator[Any]:
    """The keys that both files have with different values. `sql` gives a key's parts and a value
    for a page of ids."""
    for page in project.database.pages(project.database.id_edges()):
        ours = {row[:-1]: row[-1] for row in project.database.rows(sql, page)}
        for row in other.database.stream(sql, page):
            if ours.get(row[:-1], row[-1]) != row[-1]:
                yield row[:-1]


def _pasts(project: Project) -> dict[tuple[str, str], set[str]]:
    rows = project.database.rows("SELECT kind, id, past FROM roster")
    return {(kind, key): set(past.split()) for kind, key, past in rows}
