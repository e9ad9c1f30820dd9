"""Measuring agreement, in a project or in a table."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import PathLike, busiest_task
from pronoun_studio.actions.queues import get_queue
from pronoun_studio.domain.labels import Rating
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.metrics.agreement import Agreement, Pair
from pronoun_studio.metrics.reliability import measure, measure_table
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.independence import counted_labels
from pronoun_studio.store.project import Project
from pronoun_studio.store.ratings import StoredRatings


def agreement(
    project: Project,
    task: str | None = None,
    aspect: str = "label",
    *,
    suggested: bool | None = None,
) -> Agreement:
    """Agreement on the project's independent labels: none in bulk, none given after seeing others'.

    `task` is by default the first that has labels. `aspect` is one of `measurable_aspects`.
    `suggested` keeps only the items on which someone had a suggestion on screen, or with False
    those on which nobody had.
    """
    scheme = project.setup.scheme(task or busiest_task(project))
    ratings, read = _new_ratings(scheme, aspect), label_reader(scheme)
    for _, _, annotator, value, stamps, is_repeat in counted_labels(project.database, scheme.task):
        if is_repeat:
            continue
        ratings.add(annotator, value, stamps)
        if (label := read(value)) and label.suggested and not label.bulk:
            ratings.mark(stamps)
    if suggested is not None:
        ratings.keep(marked=suggested)
    return measure_table(ratings)


@dataclass
class RoundLabels:
    """The independent labels that were given in one round."""

    ratings: StoredRatings
    labels: int = 0
    guidelines: set[str] = field(default_factory=set)
    """The ids of the versions under which they were given."""

    def agreement(self) -> Agreement:
        """Agreement on each annotator's last label of an item in the round."""
        return measure_table(self.ratings)


def labels_in_rounds(
    project: Project, scheme: Scheme, aspect: str, names: Sequence[str]
) -> dict[str, RoundLabels]:
    """The labels of each round, by its name in folded case. `names` begins with the first round."""
    rounds = {name.casefold(): RoundLabels(_new_ratings(scheme, aspect)) for name in names}
    for group in counted_labels(project.database, scheme.task):
        if given := rounds.get(group.round):
            given.ratings.add(group.owner, group.value, group.stamps)
            given.labels += group.stamps.count(":")
            given.guidelines.add(group.guidelines)
    return rounds


def _new_ratings(scheme: Scheme, aspect: str) -> StoredRatings:
    """An empty table for the labels of one aspect."""
    (source, classes), read = _classes(scheme, aspect), label_reader(scheme)

    def classify(value: str) -> str | None:
        label = read(value)
        name = label.get(source) if label and not label.bulk else None
        return name and classes[name]

    return StoredRatings(list(classes.values()), classify)


def model_against_gold(
    project: Project,
    task: str | None = None,
    aspect: str = "label",
    *,
    suggested: bool | None = None,
) -> Pair | None:
    """The stored suggestions beside the gold, as a pair. None where no gold match has one.

    The arguments are those of `agreement`.
    No suggestion comes from a model that learnt from that post. But an annotator who saw it may
    have followed it, so such items count only with `suggested=True`, and then alone.
    """
    scheme = project.setup.scheme(task or busiest_task(project))
    source, classes = _classes(scheme, aspect)
    if not project.suggestions.exist(scheme.task):
        return None
    from pronoun_studio.actions.suggestions import get_suggestions

    read = project.suggestions.match_ids()
    gold = {
        match_id: outcome.gold.label
        for match_id, outcome in standing(project, scheme.task).outcomes.items()
        if match_id in read
        and outcome.gold
        and outcome.gold.basis != "bulk"
        and bool(suggested) == any(label.suggested for label in outcome.labels.values())
    }
    ratings = [
        Rating(advice.match_id, name, classes[value])
        for advice in get_suggestions(project, scheme.task, list(gold))
        for name, label in (("Model", advice.label), ("gold", gold[advice.match_id]))
        if (value := label.get(source))
    ]
    return next((pair for pair in measure(ratings, list(classes.values())).pairs if pair.n), None)


def _classes(scheme: Scheme, aspect: str) -> tuple[str, dict[str, str]]:
    """The part of a label that is measured, and what each of its names counts as."""
    if aspect not in (measurable := measurable_aspects(scheme)):
        remedy = f"Choose from: {', '.join(measurable)}."
        raise InputError(f"The {scheme.task} task has no “{aspect}” to measure. {remedy}")
    if aspect in scheme.aspects:
        return aspect, {name: name for name in scheme.names(aspect)}
    return "label", scheme.collapsed


def count_to_label(project: Project, task: str, annotator: str, ids: Iterable[str]) -> int:
    """How many of these matches the annotator has yet to label, and so should not see labelled."""
    to_label = get_queue(project, task, annotator).to_label if annotator else frozenset()
    return sum(match_id in to_label for match_id in ids)


def table_agreement(
    path: PathLike,
    task: str | None = None,
    *,
    missing: Collection[str] = (),
    not_missing: Collection[str] = (),
    columns: Sequence[str] = (),
    item_column: str | None = None,
    encoding: str | None = None,
) -> Agreement:
    """Agreement on the long or wide table at `path`, in CSV, TSV or xlsx.

    `task` picks the rows of one task. A cell such as NA is refused unless `missing` says that it is
    a gap, or `not_missing` a label. The annotators' `columns`, the `item_column` and the file's
    `encoding` are recognised unless they are given.
    """
    from pronoun_studio.formats.ratings import read_ratings
    from pronoun_studio.tasks import TASKS

    given = (Path(path), task, missing, not_missing, TASKS.names())
    return measure(
        read_ratings(*given, columns=columns, item_column=item_column, encoding=encoding)
    )


def measurable_aspects(scheme: Scheme) -> list[str]:
    """What agreement can be measured on in a `scheme`: label, an attribute or collapsed."""
    return [*scheme.aspects, "collapsed"] if scheme.collapsed else [*scheme.aspects]


def plot_agreement(
    report: Agreement, path: PathLike, target: float = 0.8, *, force: bool = False
) -> None:
    """Save the kappa over time of the `report`'s pairs, beside the `target`, as PNG, SVG or PDF.

    `force` allows `path` to replace a file that this program did not write.
    """
    from pronoun_studio.plots.annotation import kappa_history
    from pronoun_studio.plots.drawing import save

    save(kappa_history(report.curves, target), Path(path), force=force)
