"""Non-referential “it”: detecting it, explaining it, and training and comparing detectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pronoun_studio.actions.chains import read_documents
from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.mining_result import MiningResult
from pronoun_studio.actions.models import Models, as_documents
from pronoun_studio.actions.projects import PathLike, Paths, as_paths, names_a_project, open_project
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
from pronoun_studio.english.sentences import split_sentences
from pronoun_studio.formats.corpora.qa_it import find_qa_it, read_qa_it
from pronoun_studio.formats.fields import Columns
from pronoun_studio.formats.inputs import find_inputs
from pronoun_studio.formats.posts import read_posts
from pronoun_studio.formats.streams import Stream
from pronoun_studio.metrics.detection import Curves, DetectorTable
from pronoun_studio.models.passages import excerpt
from pronoun_studio.runtime.errors import InputError, UnconfirmedError
from pronoun_studio.runtime.model_options import DISTRIB_WEIGHTS, IT_HEAD
from pronoun_studio.runtime.outputs import make_folder
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress, never, unreported
from pronoun_studio.store.project import Project
from pronoun_studio.tasks import it
from pronoun_studio.tasks.it.treebank import labelled_its
from pronoun_studio.tasks.it.verdicts import Verdicts, Why

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine

_Texts = Sequence[LabelledIts]
_FEWEST_TEXTS = 20
"""To train on, or to cross-validate."""
_POSTS_A_REPORT = 1000
_COLLAPSED = {REFERENTIAL: NOMINAL, NON_REFERENTIAL: PLEONASTIC}


def detect_it(
    models: Models,
    documents: str | Document | Iterable[str | Document],
    detector: str = "encoder",
    *,
    why: bool = False,
    on_progress: OnProgress = unreported,
) -> list[Verdicts]:
    """Judge each “it” of some `documents`, which may be plain strings, with the `models`.

    `detector` is one of `DETECTORS`. `why` adds each word's patterns and their fillers.
    `on_progress` is told how far the work is.
    """
    if detector not in DETECTORS:
        raise InputError(f"There is no detector “{detector}”. Choose from: {', '.join(DETECTORS)}.")
    request = partial(_detect, as_documents(documents), detector, why)
    return models.ask(request, on_progress=on_progress)


def explain_it(
    models: Models,
    text: str,
    span: tuple[int, int],
    *,
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
) -> Why:
    """The patterns around the word at `span`, a start and an end in `text`, with their fillers.

    The fillers come from the `models`' `counts`, or else from the encoder. `on_progress` is told
    how far the work is, and it stops once `cancelled` returns true.
    """
    start, end = span
    if not (0 <= start < end <= len(text) and text[start:end].strip()):
        raise InputError("The span holds no word of the text.")
    request = partial(it.explain, text, Span(start, end))
    return models.ask(request, on_progress=on_progress, cancelled=cancelled)


def read_it_gold(models: Models, source: Project | PathLike) -> list[LabelledIts]:
    """Read labelled “it”, to train or score on. The `models` split a project's posts into words.

    `source` is a project with gold, QA-It, or CoNLL-U with syntax and chains in GUM's scheme.
    """
    if not isinstance(source, Project):
        if not names_a_project(Path(source)):
            return _from_files(Path(source))
        with open_project(source) as project:
            return read_it_gold(models, project)
    if gold := _project_gold(source):
        return models.ask(partial(_in_words, gold))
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
    gold = standing(project, it.TASK.name).gold.where(lambda outcome: outcome.basis != "bulk")
    labelled = ((m, labels[gold[m.id].label.label]) for m in project.corpus.matches(list(gold)))
    return [(match, label) for match, label in labelled if label]


def train_it(
    models: Models,
    texts: _Texts,
    out: PathLike,
    detector: str = "encoder",
    *,
    force: bool = False,
    on_progress: OnProgress = unreported,
) -> Path:
    """Train a detector on `texts` from `read_it_gold`, and return the file that it writes.

    `detector` is "encoder", or "distrib", which trains Combo too. `out` is a folder to give as
    `ModelOptions.heads`. A detector that is there is replaced only with `force`, since its labels
    may be gone. `on_progress` is told how far the work is.
    """
    if detector not in DETECTORS[:3]:
        raise InputError(f"“{detector}” has nothing to train. Choose encoder or distrib.")
    _require_enough(texts, "Training")
    name = f"{IT_HEAD}.safetensors" if detector == "encoder" else DISTRIB_WEIGHTS
    if (make_folder(out) / name).exists() and not force:
        raise UnconfirmedError(f"{out} holds a trained {name} already.", "replace it")
    return models.ask(partial(_train, texts, detector, Path(out)), on_progress=on_progress)


def compare_it_detectors(
    models: Models,
    texts: _Texts,
    *,
    cross_validate: bool = False,
    also: _Texts = (),
    on_progress: OnProgress = unreported,
) -> DetectorTable:
    """Score every detector on `texts` from `read_it_gold`.

    They are taken as installed, or with `cross_validate` trained afresh in five folds that keep
    texts whole. `also` is further training data for the default detector's folds. `on_progress` is
    told how far the work is.
    """
    if also and not cross_validate:
        raise InputError("Further training data serves only cross-validation.")
    if cross_validate or models.options.counts:
        _require_enough(texts, "Cross-validation")
    if not all_labels(texts):
        raise InputError("There is no labelled “it” to score on.")
    return models.ask(partial(_compare, texts, also, cross_validate), on_progress=on_progress)


def replay_labels(
    models: Models,
    texts: _Texts,
    *,
    earlier: _Texts = (),
    most: int = 600,
    seeds: int = 2,
    on_progress: OnProgress = unreported,
) -> Curves:
    """Measure how suggestions improve as the labels of `texts` come in, in two queue orders.

    The model first learns from `earlier`. A run stops after `most` labels, and the five folds are
    drawn `seeds` times. `on_progress` is told how far the work is.
    """
    _require_enough(texts, "A replay")
    if most < 1 or seeds < 1:
        raise InputError("A replay needs at least one label and one seed.")
    return models.ask(partial(_replay, texts, earlier, most, seeds), on_progress=on_progress)


def plot_replay(curves: Curves, path: PathLike, *, force: bool = False) -> None:
    """Save a plot of `replay_labels`' `curves` at `path`. `force` replaces another's file."""
    from pronoun_studio.plots.annotation import learning_curves
    from pronoun_studio.plots.drawing import save

    titles = zip(curves.accuracies, ("Random order", "Least sure first"), strict=True)
    lines = {title: (curves.mean(order), curves.spread(order)) for order, title in titles}
    save(learning_curves(curves.labels, lines), Path(path), force=force)


def _require_enough(texts: _Texts, what: str) -> None:
    keys, labels = {text.document.key for text in texts if text.labels}, set(all_labels(texts))
    if len(keys) < _FEWEST_TEXTS or NOMINAL not in labels or len(labels) < 2:
        raise InputError(
            f"{what} needs at least {_FEWEST_TEXTS} texts, with both referential and "
            f"non-referential “it” among them. There are {len(keys):,}."
        )


@dataclass(frozen=True, slots=True)
class Indexed:
    """What `build_it_index` read."""

    posts: int
    words: int
    bad_lines: int
    is_cut_off: bool
    warnings: list[str]


def build_it_index(
    out: PathLike,
    paths: Paths,
    columns: Columns | None = None,
    *,
    force: bool = False,
    on_progress: OnProgress = unreported,
) -> Indexed:
    """Index the posts in `paths`, which `mine` could read, into the file `out`, for Distrib.

    A post that comes twice counts once. `columns` names those that are not recognised. A file
    that is no index is replaced only with `force`. `on_progress` is told the bytes read.
    """
    from pronoun_studio.tasks.it.counts import IndexBuilder, is_index

    columns = columns or Columns()
    # `it-index DUMP OTHER`, with the output forgotten, must not cost the first dump.
    if Path(out).is_file() and Path(out).stat().st_size and not (force or is_index(Path(out))):
        cause = f"{out} exists and is no index. The first path is the one to write."
        raise UnconfirmedError(cause, "replace it")
    inputs = find_inputs(as_paths(paths), columns)
    builder, seen, read = IndexBuilder(), set(), MiningResult(passed_over=inputs.passed_over)
    done, total = 0, sum(file.stat().st_size for file in inputs.files)
    for file in inputs.files:
        with Stream(file, columns.encoding, tolerant=True) as stream:
            for post in filter(None, read_posts(stream, columns)):
                stream.report.has_posts = True
                if (number := int(post.id, 16)) not in seen:
                    seen.add(number)
                    builder.add(split_sentences(post.text))
                if not len(seen) % _POSTS_A_REPORT:
                    on_progress(Progress("Indexing", done + stream.position, total))
            read.files[file], done = stream.report, done + stream.position
    if not builder.words:
        raise InputError("The input holds no text to index.")
    on_progress(Progress("Sorting"))
    builder.save(Path(out))
    return Indexed(len(seen), builder.words, read.bad_lines, bool(read.cut_off), read.warnings)


# Requests, which run where the models do. Only there may they import what needs torch.


def _detect(
    documents: Sequence[Document], name: str, why: bool, engine: "Engine", on_progress: OnProgress
) -> list[Verdicts]:
    from pronoun_studio.tasks.it.detectors import detect

    return detect(engine, documents, name, why, on_progress)


def _in_words(gold: list[tuple[Match, str]], engine: "Engine", _: OnProgress) -> list[LabelledIts]:
    cut = ((m, *excerpt(m.post.text, m.span, engine.in_words), label) for m, label in gold)
    return [LabelledIts(replace(d, key=m.post.id), {place: label}) for m, d, place, label in cut]


def _train(texts: _Texts, name: str, out: Path, engine: "Engine", on_progress: OnProgress) -> Path:
    from pronoun_studio.models.it import classifier
    from pronoun_studio.tasks.it import distrib

    train = classifier.train if name == "encoder" else distrib.train
    return train(engine, texts, out, on_progress)


def _compare(
    texts: _Texts, also: _Texts, cross_validate: bool, engine: "Engine", on_progress: OnProgress
) -> DetectorTable:
    from pronoun_studio.studies.it_detectors import compare

    return compare(texts, also, cross_validate, engine, on_progress)


def _replay(
    texts: _Texts, earlier: _Texts, most: int, seeds: int, engine: "Engine", on_progress: OnProgress
) -> Curves:
    from pronoun_studio.studies.it_detectors import replay

    return replay(texts, earlier, most, seeds, engine, on_progress)
