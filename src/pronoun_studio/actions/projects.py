"""Opening projects, and their settings and annotators."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TypeVar

from pronoun_studio.domain.labels import Annotator
from pronoun_studio.domain.names import name_key, tidy_name
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.domain.settings import Settings
from pronoun_studio.domain.text import storable
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import check_place
from pronoun_studio.runtime.temporary import draft_beside, transient
from pronoun_studio.runtime.wording import one_line
from pronoun_studio.store.project import SUFFIX, Project, create_if_absent, is_database, is_taken

T = TypeVar("T")
PathLike = str | os.PathLike[str]
Paths = Iterable[PathLike] | PathLike
_LONGEST_NAME = 60
_LARGE = 32_000_000
"""Bytes. A smaller file is checked for damage in under a tenth of a second."""


def as_paths(given: Paths) -> list[Path]:
    """A list of paths from one path or several. A lone string is one path, not its letters."""
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def names_a_project(path: Path) -> bool:
    """Whether an argument is a project, where it may as well be a plain file or a folder."""
    return path.suffix == SUFFIX or (path.is_file() and is_database(path))


def open_project(path: PathLike, *, create: bool = False) -> Project:
    """Open the project file at `path`, or with `create` make it if it is absent.

    Use it in a `with` block. A file of 32 MB or more is checked only as far as it is read, and
    `check_project` checks the rest.
    """
    path = Path(path)
    if create:
        create_if_absent(path, _schemes())
    return Project.open(path, check=not _is_large(path))


def check_project(project: Project) -> bool:
    """Check a large project for damage, which `open_project` leaves out, and raise if there is any.

    Other connections can save meanwhile. Returns False if their saves kept it from an answer.
    """
    return not _is_large(project.path) or project.database.check_beside_saves()


def _schemes() -> list[Scheme]:
    from pronoun_studio.tasks import default_schemes  # the finders would slow the launch

    return default_schemes()


def _is_large(path: Path) -> bool:
    return path.is_file() and path.stat().st_size >= _LARGE


def change_or_create(path: Path, change: Callable[[Project], T], *, keep: bool = True) -> T:
    """Make a change in a project, which comes to be only if the change succeeds and is kept.

    Deleting a new project after a failure could take another program's work with it.
    """
    if not is_taken(path):
        check_place(path)
        with transient(draft_beside(path)) as draft:
            with Project.create(draft, _schemes(), name=path.name) as new:
                result = change(new)
            with suppress(OSError):  # another program was quicker, or the disk has no hard links
                if keep:
                    os.link(draft, path)
                return result
    create_if_absent(path, _schemes(), patient=True)
    with Project.open(path, patient=True) as project:
        return change(project)


def create_project(path: PathLike) -> Project:
    """Make a new project at `path`, and open it. An existing file is never replaced."""
    return Project.create(Path(path), _schemes())


def copy_project(project: Project, target: PathLike) -> None:
    """Write a whole copy of the project to the new file `target`, even while it is in use."""
    if is_taken(Path(target)):
        raise InputError(f"{target} already exists. Choose another name.")
    project.copy_to(Path(target), check=True)


def refuse_database(project: Project, path: Path, remedy: str) -> None:
    """Raise if `path`, which is about to be read or replaced as a plain file, is a database."""
    if path.is_file() and (path.samefile(project.path) or is_database(path)):
        raise InputError(f"{path.name} is a project or another database. {remedy}")


def list_tasks(project: Project) -> list[str]:
    """The names of the project's labelling tasks."""
    return project.setup.tasks()


def busiest_task(project: Project) -> str:
    """The project's first task that has labels, or else the first that has matches."""
    tasks = project.setup.tasks()
    labelled = filter(project.history.any_labels, tasks)
    return next(chain(labelled, filter(project.corpus.has_matches, tasks), tasks))


def pack_owner(project: Project) -> str | None:
    """The annotator for whom the project was written, if it is a pack."""
    return project.setup.pack_owner()


def require_whole(project: Project) -> None:
    """Raise `InputError` if the project is a pack."""
    if owner := project.setup.pack_owner():
        raise InputError(
            f"This is {owner}’s pack. That is for the lead to do, in the whole project."
        )


def get_settings(project: Project) -> Settings:
    """The project's settings."""
    return project.setup.settings()


def save_settings(project: Project, settings: Settings) -> None:
    """Replace the project's settings with `settings`."""
    project.setup.save_settings(settings)


def list_annotators(project: Project) -> list[Annotator]:
    """The project's annotators, in the order of their names."""
    return project.setup.annotators()


def add_annotator(
    project: Project, name: str, *, simulated: bool = False, share: bool = True
) -> Annotator:
    """The project's annotator of that `name`, who is added if new.

    `simulated` marks a program. Without `share`, a newcomer takes no part of the queue.
    """
    annotator = find_annotator(project, name)
    if annotator is None:
        # In a pack, a second name must not take items from its owner's queue.
        annotator = Annotator(clean_name(name), simulated, share and not project.setup.pack_owner())
        project.setup.save_annotator(annotator)
    return annotator


def set_annotator_active(project: Project, name: str, active: bool) -> None:
    """Give the annotator `name` a share of the queue if `active`, or hand it to the others.

    Their labels stay either way.
    """
    annotator = find_annotator(project, name)
    if annotator is None:
        raise InputError(f"The project has no annotator “{name}”.")
    project.setup.save_annotator(replace(annotator, active=active))


def find_annotator(project: Project, name: str) -> Annotator | None:
    """The annotator of that `name`, if any, whatever its case, width or invisible characters."""
    wanted = name_key(one_line(storable(name)))
    return next((a for a in project.setup.annotators() if name_key(a.name) == wanted), None)


def known_name(project: Project, name: str) -> str:
    """The name as the project spells it, without making anyone an annotator."""
    annotator = find_annotator(project, name)
    return annotator.name if annotator else clean_name(name)


def clean_name(name: str) -> str:
    """A name as it is stored. One that is empty, too long or holds “|” is refused."""
    name = tidy_name(one_line(storable(name)))
    if not name_key(name) or len(name) > _LONGEST_NAME:
        raise InputError(f"An annotator needs a name of 1 to {_LONGEST_NAME} characters.")
    if "|" in name:
        raise InputError("An annotator’s name cannot hold “|”, which separates names in reports.")
    return name
