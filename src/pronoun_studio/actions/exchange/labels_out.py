"""Exports labels for Label Studio, doccano, Prodigy and spreadsheets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from pronoun_studio.actions.exchange.job import CONFIG, Job
from pronoun_studio.actions.gold import Outcome, independent_labels
from pronoun_studio.domain.records import ASPECTS, Aspect
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.formats.conversion_warnings import Loss
from pronoun_studio.formats.labels import doccano, label_studio, prodigy, tables
from pronoun_studio.formats.labels.items import GOLD, Given, Item
from pronoun_studio.formats.rows import write_csv
from pronoun_studio.formats.sheets import write_workbook
from pronoun_studio.store.corpus import Filter

NOT_INDEPENDENT = Loss(
    "label",
    "Wrote {} given in bulk or after a discussion like any other, so agreement on this file will "
    "differ from the project’s. A table marks them.",
)
_UNNAMED = ("A", "B")


def write_labels(job: Job) -> None:
    result, name = job.result, job.form.name
    is_table = name.startswith(("long", "wide"))
    everyone = is_table or job.options.annotator_labels
    if job.options.blank or job.annotator or everyone:
        result.noun = "blank item" if job.options.blank else "labelled item"
    else:
        job.count_left_out()
    # A header needs to know beforehand which tasks have items.
    streams = {task: _items(job, task, everyone, by_post=not is_table) for task in job.tasks}
    firsts = {task: first for task in streams if (first := next(streams[task], None))}
    items = _counted(job, *(chain([first], streams[task]) for task, first in firsts.items()))
    schemes = list(map(job.project.setup.scheme, firsts or job.tasks))
    if is_table:
        _write_table(job, items, schemes)
    elif name == "label-studio":
        job.write(result.path, label_studio.write(items, schemes))
        result.config = job.beside(CONFIG)
        job.write(result.config, [label_studio.config(schemes, job.shown_text)])
    else:
        job.write(result.path, (doccano.write if name == "doccano" else prodigy.write)(items))


def _counted(job: Job, *streams: Iterable[Item]) -> Iterator[Item]:
    for item in chain(*streams):
        job.result.items += 1
        if not job.form.name.startswith(("long", "wide")):
            unmarked = sum(one.independent is not None for one in item.given)
            job.result.losses.add(NOT_INDEPENDENT, count=unmarked)
        yield item


def _items(job: Job, task: str, everyone: bool, *, by_post: bool) -> Iterator[Item]:
    """Beside everyone's labels only a verdict is written, since other gold follows from them."""
    if job.options.blank:
        read = job.by_post if by_post else job.matches
        for match in read(job.project.corpus.ids(Filter(task=task))):
            yield Item.of(job.shown(match), ())
        return

    def is_written(one: Outcome) -> object:
        if job.annotator:
            return job.annotator in one.labels
        return one.is_labelled if everyone else one.gold

    found = job.standings[task].outcomes.where(is_written)
    independent = independent_labels(job.project, task) if everyone or job.annotator else {}
    for match in job.by_post(found.listed(), found) if by_post else job.matches(found.listed()):
        outcome, first, given = found[match.id], independent.get(match.id, {}), []
        for name, label in sorted(outcome.labels.items()):
            if name == job.annotator or (everyone and not job.annotator):
                counted = first.get(name, "")
                given.append(Given(name, label, None if counted == label.label else counted))
        gold = None if job.annotator else outcome.gold
        if gold and (gold.basis == "adjudicated" or not everyone):
            given.append(Given(GOLD, replace(gold.label, bulk=False)))
            job.result.by_basis[gold.basis] += 1
        yield Item.of(job.shown(match), given)


def _columns(job: Job) -> list[str]:
    """The annotators of a wide table."""
    if job.options.blank:
        team = [one.name for one in job.project.setup.annotators() if one.active]
        return [job.annotator] if job.annotator else team or list(_UNNAMED)
    given = (found.labels.tally(lambda labels: labels.keys()) for found in job.standings.values())
    return sorted({name for names in given for name in names if job.annotator in (None, name)})


def _write_table(job: Job, items: Iterable[Item], schemes: list[Scheme]) -> None:
    names: dict[Aspect, list[str]] = {
        aspect: list(dict.fromkeys(name for scheme in schemes for name in scheme.names(aspect)))
        for aspect in ASPECTS
    }
    if job.form.name.startswith("long"):
        fields, rows = tables.long_rows(items, job.annotator or "")
    else:
        aspects = [aspect for aspect in ASPECTS if names[aspect]]
        fields, rows = tables.wide_rows(items, _columns(job), aspects, blank=job.options.blank)
    draft = job.draft(job.result.path)
    if job.form.suffix == ".csv":
        write_csv(draft, fields, rows)
    else:
        choices = {column: names[a] for column in fields if (a := tables.aspect_of(column))}
        write_workbook(draft, fields, rows, choices, job.result.losses)
