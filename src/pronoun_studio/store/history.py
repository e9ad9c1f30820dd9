"""The append-only history of what annotators did, with undo and redo."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, Literal, NamedTuple, TypeVar

from pronoun_studio.domain.labels import CHECK, Step
from pronoun_studio.domain.records import ADDED, Span
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.corpus import Corpus
from pronoun_studio.store.database import GIVEN, Tables, given
from pronoun_studio.store.independence import IN_PAGE, IS_BULK, Independence
from pronoun_studio.store.logical_clock import CLOCK_DIGITS
from pronoun_studio.store.results import IdMap, IdTable
from pronoun_studio.store.setup import Setup
from pronoun_studio.store.stored_values import IS_READABLE, readable_labels
from pronoun_studio.store.versions import Versions

T = TypeVar("T")

Field = Literal[
    "label", "note", "hostile", "skipped", "asked", "verdict", "purpose", "span", "withdrawn"
]
Way = Literal["undo", "redo"]
SHARED = ""
"""The owner of verdicts, purposes, spans and withdrawals, of which the team has one."""
YES = "1"

MATCHES_IN_PAGE = "matches WHERE task = :task AND withdrawn = 0 AND id >= :low AND id < :high"
LATEST_IN_PAGE = f"""
    latest WHERE {IN_PAGE} AND task = :task AND match NOT IN (
        SELECT id FROM matches WHERE task = :task AND withdrawn = 1 AND id >= :low AND id < :high
    )
"""
"""These two follow FROM, leave out withdrawn matches, and can be narrowed with AND."""

# A hidden check's verdict is shown to nobody, and its answers must look like any other label.
_BLIND = f"""
    NOT EXISTS (SELECT 1 FROM revealed WHERE match = p.match AND viewer = p.owner)
    AND (NOT EXISTS (SELECT 1 FROM latest WHERE match = p.match AND field = 'verdict') OR EXISTS (
        SELECT 1 FROM latest WHERE match = p.match AND field = 'purpose'
        AND json_extract(value, '$[0]') = '{CHECK}'
    ))
"""
_HERE = "(match, field, owner) = (p.match, p.field, p.owner)"
_CURRENT = f"""
    CASE p.field
        WHEN 'span' THEN (SELECT printf('[%d, %d]', start, end) FROM matches WHERE id = p.match)
        WHEN 'withdrawn' THEN iif(p.value IS NULL, '{YES}', NULL)
        ELSE (SELECT value FROM latest WHERE {_HERE})
    END
"""
# A label that the annotator gave one by one is spared.
_OF_TYPE = f"""
    matches WHERE (task, withdrawn, type) = (:task, 0, :type) AND NOT EXISTS (
        SELECT 1 FROM latest WHERE (match, field, owner) = (matches.id, 'label', :owner)
        AND {IS_READABLE} AND {IS_BULK} IS NOT TRUE
    )
