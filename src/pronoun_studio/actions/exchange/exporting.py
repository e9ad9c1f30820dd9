"""Exporting a project's gold, labels, chains or report."""

from collections.abc import Callable
from pathlib import Path

from pronoun_studio.actions.exchange.chains_out import withheld_texts, write_chains
from pronoun_studio.actions.exchange.data_set import write_data_set
from pronoun_studio.actions.exchange.gold_out import write_gold
from pronoun_studio.actions.exchange.job import (
    CARD,
    CONFIG,
    PEOPLE,
    ExportOptions,
    ExportResult,
    Job,
    beside,
)
from pronoun_studio.actions.exchange.labels_out import write_labels
from pronoun_studio.actions.exchange.report import write_report
from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.people import people_file, people_json
from pronoun_studio.actions.projects import PathLike, refuse_database
from pronoun_studio.domain.records import TASKS
from pronoun_studio.formats import huggingface
from pronoun_studio.formats.exports import Family, choose_format
from pronoun_studio.runtime.outputs import Outputs, is_own_output, require_replaceable
from pronoun_studio.runtime.progress import Cancelled, never
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project

_WRITERS: dict[Family, Callable[[Job], None]] = {
    "gold": write_gold,
    "labels": write_labels,
    "chains": write_chains,
    "report": write_report,
}


def export(
    project: Project,
    path: PathLike,
    options: ExportOptions | None = None,
    *,
    force: bool = False,
    cancelled: Cancelled = never,
) -> ExportResult:
    """Write the project in the format that the options or the file's extension name.

    By default that is the gold items, with NAME.card.md beside them. Posts that an input shows as
    deleted stay out. The result's `warnings` say what the format could not hold. Only an unchanged
    earlier export is replaced without `force`.
    """
    path, options = Path(path), options or ExportOptions()
    form = choose_format(path, options.format)
    options.check(form)
    refuse_database(project, path, "Export to another file.")
    result = ExportResult(path.absolute() if not path.name else path, format=form.name)
    require_replaceable(replaced_files(result.path, options), force=force)
    with Outputs(force=force) as files:
        job = Job(project, form, options, result, files, cancelled)
        if form.name == "huggingface":
            for old in huggingface.files_of(result.path):
                files.outdate(old)
            write_data_set(job)
        else:
            outdate_companions(files, result.path)
            if form.family == "gold" and options.card:
                job.draft(job.beside(CARD))  # first, so that it never comes before its data
            _WRITERS[form.family](job)
        if options.people:
            result.people = job.beside(PEOPLE)
            people = people_json(people_file(project, public=True), job.shown_text)
            job.write(result.people, [people.rstrip("\n")])
        job.stop_if_cancelled()
    return result


def replaced_files(path: Path, options: ExportOptions) -> list[Path]:
    """Those that an export would write over or delete, if they are there."""
    form = choose_format(path, options.format)
    files = huggingface.files_of(path) if form.name == "huggingface" else [path, beside(path, CARD)]
    wanted = {CONFIG: form.name == "label-studio", PEOPLE: options.people}
    return files + [beside(path, ending) for ending in wanted if wanted[ending]]


def outdate_companions(files: Outputs, path: Path) -> None:
    """What stood beside a file's earlier content does not describe the new one."""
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
    found = [standing(project, one) for one in ([task] if task else TASKS)]
    found = found if include_deleted else [one.without_deleted() for one in found]
    return (
        f"{counted(sum(len(one.gold) for one in found), 'gold item')}. "
        f"{'Left out' if family == 'gold' else 'Not gold'}: "
        f"{counted(sum(len(one.disputed) for one in found), 'open dispute')} and "
        f"{sum(one.unlabelled for one in found):,} unlabelled."
    )
