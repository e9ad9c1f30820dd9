"""Non-referential “it”: detecting it, explaining it, and training and comparing detectors."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from pronoun_studio.actions.chains import read_documents
from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.models import Models, as_documents
from pronoun_studio.actions.projects import PathLike, names_a_project, open_project
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.it_labels import (
    DETECTORS,
    IT_LABELS,
    NOMINAL,
    NON_REFERENTIAL,
    PLEONASTIC,
    REFERENTIAL,
    LabelledIts,
    all_labels,
)
from pronoun_studio.domain.records import Match, Span
from pronoun_studio.formats.corpora.qa_it import find_qa_it, read_qa_it
from pronoun_studio.metrics.detection import DetectorTable
from pronoun_studio.metrics.learning_curves import Curves
from pronoun_studio.runtime.atomic import make_folder
from pronoun_studio.runtime.errors import InputError, UnconfirmedError
from pronoun_studio.runtime.model_options import DISTRIB_WEIGHTS, IT_HEAD
from pronoun_studio.runtime.progress import Cancelled, OnProgress, never, unreported
from pronoun_studio.store.project import Project
from pronoun_studio.tasks import it
from pronoun_studio.tasks.it import suggester
from pronoun_studio.tasks.it.treebank import labelled_its
from pronoun_studio.tasks.it.verdicts import Verdicts, Why
from pronoun_studio.workers import task_requests as requests

FEWEST_TEXTS = 20
"""To train on, or to cross-validate."""
_COLLAPSED = {REFERENTIAL: NOMINAL, NON_REFERENTIAL: PLEONASTIC}


def detect_it(
    models: Models,
    documents: str | Document | Iterable[str | Document],
    detector: str = "encoder",
    *,
    why: bool = False,
    on_progress: OnProgress = unreported,
) -> list[Verdicts]:
    """A verdict on each “it” of each document. `detector` is one of `DETECTORS`."""
    if detector not in DETECTORS:
        raise InputError(f"There is no detector “{detector}”. Choose from: {', '.join(DETECTORS)}.")
    request = partial(requests.detect, as_documents(documents), detector, why)
    return models.ask(request, on_progress=on_progress)


def explain_it(
    models: Models,
    text: str,
    span: tuple[int, int],
    *,
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
) -> Why:
    """The patterns around a word, with fillers from `ModelOptions.counts` or from the encoder."""
    start, end = span
    if not (0 <= start < end <= len(text) and text[start:end].strip()):
        raise InputError("The span holds no word of the text.")
    request = partial(suggester.explain, text, Span(start, end))
    return models.ask(request, on_progress=on_progress, cancelled=cancelled)


def read_it_gold(models: Models, source: Project | PathLike) -> list[LabelledIts]:
    """From a project's gold, QA-It, or CoNLL-U with syntax and chains in GUM's scheme."""
    with ExitStack() as stack:
        if not isinstance(source, Project):
            path = Path(source)
            if not names_a_project(path):
                return _from_files(path)
            source = stack.enter_context(open_project(path))
        if gold := _project_gold(source):
            return list(models.ask(partial(requests.in_words, gold)))
        raise InputError(f"{source.path.name} has no gold labels of “it” yet. Label some first.")


def _from_files(path: Path) -> list[LabelledIts]:
    if table := find_qa_it(path):
        texts = read_qa_it(table)
    else:
        # Without singletons, as in OntoNotes, an unmarked "it" need not be pleonastic.
        documents = [d for d in read_documents(path) if d.syntax and d.chains]
        has_singletons = any(len(chain) == 1 for d in documents for chain in d.chains or ())
        texts = [text for text in map(labelled_its, documents) if text.labels and has_singletons]
    if not texts:
        raise InputError(
            f"{path.name} has no labelled “it”. Give a project, QA-It's .tsv file, or CoNLL-U "
            "with syntax and with chains that include singletons, as GUM's do."
        )
    return texts


def _project_gold(project: Project) -> list[tuple[Match, str]]:
    """A label that the project added counts as what it collapses to."""
    labels = {
        choice.name: choice.id if choice.id in IT_LABELS else _COLLAPSED.get(choice.collapses_to)
        for choice in project.setup.scheme(it.TASK.name).choices["label"]
    }
    gold = {
        i: one for i, one in standing(project, it.TASK.name).gold.items() if one.basis != "bulk"
    }
    found = ((m, labels[gold[m.id].label.label]) for m in project.corpus.matches(list(gold)))
    return [(match, label) for match, label in found if label]


def train_it(
    models: Models,
    texts: Sequence[LabelledIts],
    out: PathLike,
    detector: str = "encoder",
    *,
    force: bool = False,
    on_progress: OnProgress = unreported,
) -> Path:
    """Train "encoder", or "distrib" with Combo, into a folder for `ModelOptions.heads`.

    A detector that is there is replaced only with `force`: its labels may be gone.
    """
    if detector not in DETECTORS[:3]:
        raise InputError(f"“{detector}” has nothing to train. Choose encoder or distrib.")
    _require_enough(texts, "Training")
    name = f"{IT_HEAD}.safetensors" if detector == "encoder" else DISTRIB_WEIGHTS
    if (make_folder(out) / name).exists() and not force:
        raise UnconfirmedError(f"{out} holds a trained {name} already.", "replace it")
    return models.ask(partial(requests.train, texts, detector, Path(out)), on_progress=on_progress)


def compare_it_detectors(
    models: Models,
    texts: Sequence[LabelledIts],
    *,
    cross_validate: bool = False,
    also: Sequence[LabelledIts] = (),
    on_progress: OnProgress = unreported,
) -> DetectorTable:
    """Score every detector, as installed or trained afresh in five folds that keep texts whole.

    `also` is further training data for the default detector's folds.
    """
    if also and not cross_validate:
        raise InputError("Further training data serves only cross-validation.")
    if cross_validate or models.options.counts:
        _require_enough(texts, "Cross-validation")
    if not all_labels(texts):
        raise InputError("There is no labelled “it” to score on.")
    return models.ask(
        partial(requests.compare, texts, also, cross_validate), on_progress=on_progress
    )


def replay_labels(
    models: Models,
    texts: Sequence[LabelledIts],
    *,
    earlier: Sequence[LabelledIts] = (),
    most: int = 600,
    seeds: int = 2,
    on_progress: OnProgress = unreported,
) -> Curves:
    """Accuracy of suggestions against the number of labels, in random and in uncertain order."""
    _require_enough(texts, "A replay")
    if most < 1 or seeds < 1:
        raise InputError("A replay needs at least one label and one seed.")
    return models.ask(
        partial(requests.replay, texts, earlier, most, seeds), on_progress=on_progress
    )


def plot_replay(curves: Curves, path: PathLike, *, force: bool = False) -> None:
    from pronoun_studio.plots.learning import learning_curves
    from pronoun_studio.plots.output import save

    titles = zip(curves.accuracies, ("Random order", "Least sure first"), strict=True)
    lines = {title: (curves.mean(order), curves.spread(order)) for order, title in titles}
    save(learning_curves(curves.labels, lines), Path(path), force=force)


def _require_enough(texts: Sequence[LabelledIts], what: str) -> None:
    keys, labels = {text.document.key for text in texts if text.labels}, set(all_labels(texts))
    if len(keys) < FEWEST_TEXTS or NOMINAL not in labels or len(labels) < 2:
        raise InputError(
            f"{what} needs at least {FEWEST_TEXTS} texts, with both referential and "
            f"non-referential “it” among them. There are {len(keys):,}."
        )
