"""The noun phrases of a parse, with what grammar says of each. Grammar says nothing of gender."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from typing import Literal

from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.english.cases import choose_case
from pronoun_studio.english.clauses import OBJECTS, RECIPIENTS, SUBJECTS, Parse
from pronoun_studio.english.pronoun_forms import CASES
from pronoun_studio.pronouns.paradigms import PLACEHOLDER
from pronoun_studio.pronouns.sets import (
    PronounSet,
    form_key,
    ordinary_words,
    shipped_sets,
    tokenize,
)
from pronoun_studio.runtime.resources import read_resource

Animacy = Literal["person", "thing", "unknown"]
STANDARD = ("he", "she", "it", "they")
_AGENT_ENDINGS = ("er", "or", "ist", "ian", "ant", "ee", "man", "person")
_NOT_A_PHRASE = (
    *("compound", "flat", "fixed", "goeswith", "amod", "appos", "attr", "oprd", "xcomp"),
    *("npadvmod", "reparandum", "discourse", "dep", "expl", "list"),
)
_NOT_A_REFERENT = ("nmod:desc", "obl:unmarked", "nmod:unmarked", "obl:tmod", "obl:npmod")
_OUTSIDE = ("punct", "mark", "cc", "conj", "preconj", "parataxis", "advmod")


class Role(IntEnum):
    """Grammatical functions, from the most salient."""

    SUBJECT = 0
    RECIPIENT = 1
    OBJECT = 2
    OBLIQUE = 3
    OTHER = 4


@dataclass(frozen=True, slots=True)
class Mention:
    """A noun phrase or pronoun, with its grammatical role, number and animacy."""

    head: int
    phrase: Phrase
    role: Role
    plural: bool = False
    animacy: Animacy = "unknown"
    family: str = ""
    """For a pronoun, its set's subject form."""
    is_joined: bool = False
    """As "Sam and Kim" is. It has the same head as "Sam"."""


def pronoun_families(sets: Sequence[PronounSet] = ()) -> dict[str, PronounSet]:
    """Each form's set. A form that is also an ordinary word counts only if it is in `sets`."""
    ordinary = ordinary_words()
    shipped = {
        form: family
        for family in reversed(shipped_sets())
        for form in family.key
        if family.subjective in STANDARD or (family.kind == "neo" and form not in ordinary)
    }
    given = {form: family for family in reversed(sets) for form in family.key}
    return shipped | given | {"themself": shipped["them"], "themselves": shipped["them"]}


def for_the_parser(document: Document, families: Mapping[str, PronounSet]) -> dict[int, str]:
    """Forms of they in place of the pronouns that a trained parser takes for nouns."""
    tokens, changes = tokenize(document.text), {}
    for at, word in enumerate(document.words):
        family = families.get(form_key(word))
        if family and family.subjective not in STANDARD:
            cases = [c for c, form in zip(CASES, family.key, strict=True) if form == form_key(word)]
            changes[at] = PLACEHOLDER.form(choose_case(tokens, document.spans[at], cases))
    return changes


def find_mentions(parse: Parse, families: Mapping[str, PronounSet]) -> Iterator[Mention]:
    """A parse's mentions, in the order of their heads. I, we and you are left out."""
    for at, word in enumerate(parse.syntax):
        relation = parse.relation(at)
        if family := families.get(form_key(parse.words[at])):
            if relation != "expl":
                yield _pronoun(parse, at, family.key[0])
        elif (
            word.tag.startswith("NN")
            and relation not in _NOT_A_PHRASE
            and word.relation not in _NOT_A_REFERENT
            and not parse.children(at, "cop")
        ):
            noun = noun_phrase(parse, at)
            if conjuncts := parse.children(at, "conj"):
                last = max(noun.phrase.last, _extent(parse, conjuncts[-1]).last)
                whole = Phrase(noun.phrase.first, last)
                yield replace(noun, phrase=whole, plural=True, is_joined=True)
                noun = replace(noun, role=Role.OTHER)
            yield noun


def noun_phrase(parse: Parse, at: int) -> Mention:
    """The mention that the noun at this place heads."""
    plural = parse.syntax[at].tag in ("NNS", "NNPS")
    return Mention(at, _extent(parse, at), role_of(parse, at), plural, _animacy(parse, at))


def role_of(parse: Parse, at: int) -> Role:
    """The grammatical function of the word at this place."""
    for relations, role in zip((SUBJECTS, RECIPIENTS, OBJECTS), Role, strict=False):
        if parse.relation(at) in relations:
            return role
    return Role.OTHER if parse.predicate(at) is None else Role.OBLIQUE


def agrees(family: str, other: Mention) -> bool:
    """Whether a pronoun of this set could refer to a noun phrase, by number and animacy."""
    if family == "they":
        return other.plural
    return not other.plural and other.animacy != ("person" if family == "it" else "thing")


def bound_apart(parse: Parse, pronoun: int) -> list[int]:
    """The other arguments of a pronoun's verb, which only a reflexive could refer to."""
    if (verb := parse.predicate(pronoun)) is None:
        return []
    arguments = (parse.subject(verb), *parse.children(verb, *OBJECTS, *RECIPIENTS))
    return [at for at in arguments if at is not None and at != pronoun]


def _pronoun(parse: Parse, at: int, family: str) -> Mention:
    animacy: Animacy = "unknown" if family == "they" else "thing" if family == "it" else "person"
    return Mention(at, Phrase(at, at), role_of(parse, at), family == "they", animacy, family)


def _extent(parse: Parse, at: int) -> Phrase:
    kept = [
        child
        for child in parse.children(at)
        if parse.relation(child) not in _OUTSIDE
        and (parse.relation(child) != "case" or child > at)  # a possessive's 's stays
    ]
    words = [at, *(word for child in kept for word in parse.subtree(child))]
    words = [word for word in words if word == at or parse.relation(word) != "punct"]
    return Phrase(min(words), max(words))


def _animacy(parse: Parse, at: int) -> Animacy:
    word = parse.syntax[at]
    lemma = (word.lemma or parse.words[at]).lower()
    listed = _listed().get(lemma, "unknown")
    if not word.tag.startswith("NNP"):
        if listed != "unknown" or lemma.endswith(_AGENT_ENDINGS):
            return listed
        # People are mostly named as arguments, and with a determiner of their own.
        is_argument = role_of(parse, at) <= Role.OBJECT and parse.children(at, "det")
        return "unknown" if is_argument else "thing"
    if parse.children(at, "det"):  # the Senate, the President
        return "person" if listed == "person" else "thing"
    return "person" if listed == "person" else "unknown"


@cache
def _listed() -> dict[str, Animacy]:
    lists = tomllib.loads(read_resource("animacy.toml"))
    kinds: dict[str, Animacy] = {"people": "person", "things": "thing"}
    return {noun: kind for name, kind in kinds.items() for noun in lists[name].split()}
