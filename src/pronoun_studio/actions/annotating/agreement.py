"""Agreement between annotators on chains."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, astuple, dataclass

from pronoun_studio.coref.annotation import IMPORTED, SCRATCH, Annotation, origin_title
from pronoun_studio.coref.markup import Markup
from pronoun_studio.metrics.chain_agreement import (
    MEASURES,
    AgreementFigures,
    ComparedDocument,
    mean_of,
    measure,
)
from pronoun_studio.runtime.frames import Records, Tabular, typed
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project

NO_OVERLAP = "No document has been finished independently by two annotators."
BY_ANNOTATOR = "Each row is the mean of one annotator’s pairs, with the least agreement first."
_MOST_PAIRS = 15
_MOST_NAMED = 3


@dataclass(frozen=True)
class ChainAgreement(Tabular):
    """Agreement on a project's chains: overall, by pair, by document and by annotator."""

    overall: AgreementFigures
    pairs: Mapping[tuple[str, str], AgreementFigures]
    documents: Mapping[str, AgreementFigures]
    """By title."""
    origins: Mapping[str, Mapping[str, str]]
    """By title and annotator: "scratch", "import", or the system that the work started from."""
    annotators: Mapping[str, AgreementFigures]
    """The mean of the pairs that each annotator is in. The least agreement comes first."""

    @property
    def has_many_pairs(self) -> bool:
        """Whether a table is easier to read with a row for each annotator than for each pair."""
        return len(self.pairs) > max(_MOST_PAIRS, len(self.annotators))

    def rows(self, *, all_pairs: bool = False) -> dict[tuple[str, ...], AgreementFigures]:
        """A table's figures, by a pair's names, or by one annotator's if `has_many_pairs`."""
        if self.has_many_pairs and not all_pairs:
            return {(name,): figures for name, figures in self.annotators.items()}
        return dict(self.pairs.items())

    def starts(self, *names: str) -> str:
        """How these annotators' work began, on the documents that they share. By default, all."""
        shared = (by for by in self.origins.values() if all(name in by for name in names))
        return _counted_origins(by[name] for by in shared for name in names or by)

    def starts_of(self, key: str) -> str:
        """How the work on one document began: by name, or as counts if many annotators did it."""
        origins = self.origins[key]
        if len(origins) > _MOST_NAMED:
            return _counted_origins(origins.values())
        return ", ".join(f"{name} {origin_title(origin)}" for name, origin in origins.items())

    @property
    def caveat(self) -> str | None:
        """A warning to show with the figures, if some work began from a prediction."""
        started = (origin for by in self.origins.values() for origin in by.values())
        if not (count := sum(map(_is_predicted, started))):
            return None
        return (
            f"{counted(count, 'annotation')} started from a model’s prediction, "
            "which can make annotators agree more than they would alone."
        )

    def records(self) -> dict[str, Records]:
        """One table, with a row for the team, and for each pair, annotator and document."""
        parts = [
            (("team", None, None, None), self.overall),
            *((("pair", *names, None), figures) for names, figures in self.pairs.items()),
            *((("annotator", n, None, None), figures) for n, figures in self.annotators.items()),
            *((("document", None, None, key), figures) for key, figures in self.documents.items()),
        ]
        columns = typed(str, "scope first second document") | typed(int, "documents mentions")
        rows = ((*part, *astuple(figures)) for part, figures in parts)
        return {"measures": Records(columns | dict.fromkeys(MEASURES, float), rows)}

    def as_dict(self) -> dict[str, object]:
        """The report as `chains agreement --json` prints it."""
        return asdict(self.overall) | {
            "reason": None if self.documents else NO_OVERLAP,
            "caveat": self.caveat,
            "pairs": {"|".join(names): asdict(figures) for names, figures in self.pairs.items()},
            "by_annotator": {name: asdict(figures) for name, figures in self.annotators.items()},
            "by_document": {
                key: asdict(figures) | {"started_from": self.origins[key]}
                for key, figures in self.documents.items()
            },
        }


def chain_agreement(
    project: Project, *, singletons: bool = True, predicted: bool = True
) -> ChainAgreement:
    """Measure agreement on finished work, as it stood before its annotator saw anyone else's.

    With `singletons=False`, chains of one mention are left out. With `predicted=False`, so is all
    work that started from a system's prediction.
    """
    store = project.gold_chains
    origins: dict[str, dict[str, str]] = {}
    markups: dict[str, dict[str, Markup]] = defaultdict(dict)
    with project.snapshot():
        for text in store.texts(independent=True):
            started = {name: text.progress[name].origin for name in text.finished_by}
            started = {n: o for n, o in started.items() if predicted or not _is_predicted(o)}
            if len(started) > 1:
                origins[text.key] = started
                for name in started:
                    work = store.history.annotation(text.id, name, independent=True) or Annotation()
                    kept = (e for e in work.marking.entities if singletons or len(e.mentions) > 1)
                    markups[text.key][name] = Markup(tuple(kept), work.marking.non_referential)

    compared = {key: ComparedDocument(by_name) for key, by_name in markups.items()}
    shared = defaultdict(list)
    for document in compared.values():
        for names in document.pairs:
            shared[names].append(document)
    pairs = {names: measure(shared[names], names) for names in sorted(shared)}
    documents = {key: measure([document]) for key, document in compared.items()}
    annotators = {}
    for name in sorted({name for names in pairs for name in names}):
        spans = [documents[key].mentions for key in origins if name in origins[key]]
        own = [figures for names, figures in pairs.items() if name in names]
        annotators[name] = mean_of(own, len(spans), sum(spans))
    overall = measure(list(compared.values()))
    return ChainAgreement(overall, pairs, documents, origins, least_first(annotators))


def row_title(names: tuple[str, ...]) -> str:
    """The heading of a table's row for a pair, for one annotator, or with no names for everyone."""
    return " and ".join(names) or "Everyone"


def least_first(figures: Mapping[str, AgreementFigures]) -> dict[str, AgreementFigures]:
    """Sort by CoNLL F1, or else mention F1. Those who all found nothing to mark agree."""

    def rank(key: str) -> float:
        scores = figures[key].conll_f1, figures[key].mention_f1
        return next((score for score in scores if score is not None), 1)

    return {key: figures[key] for key in sorted(figures, key=rank)}


def _is_predicted(origin: str) -> bool:
    return origin not in (SCRATCH, IMPORTED)


def _counted_origins(origins: Iterable[str]) -> str:
    counts = Counter(origins).most_common()
    return ", ".join(f"{count:,} {origin_title(origin)}" for origin, count in counts)
