"""The rule-based pronoun resolver as a system, on a file's own syntax or on spaCy's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pronoun_studio.coref.predictions import Resolution
from pronoun_studio.domain.documents import Document, Phrase, with_words
from pronoun_studio.english.clauses import is_parsed
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.progress import OnProgress, Progress
from pronoun_studio.systems.interface import Context
from pronoun_studio.systems.rules.mentions import for_the_parser, pronoun_families
from pronoun_studio.systems.rules.resolver import resolve

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine


def by_rules(
    documents: Sequence[Document], context: Context, *, split: bool = False
) -> list[Resolution]:
    """Resolve by rules, which need no encoder. `split` is Miltsakaki's architecture."""
    sets, resolutions = context.knowledge.all_sets, []
    for document in with_syntax(documents, sets, context.engine, context.on_progress):
        resolved = resolve(document, split=split, sets=sets)
        links = {Phrase(at, at): mention.phrase for at, mention in resolved.antecedents.items()}
        in_sequence = Resolution.of_chains(resolved.chains).links  # for repeated names
        resolutions.append(Resolution(resolved.chains, {**in_sequence, **links}))
    return resolutions


def with_syntax(
    documents: Sequence[Document],
    sets: Sequence[PronounSet],
    engine: "Engine",
    on_progress: OnProgress,
) -> list[Document]:
    """Add spaCy's dependencies to the documents that have none. `sets` are further pronouns."""
    from pronoun_studio.models.parsing import parse

    families, parsed = pronoun_families(sets), list(documents)
    for at, document in enumerate(documents):
        on_progress(Progress("Parsing", at, len(documents)))
        if not is_parsed(document):
            as_read = with_words(document.sentences or (), for_the_parser(document, families))
            syntax = parse(engine.part(_parser), replace(document, sentences=as_read)).syntax
            parsed[at] = replace(document, syntax=syntax)
    return parsed


def _parser(_: "Engine") -> Any:
    from pronoun_studio.models.parsing import load_parser

    return load_parser()
