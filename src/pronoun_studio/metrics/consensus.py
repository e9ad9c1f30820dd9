"""Which label is gold, given everyone's."""

from collections.abc import Collection
from dataclasses import dataclass

from pronoun_studio.domain.records import ASPECTS, Aspect, Basis, Label


@dataclass(frozen=True, slots=True)
class Gold:
    label: Label
    basis: Basis


def disputed_aspects(labels: Collection[Label]) -> list[Aspect]:
    """Leaving an optional kind or case out disputes nobody's."""
    return [aspect for aspect in ASPECTS if len({one.get(aspect) for one in labels} - {None}) > 1]


def decide(labels: Collection[Label], verdict: Label | None) -> Gold | None:
    """None for an item that is unlabelled, or in open dispute."""
    if verdict:
        return Gold(verdict, "adjudicated")
    if not labels or (len(labels) > 1 and disputed_aspects(labels)):
        return None
    read = sum(not one.bulk for one in labels)
    return Gold(common_ground(labels), "unanimous" if read > 1 else "single" if read else "bulk")


def common_ground(labels: Collection[Label]) -> Label:
    """The aspects that nobody disputes. The label itself is "" where it is disputed or missing."""
    values = ({one.get(aspect) for one in labels} - {None} for aspect in ASPECTS)
    label, kind, case = (given.pop() if len(given) == 1 else None for given in values)
    return Label(label or "", kind, case)
