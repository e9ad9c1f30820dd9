"""Which label is gold, given everyone's."""

from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass

from pronoun_studio.domain.labels import Basis, Label


@dataclass(frozen=True, slots=True)
class Gold:
    """A match's gold label, and what it rests on."""

    label: Label
    basis: Basis


def decide(labels: Collection[Label], verdict: Label | None) -> Gold | None:
    """The gold label, given everyone's labels and any verdict. None if unlabelled or disputed."""
    if verdict:
        return Gold(verdict, "adjudicated")
    if not labels or any(len(given) > 1 for given in _values(labels).values()):
        return None
    read = sum(not label.bulk for label in labels)
    return Gold(common_ground(labels), "unanimous" if read > 1 else "single" if read else "bulk")


def is_overtaken(verdict: Label | None, labels: Mapping[str, Label], since: Container[str]) -> bool:
    """Whether every annotator is among those who chose `since` the verdict, and chose otherwise.

    A bulk label is no choice on this match.
    """
    chosen = {name: label.label for name, label in labels.items() if not label.bulk}
    return bool(verdict and verdict.label not in chosen.values() and chosen) and all(
        name in since for name in chosen
    )


def common_ground(labels: Collection[Label]) -> Label:
    """The aspects that nobody disputes. The label itself is "" where it is disputed or missing."""
    agreed = {aspect: given.pop() for aspect, given in _values(labels).items() if len(given) == 1}
    return Label.of(agreed.pop("label", ""), agreed)


def _values(labels: Collection[Label]) -> dict[str, set[str]]:
    """What was given for each aspect. Leaving an attribute out disputes nobody's."""
    values: dict[str, set[str]] = {}
    for label in labels:
        for aspect, value in label.aspects.items():
            values.setdefault(aspect, set()).add(value)
    return values
