"""Settling annotators' chains, difference by difference, into gold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from pronoun_studio.actions.annotating.editing import quote
from pronoun_studio.actions.annotating.texts import chain_text, pronoun_words, reveal_chains
from pronoun_studio.actions.chain_comparison import GOLD_TITLE, Pane, PanedText, paired
from pronoun_studio.actions.people import list_people
from pronoun_studio.actions.projects import known_name
from pronoun_studio.coref.annotation import (
    ADJUDICATED,
    GOLD,
    Annotation,
    ChainStep,
    ChainText,
    Contender,
    origin_title,
)
from pronoun_studio.coref.disputes import Dispute, Pair, disputes, settled
from pronoun_studio.coref.markup import Markup
from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.metrics.differences import Comparison
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project

Choice = Literal["left", "right", "neither"]
_WINNERS = {"left": 0, "right": 1, "neither": None}
_IMPORTED = "Imported gold"


@dataclass(frozen=True, slots=True)
class Question:
    """A difference between the two sides, in words."""

    dispute: Dispute
    subject: str
    answers: tuple[str, str]


@dataclass(frozen=True)
class Adjudication:
    """Everyone's finished chains for a document, and what is left to settle."""

    text: ChainText
    document: Document
    pronouns: frozenset[Phrase]
    annotations: Mapping[str, Annotation]
    """By annotator."""
    gold: Markup | None
    contenders: tuple[Contender, ...]
    """The first two are the left and the right. Any others then meet the outcome, one by one."""
    questions: tuple[Question, ...]

    def side_by_side(self, annotator: str = "") -> PanedText:
        """Two panes: the first two contenders, or once there is gold, an annotator beside it.

        An annotator who has not finished gets an empty pane.
        """
        starts = {n: origin_title(a.origin).capitalize() for n, a in self.annotations.items()}
        differences = [question.dispute for question in self.questions]
        sides = self.contenders[:2]
        panes = [Pane.of_markup(c.marking, c.name, starts.get(c.name, "")) for c in sides]
        if self.gold:
            own, gold, note = Markup(), self.gold.as_partition(), "No annotator has finished this."
            if work := self.annotations.get(annotator):
                own = work.marking.as_partition()
                differences = disputes((own, gold), self.pronouns)
                count = counted(len(differences), "difference")
                note = f"{starts[annotator]} · {count} from the gold"
            chains = counted(len(gold.entities), "chain")
            panes = [Pane.of_markup(own, annotator, note), Pane.of_markup(gold, GOLD_TITLE, chains)]
        twins = [dispute.twins for dispute in differences]
        comparison = Comparison(self.document, panes[0].side, panes[1].side, self.pronouns)
        return PanedText(self.document, paired(panes, comparison, twins), frozenset(), twins)

    def as_dict(self) -> dict[str, object]:
        """What `chains differences --json` prints."""
        return {
            "doc_key": self.text.key,
            "status": self.text.status,
            "sides": [contender.name for contender in self.contenders[:2]],
            "waiting": [contender.name for contender in self.contenders[2:]],
            "differences": [
                {
                    "number": number,
                    "kind": question.dispute.kind,
                    "mention": list(question.dispute.phrase),
                    "subject": question.subject,
                    "left": question.answers[0],
                    "right": question.answers[1],
                }
                for number, question in enumerate(self.questions, 1)
            ],
        }


def review_chains(project: Project, key: str, *, viewer: str) -> Adjudication:
    """Get everyone's chains of the document with the title or id `key`, and what is left to settle.

    The `viewer` has then seen them, so their later edits of the document stay out of agreement.
    """
    store = project.gold_chains
    with project.snapshot():
        text = chain_text(project, key)
        document = store.document(text)
        read = partial(store.history.annotation, text.id)
        annotations = {name: read(name) or Annotation() for name in text.finished_by}
        shared = read(GOLD)
        pronouns = pronoun_words(project, document)
        people = {person.id: person.name for person in list_people(project)}
    reveal_chains(project, key, viewer=viewer)
    gold, contenders = None, shared.contenders if shared else _contenders(annotations)
    if (owner := text.gold_owner) is not None:
        gold, contenders = (shared or annotations[owner]).marking, ()
    questions: tuple[Question, ...] = ()
    if len(contenders) > 1:
        wording = _Wording(document, _pair(contenders), pronouns, people)
        questions = tuple(map(wording.question, disputes(_pair(contenders), pronouns)))
    return Adjudication(text, document, pronouns, annotations, gold, contenders, questions)


def settle_difference(
    project: Project, key: str, difference: Question | int, choice: Choice, *, adjudicator: str
) -> ChainStep:
    """Decide one difference in the document `key`. Deciding the last makes the document gold.

    `difference` is one of `review_chains`'s questions, or its number from 1. `choice` is "left",
    "right", or "neither" to remove the mention from both. Only the `adjudicator` can undo it.
    """
    with project.transaction():
        review = _under_way(project, key, adjudicator)
        known = dict(enumerate(review.questions, 1))
        question = known.get(difference) if isinstance(difference, int) else difference
        if question is None or question not in review.questions:
            left = counted(len(known), "difference")
            raise InputError(f"That is not among the {left} still open. List them again.")
        winner = _winner(choice, review.contenders)
        pair = settled(_pair(review.contenders), question.dispute, winner)
        phrase = question.dispute.phrase
        if winner is None:
            description = f"Settle {quote(review.document, phrase)}: no mention"
        elif question.dispute.kind == "person":  # a name here would outlive the person's removal
            description = f"Settle who {question.subject} is"
        else:
            description = f"Settle {question.subject}: {question.answers[winner]}"
        return _record(project, review, _with_pair(review, pair), adjudicator, description, phrase)


