"""Packs: a small project for one annotator, with their items and none of anyone else's work."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path

from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import PathLike, add_annotator, check_project, known_name
from pronoun_studio.actions.queues import get_queue
from pronoun_studio.domain.names import name_key
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import adding_together, check_place
from pronoun_studio.runtime.progress import Cancelled, never, stop_if
from pronoun_studio.store.packs import fill_pack
from pronoun_studio.store.project import SUFFIX, Project, is_taken


@dataclass(frozen=True, slots=True)
class Pack:
    """A pack that was written: whose it is, where it is, and how much it holds."""

    annotator: str
    path: Path
    matches: int
    remaining: int
    """How many of them are still to label."""
    documents: int
    """Texts for chains."""

    def as_dict(self) -> dict[str, object]:
        """As `pack --json` lists it."""
        return asdict(self) | {"path": str(self.path)}


def require_whole(project: Project) -> None:
    """Raise `InputError` if the project is a pack."""
    if owner := project.setup.pack_owner():
        raise InputError(f"This is {owner}’s pack. Packs and rounds are made in the whole project.")


def write_pack(project: Project, annotator: str, path: PathLike, *, chains: bool = True) -> Pack:
    """Write one annotator's pack to `path`.

    An `annotator` who is new joins the team. With `chains`, the pack holds the texts for chains.
    An existing file is never replaced, since it may hold work.
    """
    path = Path(path)
    check_place(path)
    return _write(project, path.parent, {known_name(project, annotator): path}, chains, never)[0]


def write_packs(
    project: Project,
    folder: PathLike,
    annotators: str | Iterable[str] | None = None,
    *,
    chains: bool = True,
    cancelled: Cancelled = never,
) -> list[Pack]:
    """Write a pack for each of the `annotators` into `folder`: either all of them or none.

    By default they are for everyone who has a share and is not simulated. New names join the team.
    With `chains`, the packs hold the texts for chains. `cancelled` is asked before each pack.
    """
    if annotators is None:
        annotators = (a.name for a in project.setup.annotators() if a.active and not a.simulated)
    elif isinstance(annotators, str):
        annotators = [annotators]
    names = {name_key(name): name for name in (known_name(project, a) for a in annotators)}
    if not names:
        raise InputError("There is nobody to write a pack for. Name the annotators.")
    folder, paths = Path(folder), dict[str, Path]()
    for name in names.values():
        parts = filter(None, (project.path.stem, project.setup.round(), name))
        stem = re.sub(r'[<>:"/\\|?*\s]+', "-", "-".join(parts))
        while any(path.stem.casefold() == stem.casefold() for path in paths.values()):
            stem += "_"
        paths[name] = folder / f"{stem}{SUFFIX}"
    return _write(project, folder, paths, chains, cancelled)


def _write(
    project: Project, folder: Path, paths: Mapping[str, Path], chains: bool, cancelled: Cancelled
) -> list[Pack]:
    require_whole(project)
    for path in filter(is_taken, paths.values()):
        raise InputError(
            f"{path} already exists, and may hold work. Merge it and move it away, "
            "or choose another place."
        )
    if project.database.in_transaction:
        raise InputError("A pack holds what has been saved. Write it after the transaction.")
    check_project(project)
    team = {annotator.name for annotator in project.setup.annotators()}
    newcomers = [name for name in paths if name not in team]
    packs: list[Pack] = []
    # Newcomers are saved before their packs appear, so that no pack is for a stranger. Each pack
    # reads the project through its own connection, so other writers must be kept out throughout.
    with (
        adding_together(folder) as draft,
        project.snapshot() if project.read_only and not newcomers else project.transaction(),
    ):
        for name in newcomers:  # all before the first pack, since each changes the shares
            add_annotator(project, name)
        schemes = [project.setup.scheme(task) for task in project.setup.tasks()]
        for name, path in paths.items():
            stop_if(cancelled, "Cancelled. No pack was written.")
            queues = [get_queue(project, scheme.task, name) for scheme in schemes]
            match_ids = chain(
                *(queue.match_ids for queue in queues),
                *(_labelled_by(project, scheme, name) for scheme in schemes),
            )
            with Project.create(draft(path.name), schemes, name=path.name) as pack:
                matches = fill_pack(project, pack, name, match_ids, chains=chains)
                remaining = sum(queue.remaining for queue in queues)
                packs.append(Pack(name, path, matches, remaining, len(pack.gold_chains.texts())))
    return packs


def _labelled_by(project: Project, scheme: Scheme, name: str) -> Iterator[str]:
    """The matches that have a label of theirs. Those labelled in bulk are in no queue."""
    read = label_reader(scheme)
    for match_id, owner, value in project.history.values(scheme.task, "label"):
        if owner == name and read(value):
            yield match_id
