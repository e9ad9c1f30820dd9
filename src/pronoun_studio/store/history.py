"""The append-only history of what annotators did, with undo and redo."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pronoun_studio.domain.records import ADDED, Label, Span, Step
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.corpus import Corpus
from pronoun_studio.store.database import Database
from pronoun_studio.store.logical_clock import OLDEST, stamps_after
from pronoun_studio.store.setup import Setup
from pronoun_studio.store.versions import Versions

Field = Literal["label", "note", "hostile", "skipped", "verdict", "span", "withdrawn"]
SHARED = ""
"""The owner of verdicts, spans and withdrawals, of which a match has one for the whole team."""
YES = "1"

_BLIND = """
    NOT EXISTS (SELECT 1 FROM revealed WHERE match = :match_id AND viewer = :owner)
    AND NOT EXISTS (SELECT 1 FROM latest WHERE match = :match_id AND field = 'verdict')
"""
_LIVE = "match NOT IN (SELECT id FROM matches WHERE task = :task AND withdrawn = 1)"
IN_PAGE = "match >= :low AND match < :high"
_GIVEN = "match IN (SELECT value FROM json_each(:ids))"
# An undone addition stays if, in some copy of the project, it was mined or worked on.
_FOLLOW_WITHDRAWALS = f"""
    UPDATE matches SET withdrawn = finder = '{ADDED}' AND (
        SELECT total(field = 'withdrawn') AND NOT total(field NOT IN ('withdrawn', 'span'))
        FROM latest WHERE match = matches.id AND value NOT NULL
    )
    WHERE (withdrawn OR finder = '{ADDED}') AND same_as IS NULL
    AND id IN (SELECT match FROM entries WHERE {{}})
"""
# In SQLite, the columns beside max() come from the row that has the maximum.
_DIGEST = (
    "DELETE FROM latest WHERE {}",
    """
    INSERT INTO latest (match, field, owner, task, value, entry)
    SELECT match, field, owner, task, value, max(stamp) FROM entries JOIN matches ON id = match
    WHERE {} GROUP BY match, field, owner
    """,
    """
    UPDATE latest SET independent_value = e.value, independent_entry = e.stamp FROM (
        SELECT match, field, owner, value, max(stamp) AS stamp FROM independent_entries
        WHERE {} GROUP BY match, field, owner
    ) AS e WHERE (latest.match, latest.field, latest.owner) = (e.match, e.field, e.owner)
    """,
)
# Where the newest entry need not be the one that counts: see `standing`.
_IN_DOUBT = """
    SELECT DISTINCT match, field, owner FROM entries JOIN latest USING (match, field, owner)
    WHERE {} AND ((undoes NOT NULL AND stamp = {}entry) OR origin NOT NULL)
