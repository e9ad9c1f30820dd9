"""One person's chains over one document, as they are edited and kept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

from pronoun_studio.domain.documents import Chain, Document, Phrase
from pronoun_studio.domain.ids import content_id

GOLD = ""
"""The owner of imported and adjudicated chains, of which a document has one set for the team."""
SCRATCH, IMPORTED, ADJUDICATED = "scratch", "import", "adjudication"

Status = Literal[
    "imported", "adjudicated", "unanimous", "single", "disputed", "adjudicating", "open"
]
GOLD_STATUSES: tuple[Status, ...] = ("imported", "adjudicated", "unanimous", "single")


@dataclass(frozen=True, slots=True)
class Entity:
    mentions: Chain
    person: str | None = None
    """The id of one of the project's people."""
    number: int = field(default=0, compare=False)
    """It stays while the chain is edited, so that its colour and its key do."""


@dataclass(frozen=True)
class Marking:
    """Two are equal if they say the same. `of` puts the parts in order."""

    entities: tuple[Entity, ...] = ()
    non_referential: tuple[Phrase, ...] = ()
    types: Mapping[Phrase, str] = field(default_factory=dict, compare=False)
    """Entity types that came with a file."""

    @classmethod
    def of(
        cls,
        entities: Iterable[Entity],
        non_referential: Iterable[Phrase] = (),
        types: Mapping[Phrase, str] | None = None,
    ) -> Self:
        """Drops empty chains, and gives new ones the lowest free numbers."""
        tidy = (Entity(tuple(sorted(set(e.mentions))), e.person, e.number) for e in entities)
        kept = sorted((e for e in tidy if e.mentions), key=lambda entity: entity.mentions)
        free = iter(sorted(set(range(1, len(kept) + 1)) - {entity.number for entity in kept}))
        return cls(
            tuple(e if e.number else replace(e, number=next(free)) for e in kept),
            tuple(sorted(set(non_referential))),
            types or {},
        )

    @classmethod
    def from_document(cls, document: Document) -> Self:
        entities = (Entity(one, None, at) for at, one in enumerate(document.chains or (), 1))
        return cls.of(entities, document.non_referential, document.entity_types)

    @property
    def chains(self) -> tuple[Chain, ...]:
        return tuple(entity.mentions for entity in self.entities)

    @cached_property
    def homes(self) -> dict[Phrase, Entity]:
        """Each mention's chain. A span that a file puts in two counts for the first."""
        return {phrase: e for e in reversed(self.entities) for phrase in e.mentions}

    @cached_property
    def phrases(self) -> frozenset[Phrase]:
        """All that is marked, as a mention or as non-referential."""
        return frozenset((*self.homes, *self.non_referential))

    @property
    def digest(self) -> str:
        """The same for equal markings."""
        said = [(list(map(tuple, e.mentions)), e.person) for e in self.entities]
        return content_id(said, list(map(tuple, self.non_referential)))

    def numbered(self, number: int) -> Entity | None:
        return next((entity for entity in self.entities if entity.number == number), None)

    def over(self, document: Document) -> Document:
        types = {phrase: kind for phrase, kind in self.types.items() if phrase in self.homes}
        return replace(
            document, chains=self.chains, non_referential=self.non_referential, entity_types=types
        )


@dataclass(frozen=True, slots=True)
class Contender:
    """Somebody's chains in an adjudication, with the decisions so far applied to them."""

    name: str
    marking: Marking


@dataclass(frozen=True, slots=True)
class Sheet:
    """An owner's work on a document."""

    marking: Marking = field(default_factory=Marking)
    origin: str = SCRATCH
    """One of the three above, or the paradigm whose prediction it started from."""
    finished: bool = False
    contenders: tuple[Contender, ...] = ()
    """While an adjudication is under way."""

    def over(self, document: Document) -> Document:
        """Imported chains keep the order that their file gave them."""
        marked = self.marking.over(document)
        if self.origin != IMPORTED:
            return marked
        numbered = sorted(self.marking.entities, key=lambda entity: entity.number)
        return replace(marked, chains=tuple(entity.mentions for entity in numbered))


@dataclass(frozen=True, slots=True)
class SheetState:
    """What can be said of a sheet without reading its chains."""

    origin: str
    finished: bool
    digest: str


@dataclass(frozen=True, slots=True)
class ChainText:
    """A document of a project, and how far everyone is with it."""

    id: str
    key: str
    """Its title. Where two documents share one, each has the start of its id added."""
    words: int
    post_id: str | None
    progress: Mapping[str, SheetState]
    """By owner."""

    @property
    def finished_by(self) -> list[str]:
        return sorted(name for name, one in self.progress.items() if name and one.finished)

    @property
    def status(self) -> Status:
        if gold := self.progress.get(GOLD):
            if not gold.finished:
                return "adjudicating"
            return "imported" if gold.origin == IMPORTED else "adjudicated"
        digests = [self.progress[name].digest for name in self.finished_by]
        if len(set(digests)) > 1:
            return "disputed"
        return "unanimous" if len(digests) > 1 else "single" if digests else "open"

    @property
    def gold_owner(self) -> str | None:
        """Whose sheet holds the gold chains. None where there are none yet."""
        if self.status not in GOLD_STATUSES:
            return None
        return GOLD if GOLD in self.progress else self.finished_by[0]

    def as_dict(self) -> dict[str, object]:
        return {
            "doc_key": self.key,
            "id": self.id,
            "words": self.words,
            "post_id": self.post_id,
            "status": self.status,
            "gold": self.gold_owner is not None,
            "annotators": {
                name: {"finished": one.finished, "started_from": one.origin}
                for name, one in sorted(self.progress.items())
                if name
            },
        }


@dataclass(frozen=True, slots=True)
class ChainStep:
    """One edit of a document's chains, which one undo takes back."""

    description: str
    sheet: Sheet | None
    """As the step left it. None where an undo went back to before the first edit."""
    phrase: Phrase | None = None
    """The place in the text that it was about."""