"""
IS_UNWEIGHED = """EXISTS (
    SELECT 1 FROM entries AS e WHERE (match, field, owner) = (l.match, 'label', l.owner)
    AND undoes IS NULL AND NOT EXISTS (
        SELECT 1 FROM entries WHERE match = l.match AND undoes = e.stamp
    ) AND NOT EXISTS (
        SELECT 1 FROM weighed WHERE label = e.stamp
        AND NOT EXISTS (SELECT 1 FROM entries WHERE match = l.match AND undoes = verdict)
    )
)"""
"""Whether the label `l` was chosen since its match's verdict."""
_FIELDS = f"""
    (SELECT json_group_array(json_array(field, owner, value)) FROM (
        SELECT field, owner, value FROM latest WHERE match = id AND value NOT NULL
        AND +field IN ('hostile', 'label', 'verdict', 'purpose')
        UNION ALL
        SELECT 'since', l.owner, '' FROM latest AS v CROSS JOIN latest AS l
        WHERE (v.match, v.field, l.match, l.field) = (id, 'verdict', id, 'label') AND {IS_UNWEIGHED}
        UNION ALL
        SELECT 'deleted', '', '' FROM posts INDEXED BY deleted_posts
        WHERE posts.id = post AND deleted
    ))
"""
_BY_MATCH = f"""
    SELECT fields, count(*), json_group_object(id, position) FROM (
        SELECT id, position, {_FIELDS} AS fields FROM {MATCHES_IN_PAGE}
        LIMIT -1  -- or it is run twice
    ) GROUP BY fields
"""
# An undone addition stays if, in some copy of the project, it was mined or worked on.
_FOLLOW_WITHDRAWALS = f"""
    UPDATE matches SET withdrawn = finder = '{ADDED}' AND (
        SELECT total(field = 'withdrawn') AND NOT total(field NOT IN ('withdrawn', 'span'))
        FROM latest WHERE match = matches.id AND value NOT NULL
    )
    WHERE (withdrawn OR finder = '{ADDED}') AND same_as IS NULL
    AND id IN ({{}})
"""
# In SQLite, the columns beside max() come from the row that has the maximum.
_DIGEST = (
    "DELETE FROM latest WHERE {}",
    """
    INSERT INTO latest SELECT match, field, owner, task, value, max(stamp), round, guidelines,
        independent AND count(*) = 1
    FROM entries JOIN matches ON id = match WHERE {} GROUP BY match, field, owner
    """,
)
# Where the newest entry need not be the one that counts: see `_standing`.
_IN_DOUBT = f"""
    EXISTS (
        SELECT 1 FROM entries WHERE {_HERE}
        AND (undoes NOT NULL AND stamp = p.entry OR origin NOT NULL)
    )
"""
# The entries of a step are gathered here first, in the order of their stamps-to-be.
_CHANGES = "CREATE TEMP TABLE IF NOT EXISTS changes (match, field, owner, value, previous, undoes)"
_GATHER = f"""
    WITH p (match, field, owner, value) AS (SELECT {{}})
    INSERT INTO temp.changes SELECT *, {_CURRENT}, NULL FROM p
"""
_APPEND = f"""
    INSERT INTO entries (
        stamp, step, actor, cause, match, field, owner, value, previous, undoes,
        independent, round, guidelines, seconds, suggestion
    )
    SELECT printf('%0*d%s', length(:clock), :clock + p.rowid - 1, :origin), :step, :actor, :cause,
        match, field, owner, value, previous, undoes, {_BLIND}, :round,
        (SELECT value FROM matches, json_each(:versions) WHERE matches.id = p.match AND key = task),
        iif(field = 'label', :seconds, NULL), iif(field = 'label', :suggestion, NULL)
    FROM temp.changes AS p ORDER BY p.rowid
"""
_WEIGH = f"""
    INSERT INTO weighed SELECT e.stamp, v.entry FROM latest AS v JOIN entries AS e USING (match)
    WHERE v.match IN {GIVEN} AND (v.field, e.field) = ('verdict', 'label')
"""
# A verdict on a practice item or a check weighs none of its answers, which is what marks them.
_NEW_VERDICTS = """
    SELECT match FROM temp.changes AS p WHERE field = 'verdict' AND undoes IS NULL AND NOT EXISTS (
        SELECT 1 FROM latest WHERE (match, field) = (p.match, 'purpose') AND value NOT NULL
    )
"""
# A step's last entry on each field. The columns beside max() come from the row that has it.
_LAST_OF_STEP = """(
    SELECT match, field, owner, value, previous, max(stamp) AS last FROM entries
    WHERE step = :step GROUP BY match, field, owner
) AS p"""
_NOT_UNDONE = f"""
    undoes IS NULL AND NOT EXISTS (SELECT 1 FROM entries WHERE {_HERE} AND undoes = e.stamp)
"""
_HAS_OTHERS_WORK = """
    EXISTS (
        SELECT 1 FROM latest AS l JOIN entries ON stamp = entry
        WHERE l.match = p.match AND l.value NOT NULL AND (actor != :actor OR step IS NULL)
        AND l.field != 'withdrawn' AND (l.field, cause) != ('span', 'undo')
    ) OR EXISTS (SELECT 1 FROM steps WHERE match = p.match AND actor != :actor AND state = 'done')
"""


def _standing(columns: str, among: str = "1") -> str:
    """A query for the `stamp`, `step` or `value` of the entry that counts on the field `p`.

    That is the newest which nobody undid, so an undo takes back only its own entry, and never a
    rival from another file. A bulk label of a double gives way to a label that was given one by
    one, as it would have on one match. With none left, a span or a withdrawal is as it first was.
    """
    return f"""
        SELECT {columns} FROM (
            SELECT max(stamp) AS stamp, step, value,
                iif(field = 'label', {IS_BULK}, 0) IS TRUE AS gives_way FROM entries AS e
            WHERE {_HERE} AND {_NOT_UNDONE} AND {among} GROUP BY origin
            UNION ALL
            SELECT NULL, NULL, previous, 0 FROM (
                SELECT previous FROM entries WHERE p.field IN ('span', 'withdrawn') AND {_HERE}
                ORDER BY stamp LIMIT 1
            )
        ) ORDER BY gives_way, stamp DESC LIMIT 1
    """


