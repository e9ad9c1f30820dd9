"""Finds the chains of tagged texts under one paradigm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pronoun_studio.core.documents import Document, Sentences, flatten
from pronoun_studio.core.predictions import Resolution
from pronoun_studio.models.coref.candidates import Candidate
from pronoun_studio.models.coref.decoding import decode
from pronoun_studio.models.coref.evidence import Evidence
from pronoun_studio.models.reading import Reading
from pronoun_studio.pronouns.paradigms import DELEX_SETS, replacements
from pronoun_studio.pronouns.sharing import sharing_of
from pronoun_studio.pronouns.tagged import Knowledge, Pronoun

Score = Callable[[Sequence[Sentences]], list[list[Candidate]]]
"""Runs the paradigm's head."""
_A_PERSONS_IT = 0.3
"""The least probability. Most "it"s that the head learnt from were things, so it leans that way."""


@dataclass(frozen=True, slots=True)
class Tagged:
    document: Document
    pronouns: tuple[Pronoun, ...]


def resolve(
    texts: Sequence[Tagged], paradigm: str, knowledge: Knowledge, score: Score
) -> list[Resolution]:
    if paradigm == DELEX_SETS:
        texts = [_without_things(text, knowledge, score) for text in texts]
    readings = [_reading(text, paradigm, knowledge) for text in texts]
    scored = score([reading.sentences for reading in readings])
    resolutions = []
    for text, reading, candidates in zip(texts, readings, scored, strict=True):
        sharing = None
        if paradigm == DELEX_SETS:
            sharing = reading.as_read(sharing_of(text.document, text.pronouns, knowledge))
        decoded = decode(candidates, Evidence(candidates, flatten(reading.sentences), sharing))
        is_person = {one.phrase: one.person for one in candidates}
        result = Resolution(decoded.chains, decoded.links, decoded.antecedents, {}, is_person)
        resolutions.append(reading.restore(result))
    return resolutions


def _reading(text: Tagged, paradigm: str, knowledge: Knowledge) -> Reading:
    sentences = text.document.sentences or ()
    return Reading(sentences, replacements(paradigm, sentences, text.pronouns, knowledge))


def _without_things(text: Tagged, knowledge: Knowledge, score: Score) -> Tagged:
    """Where someone goes by "it", the head first reads each "it" as written, and says whose."""
    its = {one.word for one in text.pronouns if one.source and one.source.subjective == "it"}
    if not its:
        return text
    others = tuple(one for one in text.pronouns if one.word not in its)
    reading = _reading(replace(text, pronouns=others), DELEX_SETS, knowledge)
    (candidates,) = score([reading.sentences])
    people = {one.head for one in candidates if one.person >= _A_PERSONS_IT}
    things = {word for word in its if reading.place(word) not in people}
    return replace(text, pronouns=tuple(one for one in text.pronouns if one.word not in things))
