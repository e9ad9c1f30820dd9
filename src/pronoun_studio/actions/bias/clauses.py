"""The corpus study of pronouns in main and subordinate clauses."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pronoun_studio.actions.bias.rules import with_syntax
from pronoun_studio.actions.bias.study import Study
from pronoun_studio.actions.chains import find_splits, read_chains
from pronoun_studio.actions.models import Models
from pronoun_studio.actions.projects import PathLike
from pronoun_studio.domain.documents import Document
from pronoun_studio.english.clauses import is_parsed
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.studies.bias.clause_results import ClauseResults
from pronoun_studio.studies.bias.clauses import Findings, examine, own_passages

_WORDS_A_STEP = 8000


class ClauseStudy(Study[ClauseResults]):
    def __init__(self, source: str, parts: Mapping[str, Sequence[Document]]) -> None:
        """Documents with gold chains, by split. spaCy parses those without dependencies."""
        self._source = source
        self._documents = [(name, one) for name, part in parts.items() for one in part if one.words]
        if not any(one.chains for _, one in self._documents):
            raise InputError(f"{source} has no document with words and gold chains.")
        self._findings: list[tuple[str, Findings]] = []

    @property
    def stage(self) -> Progress:
        return Progress("Examining", len(self._findings), len(self._documents))

    def results(self) -> ClauseResults:
        parts: dict[str, list[Findings]] = {}
        for name, findings in self._findings:
            parts.setdefault(name, []).append(findings)
        unparsed = sum(not is_parsed(one) for _, one in self._documents)
        note = f"The syntax of {counted(unparsed, 'document')} is spaCy’s guess, not gold."
        return ClauseResults(self._source, parts, (note,) if unparsed else ())

    def _advance(self, models: Models, on_progress: OnProgress, cancelled: Cancelled) -> None:
        names, some, words = [], [], 0
        for name, document in self._documents[len(self._findings) :]:
            if words < _WORDS_A_STEP:
                names.append(name)
                some.append(document)
                words += len(document.words)
        found = list(map(examine, with_syntax(models, some, (), on_progress, cancelled)))
        self._findings += zip(names, found, strict=True)


def clause_study(corpus: PathLike | None = None) -> ClauseStudy:
    """On gold chains in any format, best with dependencies, or else on a few invented passages."""
    if not corpus:
        return ClauseStudy("Invented passages, to show the method", {"": own_passages()})
    splits = find_splits(corpus)
    paths = splits if len(splits) > 1 else {"": Path(corpus)}
    parts = {name: read_chains(path) for name, path in paths.items()}
    return ClauseStudy(one_line(Path(corpus).resolve().name), parts)
