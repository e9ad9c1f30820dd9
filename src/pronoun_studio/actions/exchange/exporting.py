"""Exporting a project's gold, labels, chains or report."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pronoun_studio.actions.exchange.card import data_card
from pronoun_studio.actions.exchange.contents import chain_data, gold_data, label_data
from pronoun_studio.actions.exchange.job import (
    ExportJob,
    ExportOptions,
    ExportResult,
    withheld_texts,
)
from pronoun_studio.actions.exchange.report import report_data
from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.people import people_file, people_json
from pronoun_studio.actions.projects import PathLike, check_project, refuse_database
from pronoun_studio.formats.conversion_warnings import Loss
from pronoun_studio.formats.interface import CARD, CONFIG, PEOPLE, Destination, Family, beside
from pronoun_studio.formats.registry import choose_format, writable
from pronoun_studio.runtime.outputs import Outputs, is_own_output, require_replaceable
from pronoun_studio.runtime.progress import Cancelled, never
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project

_DATA: dict[Family, Callable[[ExportJob], object]] = {
    "gold": gold_data,
    "labels": label_data,
    "chains": chain_data,
    "report": report_data,
}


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
        form.write(_DATA[form.holds](job), out)
        if form.holds == "gold" and not (result.items or result.documents):
            *others, last = (other.name for other in writable("chains"))
            lost = Loss(
                "document", f"Left out the chains of {{}}: use {', '.join(others)} or {last}."
            )
            result.losses.add(lost, count=len(project.gold_chains.keys()))
        if card:
            out.write_lines([data_card(job)], card)
        result.card, result.config = card or out.card, out.config
        if options.people:
            result.people = beside(path, PEOPLE)
            people = people_json(people_file(project, public=True), job.shown_text)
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
    return (
        f"{counted(sum(len(each.gold) for each in standings), 'gold item')}. "
        f"{'Left out' if family == 'gold' else 'Not gold'}: "
        f"{counted(sum(len(each.disputed) for each in standings), 'open dispute')} and "
        f"{sum(each.unlabelled for each in standings):,} unlabelled."
    )
