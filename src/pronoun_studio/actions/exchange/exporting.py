"""Exporting a project's gold, labels, chains or report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from pronoun_studio.actions.exchange.card import data_card
from pronoun_studio.actions.exchange.job import (
    ExportJob,
    ExportOptions,
    ExportResult,
    describe_rest,
    withheld_texts,
)
from pronoun_studio.actions.exchange.label_rows import label_fields, label_rows
from pronoun_studio.actions.gold import Outcome, independent_labels, standing
from pronoun_studio.actions.people import people_json
from pronoun_studio.actions.projects import PathLike, check_project, refuse_database
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.masking import mask_document
from pronoun_studio.formats.conversion_warnings import Loss
from pronoun_studio.formats.interface import CARD, CONFIG, PEOPLE, Destination, Family, beside
from pronoun_studio.formats.labels.items import GOLD, GivenLabel, LabelData, LabelItem
from pronoun_studio.formats.registry import choose_format, writable
from pronoun_studio.formats.report import Report
from pronoun_studio.formats.rows import GoldData, Row, attribute_columns, by_annotator, gold_fields
from pronoun_studio.runtime.outputs import Outputs, is_own_output, require_replaceable
from pronoun_studio.runtime.progress import Cancelled, never
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.project import Project

NO_SOURCE = Loss("item", "Found no source id for {}, so only the very same file can fill them in.")
TEXT_OF_CHAINS = Loss("document", "Left out the chains of {}, which need their text.")
NO_PEOPLE = Loss("chain", "Left out which person was attached to {}.")
NOT_INDEPENDENT = Loss(
    "label",
    "Wrote {} given in bulk or after a discussion like any other, so agreement on this file will "
    "differ from the project’s. A table marks them.",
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
    options.check(form)
    implied: dict[str, Any] = dict.fromkeys(form.implies, True)
    options = replace(options, **implied)
    path = path if path.name else path.absolute()
    for file in [path, *(replaced := replaced_files(project, path, options))]:
        refuse_database(project, file, "Export to another file.")
    require_replaceable(replaced, force=force)
    check_project(project)
    result = ExportResult(path, format=form.name)
    with Outputs(force=force) as outputs:
        out = Destination(path, outputs, result.losses, cancelled)
        job = ExportJob(project, form, options, result, out)
        for old in form.other_files(path, project.setup.tasks()):
            outputs.outdate(old)
        if form.suffix:
            outdate_companions(outputs, path)
        if card := beside(path, CARD) if options.card and "card" in form.options else None:
            out.draft(card)  # first, so that it never comes before its data
        assert form.write
        data = {"gold": gold_data, "labels": _labels, "chains": _chains, "report": _report}
        form.write(data[form.holds](job), out)
        if form.holds == "gold" and not (result.items or result.documents):
            *others, last = (other.name for other in writable("chains"))
            message = f"Left out the chains of {{}}: use {', '.join(others)} or {last}."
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
    files += form.other_files(path, project.setup.tasks())
    return [*files, beside(path, PEOPLE)] if options.people else files


def outdate_companions(files: Outputs, path: Path) -> None:
    """Have the card and other files beside `path` deleted, as they describe its old content."""
    files.outdate(beside(path, CARD))
    for companion in (beside(path, CONFIG), beside(path, PEOPLE)):
        if is_own_output(companion):
            files.outdate(companion)


def describe_contents(
    project: Project, family: Family, task: str | None, include_deleted: bool
) -> str:
    """What the project has for exports of that kind, in a sentence or two."""
    if family == "chains":
        held_back = withheld_texts(project, include_deleted)
        texts = [text for text in project.gold_chains.texts() if text.id not in held_back]
        with_gold = sum(text.gold_owner is not None for text in texts)
        return (
            f"{counted(with_gold, 'document')} with gold chains. "
            f"Unfinished or in dispute: {len(texts) - with_gold:,}."
        )
    standings = [standing(project, name) for name in ([task] if task else project.setup.tasks())]
    standings = standings if include_deleted else [each.without_deleted() for each in standings]
    gold = counted(sum(len(each.gold) for each in standings), "gold item")
    disputed = sum(len(each.disputed) for each in standings)
    rest = describe_rest(disputed, sum(each.unlabelled for each in standings))
    return f"{gold}. {'Left out' if family == 'gold' else 'Not gold'}: {rest}."


def gold_data(job: ExportJob) -> GoldData:
    """The gold items, with the columns that the options ask for."""
    options = job.options
    is_wanted = {"deleted": options.include_deleted, "split": bool(options.splits)}
    is_wanted |= dict.fromkeys(("token", "text"), not options.ids_only)
    tasks = (t for t, each in job.standings.items() if each.gold or each.labels or options.task)
    schemes = map(job.project.setup.scheme, tasks)
    attributes = attribute_columns(name for scheme in schemes for name in scheme.attributes)
    fields = {
        name: kind
        for name, kind in gold_fields(attributes).items()
        if is_wanted.get(name, kind is not dict or options.annotator_labels)
    }
    simulated = any(annotator.simulated for annotator in job.project.setup.annotators())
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
    streams = {task: _label_items(job, task) for task in job.tasks}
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
    team = partial(_annotators, job)
    return LabelData(items(), schemes, team, job.annotator or "", options.blank, job.shown_text)


def _chains(job: ExportJob) -> Iterator[Document]:
    """The documents with gold chains, or with one annotator's."""
    result = job.result
    result.noun = ""
    if not job.annotator:
        statuses = [t.status for t in job.project.gold_chains.texts() if t.gold_owner is None]
        result.unlabelled = statuses.count("open")
        result.disputed = len(statuses) - result.unlabelled
    return (shown for _, shown in _documents(job))


