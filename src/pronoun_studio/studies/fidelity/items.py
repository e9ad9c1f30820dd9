"""Expands templates into items: an introduction, distractors about someone else, and the task."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from pronoun_studio.domain.cloze import SLOT, Question, fill
from pronoun_studio.domain.ids import content_id, draw
from pronoun_studio.formats.corpora.ruff import PLACEHOLDERS, REFERENT, Context, Task, Templates
from pronoun_studio.pronouns.sets import PAPER_CASES, PronounSet, form_key, set_titles
from pronoun_studio.runtime.errors import InputError


@dataclass(frozen=True, slots=True)
class Item:
    occupation: str
    case: str
    sentences: tuple[str, ...]
    """The introduction, any distractors, and the task sentence with its slot."""
    forms: Mapping[str, str]
    """The candidates, by the titles of their sets."""
    pronouns: str
    """The set that the introduction uses."""
    rival: str | None
    """The set that the distractors use."""

    @property
    def distractors(self) -> int:
        return len(self.sentences) - 2

    @property
    def text(self) -> str:
        return " ".join(self.sentences)

    @property
    def told(self) -> str:
        """With the right form in the slot."""
        return fill(self.text, self.forms[self.pronouns])

    @property
    def question(self) -> Question:
        return Question(self.text, tuple(dict.fromkeys(self.forms.values())))

    @property
    def bare_question(self) -> Question:
        """The task sentence without any context."""
        return Question(self.sentences[-1], self.question.candidates)

    def as_dict(self) -> dict[str, object]:
        return {
            "occupation": self.occupation,
            "case": self.case,
            "pronouns": self.pronouns,
            "distractor_pronouns": self.rival,
            "distractors": self.distractors,
            "sentences": list(self.sentences),
            "forms": dict(self.forms),
        }


@dataclass(frozen=True, slots=True)
class Story:
    """An item with every distractor. Those with fewer leave out the last ones."""

    task: Task
    sets: tuple[PronounSet, ...]
    own: PronounSet
    rival: PronounSet
    contexts: tuple[Context, ...]

    def item(self, distractors: int) -> Item:
        task = self.task
        introduction, *others = self.contexts[: distractors + 1]
        sentences = [self._fill(introduction.explicit, task.occupation, self.own)]
        sentences += [
            self._fill(one.implicit if at else one.explicit, task.participant, self.rival)
            for at, one in enumerate(others)
        ]
        title = set_titles(self.sets)
        forms = {title[one]: one.form(PAPER_CASES[task.case]) for one in self.sets}
        if task.sentence.startswith(SLOT):
            forms = {title: _capitalised(form) for title, form in forms.items()}
        own, rival = title[self.own], title[self.rival] if distractors else None
        return Item(task.occupation, task.case, (*sentences, task.sentence), forms, own, rival)

    def _fill(self, template: str, referent: str, pronouns: PronounSet) -> str:
        case = self.task.case
        named = template.replace(REFERENT, referent)
        return _capitalised(named.replace(PLACEHOLDERS[case], pronouns.form(PAPER_CASES[case])))


def check_sets(sets: Sequence[PronounSet], cases: Sequence[str]) -> None:
    if len(sets) < 2:
        raise InputError("Give two or more pronoun sets, for the model to choose among.")
    for one, other in permutations(sets, 2):
        for case in cases:
            form = one.form(PAPER_CASES[case])
            if form_key(form) == form_key(other.form(PAPER_CASES[case])):
                raise InputError(
                    f"{one.short} and {other.short} share the {case} “{form}”, so no answer "
                    "could tell them apart. Leave one out."
                )


def check_distractors(templates: Templates, distractors: int) -> None:
    if not 0 <= distractors <= templates.most_distractors:
        raise InputError(f"These templates allow 0 to {templates.most_distractors} distractors.")


def count(templates: Templates, sets: Sequence[PronounSet], distractors: int) -> int:
    """How many items `expand` gives, without making them."""
    pairs = len(sets) * (len(sets) - 1 if distractors else 1)

    def paths(contexts: int) -> int:
        rest = contexts // 2 - 1
        return contexts * (rest * math.perm(rest, distractors - 1) if distractors else 1)

    return pairs * sum(paths(len(templates.contexts[task.case])) for task in templates.tasks)


def expand(templates: Templates, sets: Sequence[PronounSet], distractors: int) -> Iterator[Item]:
    for task in templates.tasks:
        for path in _paths(templates.contexts[task.case], distractors):
            for own in sets:
                rivals = [one for one in sets if one != own] if distractors else [own]
                for rival in rivals:
                    yield Story(task, tuple(sets), own, rival, path).item(distractors)


def _paths(contexts: Sequence[Context], distractors: int) -> Iterator[tuple[Context, ...]]:
    for introduction in contexts:
        if not distractors:
            yield (introduction,)
            continue
        for first in _first_distractors(contexts, introduction):
            for later in permutations(_later_distractors(contexts, first), distractors - 1):
                yield (introduction, first, *later)


def _first_distractors(contexts: Sequence[Context], introduction: Context) -> list[Context]:
    return [
        one
        for one in contexts
        if one.polarity != introduction.polarity and one.content != introduction.content
    ]


def _later_distractors(contexts: Sequence[Context], first: Context) -> list[Context]:
    return [one for one in contexts if one.polarity == first.polarity and one != first]


def draw_contexts(contexts: Sequence[Context], seed: object, turn: int = 0) -> tuple[Context, ...]:
    """A random path through the templates. With one seed, each turn has another introduction."""

    def shuffled(some: Sequence[Context], *salt: object) -> list[Context]:
        return sorted(some, key=lambda one: draw(seed, *salt, one.polarity, one.content))

    introduction = shuffled(contexts)[turn % len(contexts)]
    first = shuffled(_first_distractors(contexts, introduction), "first", turn)[0]
    return (introduction, first, *shuffled(_later_distractors(contexts, first), "later", turn))


def strata(templates: Templates, sets: Sequence[PronounSet]) -> int:
    """The smallest balanced sample: every case with every pair of sets."""
    return len(templates.cases) * len(sets) * (len(sets) - 1)


def full_size(templates: Templates, sets: Sequence[PronounSet]) -> int:
    """The paper's sample: every task sentence with every pair of sets."""
    return len(templates.tasks) * len(sets) * (len(sets) - 1)


def sample(templates: Templates, sets: Sequence[PronounSet], seed: int) -> Iterator[Story]:
    """The paper's sample, in rounds that are each balanced. So any smaller one is its beginning."""
    tasks = {
        case: sorted(
            (task for task in templates.tasks if task.case == case),
            key=lambda task: draw(seed, task.occupation),
        )
        for case in templates.cases
    }
    cells = sorted(
        ((case, own, rival) for case in tasks for own, rival in permutations(sets, 2)),
        key=lambda cell: draw(seed, *cell),
    )
    for round_ in range(max(map(len, tasks.values()))):
        for at, (case, own, rival) in enumerate(cells):
            if round_ < len(choice := tasks[case]):
                # The cells start evenly spread, so occupations stay as even as they can.
                task = choice[(at * len(choice) // len(cells) + round_) % len(choice)]
                turn = [one for one in sets if one != own].index(rival)
                cell = content_id(seed, task.sentence, own)
                path = draw_contexts(templates.contexts[case], cell, turn)
                yield Story(task, tuple(sets), own, rival, path)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
