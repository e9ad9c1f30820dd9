"""Rolling backups: making them, and going back to one."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from pronoun_studio.actions.projects import PathLike, names_a_project
from pronoun_studio.actions.team.removal import share_markers
from pronoun_studio.runtime.errors import InputError, UnconfirmedError
from pronoun_studio.store import backups, removal
from pronoun_studio.store.backups import Backup, BackupFolder, Reason
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.database import UnreadableError
from pronoun_studio.store.merge.projects import carry_over
from pronoun_studio.store.merge.validation import validated_copy
from pronoun_studio.store.project import Project, is_taken


@dataclass(frozen=True, slots=True)
class Restored:
    """What a restore did: `source` is the backup that the project went back to."""

    source: Path
    replaced: Path | None
    """Where the project as it stood is kept."""

    @property
    def summary(self) -> str:
        """The outcome in a sentence or two."""
        kept = f" What it replaced is kept as {self.replaced.name}." if self.replaced else ""
        return f"Restored {self.source.name}.{kept}"

    def as_dict(self) -> dict[str, object]:
        """As `restore --json` prints it."""
        return {"restored": str(self.source), "replaced": self.replaced and str(self.replaced)}


def list_backups(project: Project | PathLike) -> list[Backup]:
    """The backups of a project, the newest first.

    `project` is an open project or a path. A path works even if the project is damaged or gone.
    """
    return BackupFolder(_path(project)).all()


def back_up(project: Project, reason: Reason = "on-request") -> Backup:
    """Copy the project into the folder beside it, and drop the oldest backups of that `reason`."""
    folder = BackupFolder(project.path)
    backup = folder.make(project, reason)
    folder.prune()
    return backup


def back_up_if_changed(project: Project) -> Backup | None:
    """Make an automatic backup, unless the project is empty, read-only or unchanged."""
    has_matches = any(map(project.corpus.has_matches, project.setup.tasks()))
    if project.read_only or not (has_matches or project.gold_chains.texts()):
        return None
    folder, saved = BackupFolder(project.path), str(project.path.stat().st_mtime_ns)
    if folder.all() and saved == folder.last_seen():
        return None
    backup = back_up(project, "automatic")
    folder.note_seen(saved)
    return backup


def count_work(path: PathLike) -> dict[str, int]:
    """The matches, labels, verdicts and sets of chains in a file, to tell backups apart."""
    with Project.open(Path(path), upgrade=False, check=False) as project:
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
    """Go back to a backup. The present state is backed up first, and removed posts stay removed.

    `project` is an open project, or the path of one, which may be damaged or gone. `backup` is a
    `Backup`, its number or a path. `force` accepts a file that is a backup of some other project.
    """
    path = _path(project)
    folder = BackupFolder(path)
    source = _find(folder, backup)
    if source.exists() and path.exists() and source.samefile(path):
        raise InputError(f"{source.name} is the project itself. Choose one of its backups.")
    with ExitStack() as stack:
        restored = stack.enter_context(validated_copy(source))
        live = project if isinstance(project, Project) else _open_if_sound(path, stack)
        owner = restored.setup.pack_owner()
        is_foreign = source.resolve().parent != folder.path
        if live and is_foreign and owner not in (None, live.setup.pack_owner()):
            raise InputError(f"{source.name} is {owner}’s pack, not a backup. Merge it instead.")
        if live and not (force or backups.is_related(live, restored)):
            cause = f"{source.name} is no backup of {path.name}, but of another project."
            raise UnconfirmedError(cause, f"replace {path.name} with it")
        if not (live or force) and is_foreign and is_taken(path) and not names_a_project(path):
            raise UnconfirmedError(f"{path.name} is no project.", "replace it with one")
        markers = folder.markers() | (live.markers.all() if live else set())
        if share_markers([restored], markers, live):
            removal.compact(restored.database)
        if live is None:
            aside = folder.set_aside() if is_taken(path) else None
            restored.copy_to(path)
            return Restored(source, aside)
        with live.transaction():  # a read-only project fails here, before a backup is made
            carry_over(live, restored)
        replaced = folder.make(live, "before-restore")
        live.database.overwrite_with(restored.database)
    folder.prune()
    return Restored(source, replaced.path)


def _path(project: Project | PathLike) -> Path:
    return project.path if isinstance(project, Project) else Path(project)


def _find(folder: BackupFolder, backup: Backup | int | PathLike) -> Path:
    if not isinstance(backup, int):
        return backup.path if isinstance(backup, Backup) else Path(backup)
    for candidate in folder.all():
        if candidate.number == backup:
            return candidate.path
    raise InputError(f"The project has no backup number {backup}. `backups` lists them.")


def _open_if_sound(path: Path, stack: ExitStack) -> Project | None:
    try:
        return stack.enter_context(Project.open(path)) if is_taken(path) else None
    except UnreadableError:
        return None
