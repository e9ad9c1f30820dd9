"""Pronouns as the tagger finds them, and what a user knows that can help it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from pronoun_studio.coref.predictions import ItReading, Resolution
from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.domain.it_labels import PLEONASTIC
from pronoun_studio.domain.records import Span
from pronoun_studio.english.pronoun_forms import IT, Case
from pronoun_studio.pronouns.declarations import declared_sets
from pronoun_studio.pronouns.sets import PronounSet, form_key

Origin = Literal["standard", "known", "new", "other"]
"""He, she or they; a form of a known or stated set; one told by its context; I, you or it."""


class Agreeing(NamedTuple):
    """A verb that agrees with a subject pronoun, by the index of its word."""

    word: int
    is_have: bool
    """Whether an "'s" stands for "has"."""


@dataclass(frozen=True, slots=True)
class Pronoun:
    """A pronoun that the tagger found: its word's index, its case, and its set if that is known."""

    word: int
    case: Case
    origin: Origin
    probability: float = 1.0
    source: PronounSet | None = None
    verbs: tuple[Agreeing, ...] = ()
    has_clitic: bool = False
    """A possessive that is written as "bun's" takes in the next word too."""

    @property
    def phrase(self) -> Phrase:
        """The words that it takes up."""
        return Phrase(self.word, self.word + self.has_clitic)


def without_expletives(
    pronouns: Iterable[Pronoun], its: Iterable[ItReading]
) -> tuple[Pronoun, ...]:
    """The pronouns, with an “it” such as that of "it is raining" taken out of anyone's set.

    A clausal one stays theirs, since the detector never met a person who goes by “it”.
    """
    nobodys = {it.word for it in its if it.probabilities[PLEONASTIC] > 0.5}
    return tuple(
        replace(pronoun, origin="other", source=None) if pronoun.word in nobodys else pronoun
        for pronoun in pronouns
    )


@dataclass(frozen=True, slots=True)
class Statement:
    """The user's word that someone in a text uses these sets."""

    sets: tuple[PronounSet, ...]
    names: tuple[str, ...] = ()
    is_open: bool = False
    """Whether other sets may be theirs too, as with "she/any", or where nothing is stated."""


@dataclass(frozen=True, slots=True)
class Knowledge:
    """What the user can tell the models: further sets, and who in a text uses which."""

    sets: tuple[PronounSet, ...] = ()
    """Beyond those that ship."""
    statements: tuple[Statement, ...] = ()
    blanks: frozenset[tuple[str, int]] = frozenset()
    """Pronouns that only hold the place of an unknown one, by document key and offset."""

    @property
    def all_sets(self) -> tuple[PronounSet, ...]:
        """The sets of the statements, then the others."""
        return (*(own for statement in self.statements for own in statement.sets), *self.sets)

    def stated_sets(self, words: Sequence[str]) -> list[PronounSet]:
        """The sets that the user states, or the words themselves, as in "Sam (it/its)"."""
        stated = (own for statement in self.statements for own in statement.sets)
        return [*stated, *declared_sets(words, self.all_sets)]


@dataclass(frozen=True)
class Analysis:
    """What the models make of one document."""

    document: Document
    """In words, and with whatever gold it came with."""
    pronouns: tuple[Pronoun, ...]
    resolutions: Mapping[str, Resolution]
    """By the name of the coreference system."""
    its: tuple[ItReading, ...] = ()

    @cached_property
    def pronoun_phrases(self) -> frozenset[Phrase]:
        """The words that each pronoun takes up."""
        return frozenset(pronoun.phrase for pronoun in self.pronouns)

    @property
    def third_person(self) -> list[Pronoun]:
        """The pronouns that another set could stand in for: "it" can, "I" and "you" not."""
        words = self.document.words
        return [p for p in self.pronouns if p.origin != "other" or form_key(words[p.word]) in IT]

    def chain_numbers(self, system: str) -> dict[Span, int]:
        """For each mention, the number of its chain under a system, from 1."""
        chains = enumerate(self.resolutions[system].chains, 1)
        return {self.document.span_of(phrase): n for n, chain in chains for phrase in chain}

    def resolved(self, paradigm: str) -> Document:
        """The document with chains in place of any gold. `paradigm` names the system."""
        return replace(self.document.bare(), chains=self.resolutions[paradigm].chains)

    def tags_as_dict(self, *, every: bool = False) -> dict[str, object]:
        """The pronouns as JSON. I, you and it are among them only with `every`."""
        document = self.document
        spans = [
            {
                **document.span_of(pronoun.phrase)._asdict(),
                "label": pronoun.case,
                "word": pronoun.word,
                "origin": pronoun.origin,
                "probability": round(pronoun.probability, 4),
            }
            for pronoun in self.pronouns
            if every or pronoun.origin != "other"
        ]
        return {"doc_key": document.key, "text": document.text, "spans": spans}