_STAMP = _standing("stamp")
_BEFORE_STEP = _standing("value", among="step IS NOT :step")
# Each leaves out the fields on which a colleague's later work would be lost. On doubles that were
# since joined, a step in bulk has several entries to undo.
_REVERSALS = {
    "undo": f"""
        SELECT p.match, p.field, p.owner, ({_BEFORE_STEP}), p.value, stamp
        FROM {_LAST_OF_STEP} CROSS JOIN entries AS e INDEXED BY entries_by_place
        USING (match, field, owner)
        WHERE step = :step AND {_NOT_UNDONE} AND ({_standing("step")}) = :step
        AND NOT (p.field = 'withdrawn' AND (({_BEFORE_STEP}) IS NULL OR {_HAS_OTHERS_WORK}))
        ORDER BY last, stamp
    """,
    "redo": f"""
        SELECT match, field, owner, previous, value, NULL FROM {_LAST_OF_STEP}
        WHERE field = 'withdrawn' OR value IS {_CURRENT} ORDER BY last
    """,
}


class Change(NamedTuple):
    """A new value for one owner's field of a match. None clears the field."""

    match_id: str
    field: Field
    owner: str
    value: str | None


class Noted(NamedTuple):
    """What is kept with a label besides its value."""

    seconds: float | None = None
    suggestion: str | None = None
    """The id of the label that the model expected, whether that was shown or withheld."""


_NOTHING = Noted()
Place = tuple[str, Field, str]
"""A match, a field and its owner."""
Fields = Sequence[Sequence[str]]
"""(field, owner, value) for all that is set on a match."""


