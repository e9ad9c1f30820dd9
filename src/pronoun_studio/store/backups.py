"""The folder of backups beside a project."""

import glob
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from pronoun_studio.domain.deletions import in_blocks
from pronoun_studio.domain.identity import identity_of
from pronoun_studio.runtime.atomic import replacing, write_text
from pronoun_studio.runtime.errors import OutputError, ProjectError
from pronoun_studio.runtime.temporary import is_in_use
from pronoun_studio.store import removal
from pronoun_studio.store.database import UnreadableError
from pronoun_studio.store.merge import labels
from pronoun_studio.store.project import SUFFIX, Project

Reason = Literal["automatic", "on-request", "before-merge", "before-restore"]
KEPT = 10
"""Of each reason, so that a day of automatic ones does not push out the one before a merge."""
_NAME = re.compile(rf"([0-9]+)-({'|'.join(get_args(Reason))}){re.escape(SUFFIX)}")


@dataclass(frozen=True, slots=True)
class Backup:
    number: int
    """Counts up, so that the order holds even if the clock is set back."""
    reason: str
    path: Path
    made: datetime
    size: int

    @property
    def why(self) -> str:
        return self.reason.replace("before-", "before a ").replace("-", " ").capitalize()

    @property
    def when(self) -> str:
        return f"{self.made:%Y-%m-%d %H:%M}"

    def as_dict(self) -> dict[str, object]:
        facts = {"number": self.number, "reason": self.reason, "path": str(self.path)}
        return facts | {"made": self.made.isoformat(timespec="seconds"), "bytes": self.size}


class Backups:
    def __init__(self, project_path: Path) -> None:
        self._of = project_path.resolve()
        self.folder = self._of.with_name(f"{self._of.name}.backups")
        self._markers = self.folder / "removed-posts.txt"
        self._seen = self.folder / "last-seen.txt"

    def all(self) -> list[Backup]:
        """The newest first."""
        found = (one for path in self.folder.glob(f"*{SUFFIX}") if (one := _describe(path)))
        return sorted(found, key=lambda backup: backup.number, reverse=True)

    def other_copies(self) -> list[Path]:
        """Those from before a change of format, damaged projects that were set aside, backups
        that a crash cut short, and the backups of a backup that someone opened."""
        upgrades = self._of.parent.glob(f"{glob.escape(self._of.name)}.format-*.backup")
        strays = ("damaged-*", f".*{SUFFIX}.*.part", f"*.backups/**/*{SUFFIX}")
        found = [*upgrades, *(path for one in strays for path in self.folder.glob(one))]
        return sorted(path for path in found if not is_in_use(path))

    def make(self, project: Project, reason: Reason) -> Backup:
        try:
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise OutputError(
                f"Cannot make {self.folder} for backups: {error.strerror}. "
                "Free some space, or move the project to a folder that you can write to."
            ) from error
        number = max((backup.number for backup in self.all()), default=0) + 1
        path = self.folder / f"{number:04}-{reason}{SUFFIX}"
        try:
            # Damage that came about unseen must not push the sound backups out, one by one.
            project.copy_to(path, check=reason == "automatic")
        except BaseException:
            self._discard(path)
            raise
        backup = _describe(path)
        assert backup
        return backup

    def discard(self, backup: Backup) -> None:
        self._discard(backup.path)

    def prune(self) -> None:
        backups = self.all()
        for reason in get_args(Reason):
            for backup in [one for one in backups if one.reason == reason][KEPT:]:
                with suppress(OSError):  # the next time will do
                    _delete(backup.path)

    def markers(self) -> set[str]:
        """Kept apart from the project as well, so that they outlive any damage to it."""
        return set(_read(self._markers).split())

    def keep_markers(self, markers: set[str]) -> None:
        if self.folder.is_dir() and not markers <= (kept := self.markers()):
            write_text(self._markers, "".join(f"{one}\n" for one in sorted(markers | kept)))

    def last_seen(self) -> str:
        """When the project had last been saved, as of the last automatic backup."""
        return _read(self._seen)

    def note_seen(self, saved: str) -> None:
        write_text(self._seen, saved)

    def set_aside(self) -> Path:
        """Move a damaged project into the folder, with any journal, which would spoil a new one."""
        target = self.folder / f"damaged-{datetime.now().astimezone():%Y%m%d-%H%M%S-%f}"
        try:
            self.folder.mkdir(exist_ok=True)
            with suppress(FileNotFoundError):
                Path(f"{self._of}-journal").replace(f"{target}-journal")
            return self._of.replace(target)
        except OSError as error:
            raise OutputError(
                f"Cannot move {self._of.name} into {self.folder.name}: {error.strerror}. "
                "Move it away yourself, and restore again."
            ) from error

    def _discard(self, path: Path) -> None:
        with suppress(OSError):
            path.unlink(missing_ok=True)
            self.folder.rmdir()  # only if that was the first


def lacks_markers(path: Path, markers: set[str]) -> bool:
    """Whether a copy dates from before one of these removals, or cannot be read to tell."""
    try:
        with Project.open(path, upgrade=False) as copy:
            return not markers <= copy.markers.all()
    except ProjectError:
        return bool(markers)


def purge(path: Path, markers: set[str]) -> bool:
    """Erase the posts from a copy, and keep the rest. False if it is damaged, and went whole.

    In a draft, since a kill before the compacting would leave traces in a copy that looks purged.
    """
    before = path.stat()
    try:
        old = Project.open(path, upgrade=False)
    except UnreadableError:
        _delete(path)
        return False
    with replacing(path) as draft:
        with old:
            old.copy_to(draft)
        with Project.open(draft, upgrade=False, name=path.name) as copy:
            removal.erase([copy], markers)
            removal.compact(copy)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    return True


def is_related(project: Project, backup: Project) -> bool:
    """Whether the backup is this project at another time, or the project has nothing to lose."""

    def held(one: Project, sql: str) -> set[str]:
        return {key for (key,) in one.database.stream(sql)}

    things = "SELECT id FROM posts UNION SELECT id FROM chain_documents UNION SELECT id FROM roster"
    if not project.database.value(f"{things} LIMIT 1"):
        return True
    if any(identities := (project.setup.identity(), backup.setup.identity())):
        return identities[0] == identities[1]
    # Packs and files of format 1 have no identity, but their annotators do.
    evidence = "SELECT identity FROM annotators" if backup.setup.annotators() else things
    return not held(backup, evidence).isdisjoint(held(project, evidence))


def carry_over(project: Project, backup: Project) -> None:
    """What going back in time cannot undo: who has seen what, and which posts were deleted."""
    with backup.transaction():
        ids = json.dumps([one for (one,) in backup.database.rows("SELECT id FROM matches")])
        labels.REVEALED.copy(
            project, backup, "match IN (SELECT value FROM json_each(:ids))", ids=ids
        )
        deleted = list(project.corpus.posts(deleted_only=True))
        backup.database.run_many(
            "UPDATE posts SET deleted = 1 WHERE id = ?", ([post.id] for post in deleted)
        )
        backup.tombstones.add(in_blocks(filter(None, map(identity_of, deleted))))
        backup.tombstones.absorb(project.tombstones)
        backup.history.digest()
        documents = {one for (one,) in backup.database.rows("SELECT id FROM chain_documents")}
        for document, viewer in project.database.rows(
            "SELECT document, viewer FROM chain_revealed"
        ):
            if document in documents:
                backup.gold_chains.history.reveal(document, viewer)


def _delete(copy: Path) -> None:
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
