"""Packs: a small project for one annotator, with their items and none of anyone else's work."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import PathLike, add_annotator, find_annotator, known_name
from pronoun_studio.actions.queues import get_queue
from pronoun_studio.domain.names import name_key
from pronoun_studio.domain.records import TASKS
from pronoun_studio.runtime.atomic import adding_together, check_place
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Cancelled, never, stop_if
from pronoun_studio.store.packs import fill_pack
from pronoun_studio.store.project import SUFFIX, Project, is_taken
from pronoun_studio.tasks import default_schemes


@dataclass(frozen=True, slots=True)
class Pack:
    annotator: str
    path: Path
    matches: int
    remaining: int
    """How many of them are still to label."""
    documents: int
    """Texts for chains."""

    def as_dict(self) -> dict[str, object]:
        keys = ("annotator", "matches", "remaining", "documents")
        return {key: getattr(self, key) for key in keys} | {"path": str(self.path)}


def pack_owner(project: Project) -> str | None:
    """The annotator whose pack this is. None for a whole project."""
    return project.setup.pack_owner()


def require_whole(project: Project) -> None:
    if owner := pack_owner(project):
        raise InputError(f"This is {owner}’s pack. Packs and rounds are made in the whole project.")


def write_pack(project: Project, annotator: str, path: PathLike, *, chains: bool = True) -> Pack:
    """A new name joins the team. An existing file is never replaced, since it may hold work."""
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
    """Write all or none. By default they are for everyone who has a share and is not simulated."""
    if annotators is None:
        annotators = (a.name for a in project.setup.annotators() if a.active and not a.simulated)
    elif isinstance(annotators, str):
        annotators = [annotators]
    names = {name_key(name): name for name in (known_name(project, one) for one in annotators)}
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
    newcomers = [name for name in paths if not find_annotator(project, name)]
    packs: list[Pack] = []
    # Newcomers are saved before their packs appear, so that no pack is for a stranger.
    with (
        adding_together(folder) as draft,
        project.transaction() if newcomers else project.snapshot(),
    ):
        for name in newcomers:  # all before the first pack, since each changes the shares
            add_annotator(project, name)
        for name, path in paths.items():
            stop_if(cancelled, "Cancelled. No pack was written.")
            with (
                Project.create(draft(path.name), default_schemes(), name=path.name) as pack,
                pack.transaction(),
            ):
                packs.append(_write_one(project, pack, name, path, chains))
    return packs


def _write_one(project: Project, pack: Project, name: str, path: Path, chains: bool) -> Pack:
    match_ids, remaining = set[str](), 0
    for task in TASKS:
        queue, read = get_queue(project, task, name), label_reader(project.setup.scheme(task))
        remaining += queue.remaining
        match_ids.update(queue.match_ids)
        match_ids.update(
            match_id
            for match_id, owner, value in project.history.values(task, "label")
            if owner == name and read(value)
        )
    fill_pack(project, pack, name, match_ids)
    documents = project.gold_chains.copy_for(name, pack.gold_chains) if chains else 0
    return Pack(name, path, len(match_ids), remaining, documents)
