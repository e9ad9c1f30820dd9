"""The edits of a marking. Each gives a new one, and leaves checking to its caller."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from pronoun_studio.coref.annotation import Entity, Marking
from pronoun_studio.domain.documents import Phrase


def without(marking: Marking, phrases: Collection[Phrase]) -> Marking:
    """Neither as mentions nor as non-referential."""
    return Marking.of(
        (_less(entity, phrases) for entity in marking.entities),
        (phrase for phrase in marking.non_referential if phrase not in phrases),
        marking.types,
    )


def with_chain(marking: Marking, phrases: Collection[Phrase], person: str | None = None) -> Marking:
    """The phrases leave wherever they were, and make a chain of their own."""
    rest = without(marking, phrases)
    return _holding(rest, (*rest.entities, Entity(tuple(phrases), person)))


def joined(marking: Marking, phrases: Collection[Phrase], to: Phrase) -> Marking:
    """The phrases move to the chain of `to`. A chain that moves whole takes its person along."""
    if to not in marking.homes:
        marking = with_chain(marking, [to])
    target, moved = marking.homes[to], set(phrases) - {to}
    emptied = (e.person for e in marking.entities if e.person and moved.issuperset(e.mentions))
    grown = Entity((*target.mentions, *moved), target.person or next(emptied, None), target.number)
    return Marking.of(
        (grown if entity is target else _less(entity, moved) for entity in marking.entities),
        (phrase for phrase in marking.non_referential if phrase not in moved),
        marking.types,
    )


def resized(marking: Marking, old: Phrase, new: Phrase) -> Marking:
    def moved(phrases: Iterable[Phrase]) -> tuple[Phrase, ...]:
        return tuple(new if phrase == old else phrase for phrase in phrases)

    return Marking.of(
        (replace(entity, mentions=moved(entity.mentions)) for entity in marking.entities),
        moved(marking.non_referential),
        dict(zip(moved(marking.types), marking.types.values(), strict=True)),
    )


def with_non_referential(marking: Marking, phrases: Collection[Phrase]) -> Marking:
    rest = without(marking, phrases)
    return Marking.of(rest.entities, (*rest.non_referential, *phrases), rest.types)


def with_person(marking: Marking, phrase: Phrase, person: str | None) -> Marking:
    home = marking.homes[phrase]
    entities = (replace(e, person=person) if e is home else e for e in marking.entities)
    return _holding(marking, entities)


def as_partition(marking: Marking) -> Marking:
    """A file may put a span in two chains, or in one and mark it non-referential too."""
    entities = (
        replace(entity, mentions=tuple(p for p in entity.mentions if marking.homes[p] is entity))
        for entity in marking.entities
    )
    return with_non_referential(_holding(marking, entities), marking.non_referential)


def crossing(marking: Marking, phrase: Phrase) -> Phrase | None:
    """A marked phrase that overlaps this one, though neither lies inside the other."""
    first, last = phrase
    crossed = (
        other
        for other in marking.phrases
        if other.first < first <= other.last < last or first < other.first <= last < other.last
    )
    return min(crossed, default=None)


def _less(entity: Entity, phrases: Collection[Phrase]) -> Entity:
    kept = tuple(p for p in entity.mentions if p not in phrases)
    return entity if kept == entity.mentions else replace(entity, mentions=kept)


def _holding(marking: Marking, entities: Iterable[Entity]) -> Marking:
    return Marking.of(entities, marking.non_referential, marking.types)
