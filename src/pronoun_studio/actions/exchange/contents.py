"""What each family of formats is given to write. Items are masked and counted as they pass."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from pronoun_studio.actions.exchange.card import data_card
from pronoun_studio.actions.exchange.job import ExportJob, withheld_texts
from pronoun_studio.actions.gold import Outcome, independent_labels
from pronoun_studio.domain.documents import Document, mask_document
from pronoun_studio.formats.conversion_warnings import Loss
from pronoun_studio.formats.labels.items import GOLD, GivenLabel, LabelData, LabelItem
from pronoun_studio.formats.rows import GoldData, Row
from pronoun_studio.store.corpus import Filter

NO_SOURCE = Loss("item", "Found no source id for {}, so only the very same file can fill them in.")
TEXT_OF_CHAINS = Loss("document", "Left out the chains of {}, which need their text.")
PEOPLE = Loss("chain", "Left out which person was attached to {}.")
NOT_INDEPENDENT = Loss(
    "label",
    "Wrote {} given in bulk or after a discussion like any other, so agreement on this file will "
    "differ from the project’s. A table marks them.",
)
_UNNAMED_ANNOTATORS = ("A", "B")

ANNOTATOR_FIELDS = ("labels", "kinds", "cases", "independent_labels")
TEXT_FIELDS = ("token", "text")
FIELDS: dict[str, type] = {
    **dict.fromkeys(("id", "task", *TEXT_FIELDS), str),
    **dict.fromkeys(("start", "end"), int),
    **dict.fromkeys(("post_id", "subreddit", "source_id"), str),
    "created_utc": int,
    **dict.fromkeys(("finder", "label", "basis", "kind", "case", "collapsed"), str),
    "hostile": bool,
}


def gold_data(job: ExportJob) -> GoldData:
    """The gold items, with the columns that the options ask for."""
    options = job.options
    fields = {n: kind for n, kind in FIELDS.items() if not (options.ids_only and n in TEXT_FIELDS)}
    fields |= {"deleted": bool} if options.include_deleted else {}
    fields |= {"split": str} if options.splits else {}
    fields |= dict.fromkeys(ANNOTATOR_FIELDS, dict) if options.annotator_labels else {}
    simulated = any(annotator.simulated for annotator in job.project.setup.annotators())
    documents, card = partial(_documents_by_split, job), partial(data_card, job)
    return GoldData(fields, _gold_rows(job), documents, card, simulated)


def label_data(job: ExportJob) -> LabelData:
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
    annotators = partial(_annotators, job)
    return LabelData(
        items(), schemes, annotators, job.annotator or "", options.blank, job.shown_text
    )


def chain_data(job: ExportJob) -> Iterator[Document]:
    """The documents with gold chains, or with one annotator's."""
    result = job.result
    result.noun = ""
    if not job.annotator:
        statuses = [t.status for t in job.project.gold_chains.texts() if t.gold_owner is None]
        result.unlabelled = statuses.count("open")
        result.disputed = len(statuses) - result.unlabelled
    return (shown for _, shown in _documents(job))


def _gold_rows(job: ExportJob) -> Iterator[Row]:
    project, options, result = job.project, job.options, job.result
    job.count_left_out()
    for task, standing in job.standings.items():
        collapsed = project.setup.scheme(task).collapsed
        independent = independent_labels(project, task) if options.annotator_labels else {}
        outcomes = iter(standing.outcomes.items())  # in the same order, which spares a search
        for match in job.matches(standing.gold.listed()):
            outcome = next(each for match_id, each in outcomes if match_id == match.id)
            decided, given = outcome.gold, outcome.labels
            assert decided
            row: Row = job.shown(match).as_dict() | {
                "label": decided.label.label,
                "basis": decided.basis,
                "kind": decided.label.kind,
                "case": decided.label.case,
                "collapsed": collapsed.get(decided.label.label),
                "hostile": outcome.hostile,
                "deleted": match.post.deleted,
            }
            if options.ids_only:
                result.losses.add(NO_SOURCE, count=not match.post.source_id)
                row |= match.span._asdict()  # it must fit the dump's text, which has the names
            if options.splits:
                row["split"] = job.splitter.of_text(match.post.text)
                result.by_split[row["split"]] += 1
            if options.annotator_labels:
                given = {job.public_name(name): label for name, label in given.items()}
                row["labels"] = {name: label.label for name, label in given.items()}
                row["kinds"] = {name: label.kind for name, label in given.items() if label.kind}
                row["cases"] = {name: label.case for name, label in given.items() if label.case}
                row["independent_labels"] = {
                    job.public_name(name): label
                    for name, label in independent.get(match.id, {}).items()
                }
            result.by_basis[decided.basis] += 1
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
    splits = ["train"] * len(pairs)
    if job.options.splits:
        splits = job.splitter.of_documents([original for original, _ in pairs])
    for split, (_, shown) in zip(splits, pairs, strict=True):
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
            job.result.losses.add(PEOPLE, text.key, attached)
        job.result.documents += 1
        shown = mask_document(document) if job.options.mask_names else document
        keys[shown.key] += 1  # masking can make two titles alike
        if keys[shown.key] > 1:
            shown = replace(shown, key=f"{shown.key} ({keys[shown.key]})")
        yield document, shown
