"""Which labels count for agreement.

An annotator's last blind label of a match counts, until its round ends or the match is settled.
Then the file *seals* the labels that it has, and no later change to them counts. A label that it
lacked counts as it was first given. All this follows from rows that a merge unites, so the order of
merges cannot change it.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from pronoun_studio.store.database import GIVEN, Database, Tables, given
from pronoun_studio.store.setup import Setup

IN_PAGE = "match >= :low AND match < :high"
IS_BULK = "(instr(value, 'bulk') AND json_extract(value, '$.bulk'))"  # instr spares the parsing
ROUND_KEY = "iif(round = '', :first, casefold(round))"
"""An entry's round in folded case. :first is that of the round before any was started."""
IS_LIVE = "EXISTS (SELECT 1 FROM matches WHERE (task, withdrawn, id) = (:task, 0, match))"

_IS_GIVEN = f"value NOT NULL AND {IS_BULK} IS NOT TRUE"
# Most matches have one entry for each annotator, and SQL alone can count those.
_INVOLVED = """(
    SELECT match FROM latest
    WHERE {0} AND (+field IN ('purpose', 'asked') OR +field = 'label' AND NOT is_plain)
)"""
_PLAIN = f"""
    FROM latest AS l WHERE {{0}} AND field = 'label' AND {_IS_GIVEN} AND match NOT IN {_INVOLVED}
    AND NOT EXISTS (
        SELECT 1 FROM revealed WHERE match = l.match AND viewer = owner AND since < entry
    )
"""
_PLAIN_GROUPS = f"""
    SELECT {ROUND_KEY}, guidelines, owner, value, stamps FROM (
        SELECT round, guidelines, owner, value, json_group_object(match, entry) AS stamps
        {_PLAIN.format(IN_PAGE)} AND task = :task AND match NOT IN (
            SELECT id FROM matches WHERE task = :task AND withdrawn = 1
            AND id >= :low AND id < :high
        ) GROUP BY owner, value, round, guidelines
    )
"""
_ENTRIES = f"""
    SELECT match, field, owner, stamp, value, undoes, {ROUND_KEY}, guidelines, stamp IN sealed
    FROM entries AS e WHERE match IN {_INVOLVED} AND {{1}} AND CASE field
        WHEN 'label' THEN json_extract(iif(undoes IS NULL, value, previous), '$.bulk') IS NOT TRUE
            AND EXISTS (SELECT 1 FROM independent_entries WHERE stamp = e.stamp)
        ELSE field IN ('verdict', 'purpose', 'asked')
    END ORDER BY match, stamp
"""


class Counted(NamedTuple):
    """The matches to which one annotator gave one label that counts, in one round."""

    round: str
    """In folded case, since two files may have started one round with other capitals."""
    guidelines: str
    owner: str
    value: str
    stamps: str
    """A JSON object from each match to the stamp of its label."""
    is_repeat: bool = False
    """Whether they had labelled these in another round. Then they count in this round alone."""

    @property
    def counts_in(self) -> tuple[str | None, ...]:
        """The rounds whose figures have these labels. None stands for all rounds, pooled."""
        return (self.round,) if self.is_repeat else (self.round, None)


class _Entry(NamedTuple):
    match: str
    field: str
    owner: str
    stamp: str
    value: str | None
    undoes: str | None
    round: str
    guidelines: str
    is_sealed: bool


class _Reading(NamedTuple):
    """One annotator's entries on one match in one round, read as far as they count."""

    last: _Entry
    label: _Entry | None
    is_cut_short: bool
    before: Sequence[_Entry] = ()
    """For a repeat, the labels that the match had in earlier rounds."""


def counted_labels(database: Database, task: str) -> Iterator[Counted]:
    """The labels of a task that agreement is measured on. Equal groups may come more than once."""
    independence = Independence(database)
    sizes, repeats = Counter[str](), defaultdict[str, list[_Reading]](list)
    for page in database.pages():
        plain, readings = independence.in_page(task, page)
        for group in (*plain, *_grouped(reading for reading in readings if not reading.before)):
            sizes[group.round] += group.stamps.count(":")
            yield group
        for reading in readings:
            if reading.before:
                repeats[reading.last.round].append(reading)
    for again in repeats.values():
        if not _are_corrections(again, sizes):
            yield from _grouped(again)


def _are_corrections(repeats: Sequence[_Reading], sizes: Mapping[str, int]) -> bool:
    """Whether a round's repeats are mostly of disputed items, as a team's meeting leaves them.

    They are not if every label of the earlier rounds, which have these `sizes`, was given again.
    """
    earlier = {reading.last.match: reading.before for reading in repeats}.values()
    given = ({json.loads(label.value or "")["label"] for label in labels} for labels in earlier)
    rounds = {label.round for labels in earlier for label in labels}
    is_whole = len(repeats) >= sum(sizes[name] for name in rounds)
    return not is_whole and 2 * sum(len(labels) > 1 for labels in given) > len(earlier)


def _grouped(readings: Iterable[_Reading]) -> Iterator[Counted]:
    groups = defaultdict[Counted, dict[str, str]](dict)
    for _, label, _, before in readings:
        if label and label.value:
            key = Counted(label.round, label.guidelines, label.owner, label.value, "", bool(before))
            groups[key][label.match] = label.stamp
    return (key._replace(stamps=json.dumps(stamps)) for key, stamps in groups.items())


