"""Works out annotators' queues from the assignment plan and the labels given so far.

The project is read a page at a time. Saves go on between the pages, but each match is read at one
moment.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

from pronoun_studio.domain.assignment import EVERYONE, Plan
from pronoun_studio.domain.settings import EVERYWHERE, NOWHERE, Sample
from pronoun_studio.store.database import Database
from pronoun_studio.store.history import (
    IS_READABLE,
    LATEST_IN_PAGE,
    MATCHES_IN_PAGE,
    readable_labels,
)
from pronoun_studio.store.independence import IN_PAGE, IS_BULK
from pronoun_studio.store.results import IdTable, Scratch
from pronoun_studio.store.setup import Setup

SKIPPED, LABELLED, OPEN, ADVISED = range(4)
"""A match's state in one queue, in the order that the queue lists them. A match on which the
annotator may see a suggestion is also listed as ADVISED, whether it is in their queue or not."""

_IDS = f"SELECT group_concat(id) FROM {MATCHES_IN_PAGE}"
_TYPES = f"SELECT json_group_object(id, type) FROM {MATCHES_IN_PAGE}"
_COUNTS = f"(field = 'skipped' OR field IN ('label', 'verdict') AND {IS_READABLE})"
_SETTLES = f"(field = 'verdict' OR field = 'label' AND {IS_BULK})"
_WORK = f"""
    SELECT iif({_SETTLES}, 'settled', field), owner, json_group_object(match, entry)
    FROM {LATEST_IN_PAGE} AND value NOT NULL AND {_COUNTS} GROUP BY 1, 2
"""
# The same in brief, with no stamps and no sorting: what is closed to one annotator, and what has
# someone else's label. It takes every label to be readable.
_CLOSED = f"""
    SELECT group_concat(match) FILTER (WHERE owner = :name OR {_SETTLES}),
        group_concat(match) FILTER (WHERE owner != :name AND field = 'label')
    FROM latest WHERE {IN_PAGE} AND value NOT NULL
    AND (field = 'label' OR field = 'skipped' OR field = 'verdict')
"""
_CAPPED = """(
    SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY type ORDER BY turn) AS nth FROM turns)
    WHERE nth <= {:d}
)"""
_MOST = 2**62
"""More than any turn, and than any number of matches."""


class _Share(NamedTuple):
    """One annotator's part of a page."""

    skipped: Mapping[str, str]
    labelled: Mapping[str, str]
    remaining: Collection[str]
    advised: Collection[str]
    bulk: Collection[str]


