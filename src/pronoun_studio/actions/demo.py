"""The demo project: invented posts through the real pipeline, labelled by simulated annotators."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pronoun_studio.actions.annotating.demo import add_demo_chains
from pronoun_studio.actions.corpus import list_matches
from pronoun_studio.actions.labelling import flag_hostile, label, set_note
from pronoun_studio.actions.mining import mine
from pronoun_studio.actions.people import import_people
from pronoun_studio.actions.projects import PathLike, add_annotator, create_project
from pronoun_studio.actions.queues import get_queue
from pronoun_studio.domain.ids import draw
from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.english.pronoun_forms import is_reflexive
from pronoun_studio.pronouns.sets import shipped_sets
from pronoun_studio.runtime.resources import read_resource, resource
from pronoun_studio.store.project import Project
from pronoun_studio.tasks import it, neopronoun
from pronoun_studio.tasks.query import Query

DEMO_USER = "You"
_SLIP_RATES = {"Sim A": 0.04, "Sim B": 0.09}
"""The simulated annotators, and how often each departs from the reading that a post was given."""
_SHARE_DONE = 0.9


def create_demo(path: PathLike) -> Project:
    """Make the demo project at `path`, which must be free, and return it open."""
    project = create_project(path)
    try:
        mine(project, resource("demo", "posts.jsonl"), Query(("reflexives", "known", "it")))
        with project.transaction():
            project.setup.save_settings(replace(project.setup.settings(), overlap=0.6))
            add_annotator(project, DEMO_USER)
            for name in _SLIP_RATES:
                add_annotator(project, name, simulated=True)
            readings = dict(_readings(project))
            for name in _SLIP_RATES:
                for task in project.setup.tasks():
                    _simulate(project, name, project.setup.scheme(task), readings)
            add_demo_chains(project, list(_SLIP_RATES))
            import_people(project, resource("demo", "people.json"))
            project.roster.forget_steps()  # the first undo should not empty the page
    except BaseException:
        project.close()
        project.path.unlink()
        raise
    return project


def _readings(project: Project) -> Iterator[tuple[str, tuple[Label, bool]]]:
    """For each match, the label that its post was written to have, and whether it is hostile."""
    lines = read_resource("demo", "posts.jsonl").splitlines()
    records: dict[str, Any] = {record["id"]: record for record in map(json.loads, lines)}
    its_seen: defaultdict[str, int] = defaultdict(int)
    cases = neopronoun.TASK.scheme.names("case")
    for match in list_matches(project):
        record = records[match.post.source_id]
        if match.task == it.TASK.name:
            reading = Label(record["it"][its_seen[match.post.id]])
            its_seen[match.post.id] += 1
        else:
            name, _, kind = record["reading"].partition(" ")
            reading = Label.of(name, {"kind": kind, "case": kind and _case(match, cases)})
        yield match.id, (reading, record.get("hostile", False))


def _case(match: Match, names: list[str]) -> str | None:
    """The case, where the form alone settles it."""
    if "/" not in match.type and is_reflexive(match.type):
        return names[-1]
    cases = {
        n for s in shipped_sets() for n, f in zip(names, s.forms, strict=True) if f == match.type
    }
    return cases.pop() if len(cases) == 1 else None


def _simulate(
    project: Project, name: str, scheme: Scheme, readings: dict[str, tuple[Label, bool]]
) -> None:
    queue = get_queue(project, scheme.task, name).match_ids
    for match_id in queue[: round(len(queue) * _SHARE_DONE)]:
        given, hostile = readings[match_id]
        if draw(name, "label", match_id) < _SLIP_RATES[name]:
            given = Label(_other(scheme.names("label"), given.label, name, match_id))
            note = f"Simulated note: torn between {given.label} and {readings[match_id][0].label}."
            set_note(project, match_id, note, annotator=name)
        elif given.kind and draw(name, "kind", match_id) < _SLIP_RATES[name] / 2:
            kind = _other(scheme.names("kind"), given.kind, name, match_id)
            given = Label(given.label, {**given.attributes, "kind": kind})
        label(project, match_id, given.label, annotator=name, attributes=given.attributes)
        if hostile:
            flag_hostile(project, match_id, annotator=name)


def _other(names: list[str], avoided: str, *seed: str) -> str:
    others = [name for name in names if name != avoided]
    return others[int(draw(*seed) * len(others))]
