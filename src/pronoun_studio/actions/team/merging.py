"""Bringing packs and other copies back into a project."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from pronoun_studio.actions.projects import Paths, as_paths, clean_name
from pronoun_studio.actions.team.backups import backups_to_purge, finish_erasing
from pronoun_studio.actions.team.changes import Conflicts, MergeReport, Survey
from pronoun_studio.domain.records import ASPECTS, TASKS
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Cancelled, never, stop_if
from pronoun_studio.store import removal
from pronoun_studio.store.backups import Backups
from pronoun_studio.store.history import decode_label
from pronoun_studio.store.merge import labels
from pronoun_studio.store.merge.diff import Tidemark
from pronoun_studio.store.merge.name_conflicts import Answer, settle_names
from pronoun_studio.store.merge.validation import require_sound
from pronoun_studio.store.project import SUFFIX, Project, scratch_copy

_CANCELLED = "Cancelled. Nothing was merged."


class SchemeClashError(InputError):
    """Two files offer different labels, but the project's scheme can read the other's."""


def merge(
    project: Project,
    others: Paths,
    *,
    namesakes: Mapping[str, str | None] | Iterable[Answer] = (),
    keep_scheme: bool = False,
    dry_run: bool = False,
    cancelled: Cancelled = never,
) -> MergeReport:
    """Take in all the files' work or none of it, after a backup. The files are only read.

    A folder stands for the projects in it.

    `namesakes` answers a `NameClashError`: {"Sam": "Sam B"} renames the second Sam, and
    {"Sam": None} says that they are one person. `keep_scheme` answers a `SchemeClashError`.
    """
    paths = _files(others)
    names = _tell_apart(paths, project.path)
    pairs = namesakes.items() if isinstance(namesakes, Mapping) else namesakes
    answers = [(clean_name(old), new if new is None else clean_name(new)) for old, new in pairs]

    with ExitStack() as stack:
        copies = []
        for path, name in zip(paths, names, strict=True):
            stop_if(cancelled, _CANCELLED)
            copies.append(stack.enter_context(scratch_copy(path, name)))
            require_sound(copies[-1])

        def run(target: Project) -> tuple[MergeReport, bool]:
            with target.transaction():
                return _merge(target, copies, answers, keep_scheme, cancelled)

        if dry_run:
            return replace(run(stack.enter_context(scratch_copy(project.path)))[0], dry_run=True)

        with project.transaction():  # a read-only project fails here, before a backup is made
            shelf = Backups(project.path)
        backup = shelf.make(project, "before-merge")
        try:
            report, erased = run(project)
        except BaseException:
            shelf.discard(backup)
            raise
    if not report.changed:
        shelf.discard(backup)
        return report
    shelf.prune()
    report = replace(report, backup=backup.path)
    if erased:
        warnings = (*report.warnings, *finish_erasing(project))
        report = replace(report, warnings=warnings, to_purge=tuple(backups_to_purge(project)))
    return report


def _files(given: Paths) -> list[Path]:
    paths = []
    for path in as_paths(given):
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path. Nothing was merged.")
        found = sorted(path.glob(f"[!.]*{SUFFIX}")) if path.is_dir() else [path]
        if not found:
            raise InputError(f"The folder {path} has no {SUFFIX} file. Nothing was merged.")
        paths += found
    if not paths:
        raise InputError("Name at least one pack or project to merge.")
    return list({path.resolve(): path for path in paths}.values())


def _tell_apart(paths: Sequence[Path], own: Path) -> list[str]:
    """Plain copies come back under one name, so each gets as much of its path as sets it apart."""
    everyone = {path.resolve().parts for path in (own, *paths)}
    names = []
    for parts in (path.resolve().parts for path in paths):
        depth = 1
        while any(one != parts and one[-depth:] == parts[-depth:] for one in everyone):
            depth += 1
        names.append(str(Path(*parts[-depth:])))
    return names


def _merge(
    project: Project,
    copies: Sequence[Project],
    answers: list[Answer],
    keep_scheme: bool,
    cancelled: Cancelled,
) -> tuple[MergeReport, bool]:
    """The report, and whether any removal was new to the project."""
    before, mark = Survey(project), Tidemark(project.database)
    written = labels.rows_written(project)
    erased = removal.erase([project, *copies], set())
    for other in copies:
        for task in TASKS:
            _match_schemes(project, other, task, keep_scheme)
    parted = settle_names([project, *copies], answers)

    conflicts, changed = Conflicts(project, copies), False
    for other in copies:
        stop_if(cancelled, _CANCELLED)
        conflicts.look_at(other)
        labels.absorb(project, other)
        changed |= labels.rows_written(project) > written
        absorbed = project.gold_chains.absorb(other.gold_chains)
        conflicts.add_chains(absorbed.diverged)
        changed |= bool(absorbed.edits)
        written = labels.rows_written(project)
    files = [one.name for one in copies]
    report = before.compare(Survey(project), mark.changed(), files, conflicts.listed())
    return replace(report, changed=changed or report.changed, parted=parted), bool(erased)


def _match_schemes(project: Project, other: Project, task: str, keep_scheme: bool) -> None:
    ours, theirs = project.setup.scheme(task), other.setup.scheme(task)
    names = project.name, other.name
    differences = _differences(ours, theirs, *names)
    if not differences:
        return
    problem = (
        f"{names[0]} and {names[1]} have different schemes for the {task} task: "
        f"{'; '.join(differences[:4])}. Nothing was merged."
    )
    if unknown := _unreadable(ours, theirs, other):
        raise InputError(
            f"{problem} Labels in {names[1]} use {', '.join(unknown)}: add that to this project’s "
            "scheme, or remove it there and move its items. Then merge again."
        )
    if not keep_scheme:
        raise SchemeClashError(problem)
    labels.outrank_scheme(project, other, task)


def _differences(ours: Scheme, theirs: Scheme, own_file: str, other_file: str) -> list[str]:
    """In what labels mean. Keys, descriptions and guidelines may differ."""
    found = []
    for aspect in ASPECTS:
        own, other = ({one.id: one for one in s.choices[aspect]} for s in (ours, theirs))
        for key, choice in (other | own).items():
            what = f"the {aspect} “{choice.name}”"
            if key not in own or key not in other:
                found.append(f"{what} is only in {own_file if key in own else other_file}")
            elif other[key].name != choice.name:
                found.append(f"{what} is called “{other[key].name}” in {other_file}")
            elif other[key].collapses_to != choice.collapses_to:
                found.append(f"{what} falls under another class in {other_file}")
            elif other[key].takes_details != choice.takes_details:
                found.append(f"{what} takes a kind and a case in only one of them")
    return found + [
        "the items of the removed {} “{}” went to different places".format(*key.split(":", 1))
        for key, heir in ours.retired.items()
        if theirs.retired.get(key, heir) != heir
    ]


def _unreadable(ours: Scheme, theirs: Scheme, other: Project) -> list[str]:
    """The choices that the other file's labels carry, and that our scheme never had."""
    labels = set(map(decode_label, other.history.stored_labels(ours.task)))
    found = []
    for aspect in ASPECTS:
        known = {choice.id for choice in ours.choices[aspect]}
        names = {choice.id: choice.name for choice in theirs.choices[aspect]}
        for used in filter(None, {label.get(aspect) for label in labels}):
            one: str | None = used
            while one not in known and (key := f"{aspect}:{one}") not in ours.retired and one:
                if key not in theirs.retired:
                    found.append(f"the {aspect} “{names.get(one, one)}”")
                one = theirs.retired.get(key)
    return sorted(set(found))
