"""Exporting a project's gold, labels, chains or report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from pronoun_studio.actions.exchange.card import data_card
from pronoun_studio.actions.exchange.chains_out import (
    documents_by_split,
    file_of_split,
    write_chains,
)
from pronoun_studio.actions.exchange.job import (
    ExportJob,
    ExportResult,
    describe_rest,
    withheld_texts,
)
from pronoun_studio.actions.exchange.label_rows import TaskLabels, label_fields, label_rows
from pronoun_studio.actions.exchange.options import ExportOptions
from pronoun_studio.actions.gold import Outcome
from pronoun_studio.actions.people import people_json
from pronoun_studio.actions.projects import PathLike, check_project, refuse_database
from pronoun_studio.actions.sight import UNTOUCHED
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.records import Match
from pronoun_studio.formats.conversion_warnings import Loss
from pronoun_studio.formats.interface import CARD, CONFIG, PEOPLE, Destination, Format, beside
from pronoun_studio.formats.labels.items import GOLD, GivenLabel, LabelData, LabelItem
from pronoun_studio.formats.registry import choose_format, writable
from pronoun_studio.formats.report import Report
from pronoun_studio.formats.rows import (
    PROVENANCE,
    GoldData,
    Row,
    attribute_columns,
    by_annotator,
    gold_fields,
)
from pronoun_studio.runtime.outputs import Outputs, is_own_output, require_replaceable
from pronoun_studio.runtime.progress import Cancelled, never
from pronoun_studio.runtime.wording import counted, listed
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.project import Project
from pronoun_studio.store.provenance import contributors

NO_SOURCE = Loss("item", "Found no source id for {}, so only the very same file can fill them in.")
TEXT_OF_CHAINS = Loss("document", "Left out the chains of {}, which need their whole text.")
NOT_INDEPENDENT = Loss(
    "label",
    "Wrote {} given in bulk or after a discussion like any other, so agreement on this file will "
    "differ from the project’s. A table marks them.",
)
NO_DISPUTES = Loss(
    "open dispute",
    "Gold leaves out {}, so agreement on this file will be too high. A long table has them all.",
)
_UNNAMED_ANNOTATORS = ("A", "B")


def export(
    project: Project,
    path: PathLike,
    options: ExportOptions | None = None,
    *,
    force: bool = False,
    cancelled: Cancelled = never,
) -> ExportResult:
    """Write `project` to `path`, in the format that `options` or the file's extension names.

    By default that is the gold items, with NAME.card.md beside them. Posts that an input shows as
    deleted stay out. The result's `warnings` say what the format could not hold. Only an unchanged
    earlier export is replaced without `force`. Once `cancelled()` is true, nothing is written.
    """
    path, options = Path(path), options or ExportOptions()
    form = choose_format(path, options.format)
    implied: dict[str, Any] = dict.fromkeys(form.implies, True)
    options = replace(options, **implied)
    options.check(form)
    path = path if path.name else path.absolute()
    for file in [path, *(replaced := replaced_files(project, path, options))]:
        refuse_database(project, file, "Export to another file.")
    require_replaceable(replaced, force=force)
    check_project(project)
    result = ExportResult(path, format=form.name)
    with Outputs(force=force) as outputs:
        out = Destination(path, outputs, result.losses, cancelled)
        job = ExportJob(project, form, options, result, out)
        result.pseudonyms = job.pseudonyms.key if job.pseudonyms else {}
        for old in _other_files(project, path, options):
            outputs.outdate(old)
        if form.suffix:
            outdate_companions(outputs, path)
        if card := beside(path, CARD) if options.card and "card" in form.options else None:
            out.draft(card)  # first, so that it never comes before its data
        assert form.write
        if form.holds == "chains":
            write_chains(job)
        else:
            data = {"gold": gold_data, "labels": _labels, "report": _report}
            form.write(data[form.holds](job), out)
        if form.holds == "gold" and not (result.items or result.documents):
            names = listed((other.name for other in writable("chains")), last="or")
            message = f"Left out the chains of {{}}: use {names}."
            result.losses.add(Loss("document", message), count=len(project.gold_chains.keys()))
        if card:
            out.write_lines([data_card(job)], card)
        result.card, result.config = card or out.card, out.config
        if options.people:
            result.people = beside(path, PEOPLE)
            people = people_json(project, public=True, shown=job.shown_text)
            out.write_lines([people.rstrip("\n")], result.people)
        out.stop_if_cancelled()
    return result


def replaced_files(project: Project, path: Path, options: ExportOptions) -> list[Path]:
    """The files that an export would write over or delete, if they are there."""
    form = choose_format(path, options.format)
    files = [path, beside(path, CARD)] if form.suffix else []
    files += _other_files(project, path, options)
    return list(dict.fromkeys([*files, beside(path, PEOPLE)] if options.people else files))


def _other_files(project: Project, path: Path, options: ExportOptions) -> list[Path]:
    """Those of an earlier export that must go, unless this one writes them anew."""
    form = choose_format(path, options.format)
    if form.holds == "chains" and options.splits:
        return [path, *(file_of_split(path, split) for split in ("train", "dev", "test"))]
    return form.other_files(path, project.setup.tasks())


def outdate_companions(files: Outputs, path: Path) -> None:
    """Have the card and other files beside `path` deleted, as they describe its old content."""
    files.outdate(beside(path, CARD))
    for companion in (beside(path, CONFIG), beside(path, PEOPLE)):
        if is_own_output(companion):
            files.outdate(companion)


def describe_contents(project: Project, form: Format, options: ExportOptions) -> str:
    """What the project has for an export in that format, in a sentence or two."""
    if form.holds == "chains":
        held_back = withheld_texts(project, options.include_deleted)
        texts = [text for text in project.gold_chains.texts() if text.id not in held_back]
        with_gold = sum(text.gold_owner is not None for text in texts)
        return (
            f"{counted(with_gold, 'document')} with gold chains. "
            f"Unfinished or in dispute: {len(texts) - with_gold:,}."
        )
    standings = ExportJob.for_reading(project, options).standings.values()
    gold = counted(sum(len(each.gold) for each in standings), "gold item")
    disputed = sum(len(each.disputed) for each in standings)
    rest = describe_rest(disputed, sum(each.unlabelled for each in standings))
    return f"{gold}. {'Left out' if form.holds == 'gold' else 'Not gold'}: {rest}."


def gold_data(job: ExportJob) -> GoldData:
    """The gold items, with the columns that the options ask for."""
    options = job.options
    is_wanted = {"deleted": options.include_deleted, "split": bool(options.splits)}
    is_wanted |= dict.fromkeys(("token", "text"), not options.ids_only)
    is_wanted |= dict.fromkeys(PROVENANCE, options.provenance)
    is_wanted |= {"excerpt_start": options.context is not None, "thread": options.annotator_labels}
    tasks = (t for t, each in job.standings.items() if each.gold or each.labels or options.task)
    schemes = map(job.project.setup.scheme, tasks)
    attributes = attribute_columns(name for scheme in schemes for name in scheme.attributes)
    fields = {
        name: kind
        for name, kind in gold_fields(attributes).items()
        if is_wanted.get(name, kind is not dict or options.annotator_labels)
    }
    models = {each.name for each in job.project.setup.annotators() if each.simulated}
    simulated = bool(models and models.intersection(contributors(job.project.database)))
    documents, card = partial(_documents_by_split, job), partial(data_card, job)
    rows, labels = _gold_rows(job, ("label", *attributes)), (label_fields(fields), label_rows(job))
    return GoldData(fields, rows, documents, card, simulated, *labels)


def _labels(job: ExportJob) -> LabelData:
    """The gold labels, one annotator's, everyone's, or blank items, as the options say."""
    options = job.options
    if options.blank or job.annotator or options.annotator_labels:
        job.result.noun = "blank item" if options.blank else "labelled item"
    else:
        job.count_left_out()
    # A header needs to know beforehand which tasks have items.
    labels = {task: TaskLabels(job, task) for task in job.tasks}
    streams = {task: _label_items(job, task, labels[task]) for task in job.tasks}
    firsts = {task: first for task in streams if (first := next(streams[task], None))}

    def items() -> Iterator[LabelItem]:
        for task, first in firsts.items():
            for item in chain([first], streams[task]):
                job.result.items += 1
                if not job.form.is_table:
                    unmarked = sum(given.independent is not None for given in item.given)
                    job.result.losses.add(NOT_INDEPENDENT, count=unmarked)
                yield item

    schemes = list(map(job.project.setup.scheme, firsts or job.tasks))
    team = partial(_annotators, job, labels.values())
    annotator = job.written_name(job.annotator or "")
    columns = [] if options.context is None else ["excerpt_start"]
    columns += PROVENANCE if options.provenance else ()
    return LabelData(items(), schemes, team, annotator, options.blank, job.shown_text, columns)


def _report(job: ExportJob) -> Report:
    from pronoun_studio.actions.exchange.report import report_data  # its plots are slow to import

    return report_data(job)


def _gold_rows(job: ExportJob, aspects: Sequence[str]) -> Iterator[Row]:
    project, options, result = job.project, job.options, job.result
    job.count_left_out()
    if options.annotator_labels and "annotator_labels" not in job.form.implies:
        result.losses.add(NO_DISPUTES, count=result.disputed)
    for task, labelled in job.standings.items():
        collapsed = project.setup.scheme(task).collapsed
        labels = TaskLabels(job, task)
        outcomes = iter(labelled.outcomes.items())  # in the same order, which spares a search
        for match in job.matches(labelled.gold.listed()):
            outcome = next(each for match_id, each in outcomes if match_id == match.id)
            gold = outcome.gold
            assert gold
            row: Row = job.row(match) | {a: gold.label.get(a) for a in aspects}
            row |= {"basis": gold.basis, "collapsed": collapsed.get(gold.label.label)}
            row |= {"hostile": outcome.hostile}
            if options.ids_only:
                result.losses.add(NO_SOURCE, count=not match.post.source_id)
                row |= match.span._asdict()  # it must fit the dump's text, which has the names
            if options.splits:
                row["split"] = job.splits.of(match.post.text, match.post.thread_id)
                result.by_split[row["split"]] += 1
            if options.provenance:
                row |= labels.provenance(match.id, outcome)
            if options.annotator_labels:
                given = labels.of(match.id, outcome)
                for aspect in aspects:
                    values = ((each.annotator, each.label.get(aspect)) for each in given)
                    row[by_annotator(aspect)] = {name: value for name, value in values if value}
                row["independent_labels"] = {g.annotator: g.counted for g in given if g.counted}
                row["thread"] = job.thread(match)
            result.by_basis[gold.basis] += 1
            result.items += 1
            yield row


def _label_items(job: ExportJob, task: str, labels: TaskLabels) -> Iterator[LabelItem]:
    """Beside everyone's labels only a verdict is written, since other gold follows from them."""
    options, everyone, in_rows = job.options, job.options.annotator_labels, job.form.is_table

    def item(match: Match, given: Sequence[GivenLabel], columns: Row) -> LabelItem:
        shown, start = job.excerpt(match)
        columns = columns | {"thread": job.thread(match)} if in_rows else columns
        return replace(LabelItem.of(shown, given), excerpt_start=start, columns=columns)

    def is_written(outcome: Outcome) -> object:
        if job.annotator and not options.blank:
            return job.annotator in outcome.labels
        return outcome.is_labelled if everyone or options.blank else outcome.gold

    if options.blank and not options.round:
        read = job.matches if in_rows else job.by_post
        yield from (
            item(match, (), {}) for match in read(job.project.corpus.ids(Filter(task=task)))
        )
        return
    outcomes = job.standings[task].outcomes.where(is_written)
    ids = outcomes.listed()
    for match in job.matches(ids) if in_rows else job.by_post(ids, outcomes):
        outcome = outcomes[match.id]
        if options.blank:
            yield item(match, (), {})
            continue
        given = labels.of(match.id, outcome) if everyone or job.annotator else []
        given = given if in_rows else [each for each in given if each.label.label]
        gold = None if job.annotator else outcome.gold
        if gold and (gold.basis == "adjudicated" or not everyone):
            given.append(GivenLabel(GOLD, replace(gold.label, bulk=False)))
            job.result.by_basis[gold.basis] += 1
        yield item(match, given, labels.provenance(match.id, outcome) if options.provenance else {})
    if in_rows and not (options.blank or job.annotator):
        for match in job.matches(labels.taken_back()):
            yield item(match, labels.of(match.id, UNTOUCHED), {})


def _annotators(job: ExportJob, labels: Iterable[TaskLabels]) -> list[str]:
    if job.annotator:
        return [job.written_name(job.annotator)]
    if job.options.blank:
        team = (member.name for member in job.project.setup.annotators() if member.active)
        return sorted(map(job.written_name, team)) or list(_UNNAMED_ANNOTATORS)
    return sorted({job.written_name(name) for each in labels for name in each.annotators()})


def _documents_by_split(job: ExportJob) -> dict[str, list[Document]]:
    options = job.options
    if is_cut := options.ids_only or options.context is not None:
        job.result.losses.add(TEXT_OF_CHAINS, count=len(job.project.gold_chains.keys()))
    return {} if is_cut or options.task or options.round else documents_by_split(job)
