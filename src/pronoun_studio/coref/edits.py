"""The edits of a markup. Each returns a new one, and leaves the checks to its caller."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from pronoun_studio.coref.annotation import Entity, Markup
from pronoun_studio.domain.documents import Phrase


def without(markup: Markup, phrases: Collection[Phrase]) -> Markup:
    """Remove the phrases, whether they are mentions or non-referential marks."""
    removed = set(phrases)
    return Markup.of(
        (_less(entity, removed) for entity in markup.entities),
        set(markup.non_referential) - removed,
        markup.types,
    )


def with_chain(markup: Markup, phrases: Collection[Phrase], person: str | None = None) -> Markup:
    """Take the phrases from wherever they are, and make a new chain of them."""
    rest = without(markup, phrases)
    return _with_entities(rest, (*rest.entities, Entity(tuple(phrases), person)))


def joined(markup: Markup, phrases: Collection[Phrase], to: Phrase) -> Markup:
    """Move the phrases to the chain of `to`. A chain that moves whole takes its person along."""
    if to not in markup.entity_of:
        markup = with_chain(markup, [to])
    target, moved = markup.entity_of[to], set(phrases) - {to}
    emptied = (e.person for e in markup.entities if e.person and moved.issuperset(e.mentions))
    grown = Entity((*target.mentions, *moved), target.person or next(emptied, None), target.number)
    return Markup.of(
        (grown if entity is target else _less(entity, moved) for entity in markup.entities),
        set(markup.non_referential) - moved,
        markup.types,
    )


def resized(markup: Markup, old: Phrase, new: Phrase) -> Markup:
    """Change the span of a mention or a mark from `old` to `new`."""

    def moved(phrases: Iterable[Phrase]) -> tuple[Phrase, ...]:
        return tuple(new if phrase == old else phrase for phrase in phrases)

    return Markup.of(
        (replace(entity, mentions=moved(entity.mentions)) for entity in markup.entities),
        moved(markup.non_referential),
        dict(zip(moved(markup.types), markup.types.values(), strict=True)),
    )


def with_non_referential(markup: Markup, phrases: Collection[Phrase]) -> Markup:
    """Mark the phrases as non-referential, which takes them out of their chains."""
    rest = without(markup, phrases)
    return Markup.of(rest.entities, (*rest.non_referential, *phrases), rest.types)


def with_person(markup: Markup, phrase: Phrase, person: str | None) -> Markup:
    """Attach a person's id to the chain of a mention. None detaches the person."""
    home = markup.entity_of[phrase]
    entities = (replace(e, person=person) if e is home else e for e in markup.entities)
    return _with_entities(markup, entities)


def as_partition(markup: Markup) -> Markup:
    """Leave each span in one place. A file may have it in two chains, or as non-referential too."""
    entities = (
        replace(entity, mentions=tuple(p for p in entity.mentions if markup.entity_of[p] is entity))
        for entity in markup.entities
    )
    return with_non_referential(_with_entities(markup, entities), markup.non_referential)


def _less(entity: Entity, phrases: set[Phrase]) -> Entity:
    kept = tuple(p for p in entity.mentions if p not in phrases)
    return entity if kept == entity.mentions else replace(entity, mentions=kept)


def _with_entities(markup: Markup, entities: Iterable[Entity]) -> Markup:
    return Markup.of(entities, markup.non_referential, markup.types)
