"""Measuring agreement, in a project or in a table."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import PathLike, busiest_task
from pronoun_studio.actions.queues import get_queue
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.labels import Label, Rating
from pronoun_studio.domain.rounds import find_among_rounds
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.metrics.agreement import Agreement, Pair
from pronoun_studio.metrics.reliability import Ratings, listed, measure, measure_table
from pronoun_studio.metrics.suggestion_effect import SuggestionEffect, Trial, measure_effect
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store import ratings as stored
from pronoun_studio.store.independence import counted_labels
from pronoun_studio.store.project import Project
from pronoun_studio.store.ratings import StoredRatings
from pronoun_studio.store.stored_values import decode_label


def agreement(
    project: Project,
    task: str | None = None,
    aspect: str = "label",
    *,
    suggested: bool | None = None,
    round: str | None = None,
) -> Agreement:
    """Agreement on the project's independent labels: none in bulk, none given after seeing others'.

    `task` is by default the first that has labels. `aspect` is one of `measurable_aspects`.
    `suggested` keeps only the items on which someone had a suggestion on screen, or with False
    those on which nobody had. `round` names one round; without it, all are pooled.
    """
    return measure_table(project_ratings(project, task, aspect, suggested=suggested, round=round))


def project_ratings(
    project: Project,
    task: str | None = None,
    aspect: str = "label",
    *,
    suggested: bool | None = None,
    round: str | None = None,
) -> Ratings:
    """The labels that `agreement` measures, given the same arguments."""
    scheme = project.setup.scheme(task or busiest_task(project))
    key = round_key(project, round)
    return labels_in_rounds(project, scheme, aspect, [key], suggested)[key].ratings


@dataclass
class RoundLabels:
    """The independent labels that were given in one round, or in all."""

    ratings: StoredRatings
    labels: int = 0
    guidelines: set[str] = field(default_factory=set)
    """The ids of the versions under which they were given."""
    rounds: set[str] = field(default_factory=set)


def labels_in_rounds(
    project: Project,
    scheme: Scheme,
    aspect: str,
    keys: Iterable[str | None],
    suggested: bool | None = None,
) -> dict[str | None, RoundLabels]:
    """The labels of each of some rounds, by its name in folded case. None pools all rounds."""

    def scheme_of(key: str | None) -> Scheme:
        """A round that has ended keeps its labels, even those that were since merged or removed."""
        own = scheme if key is None else project.setup.scheme_of_round(scheme.task, key)
        return own if aspect in measurable_aspects(own) else scheme

    tables = {key: RoundLabels(_new_ratings(scheme_of(key), aspect)) for key in keys}
    for group in counted_labels(project.database, scheme.task):
        for table in filter(None, map(tables.get, group.counts_in)):
            table.ratings.add(group.owner, group.value, group.stamps)
            table.labels += group.stamps.count(":")
            table.guidelines.add(group.guidelines)
            table.rounds.add(group.round)
            if suggested is not None and decode_label(group.value).suggested:
                table.ratings.mark(group.stamps)
    names = round_names(project)
    for table in tables.values():
        if suggested is not None:
            table.ratings.keep(marked=suggested)
        table.ratings.read_threads(project.database)
        table.ratings.rounds = tuple(name for key, name in names.items() if key in table.rounds)
    return tables


def round_key(project: Project, name: str | None) -> str | None:
    """A round's `name` as stored labels have it. None, for all rounds pooled, stays None."""
    return None if name is None else find_round(project, name).casefold()


def round_names(project: Project) -> dict[str, str]:
    """Each round's name by its folded case, the oldest first. That before the first may be ""."""
    names: dict[str, str] = {}
    for name in (project.setup.first_round(), *project.setup.rounds()):
        names.setdefault(name.casefold(), name)  # two files may each have used their own capitals
    return names


def rounds_to_choose(project: Project) -> list[str]:
    """The names of the rounds. The one without a name is left out if it has no labels."""
    names = list(round_names(project).values())
    has_unnamed = len(names) > 1 and stored.began_before_rounds(project.database)
    return [name for name in names if name or has_unnamed]


def find_round(project: Project, name: str) -> str:
    """A round's `name` as the project spells it. An unknown one is an error that lists them."""
    return find_among_rounds(name, rounds_to_choose(project))


def threads_of(project: Project, match_ids: Iterable[str]) -> dict[str, str]:
    """For each match, a hash that stands for its thread, or for its post if none is known."""
    pages = map(json.loads, stored.threads_of_matches(project.database, match_ids))
    return {match: content_id("thread", thread) for page in pages for match, thread in page.items()}


def suggestion_effect(
    project: Project, task: str | None = None, *, round: str | None = None
) -> SuggestionEffect:
    """How much more often labels equal the model's suggestion when it is shown than when withheld.

    It reads the labels that count for `agreement` with that `task` and `round`, where they record
    a suggestion. Each annotator is compared with themselves, within a round.
    """
    scheme = project.setup.scheme(task or busiest_task(project))
    key, read, database = round_key(project, round), label_reader(scheme), project.database

    def trials() -> Iterator[tuple[Trial, str]]:
        for group in counted_labels(database, scheme.task):
            if key in group.counts_in and (label := read(group.value)):
                for label_id, threads in stored.recorded_suggestions(database, group.stamps):
                    if suggestion := scheme.to_names(Label(label_id)):
                        same = label.label == suggestion.label
                        yield Trial((group.round, group.owner), label.suggested, same), threads

    recorded = stored.records_suggestions(database)
    return measure_effect(stored.alike_threads(trials() if recorded else ()))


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
    report = measure(ratings, list(classes.values()), threads_of(project, gold))
    return next((pair for pair in report.pairs if pair.n), None)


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
    round: str | None = None,
) -> Agreement:
    """Agreement on the long or wide table at `path`, in CSV, TSV or xlsx.

    `task` picks the rows of one task. A cell such as NA is refused unless `missing` says that it is
    a gap, or `not_missing` a label. The annotators' `columns`, the `item_column` and the file's
    `encoding` are recognised unless they are given. `round` needs a column of that name.
    """
    options = TableOptions(missing, not_missing, columns, item_column, encoding)
    return measure_table(table_ratings(path, task, options, round=round))


class TableOptions(NamedTuple):
    """How to read a table. `table_agreement` explains them."""

    missing: Collection[str] = ()
    not_missing: Collection[str] = ()
    columns: Sequence[str] = ()
    item_column: str | None = None
    encoding: str | None = None


def table_ratings(
    path: PathLike, task: str | None, options: TableOptions, *, round: str | None = None
) -> Ratings:
    """The labels that `table_agreement` measures."""
    from pronoun_studio.formats.ratings import read_ratings
    from pronoun_studio.tasks import TASKS

    known = TASKS.names()
    table = read_ratings(Path(path), task, known_tasks=known, round=round, **options._asdict())
    return listed(table, (), table.threads, table.rounds)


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
