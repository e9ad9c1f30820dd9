"""The records of labelling: who judged what, and how."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Literal, NamedTuple, Self, get_args

Aspect = str
ASPECTS = ("label", "kind", "case")

Basis = Literal["adjudicated", "unanimous", "single", "bulk"]
BASES: tuple[Basis, ...] = get_args(Basis)


@dataclass(frozen=True, slots=True)
class Label:
    """One judgement of one match."""

    label: str
    kind: str | None = None
    case: str | None = None
    bulk: bool = False
    suggested: bool = False
    """Whether a model's suggestion was on screen when it was given."""

    @classmethod
    def of(cls, label: str, attributes: Mapping[str, str | None]) -> Self:
        """A label with those of the attributes that have a value."""
        return cls(label, attributes.get("kind"), attributes.get("case"))

    @property
    def attributes(self) -> Mapping[str, str]:
        """The value of each attribute that was given."""
        return {name: value for name in ASPECTS[1:] if (value := self.get(name))}

    def without(self, attribute: str) -> Self:
        """A copy that lacks an attribute."""
        kept = self.of(self.label, {**self.attributes, attribute: None})
        return replace(self, kind=kept.kind, case=kept.case)

    def get(self, aspect: Aspect) -> str | None:
        """The label, the kind or the case."""
        return {"label": self.label, "kind": self.kind, "case": self.case}[aspect]

    def as_dict(self) -> dict[str, object]:
        """The fields by name."""
        return asdict(self)

    def __str__(self) -> str:
        return " · ".join(filter(None, (self.label, self.kind, self.case)))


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
    """What it changed: label, verdict, note, hostile, skipped, span or withdrawn."""
