"""An open project."""

import atexit
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pronoun_studio.domain.records import Match
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.runtime.errors import OutputError, ProjectError
from pronoun_studio.runtime.outputs import check_place
from pronoun_studio.runtime.sqlite_files import SQLITE, is_export
from pronoun_studio.runtime.temporary import scratch_folder
from pronoun_studio.store.context import Contexts
from pronoun_studio.store.corpus import Corpus
from pronoun_studio.store.database import FORMAT, Database
from pronoun_studio.store.history import History
from pronoun_studio.store.leading import Leading
from pronoun_studio.store.removal import Markers
from pronoun_studio.store.setup import Setup
from pronoun_studio.store.suggestions import Suggestions
from pronoun_studio.store.tombstones import Tombstones
from pronoun_studio.store.versions import Versions

if TYPE_CHECKING:  # these are slow to load, and labelling needs none of them
    from pronoun_studio.store.checkpoints import Checkpoints
    from pronoun_studio.store.counts import Counts
    from pronoun_studio.store.gold_chains import GoldChains
    from pronoun_studio.store.roster import Roster

SUFFIX = ".pronouns"
_STAND_INS: dict[Path, Path] = {}
"""For each read-only file of an older format, an upgraded copy that lasts until exit."""


class Project:
    """A project file, open for one thread. Another thread opens its own `Project(path)`."""

    def __init__(self, path: Path, name: str = "", *, patient: bool = False) -> None:
        self.path = path
        self.database = Database(path, name, patient=patient, stand_in=_STAND_INS.get(path))
        """For the store's own modules: no SQL is written elsewhere."""
        self.setup = Setup(self.database)
        self.corpus = Corpus(self.database)
        self.context = Contexts(self.database)
        self.history = History(self.database)
        self.leading = Leading(self.database)
        self.versions = Versions(self.database)
        self.markers = Markers(self.database)
        self.tombstones = Tombstones(self.database)
        self.suggestions = Suggestions(self.database)

    @cached_property
    def checkpoints(self) -> "Checkpoints":
        """How far mining has come."""
        from pronoun_studio.store.checkpoints import Checkpoints

        return Checkpoints(self.database)

    @cached_property
    def counts(self) -> "Counts":
        """What mining has read and found."""
        from pronoun_studio.store.counts import Counts

        return Counts(self.database)

    @cached_property
    def gold_chains(self) -> "GoldChains":
        """The documents for coreference, and their annotation."""
        from pronoun_studio.store.gold_chains import GoldChains

        return GoldChains(self.database)

    @cached_property
    def roster(self) -> "Roster":
        """The project's own pronoun sets and people."""
        from pronoun_studio.store.roster import Roster

        return Roster(self.database)

    @classmethod
    def open(
        cls,
        path: Path,
        *,
        upgrade: bool = True,
        name: str = "",
        patient: bool = False,
        check: bool = True,
    ) -> Self:
        """Open a file, and refuse it if it is foreign, too new or damaged.

        A `patient` project waits out long saves. Without `check`, not every page is read for
        damage, unless the file is about to be upgraded.
        """
        if not path.is_file():
            problem = "is a folder" if path.is_dir() else "does not exist"
            raise ProjectError(f"{path} {problem}. Check the path, or mine to create a project.")
        _STAND_INS.pop(path, None)
        with ExitStack() as stack:
            project = cls(path, name, patient=patient)
            stack.callback(project.close)
            project.database.check_format()
            upgrade = upgrade and project.database.format < FORMAT
            if check or upgrade:
                project.database.check_integrity()
            if upgrade and project.read_only:
                _STAND_INS[path] = _upgraded_copy(project)
                return cls(path, name)
            if upgrade:
                project._upgrade()
            stack.pop_all()
        return project

    @classmethod
    def create(cls, path: Path, schemes: Sequence[Scheme], *, name: str = "") -> Self:
        """Make a project with these schemes, and open it. An existing file is refused."""
        if not create_if_absent(path, schemes, name):
            raise ProjectError(f"{path} already exists. Open it, or choose another name.")
        return cls.open(path, name=name)

    def _upgrade(self, *, keep_original: bool = True) -> None:
        from pronoun_studio.store import migrations

        migrations.upgrade(self.database, keep_original=keep_original)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file. Every step is already saved."""
        self.database.close()

    @property
    def name(self) -> str:
        """What messages call the file."""
        return self.database.name

    @property
    def read_only(self) -> bool:
        """Whether the file or its folder forbids saving."""
        return self.database.read_only

    def transaction(self) -> AbstractContextManager[None]:
        """A `with` block whose changes are saved together at its end, or not at all."""
        return self.database.transaction()

    def snapshot(self) -> AbstractContextManager[None]:
        """A `with` block whose reads see one state of the file. Saves wait, so keep it short."""
        return self.database.transaction(write=False)

    def outside_changes(self) -> int | None:
        """A number that moves whenever another connection saves. None while one is saving."""
        return self.database.data_version()

    def add_matches(
        self, matches: Sequence[Match], positions: Mapping[str, int] | None = None
    ) -> int:
        """As `Corpus.add`, but an occurrence that another version of its post has is not new."""
        if not (posts := {match.post.id for match in matches}):
            return 0
        with self.transaction():
            doubles, added = self.versions.count_doubles(), self.corpus.add(matches, positions)
            self.history.join_versions(posts)
            self.tombstones.apply_to(posts)
            return max(added - (self.versions.count_doubles() - doubles), 0)

    def copy_to(self, target: Path, *, check: bool = False) -> None:
        """Write a whole copy, while saves go on. `check` refuses a damaged one."""
        self.database.copy_to(target, check=check)


def create_if_absent(
    path: Path, schemes: Sequence[Scheme], name: str = "", *, patient: bool = False
) -> bool:
    """Make a project with these schemes. False if one is there, or another program was quicker."""
    if is_taken(path):
        return False
    check_place(path)
    try:
        path.touch()
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror}.") from error
    with Project(path, name, patient=patient) as project, project.transaction():
        if is_new := project.database.create_tables():
            project.setup.write_defaults(schemes)
        return is_new


def _upgraded_copy(original: Project) -> Path:
    """A temporary copy in the newest format, which lasts until exit. The file is only read."""
    stack = ExitStack()
    atexit.register(stack.close)
    target = stack.enter_context(scratch_folder()) / original.path.name
    original.copy_to(target)
    with Project(target, original.name) as copy:
        copy.database.run("PRAGMA synchronous = OFF")
        copy._upgrade(keep_original=False)
    return target


def is_taken(path: Path) -> bool:
    """Whether something is there. An empty file, as mktemp leaves one, may become a project."""
    return path.exists() and not (path.is_file() and path.stat().st_size == 0)


def is_database(path: Path) -> bool:
    """Whether a file is an SQLite database, other than one that `export` wrote.

    Not for a file that this process has open: closing any handle drops SQLite's locks on it.
    """
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(SQLITE)) == SQLITE and not is_export(path)
    return False
