"""The rule-based resolver, on a file's own syntax or on spaCy's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from pronoun_studio.actions.models import Models
from pronoun_studio.domain.documents import Document
from pronoun_studio.english.clauses import is_parsed
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.progress import Cancelled, OnProgress, never, unreported
from pronoun_studio.systems import rules
from pronoun_studio.systems.rules.resolver import resolve


def resolve_by_rules(
    models: Models,
    documents: str | Document | Iterable[str | Document],
    *,
    split: bool = False,
    sets: Sequence[PronounSet] = (),
    on_progress: OnProgress = unreported,
) -> list[Document]:
    """Each document with the resolver's chains. `split` is Miltsakaki's architecture."""
    given = [documents] if isinstance(documents, str | Document) else documents
    knowledge = Knowledge(tuple(sets))
    in_words = [
        one
        if isinstance(one, Document) and one.sentences is not None
        else models.analyse(one, (), knowledge=knowledge, tag=False, on_progress=on_progress)[
            0
        ].document
        for one in given
    ]
    return [
        replace(one.bare(), chains=resolve(one, split=split, sets=sets).chains)
        for one in with_syntax(models, in_words, sets, on_progress)
    ]


def with_syntax(
    models: Models,
    documents: Sequence[Document],
    sets: Sequence[PronounSet] = (),
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
) -> list[Document]:
    """Only those without dependencies are parsed."""
    if all(map(is_parsed, documents)):
        return list(documents)
    request = partial(rules.with_syntax, documents, sets)
    return models.ask(request, on_progress=on_progress, cancelled=cancelled)
