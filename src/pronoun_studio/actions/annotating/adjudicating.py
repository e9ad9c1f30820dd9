"""Settling annotators' chains, difference by difference, into gold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pronoun_studio.actions.annotating.places import Places
from pronoun_studio.actions.annotating.texts import chain_text, pronoun_words, reveal_chains
from pronoun_studio.actions.people import list_people
from pronoun_studio.actions.projects import known_name
from pronoun_studio.coref.annotation import (
    ADJUDICATED,
    GOLD,
    ChainStep,
    ChainText,
    Contender,
    Marking,
    Sheet,
)
from pronoun_studio.coref.edits import as_partition
from pronoun_studio.domain.documents import Document, Phrase
from pronoun_studio.metrics.chain_disputes import Dispute, Pair, disputes, settled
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
    sheets: Mapping[str, Sheet]
    """By annotator."""
    gold: Marking | None
    contenders: tuple[Contender, ...]
    """The first two are the left and the right. Any others then meet the outcome, one by one."""
    questions: tuple[Question, ...]

    def as_dict(self) -> dict[str, object]:
        return {
            "doc_key": self.text.key,
            "status": self.text.status,
            "sides": [one.name for one in self.contenders[:2]],
            "waiting": [one.name for one in self.contenders[2:]],
            "differences": [
                {
                    "number": number,
                    "kind": one.dispute.kind,
                    "mention": list(one.dispute.phrase),
                    "subject": one.subject,
                    "left": one.answers[0],
                    "right": one.answers[1],
                }
                for number, one in enumerate(self.questions, 1)
            ],
        }


def review_chains(project: Project, key: str, *, viewer: str) -> Adjudication:
    """Show everyone's chains. The viewer's later edits of the document stay out of agreement."""
    store = project.gold_chains
    with project.snapshot():
        text = chain_text(project, key)
        document = store.document(text)
        sheets = {name: store.history.sheet(text.id, name) or Sheet() for name in text.finished_by}
        shared = store.history.sheet(text.id, GOLD)
        pronouns = pronoun_words(project, document)
        people = {person.id: person.name for person in list_people(project)}
    reveal_chains(project, key, viewer=viewer)
    gold, contenders = None, shared.contenders if shared else _contenders(sheets)
    if (owner := text.gold_owner) is not None:
        gold, contenders = (shared or sheets[owner]).marking, ()
    questions: tuple[Question, ...] = ()
    if len(contenders) > 1:
        wording = _Wording(Places(document), _pair(contenders), pronouns, people)
        questions = tuple(map(wording.question, disputes(_pair(contenders), pronouns)))
    return Adjudication(text, document, pronouns, sheets, gold, contenders, questions)


def settle_difference(
    project: Project, key: str, difference: Question | int, choice: Choice, *, adjudicator: str
) -> ChainStep:
    """Decide one difference, given as a question or by its number from 1. The last makes the gold.

    With "neither", the mention is removed from both sides.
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
        description = f"Settle {question.subject}: {question.answers[winner or 0]}"
        if question.dispute.kind == "person":  # a name here would outlive the person's removal
            description = f"Settle who {question.subject} is"
        if winner is None:
            description = (
                f"Settle {Places(review.document).quote(question.dispute.phrase)}: no mention"
            )
        return _record(project, review, pair, adjudicator, description, question.dispute.phrase)


def settle_all(project: Project, key: str, choice: Choice, *, adjudicator: str) -> ChainStep:
    """Decide every open difference between the left and the right for one of them."""
    with project.transaction():
        review = _under_way(project, key, adjudicator)
        if (winner := _winner(choice, review.contenders)) is None:
            raise InputError("Take the rest from the left or from the right.")
        name, marking = review.contenders[winner].name, review.contenders[winner].marking
        description = f"Settle {counted(len(review.questions), 'difference')} as {name} has it"
        return _record(project, review, (marking, marking), adjudicator, description, None)