class Queues:
    """The queues of one task. A `newcomer` gets a share, as they will once they label."""

    def __init__(self, database: Database, task: str, newcomer: str | None = None) -> None:
        setup = Setup(database)
        self._database, settings = database, setup.settings()
        self._scheme = setup.scheme(task)
        self._parameters = {"task": task, "labels": readable_labels(self._scheme)}
        active = {newcomer: True} if newcomer else {}
        active |= {annotator.name: annotator.active for annotator in setup.annotators()}
        self.is_solo = len(active) == 1 and not setup.pack_owner()
        """Whether the project has one annotator, who is nobody's colleague."""
        names = [name for name in active if active[name]]
        self._plan = Plan(names, overlap=settings.overlap, seed=settings.seed)
        sample = settings.sample(task)
        self._last_turns = None if sample == Sample() else self._draw(sample)

    def of(self, name: str, suggestions: str) -> tuple[IdTable, int]:
        """A queue, with the matches' states as its codes, and how many were labelled in bulk.

        `suggestions` is the setting that says where the annotator may see one.
        """
        bulk = 0

        def groups() -> Iterator[tuple[int, str]]:
            nonlocal bulk
            for _, share in self._shares([name], suggestions):
                yield SKIPPED, json.dumps(share.skipped)
                yield LABELLED, json.dumps(share.labelled)
                yield OPEN, json.dumps(self._plan.turns(list(share.remaining)))
                yield ADVISED, json.dumps(dict.fromkeys(share.advised, 0))
                bulk += len(share.bulk)

        return IdTable(groups(), by_code=True), bulk

    def progress(self, names: Sequence[str]) -> dict[str, Counter[str]]:
        """For each name, how many matches are labelled, skipped, remaining and bulk."""
        counts: dict[str, Counter[str]] = {name: Counter() for name in names}
        for name, share in self._shares(names, NOWHERE):
            counts[name].update({state: len(ids) for state, ids in share._asdict().items()})
        return counts

    def first_open(self, name: str, most: int) -> list[str]:
        """The first open matches of a queue, in a fraction of the time that the whole takes.

        None are given if the scheme has dropped a label outright, which opens its matches again.
        """
        plan, first = self._plan, list[tuple[int, str]]()
        dropped = (key for key, moved_to in self._scheme.retired.items() if not moved_to)
        if name not in plan.annotators or any(key.startswith("label:") for key in dropped):
            return []
        for _, candidates, ((closed, labelled),) in self._pages(_CLOSED, name=name):
            candidates.difference_update(_split(closed))
            taken = candidates.intersection(_split(labelled))
            too_late = first[-1][0] if len(first) == most else _MOST
            shares = plan.shares(plan.due_by(list(candidates - taken), too_late))
            turns = plan.turns([*shares[name], *shares[EVERYONE], *plan.overlap(list(taken))])
            first = sorted([*first, *zip(turns.values(), turns, strict=True)])[:most]
        return [match_id for _, match_id in first]

    def _shares(self, names: Sequence[str], suggestions: str) -> Iterator[tuple[str, _Share]]:
        """Each name's part of each page."""
        for ids, sampled, rows in self._pages(_WORK):
            work = defaultdict(dict, {(what, owner): json.loads(v) for what, owner, v in rows})
            settled = {match_id for key in work if key[0] == "settled" for match_id in work[key]}
            given = Counter(chain.from_iterable(work[key] for key in work if key[0] == "label"))
            shares = self._plan.shares(list(sampled))
            for name in names:
                labelled, skips = work["label", name], work["skipped", name]
                skipped = {i: skips[i] for i in skips.keys() - settled - labelled.keys()}
                # A second label would count towards kappa, so by default only these are advised.
                alone = {i for i in shares[name] if given.get(i, 0) == (i in labelled)}
                theirs = alone.union(shares[EVERYONE] if name in self._plan.annotators else ())
                advised = {NOWHERE: [], EVERYWHERE: ids}.get(suggestions, alone)
                remaining = theirs.difference(settled, labelled, skipped)
                yield name, _Share(skipped, labelled, remaining, advised, work["settled", name])

    def _pages(self, sql: str, **more: str) -> Iterator[tuple[list[str], set[str], list[Any]]]:
        """For each page: the ids of its matches, those in the sample, and a query's rows."""
        database, last = self._database, self._last_turns
        for page in database.pages():
            parameters = self._parameters | page | more
            with database.transaction(write=False):
                listed = database.value(_IDS if last is None else _TYPES, parameters)
                rows = database.rows(sql, parameters)
            if last is None:
                yield (ids := _split(listed)), set(ids), rows
            else:
                turns = self._plan.turns(ids := list(types := json.loads(listed)))
                yield ids, {i for i in ids if turns[i] <= last.get(types[i], -1)}, rows

    def _draw(self, sample: Sample) -> dict[str, int]:
        """The last turn of each type in a sample, which takes matches by their turns."""
        scratch, codes = Scratch(), defaultdict[str, int](count().__next__)
        scratch.rows("CREATE TABLE turns (turn INTEGER, type)")
        for page in self._database.pages():
            types = json.loads(self._database.value(_TYPES, self._parameters | page))
            turns = {turn: codes[types[i]] for i, turn in self._plan.turns(list(types)).items()}
            scratch.rows("INSERT INTO turns SELECT key, value FROM json_each(?)", json.dumps(turns))
        source = _CAPPED.format(min(sample.cap_per_type, _MOST)) if sample.cap_per_type else "turns"
        taken = f"SELECT type, turn FROM {source} ORDER BY turn LIMIT ?"
        sql, size = f"SELECT type, max(turn) FROM ({taken}) GROUP BY type", sample.size or _MOST
        names = list(codes)
        return {names[code]: turn for code, turn in scratch.rows(sql, min(size, _MOST))}


def _split(joined: str | None) -> list[str]:
    return joined.split(",") if joined else []
