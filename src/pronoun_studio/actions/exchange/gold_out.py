"""Exports gold items with their data card, with or without the posts' text."""

from collections.abc import Iterator
from dataclasses import replace

from pronoun_studio.actions.exchange.card import TaskFacts, data_card
from pronoun_studio.actions.exchange.job import CARD, Job
from pronoun_studio.actions.gold import independent_labels
from pronoun_studio.actions.reliability import agreement, measurable_aspects
from pronoun_studio.domain.records import Match
from pronoun_studio.formats.conversion_warnings import Loss
from pronoun_studio.formats.rows import WRITERS, Row

NO_SOURCE = Loss("item", "Found no source id for {}, so only the very same file can fill them in.")
NO_CHAINS = Loss("document", "Left out the chains of {}: use conll, corefud, e2e or docbin.")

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


def write_gold(job: Job) -> None:
    result = job.result
    write = WRITERS["jsonl" if job.form.name == "ids" else job.form.name]
    write(job.draft(result.path), gold_fields(job), gold_rows(job))
    if not result.items:
        result.losses.add(NO_CHAINS, count=len(job.project.gold_chains.keys()))
    if job.options.card:
        result.card = job.beside(CARD)
        job.write(result.card, [card(job)])


def gold_fields(job: Job) -> dict[str, type]:
    options = job.options
    fields = {n: kind for n, kind in FIELDS.items() if not (job.ids_only and n in TEXT_FIELDS)}
    fields |= {"deleted": bool} if options.include_deleted else {}
    fields |= {"split": str} if options.splits else {}
    return fields | (dict.fromkeys(ANNOTATOR_FIELDS, dict) if options.annotator_labels else {})


def gold_rows(job: Job) -> Iterator[Row]:
    """They are counted in the result as they pass."""
    project, options, result = job.project, job.options, job.result
    job.count_left_out()
    for task, found in job.standings.items():
        collapsed = project.setup.scheme(task).collapsed
        independent = independent_labels(project, task) if options.annotator_labels else {}
        outcomes = iter(found.outcomes.items())  # in the same order, which spares a search
        for match in job.matches(found.gold.listed()):
            outcome = next(one for match_id, one in outcomes if match_id == match.id)
            decided, given = outcome.gold, outcome.labels
            assert decided
            row: Row = _match_fields(job, match) | {
                "label": decided.label.label,
                "basis": decided.basis,
                "kind": decided.label.kind,
                "case": decided.label.case,
                "collapsed": collapsed.get(decided.label.label),
                "hostile": outcome.hostile,
                "deleted": match.post.deleted,
            }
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


def _match_fields(job: Job, match: Match) -> Row:
    fields = job.shown(match).as_dict()
    if job.ids_only:
        job.result.losses.add(NO_SOURCE, count=not match.post.source_id)
        fields |= match.span._asdict()  # it must fit the text as the dump has it, with its names
    return fields


def task_facts(job: Job) -> list[TaskFacts]:
    """Of the tasks that have any matches."""
    project, facts = job.project, []
    for task, found in job.standings.items():
        if found.gold or found.disputed or found.unlabelled:
            scheme = project.setup.scheme(task)
            scheme = replace(
                scheme,
                title=job.shown_text(scheme.title),
                guidelines=job.shown_text(scheme.guidelines),
            )
            reports = {
                aspect: agreement(project, task, aspect).renamed(job.public_name)
                for aspect in measurable_aspects(scheme)
            }
            facts.append(TaskFacts(scheme, found, reports))
    return facts


def card(job: Job, *usage: str) -> str:
    """`usage` is Markdown that follows the opening paragraphs."""
    return data_card(
        job.result.path.name,
        task_facts(job),
        annotators=[
            replace(one, name=job.public_name(one.name)) for one in job.project.setup.annotators()
        ],
        settings=job.project.setup.settings(),
        masked=job.options.mask_names,
        splits={name: job.result.by_split[name] for name in job.options.shares},
        split_seed=job.options.seed,
        ids_only=job.ids_only,
        deleted=None if job.options.include_deleted else job.result.deleted,
        usage=usage,
    ).rstrip("\n")
