"""Rolling backups: making them, going back to one, and purging them of removed posts."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from pronoun_studio.actions.projects import PathLike, names_a_project
from pronoun_studio.domain.records import TASKS
from pronoun_studio.runtime.errors import InputError, OutputError, StudioError, UnconfirmedError
from pronoun_studio.runtime.temporary import sweep
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store import backups, removal
from pronoun_studio.store.backups import Backup, Backups, Reason
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.database import UnreadableError
from pronoun_studio.store.merge.validation import require_sound
from pronoun_studio.store.project import Project, is_taken, scratch_copy


@dataclass(frozen=True, slots=True)
class Restored:
    source: Path
    replaced: Path | None
    """Where the project as it stood is kept."""

    @property
    def summary(self) -> str:
        kept = f" What it replaced is kept as {self.replaced.name}." if self.replaced else ""
        return f"Restored {self.source.name}.{kept}"

    def as_dict(self) -> dict[str, object]:
        return {"restored": str(self.source), "replaced": self.replaced and str(self.replaced)}


@dataclass(frozen=True, slots=True)
class Purge:
    purged: int
    deleted: int
    """Copies that could not be read, and so went whole."""

    @property
    def summary(self) -> str:
        if not (self.purged or self.deleted):
            return "No backup holds a removed post."
        gone = f" Deleted {self.deleted:,} that could not be read." if self.deleted else ""
        return f"Erased the removed posts from {counted(self.purged, 'backup')}.{gone}"

    def as_dict(self) -> dict[str, object]:
        return {"purged": self.purged, "deleted": self.deleted}


def list_backups(project: Project | PathLike) -> list[Backup]:
    """The newest first. Given a path, this works even if the project is damaged or gone."""
    return Backups(_path(project)).all()


def back_up(project: Project, reason: Reason = "on-request") -> Backup:
    """Copy the project into the folder beside it, and drop the oldest backups."""
    shelf = Backups(project.path)
    backup = shelf.make(project, reason)
    shelf.prune()
    return backup


def back_up_if_changed(project: Project) -> Backup | None:
    """An automatic backup, unless the project is empty, read-only or as it was at the last one."""
    has_matches = any(map(project.corpus.has_matches, TASKS))
    if project.read_only or not (has_matches or project.gold_chains.texts()):
        return None
    shelf, saved = Backups(project.path), str(project.path.stat().st_mtime_ns)
    if shelf.all() and saved == shelf.last_seen():
        return None
    backup = back_up(project, "automatic")
    shelf.note_seen(saved)
    return backup


def count_work(path: PathLike) -> dict[str, int]:
    """The matches, labels, verdicts and sets of chains in a file, to tell backups apart."""
    with Project.open(Path(path), upgrade=False) as project:
        count = project.history.count
        return {
            "matches": project.corpus.count(Filter()),
            "labels": count("label"),
            "verdicts": count("verdict"),
            "chains": sum(len(text.progress) for text in project.gold_chains.texts()),
        }


def restore_backup(
    project: Project | PathLike, backup: Backup | int | PathLike, *, force: bool = False
) -> Restored:
    """Go back to a backup, given as itself, its number or its path. The present state is kept.

    Removed posts stay removed. Given a path, this also replaces a project that is damaged or gone.
    A backup of some other project needs `force`.
    """
    path = _path(project)
    shelf = Backups(path)
    source = _find(shelf, backup)
    if source.exists() and path.exists() and source.samefile(path):
        raise InputError(f"{source.name} is the project itself. Choose one of its backups.")
    with ExitStack() as stack:
        restored = stack.enter_context(scratch_copy(source))
        require_sound(restored)
        live = project if isinstance(project, Project) else _open_if_sound(path, stack)
        owner = restored.setup.pack_owner()
        is_foreign = source.resolve().parent != shelf.folder
        if live and is_foreign and owner not in (None, live.setup.pack_owner()):
            raise InputError(f"{source.name} is {owner}’s pack, not a backup. Merge it instead.")
        if live and not (force or backups.is_related(live, restored)):
            cause = f"{source.name} is no backup of {path.name}, but of another project."
            raise UnconfirmedError(cause, f"replace {path.name} with it")
        if not (live or force) and is_foreign and is_taken(path) and not names_a_project(path):
            raise UnconfirmedError(f"{path.name} is no project.", "replace it with one")
        markers = shelf.markers() | (live.markers.all() if live else set())
        if removal.erase([restored], markers):
            removal.compact(restored)
        if live is None:
            aside = shelf.set_aside() if is_taken(path) else None
            restored.copy_to(path)
            return Restored(source, aside)
        with live.transaction():  # a read-only project fails here, before a backup is made
            backups.carry_over(live, restored)
        replaced = shelf.make(live, "before-restore")
        live.database.overwrite_with(restored.database)
    shelf.prune()
    return Restored(source, replaced.path)


def backups_to_purge(project: Project) -> list[Path]:
    """The backups from before a post was removed, which may still hold its text."""
    shelf, markers = Backups(project.path), project.markers.all()
    if not markers:
        return []
    copies = [*(backup.path for backup in shelf.all()), *shelf.other_copies()]
    return [path for path in copies if backups.lacks_markers(path, markers)]


def purge_backups(project: Project) -> Purge:
    """Erase every removed post from the backups. The rest of each backup stays restorable."""
    sweep()
    markers, kept = project.markers.all(), []
    for path in backups_to_purge(project):
        try:
            kept.append(backups.purge(path, markers))
        except OSError as error:
            raise OutputError(f"Cannot purge {path}: {error.strerror}. Delete it.") from error
    return Purge(kept.count(True), kept.count(False))


def finish_erasing(project: Project) -> list[str]:
    """After removals are committed. They stand whatever happens here, so faults are warnings."""
    sweep()
    try:
        removal.compact(project)
        Backups(project.path).keep_markers(project.markers.all())
    except StudioError as error:
        return [
            "Traces of the removed text may remain until `remove-post` is run on it again, "
            f"because the file could not be rewritten. {error}"
        ]
    return []


def _path(project: Project | PathLike) -> Path:
    return project.path if isinstance(project, Project) else Path(project)


def _find(shelf: Backups, backup: Backup | int | PathLike) -> Path:
    if not isinstance(backup, int):
        return backup.path if isinstance(backup, Backup) else Path(backup)
    for one in shelf.all():
        if one.number == backup:
            return one.path
    raise InputError(f"The project has no backup number {backup}. `backups` lists them.")


def _open_if_sound(path: Path, stack: ExitStack) -> Project | None:
    try:
        return stack.enter_context(Project.open(path)) if is_taken(path) else None
    except UnreadableError:
        return None
