"""Editing a task's labels and guidelines."""

import json
import secrets
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import PathLike
from pronoun_studio.domain.labels import ASPECTS, Aspect
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.runtime.errors import InputError, LabelsInUseError
from pronoun_studio.store.project import Project
from pronoun_studio.tasks import TASKS

Moves = Mapping[tuple[str, str], str | None]
"""For a removed (aspect, name), the name that its items take. None takes the choice off them."""


def get_scheme(project: Project, task: str) -> Scheme:
    """The labels, keys and guidelines that a project has for a `task`."""
    return project.setup.scheme(task)


def add_task(project: Project, task: str) -> None:
    """Give a project an installed task, with its default scheme, unless it has the task already."""
    with project.transaction():
        if task not in project.setup.tasks():
            scheme = TASKS[task].scheme
            scheme.check()
            for aspect in ASPECTS:
                scheme = _with_ids(scheme, scheme, aspect)
            project.setup.add_task(scheme)


def save_scheme(project: Project, scheme: Scheme, moves: Moves | None = None) -> Scheme:
    """Replace the project's scheme of `scheme.task`, and return it as it was stored.

    A choice that keeps its id keeps its history under any name. Removing one that is in use raises
    `LabelsInUseError`, unless `moves` maps its (aspect, name) to the name that its items take.
    """
    scheme.check()
    with project.transaction():
        old = project.setup.scheme(scheme.task)
        for aspect in ASPECTS:
            scheme = _with_ids(scheme, old, aspect)
        retired = dict(old.retired)
        homeless: dict[tuple[str, str], int] = {}
        moves, usage = moves or {}, _usage(project, old)
        for aspect in ASPECTS:
            kept = {choice.id for choice in scheme.choices[aspect]}
            for choice in (c for c in old.choices[aspect] if c.id not in kept):
                key = (aspect, choice.name)
                if usage[key] and key not in moves:
                    homeless[key] = usage[key]
                heir = moves.get(key)
                retired[f"{aspect}:{choice.id}"] = scheme.find(aspect, heir).id if heir else None
        if homeless:
            raise LabelsInUseError(homeless)
        scheme = replace(scheme, retired=retired)
        project.setup.save_scheme(scheme)
    return scheme


def read_scheme(path: PathLike) -> Scheme:
    """Read a scheme from the file at `path`, which holds `scheme_json`'s output."""
    from pronoun_studio.formats.small_files import read_json  # a launch should not wait for it

    return Scheme.from_dict(read_json(Path(path)))


def scheme_json(scheme: Scheme) -> str:
    """A scheme as JSON for someone to edit, as `scheme --json` prints it."""
    data = scheme.as_dict()
    del data["retired"]
    return json.dumps(data, indent=2, ensure_ascii=False)


def _with_ids(scheme: Scheme, old: Scheme, aspect: Aspect) -> Scheme:
    """Give ids to new choices. One without an id that has an old choice's name is that choice."""
    given = [choice.id for choice in scheme.choices[aspect] if choice.id]
    if len(given) != len(set(given)):
        raise InputError(f"Two {aspect}s share an id. Leave the id out of a new one.")
    by_name = {c.name: c.id for c in old.choices[aspect] if c.id and c.id not in given}
    taken = {*given, *(choice.id for choice in old.choices[aspect])}
    choices = []
    for choice in scheme.choices[aspect]:
        # A retired id is never reused: the history would read as the new choice.
        if not choice.id or f"{aspect}:{choice.id}" in old.retired:
            free = choice.name not in taken and f"{aspect}:{choice.name}" not in old.retired
            fresh = choice.name if free else f"{choice.name}-{secrets.token_hex(3)}"
            choice = replace(choice, id=by_name.get(choice.name, fresh))
        choices.append(choice)
    return scheme.with_choices(aspect, choices)


def _usage(project: Project, scheme: Scheme) -> Counter[tuple[str, str | None]]:
    """How many labels carry each choice: now, as verdicts, or as the label that kappa uses."""
    read = label_reader(scheme)
    usage: Counter[tuple[str, str | None]] = Counter()
    for value, count in project.history.label_counts(scheme.task).items():
        if label := read(value):
            usage.update({(aspect, label.get(aspect)): count for aspect in ASPECTS})
    return usage
