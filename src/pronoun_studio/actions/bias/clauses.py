"""The corpus study of main and subordinate clauses, and the resolver that it tests."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from pronoun_studio.actions.bias.study import Study
from pronoun_studio.actions.chains import find_splits, read_chains
from pronoun_studio.actions.models import Models, as_documents
from pronoun_studio.actions.projects import PathLike
from pronoun_studio.domain.documents import Document
from pronoun_studio.english.clauses import is_parsed
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress, never, unreported
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.studies.bias.clause_results import ClauseResults
from pronoun_studio.studies.bias.clauses import Findings, examine, own_passages
from pronoun_studio.systems.rules import with_syntax
from pronoun_studio.systems.rules.resolver import resolve

_WORDS_A_STEP = 8000


class ClauseStudy(Study[ClauseResults]):
    """The study of pronouns in main and subordinate clauses."""

    def __init__(self, source: str, parts: Mapping[str, Sequence[Document]]) -> None:
        """Documents with gold chains, by split. spaCy parses those without dependencies."""
        self._source = source
        self._documents = [(name, d) for name, part in parts.items() for d in part if d.words]
        if not any(document.chains for _, document in self._documents):
            raise InputError(f"{source} has no document with words and gold chains.")
        self._findings: list[tuple[str, Findings]] = []

    @property
    def progress(self) -> Progress:
        """How many documents have been examined."""
        return Progress("Examining", len(self._findings), len(self._documents))

    def results(self) -> ClauseResults:
        """Sum up the documents examined so far."""
        parts: dict[str, list[Findings]] = {}
        for name, findings in self._findings:
            parts.setdefault(name, []).append(findings)
        unparsed = sum(not is_parsed(document) for _, document in self._documents)
        note = f"The syntax of {counted(unparsed, 'document')} is spaCy’s guess, not gold."
        return ClauseResults(self._source, parts, (note,) if unparsed else ())

    def _advance(self, models: Models, on_progress: OnProgress, cancelled: Cancelled) -> None:
        names, batch, words = [], [], 0
        for name, document in self._documents[len(self._findings) :]:
            if words < _WORDS_A_STEP:
                names.append(name)
                batch.append(document)
                words += len(document.words)
        findings = list(map(examine, _parsed(models, batch, (), on_progress, cancelled)))
        self._findings += zip(names, findings, strict=True)


def clause_study(corpus: PathLike | None = None) -> ClauseStudy:
    """Prepare the clause study. Call `run(models)` on the result.

    `corpus` holds gold chains, best with dependencies. Without it, invented passages are used.
    """
    if not corpus:
        return ClauseStudy("Invented passages, to show the method", {"": own_passages()})
    splits = find_splits(corpus)
    paths = splits if len(splits) > 1 else {"": Path(corpus)}
    parts = {name: read_chains(path) for name, path in paths.items()}
    return ClauseStudy(one_line(Path(corpus).resolve().name), parts)


def resolve_by_rules(
    models: Models,
    documents: str | Document | Iterable[str | Document],
    *,
    split: bool = False,
    sets: Sequence[PronounSet] = (),
    on_progress: OnProgress = unreported,
) -> list[Document]:
    """Return the texts or `documents` with the rule-based resolver's chains.

    `models` splits and parses those that lack words or syntax, and reports to `on_progress`.
    `split` chooses Miltsakaki's architecture. `sets` are pronouns beyond those that ship.
    """
    knowledge = Knowledge(tuple(sets))
    analyse = partial(models.analyse, knowledge=knowledge, tag=False, on_progress=on_progress)
    in_words = [d if d.sentences else analyse(d, ())[0].document for d in as_documents(documents)]
    return [
        replace(document.bare(), chains=resolve(document, split=split, sets=sets).chains)
        for document in _parsed(models, in_words, sets, on_progress, never)
    ]


def _parsed(
    models: Models,
    documents: list[Document],
    sets: Sequence[PronounSet],
    on_progress: OnProgress,
    cancelled: Cancelled,
) -> list[Document]:
    if all(map(is_parsed, documents)):  # then the model libraries need not be installed
        return documents
    request = partial(with_syntax, documents, sets)
    return models.ask(request, on_progress=on_progress, cancelled=cancelled)
