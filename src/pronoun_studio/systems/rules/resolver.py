"""Resolves third-person pronouns by agreement, binding and grammatical function.

The unified mode ranks every clause's entities by grammatical function. The split mode follows
Miltsakaki (2002): for a pronoun in a subordinate clause, the main clause's are ranked by semantic
focus. Nothing else differs. Neither infers a gender: only the text's own pronouns tell sets apart.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from pronoun_studio.domain.documents import Chain, Document, in_order
from pronoun_studio.english.clauses import Clause, Parse, focused
from pronoun_studio.english.pronoun_forms import is_reflexive
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.systems.rules.mentions import (
    Mention,
    agrees,
    bound_apart,
    find_mentions,
    pronoun_families,
)

_UNITS_BACK = 12


@dataclass(frozen=True, slots=True)
class Resolved:
    """The resolver's chains, and the antecedent that it chose for each pronoun."""

    chains: tuple[Chain, ...]
    antecedents: dict[int, Mention]
    """By the pronoun's word."""


@dataclass(eq=False, slots=True)
class _Entity:
    mentions: list[Mention] = field(default_factory=list)
    families: set[str] = field(default_factory=set)
    """Of the pronouns that have been resolved to it."""


def resolve(
    document: Document, *, split: bool = False, sets: Sequence[PronounSet] = ()
) -> Resolved:
    """Resolve a document that has dependencies. `sets` are pronouns beyond those that ship."""
    parse = Parse(document)
    discourse = _Discourse(parse, split)
    for mention in find_mentions(parse, pronoun_families(sets)):
        discourse.add(mention)
    entities = dict.fromkeys(discourse.entity_of.values())
    chains = ([m.phrase for m in entity.mentions] for entity in entities if entity.mentions[1:])
    return Resolved(in_order(chains), discourse.antecedents)


class _Discourse:
    """What has been mentioned so far, by main clause."""

    def __init__(self, parse: Parse, split: bool) -> None:
        self._parse, self._split = parse, split
        self._units: dict[int, list[Mention]] = defaultdict(list)
        self._named: dict[str, _Entity] = {}
        self._by_head: dict[int, Mention] = {}
        self.entity_of: dict[Mention, _Entity] = {}
        self.antecedents: dict[int, Mention] = {}

    def add(self, mention: Mention) -> None:
        if not mention.family:
            entity = self._same_name(mention)
        elif antecedent := self._antecedent(mention):
            self.antecedents[mention.head] = antecedent
            entity = self.entity_of[antecedent]
        else:
            entity = _Entity()
        entity.mentions.append(mention)
        entity.families |= {mention.family} - {""}
        self.entity_of[mention] = entity
        self._by_head.setdefault(mention.head, mention)
        self._units[self._parse.clause_of[mention.head].unit].append(mention)

    def _same_name(self, noun: Mention) -> _Entity:
        """Names that are written alike are one entity. Other nouns are never joined."""
        if noun.is_joined or not self._parse.syntax[noun.head].tag.startswith("NNP"):
            return _Entity()
        parts = sorted([noun.head, *self._parse.children(noun.head, "flat", "compound")])
        return self._named.setdefault(" ".join(self._parse.words[at] for at in parts), _Entity())

    def _antecedent(self, pronoun: Mention) -> Mention | None:
        parse = self._parse
        apart = [
            self._by_head[at] for at in bound_apart(parse, pronoun.head) if at in self._by_head
        ]
        if apart and is_reflexive(parse.words[pronoun.head].lower()):
            return apart[0]
        taken = {self.entity_of[mention] for mention in apart}
        ranked = [
            other
            for other in self._ranked(parse.clause_of[pronoun.head])
            if self.entity_of[other] not in taken and not other.phrase.contains(pronoun.phrase)
        ]
        fitting = (other for fits in self._tests(pronoun.family) for other in ranked if fits(other))
        return next(fitting, None)

    def _tests(self, family: str) -> list[Callable[[Mention], bool]]:
        """From the strictest. They can be one person, and a person can have several sets."""

        def consistent(other: Mention) -> bool:
            used = self.entity_of[other].families
            return family in used if used else agrees(family, other)

        def one_person(other: Mention) -> bool:
            return family != "it" and not other.plural and other.animacy != "thing"

        return [consistent, one_person, lambda other: not other.plural]

    def _ranked(self, clause: Clause) -> Iterator[Mention]:
        """The pronoun's own clause, those above it, the rest of its unit, then earlier units."""
        above = [clause]
        while parent := above[-1].parent:
            above.append(parent)
        depths = {outer.head: depth for depth, outer in enumerate(above)}
        focus = focused(self._parse, clause) if self._split else None

        def salience(mention: Mention) -> tuple[int, bool, bool, int, int]:
            own = self._parse.clause_of[mention.head]
            depth = depths.get(own.head, len(above))
            return depth, mention.head != focus, bool(own.parent), mention.role, mention.head

        earlier = [unit for unit in self._units if unit != clause.unit][-_UNITS_BACK:]
        for unit in (clause.unit, *reversed(earlier)):
            yield from sorted(self._units.get(unit, ()), key=salience)
