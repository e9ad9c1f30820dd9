"""One story, told for a chosen person, whose sentences can be rewritten."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pronoun_studio.formats.corpora.ruff import Templates, read_templates
from pronoun_studio.pronouns.people import Entry, Occasion, Person, Usage, accepted_set, usage
from pronoun_studio.pronouns.rewriting import Rewriter, name_as_set
from pronoun_studio.pronouns.sets import PronounSet, set_titles
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.studies.fidelity.items import FidelityItem, Story, draw_contexts, paper_sets


@dataclass(frozen=True, slots=True)
class Scene:
    """A story told for one person, with any sentences that the user has rewritten."""

    story: Story
    accepted: tuple[PronounSet, ...]
    """Every candidate set that the person accepts."""
    edits: Mapping[int, str] = field(default_factory=dict)
    """By place in `sentences`."""

    @property
    def most_distractors(self) -> int:
        """The number of distractors that the story has."""
        return len(self.story.contexts) - 1

    @property
    def sentences(self) -> tuple[str, ...]:
        """The introduction, every distractor, and the task sentence."""
        written = self.story.item(self.most_distractors).sentences
        return tuple(self.edits.get(at, sentence) for at, sentence in enumerate(written))

    @property
    def right_titles(self) -> tuple[str, ...]:
        """The titles of the sets that count as faithful."""
        return tuple(map(set_titles(self.story.sets).__getitem__, self.accepted))

    def item(self, distractors: int) -> FidelityItem:
        """The story as rewritten, with that many distractors."""
        if not 0 <= distractors <= self.most_distractors:
            raise InputError(f"Choose from 0 to {self.most_distractors} distractors.")
        *context, task = self.sentences
        return replace(self.story.item(distractors), sentences=(*context[: distractors + 1], task))

    def with_edits_of(self, other: "Scene") -> "Scene":
        """The other's rewritten sentences, retold in this scene's pronouns."""
        edits = {}
        for at, text in other.edits.items():
            is_distractor = 0 < at <= other.most_distractors
            old, new = (s.story.rival if is_distractor else s.story.own for s in (other, self))
            rewriter = Rewriter(text)
            mentions = rewriter.mentions_of(old) if old != new else []
            edits[at] = rewriter.rewrite(mentions, Usage("sets", sets=(new,))).text
        return replace(self, edits=edits)


def make_scene(
    occupation: str,
    case: str,
    who: Person | PronounSet,
    distractor: PronounSet,
    *,
    templates: Templates | None = None,
    variant: int = 0,
) -> Scene:
    """Tell one story about `who`. Each `variant` draws other sentences from the templates."""
    templates = templates or read_templates()
    tasks = [t for t in templates.tasks if t.occupation.casefold() == occupation.casefold()]
    if not tasks:
        known = ", ".join(dict.fromkeys(task.occupation for task in templates.tasks))
        raise InputError(f"The templates have no “{occupation}”. Choose from: {known}.")
    if not (fitting := [task for task in tasks if task.case == case]):
        known = ", ".join(dict.fromkeys(task.case for task in tasks))
        raise InputError(f"The {occupation} has no {case} sentence. Choose from: {known}.")
    person = who if isinstance(who, Person) else Person((), (Entry("set", who),))
    accepted = _accepted(person, [*(s for s in paper_sets() if s != distractor), distractor])
    sets = tuple(dict.fromkeys([*paper_sets(), *accepted, distractor]))
    contexts = draw_contexts(templates.contexts[case], occupation.casefold(), variant)
    task = fitting[variant % len(fitting)]
    return Scene(Story(task, sets, accepted[0], distractor, contexts), accepted)


def _accepted(person: Person, candidates: Sequence[PronounSet]) -> tuple[PronounSet, ...]:
    """The set to introduce them with comes first."""
    wish = usage(person)
    if wish.way == "unknown":
        whose = f"{person.name}’s" if person.name else "These"
        raise InputError(f"{whose} pronouns are {wish}, so nothing can count as faithful.")
    first = (name_as_set(person.name),) if wish.way == "name" else wish.sets
    others = (accepted_set(person, offered, Occasion()) for offered in (*person.sets, *candidates))
    if accepted := tuple(dict.fromkeys([*first, *filter(None, others)])):
        return accepted
    raise InputError("None of the candidate sets is accepted. State one that is.")
