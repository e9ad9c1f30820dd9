"""Which label is gold, given everyone's."""

from collections.abc import Collection
from dataclasses import dataclass

from pronoun_studio.domain.labels import ASPECTS, Aspect, Basis, Label


@dataclass(frozen=True, slots=True)
class Gold:
    """A match's gold label, and what it rests on."""

    label: Label
    basis: Basis


def disputed_aspects(labels: Collection[Label]) -> list[Aspect]:
    """The aspects on which the labels differ. Leaving a kind or case out disputes nobody's."""
    return [
        aspect for aspect in ASPECTS if len({label.get(aspect) for label in labels} - {None}) > 1
    ]


def decide(labels: Collection[Label], verdict: Label | None) -> Gold | None:
    """The gold label, given everyone's labels and any verdict. None if unlabelled or disputed."""
    if verdict:
        return Gold(verdict, "adjudicated")
    if not labels or (len(labels) > 1 and disputed_aspects(labels)):
        return None
    read = sum(not label.bulk for label in labels)
    return Gold(common_ground(labels), "unanimous" if read > 1 else "single" if read else "bulk")


def common_ground(labels: Collection[Label]) -> Label:
    """The aspects that nobody disputes. The label itself is "" where it is disputed or missing."""
    values = ({label.get(aspect) for label in labels} - {None} for aspect in ASPECTS)
    label, kind, case = (given.pop() if len(given) == 1 else None for given in values)
    return Label(label or "", kind, case)
