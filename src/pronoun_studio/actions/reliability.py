"""Measuring agreement, in a project or in a table."""

from collections.abc import Collection
from pathlib import Path

from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import PathLike
from pronoun_studio.actions.suggestions import get_suggestions
from pronoun_studio.domain.id_lists import IdList
from pronoun_studio.domain.records import ASPECTS, NEOPRONOUN, TASKS, Aspect, Rating
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.formats.ratings import read_ratings
from pronoun_studio.metrics.agreement import Agreement, Pair, measure, measure_tally
from pronoun_studio.metrics.tally import Ratings, Tally
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.pages import Mark, Marks, Page
from pronoun_studio.store.project import Project

COLLAPSED = "collapsed"


def agreement(
    project: Project,
    task: str | None = None,
    aspect: str = "label",
    *,
    suggested: bool | None = None,
) -> Agreement:
    """Agreement on independent labels: none in bulk, none given after seeing someone else's.

    `aspect` is one of `measurable_aspects`. `suggested` keeps only the items on which someone had
    a suggestion on screen, or with False those on which nobody had.
    """
    scheme = project.setup.scheme(task or busiest_task(project))
    tally = LabelTally(scheme, aspect)
    for page in project.pages.of(scheme.task, "label", independent=True):
        marks = page.marks
        if suggested is not None:
            was_shown = page.has(marks.where(tally.had_suggestion))
            marks = marks.only(was_shown[marks.rows] == suggested)
        tally.add(page, marks)
    return tally.report()


class LabelTally:
    """Counts stored labels towards agreement on one aspect."""

    def __init__(self, scheme: Scheme, aspect: str) -> None:
        self._classes, self._source = _classes(scheme, aspect), _source(aspect)
        self._read = label_reader(scheme)
        self._tally = Tally(list(self._classes.values()), IdList)

    def add(self, page: Page, marks: Marks) -> None:
        marks = marks.where(self._class_of).used()
        distinct = [(mark.owner, self._class_of(mark)) for mark in marks.distinct]
        self._tally.add(Ratings(page.keys, distinct, marks.rows, marks.which, marks.moments))

    def report(self) -> Agreement:
        return measure_tally(self._tally)

    def had_suggestion(self, mark: Mark) -> bool:
        label = self._read(mark.value)
        return bool(label and label.suggested and not label.bulk)

    def _class_of(self, mark: Mark) -> str:
        """Empty for a label that does not count."""
        label = self._read(mark.value)
        value = label.get(self._source) if label and not label.bulk else None
        return self._classes[value] if value else ""


def model_against_gold(
    project: Project,
    task: str | None = None,
    aspect: str = "label",
    *,
    suggested: bool | None = None,
) -> Pair | None:
    """The stored suggestions beside the gold. None where no gold match has one.

    No suggestion comes from a model that learnt from that post. But an annotator who saw it may
    have followed it, so such items count only with `suggested=True`, and then alone.
    """
    scheme = project.setup.scheme(task or busiest_task(project))
    classes, source = _classes(scheme, aspect), _source(aspect)
    if not project.suggestions.exist(scheme.task):
        return None
    read = project.suggestions.match_ids()
    gold = {
        match_id: one.gold.label
        for match_id, one in standing(project, scheme.task).outcomes.items()
        if match_id in read
        and one.gold
        and one.gold.basis != "bulk"
        and bool(suggested) == any(label.suggested for label in one.labels.values())
    }
    ratings = [
        Rating(one.match_id, name, classes[value])
        for one in get_suggestions(project, scheme.task, list(gold))
        for name, label in (("Model", one.label), ("gold", gold[one.match_id]))
        if (value := label.get(source))
    ]
    return next((pair for pair in measure(ratings, list(classes.values())).pairs if pair.n), None)


def _source(aspect: str) -> Aspect:
    return next((one for one in ASPECTS if one == aspect), ASPECTS[0])


def _classes(scheme: Scheme, aspect: str) -> dict[str, str]:
    """What each of the scheme's names counts as."""
    if aspect not in measurable_aspects(scheme):
        raise InputError(
            f"The {scheme.task} task has no “{aspect}” to measure. "
            f"Choose from: {', '.join(measurable_aspects(scheme))}."
        )
    return (
        scheme.collapsed if aspect == COLLAPSED else {n: n for n in scheme.names(_source(aspect))}
    )


def table_agreement(
    path: PathLike,
    task: str | None = None,
    *,
    missing: Collection[str] = (),
    not_missing: Collection[str] = (),
) -> Agreement:
    """Agreement on a long or wide table, in CSV, TSV or xlsx.

    A cell such as NA is refused unless `missing` says that it is a gap, or `not_missing` a label.
    """
    return measure(read_ratings(Path(path), task, missing, not_missing))


def measurable_aspects(scheme: Scheme) -> list[str]:
    aspects: list[str] = [aspect for aspect in ASPECTS if scheme.choices[aspect]]
    return [*aspects, COLLAPSED] if scheme.collapsed else aspects


def busiest_task(project: Project) -> str:
    """The first task that has labels, or else the first that has matches."""
    labelled = (task for task in TASKS if project.history.any_labels(task))
    mined = (task for task in TASKS if project.corpus.has_matches(task))
    return next(labelled, None) or next(mined, NEOPRONOUN)


def plot_agreement(
    report: Agreement, path: PathLike, target: float = 0.8, *, force: bool = False
) -> None:
    """Save each pair's kappa over time as PNG, SVG or PDF."""
    from pronoun_studio.plots.agreement import kappa_history
    from pronoun_studio.plots.output import save

    save(kappa_history(kappa_curves(report), target), Path(path), force=force)


def kappa_curves(report: Agreement) -> dict[str, list[tuple[int, float]]]:
    return {pair.title: pair.history for pair in report.pairs if pair.history}
