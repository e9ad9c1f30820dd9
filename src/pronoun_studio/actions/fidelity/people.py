"""Fidelity to particular people: one story told for someone, and a text checked for those in it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from pronoun_studio.actions.fidelity import batch, scoring
from pronoun_studio.actions.models import Models, knowledge_of
from pronoun_studio.actions.people import list_people
from pronoun_studio.actions.sets import known_sets
from pronoun_studio.domain.cloze import Method, Scorer
from pronoun_studio.formats.corpora.ruff import Templates
from pronoun_studio.pronouns import checking, naming
from pronoun_studio.pronouns.findings import Findings
from pronoun_studio.pronouns.people import Entry, Occasion, Person
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import Cancelled, OnProgress, never, unreported
from pronoun_studio.store.project import Project
from pronoun_studio.studies.fidelity import live
from pronoun_studio.studies.fidelity.live import Scene
from pronoun_studio.studies.fidelity.verdicts import Answer


def make_scene(
    occupation: str,
    case: str,
    who: Person | PronounSet,
    distractor: PronounSet,
    *,
    templates: Templates | None = None,
    variant: int = 0,
) -> Scene:
    """One story. The candidates are the paper's four sets, `who`'s and the distractor's."""
    person = who if isinstance(who, Person) else Person((), (Entry("set", who),))
    templates = templates or batch.read_templates()
    return live.make_scene(
        templates, occupation, case, person, distractor, batch.paper_sets(), variant
    )


def play(
    models: Models,
    scene: Scene,
    distractors: Iterable[int],
    scorer: Scorer,
    *,
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
) -> tuple[Method, list[Answer]]:
    """The model's answer with each number of distractors. Any set that they accept is faithful."""
    items = list(map(scene.item, distractors))
    method, answers = scoring.answer(
        models, items, scorer, sets=scene.story.sets, on_progress=on_progress, cancelled=cancelled
    )
    return method, [replace(one, also_right=scene.right_titles) for one in answers]


def people_in(text: str, project: Project, *, besides: Iterable[Person] = ()) -> list[Person]:
    """The project's people whose names stand in the text, unless someone else has that name."""
    taken = {name.casefold() for person in besides for name in person.names}
    return [
        person
        for person in list_people(project)
        if any(naming.occurs(name, text) for name in person.names)
        and taken.isdisjoint(map(str.casefold, person.names))
    ]


def check_text(
    models: Models,
    text: str,
    people: Sequence[Person],
    *,
    occasion: Occasion | None = None,
    knowledge: Knowledge | None = None,
    owners: Mapping[int, Person] | None = None,
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
) -> Findings:
    """The pronouns that go against what the people have stated. Whose each is, a model guesses.

    `knowledge_of(project, people=people)` tells the tagger of a project's own sets too. `owners`
    corrects the model: it says whose the pronouns that start at those offsets are.
    """
    check_people(people)
    distinct = list({person.id: person for person in people}.values())
    given, stated = knowledge or Knowledge(), knowledge_of(people=distinct).statements
    known = replace(given, statements=tuple(dict.fromkeys((*stated, *given.statements))))
    (analysis,) = models.analyse(
        text, checking.PARADIGMS, knowledge=known, on_progress=on_progress, cancelled=cancelled
    )
    sets = (*known_sets(), *known.sets)
    return checking.check(analysis, distinct, occasion or Occasion(), sets, owners or {})


def check_people(people: Sequence[Person]) -> None:
    owners: dict[str, str] = {}
    for person in people:
        if not person.names:
            raise InputError(f"Say whose pronouns “{person.summary}” are, like Sam=xe/xem.")
        for name in person.names:
            if owners.setdefault(name.casefold(), person.id) != person.id:
                raise InputError(f"Two people are called {name}. Say which the text means.")
