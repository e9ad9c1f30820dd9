"""Each annotator's queue, and how far they are through it."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import asdict, dataclass
from itertools import chain

import numpy as np

from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import known_name
from pronoun_studio.actions.suggestions import best_first
from pronoun_studio.domain.assignment import EVERYONE, Cutoff, Plan
from pronoun_studio.domain.id_lists import IdList, IdTable
from pronoun_studio.domain.settings import EVERYWHERE, NOWHERE, Sample
from pronoun_studio.domain.spool import Block, Spool, block_of
from pronoun_studio.domain.suggestions import RANDOM
from pronoun_studio.store.pages import Mark, Page
from pronoun_studio.store.project import Project

# A match's state in one queue, in the order that they are listed. Its code may add _ADVISED.
_SKIPPED, _LABELLED, _OPEN, _OUTSIDE = range(4)
_ADVISED = 4


@dataclass(frozen=True, slots=True)
class QueueProgress:
    annotator: str
    labelled: int
    skipped: int
    remaining: int
    bulk: int
    """How many matches they labelled in bulk. Those are not in the queue."""

    @property
    def total(self) -> int:
        return self.labelled + self.skipped + self.remaining

    def as_dict(self) -> dict[str, object]:
        return {"annotator": self.annotator, "total": self.total} | asdict(self)


@dataclass(frozen=True)
class Queue:
    """First what the annotator has skipped, then what they have labelled, each oldest first, and
    then what is still to do."""

    annotator: str
    match_ids: Sequence[str]
    labelled: Set[str]
    skipped: Set[str]
    to_label: Set[str]
    """Skipped matches too."""
    bulk: int
    """How many matches they labelled in bulk. Those are not in the queue."""
    advised: Set[str]
    """The matches on which the settings let them see a suggestion."""

    @property
    def remaining(self) -> int:
        return len(self.to_label) - len(self.skipped)

    def left(self) -> Sequence[str]:
        """`to_label`, in the queue's order."""
        done = range(len(self.skipped), len(self.skipped) + len(self.labelled))
        return IdList.of(one for place, one in enumerate(self.match_ids) if place not in done)


def get_queue(project: Project, task: str, annotator: str, order: str = RANDOM) -> Queue:
    """A name that is new to the project gets the queue that it will have once it labels.

    `order` is one of `orders_for(task)`. Where a team's suggestions are hidden, matches keep their
    random places: so kappa rests on a fair sample at every moment, and a place gives no hint.
    """
    name = known_name(project, annotator)
    team = _Team(project, task, newcomer=name)
    rows, bulk = Spool(), 0
    for _, block, in_bulk in team.shares([name]):
        rows.add(block)
        bulk += in_bulk
    table = IdTable(rows)
    ids = table.listed(_either(_SKIPPED, _LABELLED, _OPEN))
    if order != RANDOM:
        movable = _either(_OPEN) if team.is_one else [_OPEN + _ADVISED]
        ids = _reordered(project, task, ids, movable, order)
    return Queue(
        name,
        ids,
        labelled=table.members(_either(_LABELLED)),
        skipped=table.members(_either(_SKIPPED)),
        to_label=table.members(_either(_SKIPPED, _OPEN)),
        bulk=bulk,
        advised=table.members(range(_ADVISED, 2 * _ADVISED)),
    )


def _reordered(project: Project, task: str, ids: IdList, movable: list[int], order: str) -> IdList:
    """The matches with those codes change places among themselves."""

    def moving() -> Iterator[str]:
        return (match_id for match_id, code in ids.with_codes() if code in movable)

    read = project.suggestions.match_ids()
    first = dict.fromkeys(best_first(project, task, [i for i in moving() if i in read], order))
    moved = chain(first, (match_id for match_id in moving() if match_id not in first))
    return IdList.of(next(moved) if code in movable else i for i, code in ids.with_codes())


def team_progress(project: Project, task: str) -> list[QueueProgress]:
    states = {one.name: np.zeros(_ADVISED, np.intp) for one in project.setup.annotators()}
    bulk: Counter[str] = Counter()
    for name, block, in_bulk in _Team(project, task).shares(list(states)):
        states[name] += np.bincount(block["code"] % _ADVISED, minlength=_ADVISED)
        bulk[name] += in_bulk
    return [
        QueueProgress(name, int(n[_LABELLED]), int(n[_SKIPPED]), int(n[_OPEN]), bulk[name])
        for name, n in states.items()
    ]


class _Team:
    def __init__(self, project: Project, task: str, newcomer: str | None = None) -> None:
        self._pages, self._task = project.pages, task
        self._read, settings = label_reader(project.setup.scheme(task)), project.setup.settings()
        active = {newcomer: True} if newcomer else {}
        active |= {annotator.name: annotator.active for annotator in project.setup.annotators()}
        self._active = sorted(name for name in active if active[name])
        self.is_one = len(active) == 1 and not project.setup.pack_owner()
        self._suggestions = settings.suggestions_for(task)
        self._plan = Plan(self._active, overlap=settings.overlap, seed=settings.seed)
        self._cutoff = None
        if (sample := settings.sample(task)) != Sample():
            everything = ((self._plan.turns(p.keys), p.types) for p in project.pages.of(task))
            self._cutoff = Cutoff(sample, everything)

    def shares(self, names: list[str]) -> Iterator[tuple[str, Block, int]]:
        """For each page and name: their rows, and how many matches they labelled in bulk."""
        for page in self._pages.of(self._task, "label", "skipped", "verdict"):
            yield from self._share_out(page, names)

    def _is_single(self, mark: Mark) -> bool:
        label = mark.field == "label" and self._read(mark.value)
        return bool(label and not label.bulk)

    def _settles(self, mark: Mark) -> bool:
        label = mark.field != "skipped" and self._read(mark.value)
        return bool(label and (label.bulk or mark.field == "verdict"))

    def _share_out(self, page: Page, names: list[str]) -> Iterator[tuple[str, Block, int]]:
        turns, shares = self._plan.turns(page.keys), self._plan.owners(page.keys)
        is_sampled = self._cutoff.admits(turns, page.types) if self._cutoff else True
        single, settling = page.marks.where(self._is_single), page.marks.where(self._settles)
        skipped = page.marks.having("field", "skipped")
        is_settled, given = page.has(settling), page.count(single)
        for name in names:
            labels, skips, bulk = (one.having("owner", name) for one in (single, skipped, settling))
            is_alone = is_theirs = np.zeros(len(page), np.bool_)
            if name in self._active:
                # A second label would count towards kappa, so by default only these are advised.
                is_alone = (shares == self._active.index(name)) & (given == page.count(labels))
                is_alone &= is_sampled
                is_theirs = is_alone | ((shares == EVERYONE) & is_sampled)
            states = np.where(is_theirs & ~is_settled, _OPEN, _OUTSIDE).astype(np.uint64)
            order = turns >> np.uint64(2)  # the top two bits are the state's, which sorts first
            skips = skips.only(~is_settled[skips.rows])
            for state, done in ((_SKIPPED, skips), (_LABELLED, labels)):
                states[done.rows], order[done.rows] = state, done.moments
            is_advised = {NOWHERE: False, EVERYWHERE: True}.get(self._suggestions, is_alone)
            block = block_of(page.keys, states << np.uint64(62) | order, states)
            block["code"][is_advised] += _ADVISED
            yield name, block[block["code"] != _OUTSIDE], len(bulk.rows)


def _either(*states: int) -> list[int]:
    """Their codes, advised or not."""
    return [state + extra for state in states for extra in (0, _ADVISED)]
