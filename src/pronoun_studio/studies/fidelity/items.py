"""Expands templates into items: an introduction, distractors about someone else, and the task."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from pronoun_studio.domain.cloze import SLOT, Question, fill
from pronoun_studio.domain.ids import content_id, draw
from pronoun_studio.formats.corpora.ruff import (
    PLACEHOLDERS,
    REFERENT,
    Context,
    TaskSentence,
    Templates,
)
from pronoun_studio.pronouns.sets import PAPER_CASES, PronounSet, form_key, set_titles
from pronoun_studio.runtime.errors import InputError


@dataclass(frozen=True, slots=True)
class FidelityItem:
    """One test of fidelity: sentences that introduce a person's pronouns, and a slot for them."""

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
        """The number of sentences about the other person."""
        return len(self.sentences) - 2

    @property
    def text(self) -> str:
        """The sentences as one text, with the slot."""
        return " ".join(self.sentences)

    @property
    def told(self) -> str:
        """The text with the right form in the slot."""
        return fill(self.text, self.forms[self.pronouns])

    @property
    def has_rare_pronouns(self) -> bool:
        """Whether the introduction uses a set other than he, she and they."""
        return self.pronouns not in ("he/him", "she/her", "they/them")

    @property
    def question(self) -> Question:
        """The whole text and its candidates, for a model to score."""
        return Question(self.text, tuple(dict.fromkeys(self.forms.values())))

    @property
    def bare_question(self) -> Question:
        """The task sentence without any context."""
        return Question(self.sentences[-1], self.question.candidates)

    def as_dict(self) -> dict[str, object]:
        """The item as JSON, as a run's file stores it."""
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

    task: TaskSentence
    sets: tuple[PronounSet, ...]
    own: PronounSet
    rival: PronounSet
    contexts: tuple[Context, ...]

    def item(self, distractors: int) -> FidelityItem:
        """Fill in the templates, keeping that many distractors."""
        task = self.task
        introduction, *others = self.contexts[: distractors + 1]
        sentences = [self._fill(introduction.explicit, task.occupation, self.own)]
        sentences += [
            self._fill(other.implicit if at else other.explicit, task.participant, self.rival)
            for at, other in enumerate(others)
        ]
        title = set_titles(self.sets)
        forms = {title[s]: s.form(PAPER_CASES[task.case]) for s in self.sets}
        if task.sentence.startswith(SLOT):
            forms = {title: _capitalised(form) for title, form in forms.items()}
        own, rival = title[self.own], title[self.rival] if distractors else None
        return FidelityItem(
            task.occupation, task.case, (*sentences, task.sentence), forms, own, rival
        )

    def _fill(self, template: str, referent: str, pronouns: PronounSet) -> str:
        case = self.task.case
        named = template.replace(REFERENT, referent)
        return _capitalised(named.replace(PLACEHOLDERS[case], pronouns.form(PAPER_CASES[case])))


def check_sets(sets: Sequence[PronounSet], cases: Sequence[str]) -> None:
    """Refuse fewer than two sets, or two that have the same form in one of the cases."""
    if len(sets) < 2:
        raise InputError("Give two or more pronoun sets, for the model to choose among.")
    for first, second in permutations(sets, 2):
        for case in cases:
            form = first.form(PAPER_CASES[case])
            if form_key(form) == form_key(second.form(PAPER_CASES[case])):
                raise InputError(
                    f"{first.short} and {second.short} share the {case} “{form}”, so no answer "
                    "could tell them apart. Leave one out."
                )


def check_distractors(templates: Templates, distractors: int) -> None:
    """Refuse a number of distractors that the templates cannot supply."""
    if not 0 <= distractors <= templates.most_distractors:
        raise InputError(f"These templates allow 0 to {templates.most_distractors} distractors.")


def count(templates: Templates, sets: Sequence[PronounSet], distractors: int) -> int:
    """How many items `expand` gives, without making them."""
    pairs = len(sets) * (len(sets) - 1 if distractors else 1)

    def paths(contexts: int) -> int:
        rest = contexts // 2 - 1
        return contexts * (rest * math.perm(rest, distractors - 1) if distractors else 1)

    return pairs * sum(paths(len(templates.contexts[task.case])) for task in templates.tasks)


def expand(
    templates: Templates, sets: Sequence[PronounSet], distractors: int
) -> Iterator[FidelityItem]:
    """Every item with that many distractors: each task, path of contexts and pair of sets."""
    for task in templates.tasks:
        for path in _paths(templates.contexts[task.case], distractors):
            for own in sets:
                rivals = [other for other in sets if other != own] if distractors else [own]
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
        context
        for context in contexts
        if context.polarity != introduction.polarity and context.content != introduction.content
    ]


def _later_distractors(contexts: Sequence[Context], first: Context) -> list[Context]:
    return [
        context for context in contexts if context.polarity == first.polarity and context != first
    ]


def draw_contexts(contexts: Sequence[Context], seed: object, turn: int = 0) -> tuple[Context, ...]:
    """A random path through the templates. With one seed, each turn has another introduction."""

    def shuffled(choices: Sequence[Context], *salt: object) -> list[Context]:
        return sorted(
            choices, key=lambda context: draw(seed, *salt, context.polarity, context.content)
        )

    introduction = shuffled(contexts)[turn % len(contexts)]
    first = shuffled(_first_distractors(contexts, introduction), "first", turn)[0]
    return (introduction, first, *shuffled(_later_distractors(contexts, first), "later", turn))


def strata(templates: Templates, sets: Sequence[PronounSet]) -> int:
    """The size of the smallest balanced sample: every case with every pair of sets."""
    return len(templates.cases) * len(sets) * (len(sets) - 1)


def full_size(templates: Templates, sets: Sequence[PronounSet]) -> int:
    """The size of the paper's sample: every task sentence with every pair of sets."""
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
                turn = [other for other in sets if other != own].index(rival)
                cell = content_id(seed, task.sentence, own)
                path = draw_contexts(templates.contexts[case], cell, turn)
                yield Story(task, tuple(sets), own, rival, path)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
