"""Pronouns as the tagger finds them, and what a user knows that can help it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from pronoun_studio.coref.predictions import ItReading, Resolution
from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.domain.it_labels import PLEONASTIC
from pronoun_studio.pronouns.catalogue import shipped_sets
from pronoun_studio.pronouns.declarations import find_declarations
from pronoun_studio.pronouns.sets import Case, PronounSet

Origin = Literal["standard", "known", "new", "other"]
"""He, she or they; a form of a known or stated set; one told by its context; I, you or it."""


class Agreeing(NamedTuple):
    word: int
    is_have: bool
    """Whether an "'s" stands for "has"."""


@dataclass(frozen=True, slots=True)
class Pronoun:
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
        return Phrase(self.word, self.word + self.has_clitic)


def without_expletives(
    pronouns: Iterable[Pronoun], its: Iterable[ItReading]
) -> tuple[Pronoun, ...]:
    """Where someone's pronoun is “it”, the one in "it is raining" is still nobody's.

    A clausal one stays theirs, since the detector never met a person who goes by “it”.
    """
    nobodys = {one.word for one in its if one.probabilities[PLEONASTIC] > 0.5}
    return tuple(
        replace(one, origin="other", source=None) if one.word in nobodys else one
        for one in pronouns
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
    sets: tuple[PronounSet, ...] = ()
    """Beyond those that ship."""
    statements: tuple[Statement, ...] = ()
    blanks: frozenset[tuple[str, int]] = frozenset()
    """Pronouns that only hold the place of an unknown one, by document key and offset."""

    @property
    def all_sets(self) -> tuple[PronounSet, ...]:
        return (*(one for statement in self.statements for one in statement.sets), *self.sets)

    def stated_sets(self, words: Sequence[str]) -> list[PronounSet]:
        """By the user, or by the text itself, as in "Sam (it/its)"."""
        known = (*self.all_sets, *shipped_sets())
        declared = (one for some in find_declarations(words, known) for one in some.sets(known))
        return [*(one for statement in self.statements for one in statement.sets), *declared]


@dataclass(frozen=True, slots=True)
class Analysis:
    """What the models make of one document."""

    document: Document
    """In words, and with whatever gold it came with."""
    pronouns: tuple[Pronoun, ...]
    resolutions: Mapping[str, Resolution]
    """By paradigm."""
    its: tuple[ItReading, ...] = ()

    @property
    def pronoun_phrases(self) -> frozenset[Phrase]:
        return frozenset(pronoun.phrase for pronoun in self.pronouns)

    def resolved(self, paradigm: str) -> Document:
        """The document with a paradigm's chains in place of any gold."""
        return replace(self.document.bare(), chains=self.resolutions[paradigm].chains)

    def tags_as_dict(self, *, every: bool = False) -> dict[str, object]:
        """With `every`, I, you and it are among the spans."""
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
