"""The chains that people mark in a document. The records' field names are file format."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

from pronoun_studio.domain.documents import Chain, Document, Phrase
from pronoun_studio.domain.ids import content_id

GOLD = ""
"""The owner of imported and adjudicated chains, of which a document has one set for the team."""
SCRATCH, IMPORTED, ADJUDICATED = "scratch", "import", "adjudication"
"""The origins of an annotation that did not start from a prediction."""

Status = Literal[
    "imported", "adjudicated", "unanimous", "single", "disputed", "adjudicating", "open"
]


def origin_title(origin: str) -> str:
    """How an annotation began, in words: "imported", "from scratch", "from delex"."""
    return "imported" if origin == IMPORTED else f"from {origin}"


@dataclass(frozen=True, slots=True)
class Entity:
    """A chain as it is edited: its mentions, its number, and the person that it is about."""

    mentions: Chain
    person: str | None = None
    """The id of one of the project's people."""
    number: int = field(default=0, compare=False)
    """It stays while the chain is edited, so that its colour and its key do."""

    def person_name(self, names: Mapping[str, str]) -> str:
        """The person's name, given the project's names by id. Empty if there is no person."""
        return names.get(self.person, "a removed person") if self.person else ""


@dataclass(frozen=True)
class Markup:
    """A document's chains and non-referential marks. Two are equal if they say the same."""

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
        """Make a markup in order. Empty chains go, and new ones get the lowest free numbers."""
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
        """The markup that a document carries, with chains numbered in the document's order."""
        entities = (Entity(chain, None, at) for at, chain in enumerate(document.chains or (), 1))
        return cls.of(entities, document.non_referential, document.entity_types)

    @property
    def chains(self) -> tuple[Chain, ...]:
        """The mentions of each entity."""
        return tuple(entity.mentions for entity in self.entities)

    @cached_property
    def entity_of(self) -> dict[Phrase, Entity]:
        """Each mention's chain. A span that a file puts in two counts for the first."""
        return {phrase: e for e in reversed(self.entities) for phrase in e.mentions}

    @cached_property
    def phrases(self) -> frozenset[Phrase]:
        """All that is marked, as a mention or as non-referential."""
        return frozenset((*self.entity_of, *self.non_referential))

    @property
    def digest(self) -> str:
        """A hash that is the same for equal markups."""
        said = [(list(map(tuple, e.mentions)), e.person) for e in self.entities]
        return content_id(said, list(map(tuple, self.non_referential)))

    def numbered(self, number: int) -> Entity | None:
        """The entity with that number, if there is one."""
        return next((entity for entity in self.entities if entity.number == number), None)

    def nearest(self, phrase: Phrase) -> list[Entity]:
        """The chains that a phrase is not in, those mentioned most recently before it first."""

        def distance(entity: Entity) -> tuple[bool, int]:
            return min((p > phrase, abs(phrase.first - p.last)) for p in entity.mentions)

        return sorted((e for e in self.entities if phrase not in e.mentions), key=distance)

    def crossing(self, phrase: Phrase) -> Phrase | None:
        """A marked phrase that overlaps this one, though neither lies inside the other."""
        crossed = (
            other
            for word in range(phrase.first, phrase.last + 1)
            for other in self._by_edge.get(word, ())
            if not (phrase.contains(other) or other.contains(phrase))
        )
        return min(crossed, default=None)

    @cached_property
    def _by_edge(self) -> dict[int, list[Phrase]]:
        """The marked phrases that begin or end at each word."""
        by_edge: dict[int, list[Phrase]] = {}
        for phrase in self.phrases:
            for word in phrase:
                by_edge.setdefault(word, []).append(phrase)
        return by_edge

    def over(self, document: Document) -> Document:
        """The document with this markup in place of its own."""
        types = {phrase: kind for phrase, kind in self.types.items() if phrase in self.entity_of}
        return replace(
            document, chains=self.chains, non_referential=self.non_referential, entity_types=types
        )


@dataclass(frozen=True, slots=True)
class Contender:
    """One annotator's markup in an adjudication, with the decisions so far applied to it."""

    name: str
    marking: Markup


@dataclass(frozen=True, slots=True)
class Annotation:
    """The work of one owner, an annotator or `GOLD`, on one document."""

    marking: Markup = field(default_factory=Markup)
    origin: str = SCRATCH
    """`SCRATCH`, `IMPORTED`, `ADJUDICATED`, or the system whose prediction it started from."""
    finished: bool = False
    contenders: tuple[Contender, ...] = ()
    """While an adjudication is under way."""

    def over(self, document: Document) -> Document:
        """The document with these chains. Imported ones keep the order of their file."""
        marked = self.marking.over(document)
        if self.origin != IMPORTED:
            return marked
        numbered = sorted(self.marking.entities, key=lambda entity: entity.number)
        return replace(marked, chains=tuple(entity.mentions for entity in numbered))


@dataclass(frozen=True, slots=True)
class AnnotationState:
    """What can be said of a annotation without reading its chains."""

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
    progress: Mapping[str, AnnotationState]
    """By owner."""

    @property
    def finished_by(self) -> list[str]:
        """The annotators who have finished it, by name."""
        return sorted(name for name, state in self.progress.items() if name and state.finished)

    @property
    def status(self) -> Status:
        """How far the document is on its way to gold."""
        if gold := self.progress.get(GOLD):
            if not gold.finished:
                return "adjudicating"
            return "imported" if gold.origin == IMPORTED else "adjudicated"
        digests = [self.progress[name].digest for name in self.finished_by]
        if len(set(digests)) > 1:
            return "disputed"
        return "unanimous" if len(digests) > 1 else "single" if digests else "open"

    @property
    def has_disputes(self) -> bool:
        """Whether there is something left to adjudicate."""
        return self.status in ("disputed", "adjudicating")

    @property
    def gold_owner(self) -> str | None:
        """Whose annotation holds the gold chains. None where there are none yet."""
        if self.status == "open" or self.has_disputes:
            return None
        return GOLD if GOLD in self.progress else self.finished_by[0]

    def needs(self, annotator: str) -> bool:
        """Whether the annotator has yet to finish it. Imported or adjudicated ones need nobody."""
        return annotator not in self.finished_by and GOLD not in self.progress

    def as_dict(self) -> dict[str, object]:
        """The document's line in `chains list --json`."""
        return {
            "doc_key": self.key,
            "id": self.id,
            "words": self.words,
            "post_id": self.post_id,
            "status": self.status,
            "gold": self.gold_owner is not None,
            "annotators": {
                name: {"finished": state.finished, "started_from": state.origin}
                for name, state in sorted(self.progress.items())
                if name
            },
        }


@dataclass(frozen=True, slots=True)
class ChainStep:
    """One edit of a document's chains, which one undo takes back."""

    description: str
    annotation: Annotation | None
    """As the step left it. None where an undo went back to before the first edit."""
    phrase: Phrase | None = None
    """The place in the text that it was about."""

    @property
    def sheet(self) -> Annotation | None:
        """Another name for `annotation`."""
        return self.annotation


Marking = Markup  # MOVED