class History(Tables):
    """The entries that set labels, notes and other fields, and the steps that made them."""

    def record(
        self, actor: str, step: Step, changes: Iterable[Change], noted: Noted = _NOTHING
    ) -> Step:
        """Save the changes as one step of `actor`'s."""
        last = {change[:3]: change for change in changes}.values()
        with self._new_step(actor, step, noted):
            self._database.run_many(_GATHER.format("?, ?, ?, ?"), last)
        return step

    def record_for_type(
        self, owner: str, step: Step, scheme: Scheme, type: str, value: str
    ) -> Step:
        """Save a bulk label of the matches that `count_of_type` counts, as one step."""
        # By id, which is the order in which the indexes grow fastest.
        sql = _GATHER.format(f"id, 'label', :owner, :value FROM {_OF_TYPE}") + "ORDER BY match"
        with self._new_step(owner, step):
            self._database.run(sql, _type_parameters(owner, scheme, type) | {"value": value})
        return step

    def count_of_type(self, owner: str, scheme: Scheme, type: str) -> int:
        """How many matches have a token type, apart from those that `owner` labelled one by one."""
        sql = f"SELECT count(*) FROM {_OF_TYPE}"
        return int(self._database.value(sql, _type_parameters(owner, scheme, type)))

    def next_description(self, actor: str, way: Way) -> str | None:
        """What an undo or a redo would change, in words."""
        step = self._next_step(actor, way)
        return step[1] if step else None

    def next_size(self, actor: str, way: Way) -> int:
        """How many entries the step that an undo or a redo would change has made so far."""
        step = self._next_step(actor, way)
        sql = "SELECT count(*) FROM entries WHERE step = ?"
        return int(self._database.value(sql, step[:1])) if step else 0

    def _next_step(self, actor: str, way: Way) -> Any:
        """Its id, description and match, or None."""
        state, order = ("done", "DESC") if way == "undo" else ("undone", "ASC")
        return self._database.row(
            "SELECT s.id, description, coalesce(same_as, match) FROM steps AS s JOIN matches "
            f"ON matches.id = match WHERE actor = ? AND state = ? ORDER BY s.id {order} LIMIT 1",
            [actor, state],
        )

    def undo_or_redo(self, actor: str, way: Way) -> Step | None:
        """Take back the last step of `actor`'s, or bring it back. None if there is none."""
        database = self._database
        with database.transaction():
            if not (step := self._next_step(actor, way)):
                return None
            step_id, description, match_id = step
            self._clear_changes()
            parameters = {"step": step_id, "actor": actor}
            database.run(f"INSERT INTO temp.changes {_REVERSALS[way]}", parameters)
            fields, matches, first_field = database.row(
                "SELECT sum(fields), count(*), (SELECT field FROM temp.changes LIMIT 1) FROM ("
                f"SELECT count(*) AS fields FROM {_LAST_OF_STEP} GROUP BY match)",
                parameters,
            )
            sql = "SELECT count(*) FROM (SELECT 1 FROM temp.changes GROUP BY match, field, owner)"
            blocked = database.value(sql) != fields
            state = "dropped" if blocked else "undone" if way == "undo" else "done"
            database.run("UPDATE steps SET state = ? WHERE id = ?", [state, step_id])
            if not blocked:
                self._append(step_id, actor, way)
                return Step(description, match_id, matches, first_field)
        raise InputError(
            f"“{description}” stays as it is, because someone else has since worked on that match, "
            f"here or in a merged file. The next {way} goes to the step beyond it."
        )

    def standing(self, place: Place) -> str | None:
        """The stamp of the entry that counts on a field."""
        sql = f"WITH p (match, field, owner) AS (SELECT ?, ?, ?) SELECT ({_STAMP}) FROM p"
        stamp: str | None = self._database.value(sql, place)
        return stamp

    def has(self, stamp: str | None) -> bool:
        """Whether the history holds the entry with this stamp."""
        return bool(self._database.value("SELECT 1 FROM entries WHERE stamp = ?", [stamp]))

    @contextmanager
    def _new_step(self, actor: str, step: Step, noted: Noted = _NOTHING) -> Iterator[None]:
        """Save what the block gathers as a step. What `actor` has undone can't then be redone."""
        with self._database.transaction():
            self._clear_changes()
            sql = "UPDATE steps SET state = 'dropped' WHERE actor = ? AND state = 'undone'"
            self._database.run(sql, [actor])
            sql = "INSERT INTO steps VALUES (NULL, ?, ?, ?, 'done')"
            step_id = self._database.run(sql, [actor, step.description, step.match_id]).lastrowid
            yield
            self._append(step_id, actor, "do", noted)

    def _clear_changes(self) -> None:
        self._database.run(_CHANGES)
        self._database.run("DELETE FROM temp.changes")

    def _append(self, step_id: int | None, actor: str, cause: str, noted: Noted = _NOTHING) -> None:
        """Turn the gathered changes into entries, and let the matches follow them."""
        database, setup = self._database, Setup(self._database)
        stamp, versions = setup.new_stamp("entries"), json.dumps(setup.guidelines_in_force())
        parameters = {"step": step_id, "actor": actor, "cause": cause, "versions": versions}
        parameters |= {"clock": stamp[:CLOCK_DIGITS], "origin": stamp[CLOCK_DIGITS:]}
        if settled := database.column(_NEW_VERDICTS):
            self.seal(settled)
        with database.large_cache():
            database.run(_APPEND, parameters | noted._asdict() | {"round": setup.started_round()})
            database.run(_WEIGH, given(settled))
        moved = database.rows(
            "SELECT match, field, value, post FROM temp.changes CROSS JOIN matches ON id = match "
            "WHERE field IN ('span', 'withdrawn')"
        )
        for match_id, field, value, _ in moved:
            if field == "span" and value:
                Corpus(database).move(match_id, Span(*json.loads(value)))
        added = "SELECT match FROM temp.changes CROSS JOIN latest USING (match)"
        database.run(_FOLLOW_WITHDRAWALS.format(f"{added} WHERE latest.field = 'withdrawn'"))
        self._clear_changes()
        if moved:
            self.join_versions([post for *_, post in moved])

    def seal(self, match_ids: Collection[str] | None = None) -> None:
        """Let no later change to the labels that these matches, or all, now have enter kappa."""
        Independence(self._database).seal(match_ids)

    def join_versions(self, post_ids: Collection[str] | None) -> None:
        """Find the doubles in these posts, or in all, and let the work on them count once."""
        if changed := Versions(self._database).join(post_ids):
            self.digest(changed)

    def digest(self, match_ids: Collection[str] | None = None) -> None:
        """Work out afresh all that follows from the entries of these matches, or of all."""
        database, ids = self._database, given(match_ids or ())
        where = "1" if match_ids is None else f"match IN {GIVEN}"
        with database.transaction():
            for sql in _DIGEST:
                database.run(sql.format(where), ids)
            sql = f"UPDATE latest AS p SET value = ({_standing('value')}) WHERE {where}"
            database.run(f"{sql} AND {_IN_DOUBT}", ids)
            sql = f"SELECT match, value FROM latest WHERE {where} AND field = 'span'"
            for match_id, span in database.rows(f"{sql} AND value NOT NULL", ids):
                Corpus(database).move(match_id, Span(*json.loads(span)))
            sql = f"SELECT match FROM latest WHERE {where}"
            database.run(_FOLLOW_WITHDRAWALS.format(sql), ids)

    def by_match(self, task: str, judge: Callable[[Fields], T]) -> tuple[IdMap[T], int]:
        """What `judge` makes of each match that has any fields, and the number of all matches.

        The fields are labels, verdicts, purposes, hostile flags, "deleted", and "since" for each
        label that came after a verdict. Matches with the same fields are judged once.
        """
        codes, matches = defaultdict[str, int](count().__next__), 0

        def groups() -> Iterator[tuple[int, str]]:
            nonlocal matches
            for fields, size, ids in self._database.paged(_BY_MATCH, {"task": task}):
                matches += size
                if fields != "[]":
                    yield codes[fields], ids

        table = IdTable(groups())
        return IdMap(table, dict(enumerate(codes))).picked(lambda f: judge(json.loads(f))), matches

    def fields_among(self, match_ids: Sequence[str]) -> dict[str, Fields]:
        """What `by_match` would judge each of these matches by."""
        sql = f"SELECT id, {_FIELDS} FROM matches WHERE id IN {GIVEN}"
        return {i: json.loads(fields) for i, fields in self._database.rows(sql, given(match_ids))}

    def fields(self, match_id: str) -> dict[tuple[Field, str], str]:
        """Every (field, owner) that is set on a match."""
        sql = "SELECT field, owner, value FROM latest WHERE match = ? AND value NOT NULL"
        rows = self._database.rows(sql, [match_id])
        return {(field, owner): value for field, owner, value in rows}

    def values(self, task: str, field: Field) -> Iterator[tuple[str, str, str]]:
        """(match, owner, value) wherever the field is set."""
        sql = f"SELECT match, owner, value FROM {LATEST_IN_PAGE}"
        sql += " AND field = :field AND value NOT NULL"
        return self._database.paged(sql, {"task": task, "field": field})

    def label_counts(self, task: str) -> Counter[str]:
        """How often each stored label counts: now, as a verdict, or as the one that kappa uses."""
        sql = f"SELECT value, count(*) FROM {LATEST_IN_PAGE} AND field IN ('label', 'verdict')"
        counts = Independence(self._database).outdated(task)
        for value, size in self._database.paged(
            f"{sql} AND value NOT NULL GROUP BY 1", {"task": task}
        ):
            counts[value] += size
        return counts

    def count(self, field: Field) -> int:
        """How often a field is set, over all matches and owners."""
        sql = "SELECT count(value) FROM latest WHERE field = ?"
        return int(self._database.value(sql, [field]))

    def labels_that_lost_independence(self) -> Counter[str]:
        """Count by owner the labels given blind in one file, after another had shown others'."""
        owners = self._database.column(
            "SELECT l.owner FROM revealed AS r CROSS JOIN latest AS l CROSS JOIN entries "
            "WHERE (l.match, l.field) = (r.match, 'label') AND viewer = l.owner AND since < entry "
            "AND stamp = entry AND l.value NOT NULL AND independent"
        )
        return Counter(owners)

    def any_labels(self, task: str) -> bool:
        """Whether anyone has labelled a match of the task."""
        sql = "SELECT 1 FROM latest WHERE task = ? AND field = 'label' AND value NOT NULL LIMIT 1"
        return bool(self._database.value(sql, [task]))

    def is_blind(self, match_id: str, owner: str) -> bool:
        """Whether a match has no verdict, and `owner` has not been shown others' labels of it."""
        sql = f"SELECT {_BLIND} FROM (SELECT ? AS match, ? AS owner) AS p"
        return bool(self._database.value(sql, [match_id, owner]))

    def reveal(self, viewer: str, match_ids: Iterable[str]) -> None:
        """Record that `viewer` is being shown other people's labels of these matches."""
        sql = f"""
            INSERT INTO revealed SELECT id, :viewer, coalesce(
                (SELECT entry FROM latest WHERE (match, field, owner) = (id, 'label', :viewer)), ''
            ) FROM matches WHERE id IN {GIVEN}
            ON CONFLICT (match, viewer) DO UPDATE SET since = excluded.since WHERE since IS NULL
        """
        with self._database.transaction():
            self._database.run(sql, given(match_ids, viewer=viewer))

    def was_shown(self, match_id: str, viewer: str) -> bool:
        """Whether `viewer` has been shown others' labels of a match, or its known answer."""
        sql = "SELECT 1 FROM revealed WHERE (match, viewer) = (?, ?) AND since NOT NULL"
        return bool(self._database.value(sql, [match_id, viewer]))


def _type_parameters(owner: str, scheme: Scheme, type: str) -> dict[str, str]:
    return {"owner": owner, "task": scheme.task, "type": type, "labels": readable_labels(scheme)}
