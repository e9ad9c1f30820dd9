"""Works out annotators' queues from the assignment plan and the labels given so far.

The project is read a page at a time. Saves go on between the pages, but each match is read at one
moment.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from pronoun_studio.domain.assignment import EVERYONE, Plan
from pronoun_studio.domain.labels import PURPOSES
from pronoun_studio.domain.settings import EVERYWHERE, NOWHERE, OWN, Sample
from pronoun_studio.store.database import GIVEN, Database, given
from pronoun_studio.store.history import LATEST_IN_PAGE, MATCHES_IN_PAGE, SHARED
from pronoun_studio.store.independence import IN_PAGE, IS_BULK
from pronoun_studio.store.results import IdTable
from pronoun_studio.store.sampling import MOST, DrawnSample
from pronoun_studio.store.setup import Setup
from pronoun_studio.store.stored_values import IS_READABLE, readable_labels

SKIPPED, LABELLED, TO_PRACTISE, OPEN, ADVISED = range(5)
"""A match's state in one queue, in the order that the queue lists them. A match on which the
annotator may see a suggestion is also listed as ADVISED, whether it is in their queue or not."""

_IDS = f"SELECT group_concat(id) FROM {MATCHES_IN_PAGE}"
_COUNTS = f"""(
    field IN ('skipped', 'asked', 'purpose') OR field IN ('label', 'verdict') AND {IS_READABLE}
)"""
_SETTLES = f"(field = 'verdict' OR field = 'label' AND {IS_BULK})"
_WORK = f"""
    SELECT iif({_SETTLES}, 'settled', iif(field = 'purpose', json_extract(value, '$[0]'), field)),
        owner, json_group_object(match, entry)
    FROM {LATEST_IN_PAGE} AND value NOT NULL AND {_COUNTS} GROUP BY 1, 2
"""
# The same in brief, with no stamps and no sorting: what is closed to one annotator, what has
# someone else's label, and whether a lead has added to any queue. It takes every label as readable.
_CLOSED = f"""
    SELECT group_concat(match) FILTER (WHERE owner = :name OR {_SETTLES}),
        group_concat(match) FILTER (WHERE owner != :name AND field = 'label'),
        max(field IN ('asked', 'purpose'))
    FROM latest WHERE {IN_PAGE} AND value NOT NULL
    AND +field IN ('label', 'skipped', 'verdict', 'asked', 'purpose')
"""
_HANDED_OUT = f"SELECT match, turn, advised FROM handed_out WHERE {IN_PAGE}"


class _Share(NamedTuple):
    """One annotator's part of a page."""

    skipped: Mapping[str, str]
    labelled: Mapping[str, str]
    practice: Collection[str]
    remaining: Collection[str]
    advised: Collection[str]
    bulk: Collection[str]
    checks: Collection[str]
    """The task's hidden checks, whether they have met them or not."""
    handed_out: Mapping[str, int]
    """In a pack, the turns that it was given."""


class _Checks:
    """Gathers, page by page, what decides where one annotator's hidden checks go."""

    def __init__(self) -> None:
        self.unmet: list[str] = []
        self._last_step = ("", False)

    def note(self, share: _Share) -> None:
        done = {**share.labelled, **share.skipped}
        self.unmet += (i for i in share.checks if i not in done and i not in share.bulk)
        if last := max(done, key=done.__getitem__, default=None):
            self._last_step = max(self._last_step, (done[last], last in share.checks))

    @property
    def was_just_met(self) -> bool:
        return self._last_step[1]