class Independence(Tables):
    """Applies the rules to the history as it is now."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        setup = Setup(database)
        self._rounds = [name.casefold() for name in (setup.first_round(), *setup.rounds())]
        self._current = setup.round().casefold()

    def in_page(
        self, task: str, page: Mapping[str, object]
    ) -> tuple[list[Counted], list[_Reading]]:
        """In one of `Database.pages`: the plain labels, and a reading of each of the others."""
        parameters = {"task": task, "first": self._rounds[0], **page}
        with self._database.transaction(write=False):
            plain = [Counted(*row) for row in self._database.rows(_PLAIN_GROUPS, parameters)]
            return plain, list(self._readings(IN_PAGE, parameters, IS_LIVE))

    def seal(self, match_ids: Collection[str] | None = None) -> None:
        """Let no later change count to the labels that these matches, or all, now have."""
        database = self._database
        where, ids = "1" if match_ids is None else f"match IN {GIVEN}", given(match_ids or ())
        with database.transaction(), database.large_cache():
            last = [[reading.last.stamp] for reading in self._readings(where, ids)]
            database.run_many("INSERT OR IGNORE INTO sealed VALUES (?)", last)
            database.run(f"INSERT OR IGNORE INTO sealed SELECT entry {_PLAIN.format(where)}", ids)

    def seal_closed(self) -> None:
        """Take all that the file has of ended rounds and settled matches to have come in time."""
        sql = f"""
            INSERT OR IGNORE INTO sealed SELECT max(stamp) FROM independent_entries
            WHERE field = 'label' AND ({ROUND_KEY} != :current
                OR match IN (SELECT match FROM latest WHERE field = 'verdict'))
            GROUP BY match, owner, {ROUND_KEY}
        """
        self._database.run(sql, {"first": self._rounds[0], "current": self._current})

    def outdated(self, task: str) -> Counter[str]:
        """How often each stored label counts although its annotator has since changed it."""
        sql = "SELECT value FROM latest WHERE (match, field, owner) = (?, ?, ?)"
        return Counter(
            label.value
            for _, label, *_ in self._readings("1", {"task": task}, IS_LIVE)
            if label and label.value and label.value != self._database.value(sql, label[:3])
        )

    def late_changes(self) -> Counter[str]:
        """By annotator, how many labels were changed too late to count in their round."""
        return Counter(r.last.owner for r in self._readings("1", {}) if r.is_cut_short)

    def _readings(
        self, where: str, parameters: Mapping[str, object], wanted: str = "1"
    ) -> Iterator[_Reading]:
        sql = _ENTRIES.format(where, wanted)
        rows: Iterator[Any] = self._database.stream(sql, {"first": self._rounds[0], **parameters})
        for _, of_match in groupby(rows, itemgetter(0)):
            yield from self._of_match([_Entry(*row) for row in of_match])

    def _of_match(self, entries: Sequence[_Entry]) -> Iterator[_Reading]:
        is_settled = any(entry.field == "verdict" for entry in entries)
        live = _not_undone(entries)
        # What a lead chose to ask about is no random sample, and a known answer is a test.
        asked = {entry.owner for entry in live if entry.field == "asked"}
        known_in = min((self._place(e.round) for e in live if e.field == "purpose"), default=None)
        sittings = defaultdict[tuple[str, str], list[_Entry]](list)
        for entry in entries:
            if entry.field == "label":
                sittings[entry.owner, entry.round].append(entry)
        firsts, repeats = dict[str, _Reading](), list[_Reading]()
        readings = (
            _read(own, is_closed=is_settled or name != self._current)
            for (_, name), own in sittings.items()
        )
        for reading in sorted(readings, key=lambda r: (not r.last.is_sealed, r.last.stamp)):
            last = reading.last
            is_answer = known_in is not None and self._place(last.round) >= known_in
            if not reading.label:
                yield reading
            elif not last.is_sealed and (is_answer or last.owner in asked):
                continue
            elif firsts.setdefault(last.owner, reading) is not reading:
                repeats.append(reading)
        yield from firsts.values()
        # Only those who were outvoted correct a label, so a repeat needs everyone to have made one.
        for repeat in repeats:
            name = repeat.last.round
            again = {other.last.owner for other in repeats if other.last.round == name}
            before = [f.label for f in firsts.values() if f.label and f.last.round != name]
            if repeat.last.is_sealed or again >= {label.owner for label in before}:
                yield repeat._replace(before=before)

    def _place(self, round_name: str) -> int:
        return [*self._rounds, round_name].index(round_name)


def _read(entries: Sequence[_Entry], *, is_closed: bool) -> _Reading:
    """Read up to the first seal, or failing that the first late entry, that leaves a label."""
    sealed = [place for place, entry in enumerate(entries) if entry.is_sealed]
    late = range(max(sealed, default=-1) + 1, len(entries)) if is_closed else ()
    for end in (*sealed, *late, len(entries) - 1):
        label = next(reversed(_not_undone(entries[: end + 1])), None)
        if label and label.value:
            return _Reading(entries[end], label, end < len(entries) - 1)
    return _Reading(entries[-1], None, False)


def _not_undone(entries: Sequence[_Entry]) -> list[_Entry]:
    undone = {entry.undoes for entry in entries}
    return [entry for entry in entries if not entry.undoes and entry.stamp not in undone]