"""


class Change(NamedTuple):
    match_id: str
    field: Field
    owner: str
    value: str | None


Place = tuple[str, Field, str]
"""A match, a field and its owner."""


class _Entry(NamedTuple):
    change: Change
    previous: str | None
    undoes: str | None = None


def encode_label(label: Label) -> str:
    return json.dumps({key: value for key, value in label.as_dict().items() if value})


@lru_cache(maxsize=4096)
def decode_label(value: str) -> Label:
    return Label(**json.loads(value))


def encode_span(span: Span) -> str:
    return json.dumps(span)


def decode_span(value: str) -> Span:
    return Span(*json.loads(value))


class History:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._corpus = Corpus(database)

    def record(self, actor: str, step: Step, changes: Iterable[Change]) -> Step:
        """Save the changes as one step."""
        with self._database.transaction():
            self._database.run(
                "UPDATE steps SET state = 'dropped' WHERE actor = ? AND state = 'undone'", [actor]
            )
            step_id = self._database.run(
                "INSERT INTO steps VALUES (NULL, ?, ?, ?, 'done')",
                [actor, step.description, step.match_id],
            ).lastrowid
            last = {change[:3]: change for change in changes}.values()
            self._append(step_id, actor, "do", [_Entry(one, self._current(one)) for one in last])
        return step

    def undo(self, actor: str) -> Step | None:
        return self._travel(actor, "undo")

    def redo(self, actor: str) -> Step | None:
        return self._travel(actor, "redo")

    def next_description(self, actor: str, way: Literal["undo", "redo"]) -> str | None:
        step = self._next_step(actor, way)
        return step[1] if step else None

    def next_size(self, actor: str, way: Literal["undo", "redo"]) -> int:
        """How many entries that step has made so far."""
        step = self._next_step(actor, way)
        sql = "SELECT count(*) FROM entries WHERE step = ?"
        return int(self._database.value(sql, step[:1])) if step else 0

    def _next_step(self, actor: str, way: str) -> tuple[int, str, str] | None:
        state, order = ("done", "DESC") if way == "undo" else ("undone", "ASC")
        rows = self._database.rows(
            "SELECT s.id, description, coalesce(same_as, match) FROM steps AS s "
            "JOIN matches ON matches.id = match WHERE actor = ? AND state = ? "
            f"ORDER BY s.id {order} LIMIT 1",
            [actor, state],
        )
        return rows[0] if rows else None

    def _travel(self, actor: str, way: Literal["undo", "redo"]) -> Step | None:
        with self._database.transaction():
            if not (step := self._next_step(actor, way)):
                return None
            step_id, description, match_id = step
            # In SQLite, the columns beside max() come from the row that has the maximum.
            rows = self._database.rows(
                "SELECT match, field, owner, value, previous, max(stamp) AS last, "
                "iif(total(cause = 'do') > 1, group_concat(iif(cause = 'do', stamp, NULL)), '') "
                "FROM entries WHERE step = ? GROUP BY match, field, owner ORDER BY last",
                [step_id],
            )
            entries, blocked = list[_Entry](), False
            for row in rows:
                entries += (planned := self._reversal(actor, way, Change(*row[:4]), *row[4:]))
                blocked |= not planned
            state = "dropped" if blocked else "undone" if way == "undo" else "done"
            self._database.run("UPDATE steps SET state = ? WHERE id = ?", [state, step_id])
            if not blocked:
                self._append(step_id, actor, way, entries)
                return Step(description, match_id, len({row[0] for row in rows}), rows[0][1])
        raise InputError(
            f"“{description}” stays as it is, because someone else has since worked on that match, "
            f"here or in a merged file. The next {way} goes to the step beyond it."
        )

    def _reversal(
        self, actor: str, way: str, last: Change, previous: str | None, stamp: str, made: str
    ) -> list[_Entry]:
        """What takes back a step's last entry. Nothing if a colleague's later work would go too.

        `made` lists its first entries if it has several, as a step in bulk does on doubles.
        """
        place, withdraws = last[:3], last.field == "withdrawn"
        if way == "redo":
            is_free = withdraws or self._current(last) == last.value
            return [_Entry(Change(*place, previous), last.value)] if is_free else []
        if self.standing(place)[0] != stamp:
            return []
        stamps = made.split(",") if stamp in made else [stamp]
        value = self.standing(place, without=stamps)[1]
        if withdraws and (not value or self._has_others_work(actor, last.match_id)):
            return []
        return [_Entry(Change(*place, value), last.value, one) for one in stamps]

    def standing(
        self, place: Place, *, independent: bool = False, without: Collection[str] = ()
    ) -> tuple[str | None, str | None]:
        """The stamp and value of the newest entry that nobody undid.

        So an undo takes back only its own entry, and never a rival from another file. A bulk label
        of a double gives way to a label that was given one by one, as it would have on one match.
        """
        rows = self._database.rows(
            "SELECT stamp, value, origin, previous, undoes FROM "
            f"{'independent_' * independent}entries "
            "WHERE (match, field, owner) = (?, ?, ?) ORDER BY stamp DESC",
            place,
        )
        undone = {*without, *(undoes for *_, undoes in rows)}
        newest: dict[str | None, tuple[str, str | None]] = {}
        for stamp, value, origin, _, undoes in rows:
            if not undoes and stamp not in undone:
                newest.setdefault(origin, (stamp, value))
        if not newest:
            return None, rows[-1][3] if rows and place[1] in ("span", "withdrawn") else None
        is_label = place[1] == "label"
        return min(
            newest.values(), key=lambda e: bool(is_label and e[1] and decode_label(e[1]).bulk)
        )

    def has(self, stamp: str | None) -> bool:
        return bool(self._database.value("SELECT 1 FROM entries WHERE stamp = ?", [stamp]))

    def _has_others_work(self, actor: str, match_id: str) -> bool:
        sql = """
            SELECT 1 FROM latest AS l JOIN entries ON stamp = entry
            WHERE l.match = :match AND l.value NOT NULL AND (actor != :actor OR step IS NULL)
            AND l.field != 'withdrawn' AND (l.field, cause) != ('span', 'undo')
            UNION ALL
            SELECT 1 FROM steps WHERE match = :match AND actor != :actor AND state = 'done'
        """
        return bool(self._database.value(sql, {"match": match_id, "actor": actor}))

    def _current(self, change: Change) -> str | None:
        if change.field == "span":
            return encode_span(self._corpus.span(change.match_id))
        if change.field == "withdrawn":
            return None if change.value else YES
        value: str | None = self._database.value(
            "SELECT value FROM latest WHERE match = ? AND field = ? AND owner = ?", change[:3]
        )
        return value

    def _append(
        self, step_id: int | None, actor: str, cause: str, entries: Sequence[_Entry]
    ) -> None:
        newest = self._database.value("SELECT max(stamp) FROM entries") or OLDEST
        setup = Setup(self._database)
        common = {"step": step_id, "actor": actor, "cause": cause, "round": setup.started_round()}
        common["versions"] = json.dumps(setup.guidelines_in_force())
        self._database.run_many(
            f"""
            INSERT INTO entries (
                stamp, step, actor, cause, match, field, owner, value, previous, undoes,
                independent, round, guidelines
            ) VALUES (
                :stamp, :step, :actor, :cause, :match_id, :field, :owner, :value, :previous,
                :undoes, {_BLIND}, :round,
                (SELECT json_extract(:versions, '$.' || task) FROM matches WHERE id = :match_id)
            )
            """,
            (
                change._asdict() | common | {"stamp": stamp, "previous": previous, "undoes": undoes}
                for (change, previous, undoes), stamp in zip(
                    entries, stamps_after(newest), strict=False
                )
            ),
        )
        for change, *_ in entries:
            if change.field == "span" and change.value:
                self._corpus.move(change.match_id, decode_span(change.value))
        self._database.run(_FOLLOW_WITHDRAWALS.format("stamp > ?"), [newest])
        if moved := [one.match_id for one, *_ in entries if one.field in ("span", "withdrawn")]:
            sql = "SELECT post FROM matches WHERE id IN (SELECT value FROM json_each(?))"
            self.join_versions([post for (post,) in self._database.rows(sql, [json.dumps(moved)])])

    def digest(self) -> None:
        """Work out all that follows from the entries, after some came from another file."""
        with self._database.transaction():
            self._digest(None)

    def join_versions(self, post_ids: Collection[str] | None) -> None:
        """Find the doubles in these posts, or in all, and let the work on them count once."""
        if changed := Versions(self._database).join(post_ids):
            self._digest(changed)

    def _digest(self, match_ids: Sequence[str] | None) -> None:
        database, ids = self._database, {"ids": json.dumps(match_ids)}
        where = "1" if match_ids is None else _GIVEN
        for sql in _DIGEST:
            database.run(sql.format(where), ids)
        for prefix in ("", "independent_"):
            places = database.rows(_IN_DOUBT.format(where, prefix), ids)
            database.run_many(
                f"UPDATE latest SET {prefix}value = ? WHERE (match, field, owner) = (?, ?, ?)",
                [(self.standing(one, independent=bool(prefix))[1], *one) for one in places],
            )
        sql = f"SELECT match, value FROM latest WHERE {where} AND field = 'span' AND value NOT NULL"
        for match_id, value in database.rows(sql, ids):
            self._corpus.move(match_id, decode_span(value))
        database.run(_FOLLOW_WITHDRAWALS.format(where), ids)

    def fields(self, match_id: str) -> dict[tuple[Field, str], str]:
        """Every (field, owner) that is set on a match."""
        rows = self._database.rows(
            "SELECT field, owner, value FROM latest WHERE match = ? AND value NOT NULL", [match_id]
        )
        return {(field, owner): value for field, owner, value in rows}

    def values(self, task: str, field: Field) -> Iterator[tuple[str, str, str]]:
        """(match, owner, value) wherever the field is set."""
        sql = (
            f"SELECT match, owner, value FROM latest WHERE {IN_PAGE} "
            f"AND task = :task AND field = :field AND value NOT NULL AND {_LIVE}"
        )
        return self._in_pages(sql, task=task, field=field)

    def label_counts(self, task: str) -> Counter[str]:
        """How often each stored label counts: now, as a verdict, or as the one that kappa uses."""
        sql = f"""
            SELECT value, iif(field = 'label', nullif(independent_value, value), NULL), count(*)
            FROM latest WHERE {IN_PAGE} AND task = :task AND field IN ('label', 'verdict')
            AND {_LIVE} GROUP BY 1, 2
        """
        counts: Counter[str] = Counter()
        for *values, count in self._in_pages(sql, task=task):
            counts.update(dict.fromkeys(filter(None, values), count))
        return counts

    def _in_pages(self, sql: str, **parameters: object) -> Iterator[Any]:
        return self._database.paged(sql, parameters, self._database.id_edges())

    def labels_of_type(self, task: str, type: str, owner: str) -> Iterator[tuple[str, str | None]]:
        """Each match of a type, with one owner's label. By id, in which order they save fastest."""
        return self._database.stream(
            "SELECT id, value FROM matches "
            "LEFT JOIN latest ON match = id AND field = 'label' AND owner = ? "
            "WHERE (matches.task, withdrawn, type) = (?, 0, ?) ORDER BY id",
            [owner, task, type],
        )

    def count(self, field: Field) -> int:
        sql = "SELECT count(value) FROM latest WHERE field = ?"
        return int(self._database.value(sql, [field]))

    def stored_labels(self, task: str) -> list[str]:
        """Every distinct label and verdict that counts, now or for agreement."""
        rows = self._database.rows(
            "SELECT DISTINCT value, independent_value FROM latest "
            "WHERE task = ? AND field IN ('label', 'verdict')",
            [task],
        )
        return [value for row in rows for value in row if value]

    def labels_that_lost_independence(self) -> Counter[str]:
        """By owner: given blind in one file, unaware that another had shown others' labels."""
        rows = self._database.rows(
            "SELECT owner FROM latest AS l JOIN entries USING (owner) WHERE stamp = entry "
            "AND l.field = 'label' AND l.value NOT NULL AND independent "
            "AND independent_entry IS NOT entry"
        )
        return Counter(owner for (owner,) in rows)

    def any_labels(self, task: str) -> bool:
        sql = "SELECT 1 FROM latest WHERE task = ? AND field = 'label' AND value NOT NULL LIMIT 1"
        return bool(self._database.value(sql, [task]))

    def is_blind(self, match_id: str, owner: str) -> bool:
        return bool(
            self._database.value(f"SELECT {_BLIND}", {"match_id": match_id, "owner": owner})
        )

    def reveal(self, viewer: str, match_ids: Iterable[str]) -> None:
        with self._database.transaction():
            self._database.run_many(
                """
                INSERT INTO revealed VALUES (:match, :viewer, coalesce((
                    SELECT entry FROM latest
                    WHERE (match, field, owner) = (:match, 'label', :viewer)
                ), ''))
                ON CONFLICT DO UPDATE SET since = excluded.since WHERE since IS NULL
                """,
                ({"match": one, "viewer": viewer} for one in match_ids),
            )