def _report(job: ExportJob) -> Report:
    from pronoun_studio.actions.exchange.report import report_data  # its plots are slow to import

    return report_data(job)


def _gold_rows(job: ExportJob, aspects: Sequence[str]) -> Iterator[Row]:
    project, options, result = job.project, job.options, job.result
    job.count_left_out()
    for task, labelled in job.standings.items():
        collapsed = project.setup.scheme(task).collapsed
        independent = independent_labels(project, task) if options.annotator_labels else {}
        outcomes = iter(labelled.outcomes.items())  # in the same order, which spares a search
        for match in job.matches(labelled.gold.listed()):
            outcome = next(each for match_id, each in outcomes if match_id == match.id)
            gold = outcome.gold
            assert gold
            row: Row = job.shown(match).as_dict() | {a: gold.label.get(a) for a in aspects}
            row |= {"basis": gold.basis, "collapsed": collapsed.get(gold.label.label)}
            row |= {"hostile": outcome.hostile, "deleted": match.post.deleted}
            if options.ids_only:
                result.losses.add(NO_SOURCE, count=not match.post.source_id)
                row |= match.span._asdict()  # it must fit the dump's text, which has the names
            if options.splits:
                row["split"] = job.split_of(match.post.text, match.post.thread_id)
                result.by_split[row["split"]] += 1
            if options.annotator_labels:
                given = {job.public_name(name): label for name, label in outcome.labels.items()}
                for aspect in aspects:
                    values = ((name, label.get(aspect)) for name, label in given.items())
                    row[by_annotator(aspect)] = {name: value for name, value in values if value}
                first = independent.get(match.id, {})
                row["independent_labels"] = {job.public_name(name): first[name] for name in first}
            result.by_basis[gold.basis] += 1
            result.items += 1
            yield row


def _label_items(job: ExportJob, task: str) -> Iterator[LabelItem]:
    """Beside everyone's labels only a verdict is written, since other gold follows from them."""
    everyone, in_rows = job.options.annotator_labels, job.form.is_table
    if job.options.blank:
        read = job.matches if in_rows else job.by_post
        for match in read(job.project.corpus.ids(Filter(task=task))):
            yield LabelItem.of(job.shown(match), ())
        return

    def is_written(outcome: Outcome) -> object:
        if job.annotator:
            return job.annotator in outcome.labels
        return outcome.is_labelled if everyone else outcome.gold

    outcomes = job.standings[task].outcomes.where(is_written)
    independent = independent_labels(job.project, task) if everyone or job.annotator else {}
    ids = outcomes.listed()
    for match in job.matches(ids) if in_rows else job.by_post(ids, outcomes):
        outcome, first, given = outcomes[match.id], independent.get(match.id, {}), []
        for name, label in sorted(outcome.labels.items()):
            if name == job.annotator or (everyone and not job.annotator):
                counted = first.get(name, "")
                given.append(GivenLabel(name, label, None if counted == label.label else counted))
        gold = None if job.annotator else outcome.gold
        if gold and (gold.basis == "adjudicated" or not everyone):
            given.append(GivenLabel(GOLD, replace(gold.label, bulk=False)))
            job.result.by_basis[gold.basis] += 1
        yield LabelItem.of(job.shown(match), given)


def _annotators(job: ExportJob) -> list[str]:
    if job.options.blank:
        team = [member.name for member in job.project.setup.annotators() if member.active]
        return [job.annotator] if job.annotator else team or list(_UNNAMED_ANNOTATORS)
    given = (each.labels.tally(lambda labels: labels.keys()) for each in job.standings.values())
    return sorted({name for names in given for name in names if job.annotator in (None, name)})


def _documents_by_split(job: ExportJob) -> dict[str, list[Document]]:
    if job.options.ids_only:
        job.result.losses.add(TEXT_OF_CHAINS, count=len(job.project.gold_chains.keys()))
    if job.options.ids_only or job.options.task:
        return {}
    pairs, documents = list(_documents(job)), dict[str, list[Document]]()
    originals = [original for original, _ in pairs]
    splits = job.splits_of(originals) if job.options.splits else repeat("train")
    for split, (_, shown) in zip(splits, pairs, strict=False):
        documents.setdefault(split, []).append(shown)
    return documents


def _documents(job: ExportJob) -> Iterator[tuple[Document, Document]]:
    """Each as the project has it, and as it is written."""
    store, keys = job.project.gold_chains, Counter[str]()
    held_back = withheld_texts(job.project, job.options.include_deleted)
    for text in store.texts():
        job.out.stop_if_cancelled()
        if not (document := store.get(text.id, job.annotator)):
            continue
        if text.id in held_back:
            job.result.deleted += 1
            continue
        if annotation := store.history.annotation(text.id, job.annotator or text.gold_owner or ""):
            attached = sum(bool(entity.person) for entity in annotation.marking.entities)
            job.result.losses.add(NO_PEOPLE, text.key, attached)
        job.result.documents += 1
        shown = mask_document(document) if job.options.mask_names else document
        keys[shown.key] += 1  # masking can make two titles alike
        if keys[shown.key] > 1:
            shown = replace(shown, key=f"{shown.key} ({keys[shown.key]})")
        yield document, shown
