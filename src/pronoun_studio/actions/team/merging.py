"""Bringing packs and other copies back into a project."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from pronoun_studio.actions.projects import Paths, as_paths, check_project, clean_name
from pronoun_studio.actions.team.changes import Conflicts, MergeReport, Overview
from pronoun_studio.actions.team.removal import backups_to_purge, finish_erasing, share_markers
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Cancelled, never, stop_if
from pronoun_studio.store.backups import BackupFolder
from pronoun_studio.store.merge.diff import Diff
from pronoun_studio.store.merge.name_conflicts import Answer, settle_names
from pronoun_studio.store.merge.projects import absorb, outrank_scheme
from pronoun_studio.store.merge.rules import MOST_ATTACHED
from pronoun_studio.store.merge.validation import validated_copy, working_copy
from pronoun_studio.store.project import SUFFIX, Project
from pronoun_studio.store.stored_values import decode_label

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
    """Take in the work of packs or other projects, after a backup: all of it, or none.

    `others` is a path or several. A folder stands for the projects in it. They are only read.
    `namesakes` answers a `NameClashError`: {"Sam": "Sam B"} renames the second Sam, and
    {"Sam": None} says that they are one person. `keep_scheme` answers a `SchemeClashError`, and
    reads the others' labels in this project's scheme. A `dry_run` only reports what would change.
    `cancelled` is asked before each file is read, and again before it is merged.
    """
    paths = _files(others)
    names = _tell_apart(paths, project.path)
    pairs = namesakes.items() if isinstance(namesakes, Mapping) else namesakes
    answers = [(clean_name(old), new if new is None else clean_name(new)) for old, new in pairs]

    with ExitStack() as stack:
        copies = []
        for path, name in zip(paths, names, strict=True):
            stop_if(cancelled, _CANCELLED)
            copies.append(stack.enter_context(validated_copy(path, name, to_merge=True)))
        run = partial(
            _merge, copies=copies, answers=answers, keep_scheme=keep_scheme, cancelled=cancelled
        )
        if dry_run:
            check_project(project)  # a real merge has its backup checked
            return replace(run(stack.enter_context(working_copy(project)))[0], dry_run=True)

        with project.transaction():  # a read-only project fails here, before a backup is made
            folder = BackupFolder(project.path)
        backup = folder.make(project, "before-merge")
        try:
            report, erased = run(project)
        except BaseException:
            folder.discard(backup.path)
            raise
    if not report.changed:
        folder.discard(backup.path)
        return report
    folder.prune()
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
        inside = sorted(path.glob(f"[!.]*{SUFFIX}")) if path.is_dir() else [path]
        if not inside:
            raise InputError(f"The folder {path} has no {SUFFIX} file. Nothing was merged.")
        paths += inside
    if not paths:
        raise InputError("Name at least one pack or project to merge.")
    return list({path.resolve(): path for path in paths}.values())


def _tell_apart(paths: Sequence[Path], own: Path) -> list[str]:
    """Plain copies come back under one name, so each gets as much of its path as sets it apart."""
    everyone = {path.resolve().parts for path in (own, *paths)}
    names = []
    for parts in (path.resolve().parts for path in paths):
        depth = 1
        while any(other != parts and other[-depth:] == parts[-depth:] for other in everyone):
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
    """Merge in one transaction. Returns the report, and whether any removal was new."""
    conflicts = Conflicts(project, copies)
    with ExitStack() as attachments, project.transaction():
        before, diff = Overview(project), Diff(project.database)
        erased = share_markers([project, *copies], set(), project)
        _match_all_schemes([project, *copies], keep_scheme)
        parted = settle_names([project, *copies], answers)
        # Merging is associative, so the files that cannot be attached go into the last one first.
        *others, last = copies
        for other in others[MOST_ATTACHED - 1 :]:
            stop_if(cancelled, _CANCELLED)
            with ExitStack() as attachment, last.transaction():
                conflicts.add(absorb(last, other, attachment))
        for other in (*others[: MOST_ATTACHED - 1], last):
            stop_if(cancelled, _CANCELLED)
            conflicts.add(absorb(project, other, attachments))
        files = [copy.name for copy in copies]
        report = before.compare(Overview(project), diff, files, conflicts.listed())
    return replace(report, parted=parted), erased


def _match_all_schemes(files: Sequence[Project], keep_scheme: bool) -> None:
    """Hold each scheme against that of the first file with its task, as a rule the project's."""
    first_with: dict[str, Project] = {}
    for file in files:
        for task in file.setup.tasks():
            if first_with.setdefault(task, file) is not file:
                _match_schemes(first_with[task], file, task, keep_scheme)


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
    outrank_scheme(project, other, task)


def _differences(ours: Scheme, theirs: Scheme, own_file: str, other_file: str) -> list[str]:
    """How two schemes differ in what labels mean, which keys and guidelines do not change."""
    differences = []
    for aspect in dict.fromkeys((*ours.aspects, *theirs.aspects)):
        own, other = ({c.id: c for c in s.choices.get(aspect, ())} for s in (ours, theirs))
        for key, choice in (other | own).items():
            what = f"the {aspect} “{choice.name}”"
            if key not in own or key not in other:
                differences.append(f"{what} is only in {own_file if key in own else other_file}")
            elif other[key].name != choice.name:
                differences.append(f"{what} is called “{other[key].name}” in {other_file}")
            elif other[key].collapses_to != choice.collapses_to:
                differences.append(f"{what} falls under another class in {other_file}")
            elif other[key].takes_details != choice.takes_details:
                differences.append(f"{what} takes attributes in only one of them")
    return differences + [
        "the items of the removed {} “{}” went to different places".format(*key.split(":", 1))
        for key, heir in ours.retired.items()
        if theirs.retired.get(key, heir) != heir
    ]


def _unreadable(ours: Scheme, theirs: Scheme, other: Project) -> list[str]:
    """The choices that the other file's labels carry, and that our scheme never had."""
    labels = set(map(decode_label, other.history.label_counts(ours.task)))
    unknown = []
    attributes = (name for label in labels for name in label.attributes)
    for aspect in dict.fromkeys(("label", *attributes)):
        known = {choice.id for choice in ours.choices.get(aspect, ())}
        names = {choice.id: choice.name for choice in theirs.choices.get(aspect, ())}
        for used in filter(None, {label.get(aspect) for label in labels}):
            heir: str | None = used
            while heir and heir not in known and (key := f"{aspect}:{heir}") not in ours.retired:
                if key not in theirs.retired:
                    unknown.append(f"the {aspect} “{names.get(heir, heir)}”")
                heir = theirs.retired.get(key)
    return sorted(set(unknown))
