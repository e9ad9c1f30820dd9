"""Where each match of a task stands: gold, in dispute, or unlabelled."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.domain.id_lists import IdMap, IdSet, IdTable
from pronoun_studio.domain.records import Label
from pronoun_studio.domain.spool import Block, Spool, block_of
from pronoun_studio.metrics.consensus import Gold, decide
from pronoun_studio.store.history import SHARED
from pronoun_studio.store.pages import Mark, Page
from pronoun_studio.store.project import Project


@dataclass(frozen=True, slots=True)
class Outcome:
    """Of one match."""

    labels: Mapping[str, Label]
    gold: Gold | None
    hostile: bool
    deleted: bool
    """Whether the dump marks its post as deleted later."""

    @property
    def is_labelled(self) -> bool:
        return bool(self.gold or self.labels)


@dataclass(frozen=True)
class Standing:
    """Everything in it is in the order mined."""

    outcomes: IdMap[Outcome]
    """Of the matches that are labelled, flagged or deleted."""
    unlabelled: int

    @cached_property
    def gold(self) -> IdMap[Gold]:
        return self.outcomes.picked(lambda one: one.gold)

    @cached_property
    def labels(self) -> IdMap[Mapping[str, Label]]:
        """Each annotator's current label, by match."""
        return self.outcomes.picked(lambda one: one.labels)

    @cached_property
    def hostile(self) -> Set[str]:
        return IdSet(self.outcomes.where(lambda one: one.hostile))

    @cached_property
    def disputed(self) -> Sequence[str]:
        return self.outcomes.where(lambda one: one.labels and not one.gold).listed()

    @cached_property
    def adjudicated(self) -> Sequence[str]:
        return self.gold.where(lambda one: one.basis == "adjudicated").listed()

    def without_deleted(self) -> "Standing":
        """As if nobody had labelled the posts that were deleted later."""
        return Standing(self.outcomes.where(lambda one: not one.deleted), self.unlabelled)


def standing(project: Project, task: str) -> Standing:
    read = label_reader(project.setup.scheme(task))

    def judge(marks: Iterable[Mark]) -> Outcome:
        judged = (mark for mark in marks if mark.field in ("label", "verdict"))
        labels = {mark.owner: label for mark in judged if (label := read(mark.value))}
        verdict, fields = labels.pop(SHARED, None), {mark.field for mark in marks}
        gold = decide(labels.values(), verdict)
        return Outcome(labels, gold, "hostile" in fields, "deleted" in fields)

    found = _Patterns(project.pages.of(task, "label", "verdict", "hostile", "deleted"))
    outcomes = found.by_match.picked(judge)
    return Standing(outcomes, found.matches - len(outcomes.where(lambda one: one.is_labelled)))


def independent_labels(project: Project, task: str) -> Mapping[str, dict[str, str]]:
    """By match and annotator, the labels that agreement is measured on."""
    read = label_reader(project.setup.scheme(task))

    def counted(marks: Iterable[Mark]) -> dict[str, str]:
        return {m.owner: label.label for m in marks if (label := read(m.value)) and not label.bulk}

    return _Patterns(project.pages.of(task, "label", independent=True)).by_match.picked(counted)


class _Patterns:
    """Matches that were marked alike share a pattern, which is then judged and kept only once."""

    def __init__(self, pages: Iterable[Page]) -> None:
        self.matches = 0
        self._patterns: list[tuple[Mark, ...]] = [()]
        self._next: dict[Mark, dict[int, int]] = {}
        """What each pattern becomes with one more mark."""
        table = IdTable(Spool(self._blocks(pages)))
        self.by_match = IdMap(table, dict(enumerate(self._patterns)))

    def _blocks(self, pages: Iterable[Page]) -> Iterator[Block]:
        for page in pages:
            self.matches += len(page)
            marks, codes = page.marks, [0] * len(page)
            steps = [self._next.setdefault(mark, {}) for mark in marks.distinct]
            for row, which in zip(marks.rows.tolist(), marks.which.tolist(), strict=True):
                step, old = steps[which], codes[row]
                if old not in step:
                    step[old] = len(self._patterns)
                    self._patterns.append((*self._patterns[old], marks.distinct[which]))
                codes[row] = step[old]
            yield block_of(page.keys, page.positions, codes)[np.flatnonzero(codes)]