class Queues:
    """The queues of one task. A `newcomer` gets a share, as they will once they label."""

    def __init__(self, database: Database, task: str, newcomer: str | None = None) -> None:
        setup = Setup(database)
        self._database, settings = database, setup.settings()
        self._scheme, self._is_pack = setup.scheme(task), bool(setup.pack_owner())
        self._parameters = {"task": task, "labels": readable_labels(self._scheme)}
        active = {newcomer: True} if newcomer else {}
        active |= {annotator.name: annotator.active for annotator in setup.annotators()}
        self.is_solo = len(active) == 1 and not self._is_pack
        """Whether the project has one annotator, who is nobody's colleague."""
        names = [name for name in active if active[name]]
        self._plan = Plan(names, overlap=settings.overlap, seed=settings.seed)
        self._check_rate, sample = settings.check_rate, settings.sample(task)
        self._sample = sample != Sample() and DrawnSample(database, task, self._plan, sample)

    def of(self, name: str, suggestions: str) -> tuple[IdTable, int]:
        """A queue, with the matches' states as its codes, and how many were labelled in bulk.

        `suggestions` is the setting that says where the annotator may see one.
        """
        bulk, checks = 0, _Checks()

        def groups() -> Iterator[tuple[int, str]]:
            nonlocal bulk
            for _, share in self._shares([name], suggestions):
                yield SKIPPED, json.dumps(share.skipped)
                yield LABELLED, json.dumps(share.labelled)
                for state, ids in ((TO_PRACTISE, share.practice), (OPEN, share.remaining)):
                    turns = self._plan.turns(list(ids))
                    turns |= {i: turn for i, turn in share.handed_out.items() if i in turns}
                    yield state, json.dumps(turns)
                yield ADVISED, json.dumps(dict.fromkeys(share.advised, 0))
                bulk += len(share.bulk)
                checks.note(share)

        table = IdTable(groups(), by_code=True)
        if placed := self._place(name, checks, table.counts[OPEN]):
            table = IdTable.of(_mixed_in(table, placed))
        return table, bulk

    def progress(self, names: Sequence[str]) -> dict[str, Counter[str]]:
        """For each name, how many matches are labelled, skipped, remaining and bulk."""
        counts: dict[str, Counter[str]] = {name: Counter() for name in names}
        checks = defaultdict[str, _Checks](_Checks)
        for name, share in self._shares(names, NOWHERE):
            counts[name].update({state: len(ids) for state, ids in share._asdict().items()})
            checks[name].note(share)
        for name, own in counts.items():
            own["remaining"] += own["practice"] + len(
                self._place(name, checks[name], own["remaining"])
            )
        return counts

    def waiting(self) -> Iterator[Collection[str]]:
        """Page by page, the matches that someone has yet to label, apart from known answers."""
        names = [annotator.name for annotator in Setup(self._database).annotators()]
        shares = (share for _, share in self._shares(names, NOWHERE))
        while page := list(islice(shares, len(names))):
            yield {i for share in page for i in (*share.remaining, *share.skipped)}

    def _place(self, name: str, checks: _Checks, left: int) -> dict[int, str]:
        """The checks that go into a queue, by how many of its `left` other matches follow each."""
        if not checks.unmet or name not in self._plan.annotators:
            return {}
        sql = f"SELECT match FROM revealed WHERE viewer = :name AND match IN {GIVEN}"
        seen = set(self._database.column(sql, given(checks.unmet, name=name)))
        turns = self._plan.turns([i for i in checks.unmet if i not in seen])
        places = self._plan.check_places(name, left, self._check_rate)
        unfilled = (place for place in places if not (place == left and checks.was_just_met))
        return dict(zip(unfilled, sorted(turns, key=turns.__getitem__), strict=False))

    def first_open(self, name: str, most: int) -> list[str]:
        """The first open matches of a queue, in a fraction of the time that the whole takes.

        None are given where the plan alone cannot tell: in a pack, if a lead has added to the
        queues, or if the scheme has dropped a label outright, which opens its matches again.
        """
        plan, first = self._plan, list[tuple[int, str]]()
        dropped = (key for key, moved_to in self._scheme.retired.items() if not moved_to)
        if (
            self._is_pack
            or name not in plan.annotators
            or any(key.startswith("label:") for key in dropped)
        ):
            return []
        for _, candidates, ((closed, labelled, has_more),), _ in self._pages(_CLOSED, name=name):
            if has_more:
                return []
            candidates.difference_update(_split(closed))
            taken = candidates.intersection(_split(labelled))
            too_late = first[-1][0] if len(first) == most else MOST
            shares = plan.shares(plan.due_by(list(candidates - taken), too_late))
            turns = plan.turns([*shares[name], *shares[EVERYONE], *plan.overlap(list(taken))])
            first = sorted([*first, *zip(turns.values(), turns, strict=True)])[:most]
        return [match_id for _, match_id in first]

    def _shares(self, names: Sequence[str], suggestions: str) -> Iterator[tuple[str, _Share]]:
        """Each name's part of each page."""
        plan = self._plan
        for ids, sampled, rows, handed in self._pages(_WORK):
            work = defaultdict(dict, {(what, owner): json.loads(v) for what, owner, v in rows})
            practice, checks = (work[purpose, SHARED].keys() for purpose in PURPOSES)
            settled = {match_id for key in work if key[0] == "settled" for match_id in work[key]}
            labels = Counter(chain.from_iterable(work[key] for key in work if key[0] == "label"))
            shares, turns = plan.shares(list(sampled)), {i: turn for i, turn, _ in handed}
            for name in names:
                own, asked, skips = (work[what, name] for what in ("label", "asked", "skipped"))
                labelled = {i: own[i] for i in own if i not in asked} if asked else own
                closed = settled.difference(asked, practice, checks) if skips else set()
                skipped = {i: skips[i] for i in skips if i not in closed and i not in labelled}
                alone = {i for i in shares[name] if labels.get(i, 0) == (i in own)}
                due = alone - settled
                if name in plan.annotators:
                    due.update(set(shares[EVERYONE]) - settled, practice)
                left = due.union(asked).difference(labelled, skipped)
                advised = set(ids if suggestions == EVERYWHERE else ())
                if suggestions == OWN:
                    # A second label would count towards kappa. A check must look like any match.
                    alone.update(checks - plan.overlap(list(checks)))
                    advised = alone.difference(plan.decoys(list(alone)), turns)
                    advised.update(match_id for match_id, _, is_advised in handed if is_advised)
                to_do = (left.intersection(practice), left.difference(practice))
                rest = (advised.difference(practice), work["settled", name], checks, turns)
                yield name, _Share(skipped, labelled, *to_do, *rest)

    def _pages(
        self, sql: str, **more: str
    ) -> Iterator[tuple[list[str], set[str], list[Any], list[Any]]]:
        """For each page: its matches, those in the sample, a query's rows, and `handed_out`'s."""
        database, sample = self._database, self._sample
        for page in database.pages():
            parameters = self._parameters | page | more
            with database.transaction(write=False):
                ids = _split(database.value(_IDS, parameters))
                rows = database.rows(sql, parameters)
                handed = database.rows(_HANDED_OUT, parameters) if self._is_pack else []
            yield ids, sample.among(self._plan.turns(ids)) if sample else set(ids), rows, handed


def _mixed_in(table: IdTable, checks: Mapping[int, str]) -> Iterator[tuple[str, int]]:
    left = table.counts[OPEN]
    for match_id, state in table:
        if state == OPEN:
            if left in checks:
                yield checks[left], OPEN
            left -= 1
        yield match_id, state


def _split(joined: str | None) -> list[str]:
    return joined.split(",") if joined else []