def restart_adjudication(project: Project, key: str, *, adjudicator: str) -> ChainStep:
    """Begin again from the annotators' chains as they are now, and from any imported gold."""
    with project.transaction():
        review = review_chains(project, key, viewer=adjudicator)
        sheets = dict(review.sheets)
        if imported := project.gold_chains.history.imported(review.text.id):
            sheets = {_IMPORTED: imported} | sheets
        contenders = _contenders(sheets)
        if len(contenders) < (1 if review.text.status in ("adjudicating", "adjudicated") else 2):
            raise InputError(f"Nobody’s finished chains for “{review.text.key[:60]}” differ.")
        step = ChainStep("Start the adjudication afresh", _sheet_of(contenders))
        name = known_name(project, adjudicator)
        return project.gold_chains.history.record(review.text.id, GOLD, name, step)


def _under_way(project: Project, key: str, adjudicator: str) -> Adjudication:
    review = review_chains(project, key, viewer=adjudicator)
    if not review.questions:
        raise InputError(f"“{review.text.key[:60]}” has no open differences.")
    return review


def _winner(choice: str, contenders: Sequence[Contender]) -> int | None:
    if choice not in _WINNERS:
        left, right = (one.name for one in contenders[:2])
        raise InputError(f"Choose left ({left}), right ({right}) or neither.")
    return _WINNERS[choice]


def _record(
    project: Project,
    review: Adjudication,
    pair: Pair,
    adjudicator: str,
    description: str,
    phrase: Phrase | None,
) -> ChainStep:
    moved = (replace(one, marking=new) for one, new in zip(review.contenders, pair, strict=False))
    step = ChainStep(description, _sheet_of(_fused((*moved, *review.contenders[2:]))), phrase)
    name = known_name(project, adjudicator)
    return project.gold_chains.history.record(review.text.id, GOLD, name, step)


def _sheet_of(contenders: tuple[Contender, ...]) -> Sheet:
    if len(contenders) > 1:
        return Sheet(origin=ADJUDICATED, contenders=contenders)
    return Sheet(contenders[0].marking, ADJUDICATED, finished=True)


def _contenders(sheets: Mapping[str, Sheet]) -> tuple[Contender, ...]:
    return _fused([Contender(name, as_partition(one.marking)) for name, one in sheets.items()])


def _fused(contenders: Sequence[Contender]) -> tuple[Contender, ...]:
    """Those whose chains are the same become one."""
    kept: dict[str, Contender] = {}
    for one in contenders:
        same = kept.setdefault(one.marking.digest, one)
        if same is not one:
            marking = replace(same.marking, types={**one.marking.types, **same.marking.types})
            kept[one.marking.digest] = Contender(f"{same.name} + {one.name}", marking)
    return tuple(kept.values())


def _pair(contenders: Sequence[Contender]) -> Pair:
    return contenders[0].marking, contenders[1].marking


@dataclass(frozen=True, slots=True)
class _Wording:
    places: Places
    pair: Pair
    pronouns: frozenset[Phrase]
    people: Mapping[str, str]

    def question(self, dispute: Dispute) -> Question:
        more = len(dispute.mentions[0]) - 1
        subject = self.places.quote(dispute.phrase) + f" and {more:,} more" * bool(more)
        return Question(dispute, subject, (self._answer(dispute, 0), self._answer(dispute, 1)))

    def _answer(self, dispute: Dispute, side: int) -> str:
        marking, own = self.pair[side], dispute.mentions[side]
        home = marking.homes.get(own[0])
        if dispute.kind == "span":
            return f"the span is {self.places.quote(own[0])}"
        if home is None:
            return "non-referential" if own[0] in marking.non_referential else "not marked"
        if dispute.kind == "person":
            return (
                f"is {self.people.get(home.person, 'a removed person')}"
                if home.person
                else "no person"
            )
        others = [phrase for phrase in home.mentions if phrase not in own]
        if dispute.kind == "link" and dispute.anchors[side] is None:
            others = [phrase for phrase in others if phrase < own[0]]
        if not others:
            return "a chain of its own" if len(home.mentions) > 1 else "a mention on its own"
        name = next((phrase for phrase in others if phrase not in self.pronouns), others[0])
        return f"linked to {self.places.quote(name)}"
