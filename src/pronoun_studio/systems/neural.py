"""The resolvers that run a trained coreference head on the shared encoder."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from pronoun_studio.coref.predictions import Resolution
from pronoun_studio.domain.documents import Document
from pronoun_studio.english.pronoun_forms import IT
from pronoun_studio.pronouns.paradigms import PARADIGMS, Reading
from pronoun_studio.pronouns.sets import shipped_sets
from pronoun_studio.pronouns.sharing import Sharing, sharing_of
from pronoun_studio.pronouns.tagged import Analysis, Pronoun
from pronoun_studio.systems.interface import Context, Resolver

if TYPE_CHECKING:
    from pronoun_studio.models.coref.decoding import Candidate

_STATED_IT, _UNSTATED_IT = 0.3, 0.8
"""The least probability of being a person's, where someone has stated it/its and otherwise."""


class _Scored(NamedTuple):
    reading: Reading
    candidates: "list[Candidate]"


def trained_head(head: str) -> Resolver:
    """Make a resolver that runs the named head on the words that it is given."""

    def resolve(documents: Sequence[Document], context: Context) -> list[Resolution]:
        readings = [Reading(document.sentences or (), {}) for document in documents]
        return [_decode(scored) for scored in _score(head, readings, context)]

    return resolve


def delex_with_sets(documents: Sequence[Document], context: Context) -> list[Resolution]:
    """Resolve with the delex head, and tell the search which pronouns share a set.

    The head first reads each "it" as written, and says which are a person's. A text with any
    of those is read again, with them delexicalized too.
    """

    def read(texts: Sequence[Analysis]) -> list[_Scored]:
        readings = [PARADIGMS["delex"].read(text, context.knowledge) for text in texts]
        return _score("delex", readings, context)

    tagged = context.tag(documents)
    texts = [
        replace(text, pronouns=tuple(p for p in text.pronouns if not _is_it(text, p)))
        for text in tagged
    ]
    scored, changed = read(texts), []
    for at, text in enumerate(texts):
        if its := _peoples_its(tagged[at], scored[at]):
            pronouns = sorted((*text.pronouns, *its), key=lambda pronoun: pronoun.word)
            texts[at] = replace(text, pronouns=tuple(pronouns))
            changed.append(at)
    for at, rescored in zip(changed, read([texts[at] for at in changed]), strict=True):
        scored[at] = rescored
    sharings = (sharing_of(text.document, text.pronouns, context.knowledge) for text in texts)
    return list(map(_decode, scored, sharings))


def _score(head: str, readings: Sequence[Reading], context: Context) -> list[_Scored]:
    texts = [reading.sentences for reading in readings]
    return list(map(_Scored, readings, context.engine.candidates(head, texts, context.on_progress)))


def _decode(scored: _Scored, sharing: Sharing | None = None) -> Resolution:
    from pronoun_studio.models.coref.decoding import Evidence, decode  # loads torch

    reading, candidates = scored
    as_read = sharing.moved(reading.place) if sharing else None
    decoded = decode(candidates, Evidence(candidates, reading.sentences, as_read))
    is_person = {candidate.phrase: candidate.person for candidate in candidates}
    result = Resolution(decoded.chains, decoded.links, decoded.antecedents, {}, is_person)
    return reading.restore(result)


def _peoples_its(text: Analysis, scored: _Scored) -> list[Pronoun]:
    person = {candidate.head: candidate.person for candidate in scored.candidates}
    it_its = next(pronouns for pronouns in shipped_sets() if pronouns.subjective == "it")
    return [
        replace(pronoun, origin="known", source=it_its)
        for pronoun in text.pronouns
        if _is_it(text, pronoun)
        and person.get(scored.reading.place(pronoun.word), 0)
        >= (_STATED_IT if pronoun.source else _UNSTATED_IT)
    ]


def _is_it(text: Analysis, pronoun: Pronoun) -> bool:
    return text.document.words[pronoun.word].lower() in IT
