"""A document's chains as they are edited. The records' field names are file format."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from pronoun_studio.domain.documents import Chain, Document, Phrase
from pronoun_studio.domain.ids import content_id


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
    """A document's chains and non-referential marks. Two are equal if they say the same.

    Each edit returns a new markup, and leaves the checks to its caller.
    """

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

    def without(self, phrases: Collection[Phrase]) -> Self:
        """Remove the phrases, whether they are mentions or non-referential marks."""
        gone = set(phrases)
        entities = (
            e if gone.isdisjoint(e.mentions) else replace(e, mentions=tuple(set(e.mentions) - gone))
            for e in self.entities
        )
        return self.of(entities, set(self.non_referential) - gone, self.types)

    def with_chain(self, phrases: Collection[Phrase], person: str | None = None) -> Self:
        """Take the phrases from wherever they are, and make a new chain of them."""
        rest = self.without(phrases)
        return rest._with_entities([*rest.entities, Entity(tuple(phrases), person)])

    def joined(self, phrases: Collection[Phrase], to: Phrase) -> Self:
        """Move the phrases to the chain of `to`. A chain that moves whole brings its person."""
        if to not in self.entity_of:
            return self.with_chain([to]).joined(phrases, to)
        target, moved = self.entity_of[to], set(phrases) - {to}
        emptied = (e.person for e in self.entities if e.person and moved.issuperset(e.mentions))
        person, rest = target.person or next(emptied, None), self.without(moved)
        grown = Entity((*target.mentions, *moved), person, target.number)
        return rest._with_entities(grown if e.number == grown.number else e for e in rest.entities)

    def resized(self, old: Phrase, new: Phrase) -> Self:
        """Change the span of a mention or a mark from `old` to `new`."""

        def moved(phrases: Iterable[Phrase]) -> tuple[Phrase, ...]:
            return tuple(new if phrase == old else phrase for phrase in phrases)

        entities = (replace(e, mentions=moved(e.mentions)) for e in self.entities)
        types = dict(zip(moved(self.types), self.types.values(), strict=True))
        return self.of(entities, moved(self.non_referential), types)

    def with_non_referential(self, phrases: Collection[Phrase]) -> Self:
        """Mark the phrases as non-referential, which takes them out of their chains."""
        rest = self.without(phrases)
        return self.of(rest.entities, (*rest.non_referential, *phrases), self.types)

    def with_person(self, phrase: Phrase, person: str | None) -> Self:
        """Attach a person's id to the chain of a mention. None detaches the person."""
        own, entities = self.entity_of[phrase], self.entities
        return self._with_entities(replace(e, person=person) if e is own else e for e in entities)

    def own_mentions(self, entity: Entity) -> Chain:
        """An entity's mentions, less any that count for another chain."""
        return tuple(phrase for phrase in entity.mentions if self.entity_of[phrase] is entity)

    def as_partition(self) -> Self:
        """Leave each span in one place. A file may have it in two chains, or as a mark too."""
        entities = (replace(e, mentions=self.own_mentions(e)) for e in self.entities)
        return self._with_entities(entities).with_non_referential(self.non_referential)

    def _with_entities(self, entities: Iterable[Entity]) -> Self:
        return self.of(entities, self.non_referential, self.types)