def settle_all(project: Project, key: str, choice: Choice, *, adjudicator: str) -> ChainStep:
    """Decide all open differences in the document `key` for one `choice`: "left" or "right"."""
    with project.transaction():
        review = _under_way(project, key, adjudicator)
        if (winner := _winner(choice, review.contenders)) is None:
            raise InputError("Take the rest from the left or from the right.")
        name, markup = review.contenders[winner].name, review.contenders[winner].marking
        description = f"Settle {counted(len(review.questions), 'difference')} as {name} has it"
        contenders = _with_pair(review, (markup, markup))
        return _record(project, review, contenders, adjudicator, description)


def restart_adjudication(project: Project, key: str, *, adjudicator: str) -> ChainStep:
    """Begin again from the annotators' chains as they are now, and from any imported gold."""
    with project.transaction():
        review = review_chains(project, key, viewer=adjudicator)
        annotations = dict(review.annotations)
        if imported := project.gold_chains.history.imported(review.text.id):
            annotations = {_IMPORTED: imported} | annotations
        contenders = _contenders(annotations)
        if len(contenders) < (1 if review.text.status in ("adjudicating", "adjudicated") else 2):
            raise InputError(f"Nobody’s finished chains for “{review.text.key[:60]}” differ.")
        return _record(project, review, contenders, adjudicator, "Start the adjudication afresh")


def _under_way(project: Project, key: str, adjudicator: str) -> Adjudication:
    review = review_chains(project, key, viewer=adjudicator)
    if not review.questions:
        raise InputError(f"“{review.text.key[:60]}” has no open differences.")
    return review


def _winner(choice: str, contenders: Sequence[Contender]) -> int | None:
    if choice not in _WINNERS:
        left, right = (contender.name for contender in contenders[:2])
        raise InputError(f"Choose left ({left}), right ({right}) or neither.")
    return _WINNERS[choice]


def _record(
    project: Project,
    review: Adjudication,
    contenders: tuple[Contender, ...],
    adjudicator: str,
    description: str,
    phrase: Phrase | None = None,
) -> ChainStep:
    """Save a step. Once one contender is left, its markup is the gold."""
    annotation = Annotation(origin=ADJUDICATED, contenders=contenders)
    if len(contenders) == 1:
        annotation = Annotation(contenders[0].marking, ADJUDICATED, finished=True)
    step, name = ChainStep(description, annotation, phrase), known_name(project, adjudicator)
    return project.gold_chains.history.record(review.text.id, GOLD, name, step)


def _with_pair(review: Adjudication, pair: Pair) -> tuple[Contender, ...]:
    left, right, *waiting = review.contenders
    return _fused([Contender(left.name, pair[0]), Contender(right.name, pair[1]), *waiting])


def _contenders(annotations: Mapping[str, Annotation]) -> tuple[Contender, ...]:
    return _fused(Contender(name, a.marking.as_partition()) for name, a in annotations.items())


def _fused(contenders: Iterable[Contender]) -> tuple[Contender, ...]:
    """Make one contender of those whose markups are the same."""
    kept: dict[str, Contender] = {}
    for contender in contenders:
        if same := kept.get(digest := contender.marking.digest):
            markup = replace(same.marking, types={**contender.marking.types, **same.marking.types})
            contender = Contender(f"{same.name} + {contender.name}", markup)
        kept[digest] = contender
    return tuple(kept.values())


def _pair(contenders: Sequence[Contender]) -> Pair:
    return contenders[0].marking, contenders[1].marking


class _Wording:
    """Puts disputes into words."""

    def __init__(
        self, document: Document, pair: Pair, pronouns: frozenset[Phrase], people: Mapping[str, str]
    ) -> None:
        self._quote, self._pair, self._people = partial(quote, document), pair, people
        self._nouns = [
            {e.number: [p for p in e.mentions if p not in pronouns] for e in markup.entities}
            for markup in pair
        ]

    def question(self, dispute: Dispute) -> Question:
        subject = self._quote(dispute.phrase)
        if more := len(dispute.mentions[0]) - 1:
            subject += f" and {more:,} more"
        return Question(dispute, subject, (self._answer(dispute, 0), self._answer(dispute, 1)))

    def _answer(self, dispute: Dispute, side: int) -> str:
        markup, own = self._pair[side], set(dispute.mentions[side])
        first = dispute.twins[side]
        if dispute.kind == "span":
            return f"the span is {self._quote(first)}"
        if not (entity := markup.entity_of.get(first)):
            return "non-referential" if first in markup.phrases else "not marked"
        if dispute.kind == "person":
            return f"is {entity.person_name(self._people)}" if entity.person else "no person"
        only_earlier = dispute.kind == "link" and dispute.anchors[side] is None
        for mentions in (self._nouns[side][entity.number], entity.mentions):
            other = next((phrase for phrase in mentions if phrase not in own), None)
            if other and (other < first or not only_earlier):
                return f"linked to {self._quote(other)}"
        return "a chain of its own" if len(entity.mentions) > 1 else "a mention on its own"
