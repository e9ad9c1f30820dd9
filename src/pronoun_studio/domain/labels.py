"""The records of labelling: who judged what, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self, get_args

STANDARD_ATTRIBUTES = ("kind", "case")
"""JSON and tables have these for every task, as null where it lacks them. Programs rely on it."""

Basis = Literal["adjudicated", "unanimous", "single", "bulk"]
BASES: tuple[Basis, ...] = get_args(Basis)

PRACTICE, CHECK = PURPOSES = ("practice", "check")
"""What a match with a known answer is used for."""


@dataclass(frozen=True, slots=True)
class Label:
    """One judgement of one match."""

    label: str
    attributes: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The value of each attribute that was given, such as {"stance": "for"}."""
    bulk: bool = False
    suggested: bool = False
    """Whether a model's suggestion was on screen when it was given."""

    @classmethod
    def of(cls, label: str, attributes: Mapping[str, str | None]) -> Self:
        """A label with those of the attributes that have a value."""
        return cls(label, {name: value for name, value in attributes.items() if value})

    @property
    def kind(self) -> str | None:
        """The attribute "kind", if it was given."""
        return self.get("kind")

    @property
    def case(self) -> str | None:
        """The attribute "case", if it was given."""
        return self.get("case")

    @property
    def aspects(self) -> dict[str, str]:
        """The label under "label", and then the attributes that were given."""
        return {"label": self.label, **self.attributes}

    def get(self, aspect: str) -> str | None:
        """The label itself for "label", or else the value of that attribute."""
        return self.label if aspect == "label" else self.attributes.get(aspect)

    def without(self, attribute: str) -> Self:
        """A copy that lacks an attribute."""
        kept = {name: value for name, value in self.attributes.items() if name != attribute}
        return replace(self, attributes=kept)

    def as_dict(self) -> dict[str, object]:
        """The label, each attribute and the two flags, by name."""
        given = {"label": self.label, **dict.fromkeys(STANDARD_ATTRIBUTES), **self.attributes}
        return {**given, "bulk": self.bulk, "suggested": self.suggested}

    def __str__(self) -> str:
        return " · ".join(filter(None, self.aspects.values()))


@dataclass(frozen=True, slots=True)
class Annotator:
    """Someone who labels, or a simulation of someone."""

    name: str
    simulated: bool = False
    active: bool = True
    """Whether this annotator is given a share of the queue."""


class Rating(NamedTuple):
    """One row of the table that agreement is computed from."""

    item: str
    annotator: str
    label: str


@dataclass(frozen=True, slots=True)
class Step:
    """One thing that an annotator did, which one undo takes back."""

    description: str
    match_id: str
    """The match that was on screen."""
    count: int = 1
    """How many matches it changed."""
    field: str = "label"
    """What it changed: a field of the history, such as label, verdict, note or span."""

    def as_dict(self) -> dict[str, object]:
        """The step as `--json` prints it."""
        return {"step": self.description, "id": self.match_id, "count": self.count}
