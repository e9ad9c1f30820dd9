"""The folder of backups beside a project."""

import glob
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from pronoun_studio.runtime.errors import OutputError, ProjectError
from pronoun_studio.runtime.outputs import write_text
from pronoun_studio.runtime.temporary import is_in_use
from pronoun_studio.store.project import SUFFIX, Project

Reason = Literal["automatic", "on-request", "before-merge", "before-restore"]
KEPT = 10
"""Of each reason, so that a day of automatic ones does not push out the one before a merge."""
_NAME = re.compile(rf"([0-9]+)-({'|'.join(get_args(Reason))}){re.escape(SUFFIX)}")


@dataclass(frozen=True, slots=True)
class Backup:
    """One backup: its number, why and when it was made, and its size in bytes."""

    number: int
    """Counts up, so that the order holds even if the clock is set back."""
    reason: str
    path: Path
    made: datetime
    size: int

    @property
    def why(self) -> str:
        """Its reason, in words for a table."""
        return self.reason.replace("before-", "before a ").replace("-", " ").capitalize()

    @property
    def when(self) -> str:
        """Its date and time, to the minute."""
        return f"{self.made:%Y-%m-%d %H:%M}"

    def as_dict(self) -> dict[str, object]:
        """As `backups --json` lists it."""
        facts = {"number": self.number, "reason": self.reason, "path": str(self.path)}
        return facts | {"made": self.made.isoformat(timespec="seconds"), "bytes": self.size}


class BackupFolder:
    """The backups of the project at a path, which may itself be damaged or gone."""

    def __init__(self, project_path: Path) -> None:
        self._project = project_path.resolve()
        self.path = self._project.with_name(f"{self._project.name}.backups")
        self._markers = self.path / "removed-posts.txt"
        self._seen = self.path / "last-seen.txt"

    def all(self) -> list[Backup]:
        """Every backup, the newest first."""
        backups = filter(None, map(_describe, self.path.glob(f"*{SUFFIX}")))
        return sorted(backups, key=lambda backup: backup.number, reverse=True)

    def other_copies(self) -> list[Path]:
        """The other copies that may hold a removed post.

        They are those from before a change of format, damaged projects that were set aside, backups
        that a crash cut short, and the backups of a backup that someone opened.
        """
        upgrades = self._project.parent.glob(f"{glob.escape(self._project.name)}.format-*.backup")
        strays = ("damaged-*", f".*{SUFFIX}.*.part", f"*.backups/**/*{SUFFIX}")
        copies = [*upgrades, *(path for stray in strays for path in self.path.glob(stray))]
        return sorted(path for path in copies if not is_in_use(path))

    def make(self, project: Project, reason: Reason) -> Backup:
        """Copy the project into the folder. A damaged one is refused, except before a restore."""
        try:
            self.path.mkdir(exist_ok=True)
        except OSError as error:
            raise OutputError(
                f"Cannot make {self.path} for backups: {error.strerror}. "
                "Free some space, or move the project to a folder that you can write to."
            ) from error
        number = max((backup.number for backup in self.all()), default=0) + 1
        path = self.path / f"{number:04}-{reason}{SUFFIX}"
        try:
            # Damage that came about unseen must not push the sound backups out, one by one.
            project.copy_to(path, check=reason != "before-restore")
        except BaseException:
            self.discard(path)
            raise
        backup = _describe(path)
        assert backup
        return backup

    def prune(self) -> None:
        """Delete all but the newest `KEPT` backups of each reason."""
        backups = self.all()
        for reason in get_args(Reason):
            for backup in [b for b in backups if b.reason == reason][KEPT:]:
                with suppress(OSError):  # the next time will do
                    delete_copy(backup.path)

    def markers(self) -> set[str]:
        """The removal markers that are kept in the folder, where they outlive a damaged project."""
        return set(_read(self._markers).split())

    def keep_markers(self, markers: set[str]) -> None:
        """Add to those markers, if the project has a folder of backups."""
        if self.path.is_dir() and not markers <= (kept := self.markers()):
            write_text(self._markers, "".join(f"{m}\n" for m in sorted(markers | kept)))

    def last_seen(self) -> str:
        """When the project had last been saved, as of the last automatic backup."""
        return _read(self._seen)

    def note_seen(self, saved: str) -> None:
        """Remember the project's time of saving, for `last_seen`."""
        write_text(self._seen, saved)

    def set_aside(self) -> Path:
        """Move a damaged project into the folder, with any journal, which would spoil a new one."""
        target = self.path / f"damaged-{datetime.now().astimezone():%Y%m%d-%H%M%S-%f}"
        try:
            self.path.mkdir(exist_ok=True)
            with suppress(FileNotFoundError):
                Path(f"{self._project}-journal").replace(f"{target}-journal")
            return self._project.replace(target)
        except OSError as error:
            raise OutputError(
                f"Cannot move {self._project.name} into {self.path.name}: {error.strerror}. "
                "Move it away yourself, and restore again."
            ) from error

    def discard(self, path: Path) -> None:
        """Delete a backup that turned out not to be needed."""
        with suppress(OSError):
            path.unlink(missing_ok=True)
            self.path.rmdir()  # only if that was the first


def lacks_markers(path: Path, markers: set[str]) -> bool:
    """Whether a copy dates from before one of these removals, or cannot be read to tell."""
    try:
        with Project.open(path, upgrade=False, check=False) as copy:
            return not markers <= copy.markers.all()
    except ProjectError:
        return bool(markers)


def is_related(project: Project, backup: Project) -> bool:
    """Whether the backup is this project at another time, or the project has nothing to lose."""
    things = "SELECT id FROM posts UNION ALL SELECT id FROM chain_documents"
    things += " UNION ALL SELECT id FROM roster"
    if not project.database.value(f"{things} LIMIT 1"):
        return True
    if any(identities := (project.setup.identity(), backup.setup.identity())):
        return identities[0] == identities[1]
    # Packs and files of format 1 have no identity, but their annotators do.
    evidence = "SELECT identity FROM annotators" if backup.setup.annotators() else things
    return not set(backup.database.stream(evidence)).isdisjoint(project.database.stream(evidence))


def delete_copy(copy: Path) -> None:
    """Delete a project file, and any journal of it."""
    Path(f"{copy}-journal").unlink(missing_ok=True)
    copy.unlink()


def _read(path: Path) -> str:
    return path.read_text(encoding="ascii", errors="ignore") if path.is_file() else ""


def _describe(path: Path) -> Backup | None:
    if not ((name := _NAME.fullmatch(path.name)) and path.is_file()):
        return None
    facts = path.stat()
    made = datetime.fromtimestamp(facts.st_mtime).astimezone()
    return Backup(int(name[1]), name[2], path, made, facts.st_size)
