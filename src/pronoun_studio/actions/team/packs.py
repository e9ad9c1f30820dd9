"""Packs: a small project for one annotator, with their items and nobody else's labels."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path

from pronoun_studio.actions.briefing import overruled_in
from pronoun_studio.actions.checks import known_answers
from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import (
    PathLike,
    add_annotator,
    check_project,
    known_name,
    require_whole,
)
from pronoun_studio.actions.queues import get_queue
from pronoun_studio.domain.labels import PRACTICE
from pronoun_studio.domain.names import name_key
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import adding_together, check_place
from pronoun_studio.runtime.progress import Cancelled, never, stop_if
from pronoun_studio.store.packs import fill_pack, hand_out
from pronoun_studio.store.project import SUFFIX, Project, is_taken
from pronoun_studio.store.setup import PACKED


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


def due_a_pack(project: Project) -> list[str]:
    """Those who have a share of the queue or were sent matches, and are not simulated."""
    asks = (project.history.values(task, "asked") for task in project.setup.tasks())
    asked = {name for _, name, _ in chain(*asks)}
    team = project.setup.annotators()
    return [a.name for a in team if (a.active or a.name in asked) and not a.simulated]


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

    By default they are for those who are `due_a_pack`. New names join the team.
    With `chains`, the packs hold the texts for chains. `cancelled` is asked before each pack.
    """
    if annotators is None:
        annotators = due_a_pack(project)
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
        verdicts = [_verdicts_for(project, scheme.task) for scheme in schemes]
        for name, path in paths.items():
            stop_if(cancelled, "Cancelled. No pack was written.")
            queues = [get_queue(project, scheme.task, name) for scheme in schemes]
            match_ids = chain(
                *(queue.match_ids for queue in queues),
                *(_labelled_by(project, scheme, name) for scheme in schemes),
            )
            with Project.create(draft(path.name), schemes, name=path.name) as pack:
                told = chain(*(of_task(name) for of_task in verdicts))
                matches = fill_pack(project, pack, name, match_ids, told, chains=chains)
                for queue in queues:
                    hand_out(pack, ((i, i in queue.advised) for i in queue.match_ids))
                remaining = sum(queue.remaining for queue in queues)
                packs.append(Pack(name, path, matches, remaining, len(pack.gold_chains.texts())))
        if not project.read_only:
            project.setup.note(PACKED, True)
            for task in filter(project.corpus.has_matches, project.setup.tasks()):
                project.setup.note_plan(task)
    return packs


def _verdicts_for(project: Project, task: str) -> Callable[[str], list[str]]:
    """Gives the matches whose verdict someone's pack holds: where overruled, and practice items."""
    state, known = standing(project, task), known_answers(project, task)
    practice = [match_id for match_id, answer in known.items() if answer.purpose == PRACTICE]
    return lambda name: [*overruled_in(project, task, state, name), *practice]


def _labelled_by(project: Project, scheme: Scheme, name: str) -> Iterator[str]:
    """The matches that have a label of theirs. Those labelled in bulk are in no queue."""
    read = label_reader(scheme)
    for match_id, owner, value in project.history.values(scheme.task, "label"):
        if owner == name and read(value):
            yield match_id
