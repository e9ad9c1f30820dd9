"""Making a task, and editing its labels and guidelines."""

import json
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import PathLike
from pronoun_studio.domain.scheme import Choice, Scheme
from pronoun_studio.runtime.errors import InputError, LabelsInUseError
from pronoun_studio.store.project import Project
from pronoun_studio.tasks import TASKS

Moves = Mapping[tuple[str, str], str | None]
"""For a removed (aspect, name), the name that its items take. None takes the choice off them."""
_QUESTION = "Which label fits the highlighted text?"


def get_scheme(project: Project, task: str) -> Scheme:
    """The labels, keys and guidelines that a project has for a `task`."""
    return project.setup.scheme(task)


def add_task(
    project: Project,
    task: str | Scheme,
    labels: Sequence[str] = (),
    *,
    attributes: Mapping[str, Sequence[str]] | None = None,
    title: str = "",
    question: str = "",
    guidelines: str = "",
) -> Scheme:
    """Give a project a new task, and return its scheme as it was stored.

    `task` is its name, and `attributes` gives the values of each further attribute, as in
    {"stance": ["for", "against"]}. Keys are assigned. `task` may instead be a whole `Scheme`.
    A name alone adds the installed task of that name, unless the project has the task already.
    """
    with project.transaction():
        if isinstance(task, Scheme):
            return _add_own(project, task)
        if labels or attributes or title or question or guidelines:
            groups = [("label", labels), *(attributes or {}).items()]
            if "label" in (attributes or ()) or any(isinstance(names, str) for _, names in groups):
                raise InputError("Give the labels as a list, and a list for each other attribute.")
            choices = {a: tuple(Choice("", n.strip(), "") for n in names) for a, names in groups}
            return _add_own(project, Scheme(task, title, question, guidelines, choices))
        if task not in project.setup.tasks():
            if not (installed := TASKS.get(task)):
                raise InputError(f"The project has no task “{task}”. Give its labels to make it.")
            project.setup.add_task(_completed(installed.scheme, installed.scheme))
        return project.setup.scheme(task)


def _add_own(project: Project, scheme: Scheme) -> Scheme:
    """An installed task that the project has neither mined nor edited gives up its name."""
    name, scheme = scheme.task, replace(scheme, retired={})
    for other in project.setup.tasks():
        if other.casefold() == name.casefold():
            is_unused = project.setup.has_default(name) and not project.corpus.has_matches(name)
            if not is_unused:
                raise InputError(
                    f"The project has a task “{other}”. Choose another name, or edit its scheme."
                )
            return save_scheme(project, scheme)
    project.setup.save_scheme(scheme := _completed(scheme, scheme))
    return scheme


def save_scheme(project: Project, scheme: Scheme, moves: Moves | None = None) -> Scheme:
    """Replace the project's scheme of `scheme.task`, and return it as it was stored.

    A choice that keeps its id keeps its history under any name, and a new one needs no key or id.
    Removing one that is in use raises `LabelsInUseError`, unless `moves` maps its (aspect, name)
    to the name that its items take.
    """
    with project.transaction():
        old = project.setup.scheme(scheme.task)
        for aspect, group in scheme.choices.items():
            known = {choice.id for choice in old.choices.get(aspect, ())}
            for choice in (c for c in group if c.id in known and not c.key):
                raise InputError(f"Give “{choice.name}” one letter or digit as its key.")
        scheme = _completed(scheme, old)
        retired = dict(old.retired)
        homeless: dict[tuple[str, str], int] = {}
        moves, usage = moves or {}, _usage(project, old)
        for aspect in old.aspects:
            kept = {choice.id for choice in scheme.choices.get(aspect, ())}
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


def _completed(scheme: Scheme, old: Scheme) -> Scheme:
    """A checked scheme, in which every choice has a key and an id, and no heading is blank."""
    choices = {aspect.strip().lower(): group for aspect, group in scheme.choices.items()}
    if len(choices) < len(scheme.choices):
        raise InputError("Two attributes have the same name. Rename one.")
    title, question = scheme.title.strip() or scheme.task, scheme.question.strip() or _QUESTION
    scheme = replace(scheme, title=title, question=question, choices=choices).with_keys()
    scheme.check()
    for aspect in scheme.choices:
        scheme = _with_ids(scheme, old, aspect)
    return scheme


def _with_ids(scheme: Scheme, old: Scheme, aspect: str) -> Scheme:
    """Give ids to new choices. One without an id that has an old choice's name is that choice."""
    given = [choice.id for choice in scheme.choices[aspect] if choice.id]
    if len(given) != len(set(given)):
        raise InputError(f"Two {aspect}s share an id. Leave the id out of a new one.")
    earlier = old.choices.get(aspect, ())
    by_name = {c.name: c.id for c in earlier if c.id and c.id not in given}
    taken = {*given, *(choice.id for choice in earlier)}
    choices = []
    for choice in scheme.choices[aspect]:
        # A retired id is never reused: the history would read as the new choice.
        if not choice.id or f"{aspect}:{choice.id}" in old.retired:
            free = choice.name not in taken and f"{aspect}:{choice.name}" not in old.retired
            fresh = choice.name if free else f"{choice.name}-{secrets.token_hex(3)}"
            choice = replace(choice, id=by_name.get(choice.name, fresh))
        choices.append(choice)
    return scheme.with_choices(aspect, choices)


def _usage(project: Project, scheme: Scheme) -> Counter[tuple[str, str]]:
    """How many labels carry each choice: now, as verdicts, or as the label that kappa uses."""
    read = label_reader(scheme)
    usage: Counter[tuple[str, str]] = Counter()
    for value, count in project.history.label_counts(scheme.task).items():
        if label := read(value):
            usage.update(dict.fromkeys(label.aspects.items(), count))
    return usage
