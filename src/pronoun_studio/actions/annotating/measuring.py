"""Agreement between annotators on chains."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from pronoun_studio.coref.annotation import IMPORTED, SCRATCH, Marking, Sheet
from pronoun_studio.metrics.chain_agreement import Figures, measure, pairs_in
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project

NO_OVERLAP = "No document has been finished independently by two annotators."


@dataclass(frozen=True)
class ChainAgreement:
    overall: Figures
    pairs: Mapping[tuple[str, str], Figures]
    documents: Mapping[str, Figures]
    """By key."""
    origins: Mapping[str, Mapping[str, str]]
    """By key and annotator: "scratch", "import", or the paradigm that the work started from."""

    def starts(self, *names: str) -> str:
        """How the work began, on the documents that all of these annotators share."""
        found = Counter(
            origin
            for origins in self.origins.values()
            if origins.keys() >= set(names)
            for name, origin in origins.items()
            if name in names or not names
        )
        return ", ".join(f"{count:,} {origin_title(one)}" for one, count in found.most_common())

    @property
    def caveat(self) -> str | None:
        started = (o for by in self.origins.values() for o in by.values())
        if not (count := sum(origin not in (SCRATCH, IMPORTED) for origin in started)):
            return None
        return (
            f"{counted(count, 'annotation')} started from a model’s prediction, "
            "which can make annotators agree more than they would alone."
        )

    def as_dict(self) -> dict[str, object]:
        return asdict(self.overall) | {
            "reason": None if self.documents else NO_OVERLAP,
            "caveat": self.caveat,
            "pairs": {"|".join(names): asdict(one) for names, one in self.pairs.items()},
            "by_document": {
                key: asdict(one) | {"started_from": self.origins[key]}
                for key, one in self.documents.items()
            },
        }


def origin_title(origin: str) -> str:
    return "imported" if origin == IMPORTED else f"from {origin}"


def chain_agreement(
    project: Project, *, singletons: bool = True, predicted: bool = True
) -> ChainAgreement:
    """Over finished work, as it stood before its annotator saw anyone else's.

    Without `singletons`, chains of one mention are dropped first. Without `predicted`, so is all
    work that started from a model's prediction.
    """
    store = project.gold_chains
    sheets: dict[str, dict[str, Sheet]] = {}
    with project.snapshot():
        for text in store.texts(independent=True):
            names = [
                name
                for name in text.finished_by
                if predicted or text.progress[name].origin in (SCRATCH, IMPORTED)
            ]
            if len(names) > 1:
                sheets[text.key] = {
                    name: store.history.sheet(text.id, name, independent=True) or Sheet()
                    for name in names
                }

    def kept(marking: Marking) -> Marking:
        entities = (one for one in marking.entities if singletons or len(one.mentions) > 1)
        return Marking(tuple(entities), marking.non_referential)

    markings = {key: {n: kept(s.marking) for n, s in by.items()} for key, by in sheets.items()}
    return ChainAgreement(
        measure(list(markings.values())),
        {names: measure(shared) for names, shared in pairs_in(markings.values()).items()},
        {key: measure([by_name]) for key, by_name in markings.items()},
        {key: {name: one.origin for name, one in by.items()} for key, by in sheets.items()},
    )
