"""How each table takes in the rows of another file, which is attached to the same connection.

Every rule takes a set union, a minimum or a maximum. So neither the order of merges nor a repeat
can change the result.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import NamedTuple

from pronoun_studio.domain.records import ADDED
from pronoun_studio.runtime.errors import ProjectError
from pronoun_studio.store.database import Database
from pronoun_studio.store.setup import IDENTITY, PACK

MOST_ATTACHED = 8
"""SQLite attaches at most ten files to a connection, and lets go of none within a transaction."""
_SCHEMA_NAMES = (f"other_{number}" for number in count())


@contextmanager
def attached(database: Database, other: Database) -> Iterator[str]:
    """Attach what `other` has saved, read-only, and give the name of its schema.

    Leave the block only when no transaction is open on `database`.
    """
    schema = next(_SCHEMA_NAMES)
    database.run(f"ATTACH ? AS {schema}", [f"{other.uri}?mode=ro"])
    try:
        yield schema
    finally:
        # A read that an error cut short can still hold it, and that error is the one to report.
        with suppress(ProjectError):
            database.run(f"DETACH {schema}")


class Rule(NamedTuple):
    """How one table takes in another file's rows."""

    table: str
    columns: str
    joined: dict[str, str] | None = None
    """For a row that both files have, what a column becomes. `excluded` is the other file's row."""
    wanted: str = "1"
    """A condition on the other file's row, which is called `theirs`."""
    key: str = ""
    """The columns that identify a row, if that is not the first alone."""

    @property
    def upsert(self) -> str:
        """SQL that takes in one row, given as parameters."""
        return self._insert(f"VALUES ({', '.join('?' for _ in self.columns.split(','))})")

    def copy(self, database: Database, schema: str, where: str = "1", **values: object) -> None:
        """Take in the rows of an attached schema that meet `where`, which may use the `values`."""
        source = f"{schema}.{self.table} AS theirs NOT INDEXED"
        rows = f"SELECT {self.columns} FROM {source} WHERE {self.wanted} AND ({where})"
        database.run(self._insert(rows), values)

    def _insert(self, rows: str) -> str:
        action = "DO NOTHING"
        if self.joined:
            old, new = ", ".join(self.joined), ", ".join(self.joined.values())
            key = self.key or self.columns.partition(",")[0]
            action = f"({key}) DO UPDATE SET ({old}) = ({new}) WHERE ({old}) IS NOT ({new})"
        return f"INSERT INTO main.{self.table} ({self.columns}) {rows} ON CONFLICT {action}"


def differs(table: str, key: str, *columns: str, schema: str = "main") -> str:
    """SQL for whether `schema` lacks a row with the key and those columns of `theirs`.

    A pack or a copy keeps its project's rowids. Comparing by rowid reads both files in order, and
    leaves only the rows that changed to be looked up by id, which is slow in a large file.
    """
    alike = f"{key} = theirs.{key}" + "".join(f" AND +{c} IS theirs.{c}" for c in columns)
    return f"NOT EXISTS (SELECT 1 FROM {schema}.{table} WHERE {alike})"


def _least(*columns: str) -> dict[str, str]:
    return {c: f"coalesce(min({c}, excluded.{c}), {c}, excluded.{c})" for c in columns}


def _greatest(*columns: str) -> dict[str, str]:
    return {c: f"coalesce(max({c}, excluded.{c}), {c}, excluded.{c})" for c in columns}


def _of_the_higher(rank: Sequence[str], *columns: str) -> dict[str, str]:
    theirs = f"({', '.join(f'excluded.{c}' for c in rank)}) > ({', '.join(rank)})"
    return {c: f"iif({theirs}, excluded.{c}, {c})" for c in (*rank, *columns)}


# Reddit's id for a thread or a parent sorts after a hash that stood in for it.
POST_FACTS = _least("subreddit", "created_utc", "reddit_id", "permalink", "breaks")
POST_FACTS |= _greatest("deleted", "kind", "thread_id", "parent_id")
POSTS = Rule(
    "posts",
    "id, source_id, subreddit, created_utc, text, deleted, kind, reddit_id, "
    "thread_id, parent_id, permalink, breaks",
    POST_FACTS,
    differs("posts", "rowid", "id", *POST_FACTS),
)
CONTEXT = Rule(
    "context",
    "id, source_id, subreddit, created_utc, text, deleted, kind, reddit_id, name, thread, title",
    _of_the_higher(["deleted", "text", "id"], "source_id")
    | _least("subreddit", "created_utc", "reddit_id")
    | _greatest("kind", "title"),
    key="name, thread",
)
_MINED_FIRST = f"(excluded.finder = '{ADDED}', excluded.finder) < (finder = '{ADDED}', finder)"
MATCHES = Rule(
    "matches",
    "id, position, post, task, finder, start, end, type",
    _least("position") | {"finder": f"iif({_MINED_FIRST}, excluded.finder, finder)"},
    differs("matches", "rowid", "id", "position", "finder"),
)
ENTRIES = Rule(
    "entries",
    "stamp, actor, cause, match, field, owner, value, previous, undoes, independent, round, "
    "guidelines, at, seconds, suggestion, origin",
    wanted=differs("entries", "stamp"),
)
SEALED = Rule("sealed", "entry")
WEIGHED = Rule("weighed", "label, verdict")
REVEALED = Rule(
    "revealed", "match, viewer, since", _least("since"), "since NOT NULL", "match, viewer"
)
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
GUIDELINES = Rule("guidelines", "task, version, text, stamp", _least("stamp"), key="task, version")
ROSTER = Rule(
    "roster",
    "kind, id, value, stamp, whole, past",
    _of_the_higher(["stamp", "whole"], "value"),
    key="kind, id",
)
SEARCHES = Rule("searches", "id, task, finders, sampled")
COUNTED_POSTS = Rule(
    "counted_posts",
    "search, post, version, subreddit, month, words, weight",
    _greatest("subreddit", "month", "words") | _least("weight"),
    key="search, post, version",
)
COUNTED_MATCHES = Rule(
    "counted_matches",
    "match, search, finder, weight",
    _least("finder", "weight"),
    key="match, search",
)
MARKERS = Rule("removed", "marker")
# Two copies of one document may differ in what came with the words. The fuller is kept.
_IS_FULLER = "(length(excluded.value), excluded.value) > (length(value), value)"
CHAIN_DOCUMENTS = Rule(
    "chain_documents",
    "id, key, words, post, removals, value",
    _greatest("post", "removals") | {"value": f"iif({_IS_FULLER}, excluded.value, value)"},
)
CHAIN_ENTRIES = Rule(
    "chain_entries",
    "id, document, owner, clock, parent, actor, cause, description, first, last, at, origin, "
    "finished, digest, value",
)
CHAIN_REVEALED = Rule(
    "chain_revealed", "document, viewer, clock", _least("clock"), key="document, viewer"
)
