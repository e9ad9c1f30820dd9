"""Finds the chains of tagged texts under one paradigm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

from pronoun_studio.coref.predictions import Resolution
from pronoun_studio.domain.documents import Document, Sentences
from pronoun_studio.models.coref.candidates import Candidate
from pronoun_studio.models.coref.decoding import decode
from pronoun_studio.models.coref.evidence import Evidence
from pronoun_studio.models.reading import Reading
from pronoun_studio.pronouns.catalogue import shipped_sets
from pronoun_studio.pronouns.paradigms import DELEX_SETS, replacements
from pronoun_studio.pronouns.sharing import Sharing, sharing_of
from pronoun_studio.pronouns.tagged import Knowledge, Pronoun

Score = Callable[[Sequence[Sentences]], list[list[Candidate]]]
"""Runs the paradigm's head."""
_IT = next(one for one in shipped_sets() if one.subjective == "it")
_STATED_IT, _UNSTATED_IT = 0.3, 0.8
"""The least probability of being a person's, where someone has stated it/its and otherwise."""
_place = attrgetter("word")


@dataclass(frozen=True, slots=True)
class Tagged:
    document: Document
    pronouns: tuple[Pronoun, ...]


class _Scored(NamedTuple):
    text: Tagged
    reading: Reading
    candidates: list[Candidate]


def resolve(
    texts: Sequence[Tagged], paradigm: str, knowledge: Knowledge, score: Score
) -> list[Resolution]:
    def read(texts: Sequence[Tagged]) -> list[_Scored]:
        readings = [_reading(text, paradigm, knowledge) for text in texts]
        return list(map(_Scored, texts, readings, score([one.sentences for one in readings])))

    if paradigm != DELEX_SETS:
        return [_decode(one, None) for one in read(texts)]
    # The head reads each "it" as written, and says which are a person's. Those it reads again.
    scored = read([_without_its(text) for text in texts])
    again = {
        at: replace(one.text, pronouns=tuple(sorted((*one.text.pronouns, *its), key=_place)))
        for at, one in enumerate(scored)
        if (its := _peoples_its(texts[at], one))
    }
    for at, one in zip(again, read(list(again.values())), strict=True):
        scored[at] = one
    return [
        _decode(one, sharing_of(one.text.document, one.text.pronouns, knowledge)) for one in scored
    ]


def _reading(text: Tagged, paradigm: str, knowledge: Knowledge) -> Reading:
    sentences = text.document.sentences or ()
    return Reading(sentences, replacements(paradigm, sentences, text.pronouns, knowledge))


def _decode(scored: _Scored, sharing: Sharing | None) -> Resolution:
    _, reading, candidates = scored
    as_read = reading.as_read(sharing) if sharing else None
    decoded = decode(candidates, Evidence(candidates, reading.sentences, as_read))
    is_person = {one.phrase: one.person for one in candidates}
    result = Resolution(decoded.chains, decoded.links, decoded.antecedents, {}, is_person)
    return reading.restore(result)


def _without_its(text: Tagged) -> Tagged:
    return replace(text, pronouns=tuple(one for one in text.pronouns if not _is_it(text, one)))


def _peoples_its(text: Tagged, scored: _Scored) -> list[Pronoun]:
    person = {one.head: one.person for one in scored.candidates}
    return [
        replace(one, origin="known", source=_IT)
        for one in text.pronouns
        if _is_it(text, one)
        and person.get(scored.reading.place(one.word), 0)
        >= (_STATED_IT if one.source else _UNSTATED_IT)
    ]


def _is_it(text: Tagged, pronoun: Pronoun) -> bool:
    return text.document.words[pronoun.word].lower() in _IT.key
