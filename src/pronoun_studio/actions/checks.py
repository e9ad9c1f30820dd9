"""Matches with a known answer: practice items, which give feedback, and hidden checks.

The known answer is the match's verdict. Labels given in answer to one stay out of agreement.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pronoun_studio.actions.labelling import get_work, label_reader, quoted
from pronoun_studio.actions.projects import find_annotator, known_name, require_whole
from pronoun_studio.domain.labels import CHECK, PRACTICE, PURPOSES, Label, Step
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.text import storable
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.history import SHARED, YES, Change
from pronoun_studio.store.project import Project
from pronoun_studio.store.stored_values import decode_purpose, encode_label

NOUNS = {PRACTICE: "practice item", CHECK: "hidden check"}


@dataclass(frozen=True, slots=True)
class KnownAnswer:
    """The right label of a match, what it is used for, and why it is right."""

    label: Label
    purpose: str
    reason: str = ""

    def accepts(self, given: Label) -> bool:
        """Whether a label is right. Its attributes are not marked."""
        return given.label == self.label.label

    def feedback(self, given: Label) -> str:
        """What an annotator is told of their label, before the reason."""
        return f"{'Right' if self.accepts(given) else 'Not quite'}. The answer is “{self.label}”."

    def as_dict(self) -> dict[str, object]:
        """What `known-answer --json` adds to a match."""
        return {"purpose": self.purpose, "answer": self.label.as_dict(), "reason": self.reason}


@dataclass(frozen=True, slots=True)
class Score:
    """How one annotator did on the practice items, or on the checks."""

    right: int = 0
    given: int = 0
    missed: Sequence[str] = ()
    """The ids of the matches that they got wrong."""

    def __str__(self) -> str:
        return f"{self.right:,} of {self.given:,}"


def set_known_answer(
    project: Project,
    match_id: str,
    label: str,
    *,
    purpose: str,
    reason: str = "",
    adjudicator: str,
    attributes: Mapping[str, str] | None = None,
) -> Step:
    """Make a match a "practice" item or a hidden "check", as `purpose` says, with a right `label`.

    That and its `attributes` become the verdict of `adjudicator`. Practice needs a `reason`, which
    is shown after each answer, and goes to everyone. A check goes to those who have not met it.
    """
    reason = storable(reason).strip()
    if purpose not in PURPOSES:
        raise InputError(f"A known answer is for one of: {', '.join(PURPOSES)}.")
    if purpose == PRACTICE and not reason:
        raise InputError("Give a practice item a reason, which annotators read after they answer.")
    with project.transaction():
        require_whole(project)
        match, name = project.corpus.match(match_id), known_name(project, adjudicator)
        old, fields = known_answer(project, match), project.history.fields(match.id)
        if old and (old.purpose, purpose) == (PRACTICE, CHECK):
            raise InputError("A practice item shows its answer, so it cannot be a hidden check.")
        scheme = project.setup.scheme(match.task)
        verdict = encode_label(scheme.to_ids(Label.of(label, attributes or {})))
        changes = [
            Change(match.id, "verdict", SHARED, verdict),
            Change(match.id, "purpose", SHARED, json.dumps([purpose, reason], ensure_ascii=False)),
        ]
        if purpose == PRACTICE and not (old and old.purpose == PRACTICE):
            team = (member.name for member in project.setup.annotators() if member.active)
            again = (other for other in team if ("label", other) in fields and other != name)
            changes += (Change(match.id, "asked", other, YES) for other in again)
        project.history.reveal(name, [match.id])
        step = Step(f"Make {quoted(match)} a {NOUNS[purpose]}", match.id, field="purpose")
        return project.history.record(name, step, changes)


def retire_known_answer(project: Project, match_id: str, *, adjudicator: str) -> Step:
    """Take a practice item or a check out of the queues and the scores. Its verdict stays."""
    with project.transaction():
        require_whole(project)
        match = project.corpus.match(match_id)
        if not (old := known_answer(project, match)):
            raise InputError(f"{quoted(match)} is neither a practice item nor a hidden check.")
        changes = [Change(match.id, "purpose", SHARED, json.dumps(["", ""]))]
        asked = (name for field, name in project.history.fields(match.id) if field == "asked")
        changes += (Change(match.id, "asked", name, None) for name in asked)
        step = Step(f"Retire the {NOUNS[old.purpose]} {quoted(match)}", match.id, field="purpose")
        return project.history.record(known_name(project, adjudicator), step, changes)


def known_answer(project: Project, match: Match) -> KnownAnswer | None:
    """The known answer of a `match`, if it is a practice item or a check. It is for leads."""
    fields = project.history.fields(match.id)
    if not {("purpose", SHARED), ("verdict", SHARED)} <= fields.keys():
        return None
    purpose, reason = decode_purpose(fields["purpose", SHARED])
    label = label_reader(project.setup.scheme(match.task))(fields["verdict", SHARED])
    return KnownAnswer(label, purpose, reason) if label and purpose else None


def known_answers(project: Project, task: str) -> dict[str, KnownAnswer]:
    """The practice items and the hidden checks of a `task`, by match id."""
    ids = [match_id for match_id, _, _ in project.history.values(task, "purpose")]
    answers = ((match.id, known_answer(project, match)) for match in project.corpus.matches(ids))
    return {match_id: answer for match_id, answer in answers if answer}


def practice_answer(project: Project, match: Match) -> KnownAnswer | None:
    """The answer to show once a `match` is labelled, if it is a practice item."""
    answer = known_answer(project, match)
    return answer if answer and answer.purpose == PRACTICE else None


def is_test_for(project: Project, match: Match, name: str) -> bool:
    """Whether a match is a hidden check for someone, or practice that they have yet to do."""
    known, member = known_answer(project, match), find_annotator(project, name)
    if not (known and member and member.active) or project.history.was_shown(match.id, name):
        return False
    return known.purpose == CHECK or not get_work(project, match, name).label


def scores(project: Project, task: str) -> dict[str, dict[str, Score]]:
    """By annotator and then by purpose, the scores of those who have answered in a `task`.

    In practice the first answer is marked, since feedback follows it. In a check it is the last.
    """
    read, known = label_reader(project.setup.scheme(task)), known_answers(project, task)
    marked = defaultdict[str, dict[str, Score]](lambda: dict.fromkeys(PURPOSES, Score()))
    for match in project.corpus.matches(list(known)):
        answer = known[match.id]
        for name, first in project.leading.first_answers(match.id).items():
            is_practice = answer.purpose == PRACTICE
            if given := read(first) if is_practice else get_work(project, match, name).label:
                old, is_right = marked[name][answer.purpose], answer.accepts(given)
                missed = old.missed if is_right else [*old.missed, match.id]
                marked[name][answer.purpose] = Score(old.right + is_right, old.given + 1, missed)
    return dict(sorted(marked.items()))


def practice_score(project: Project, task: str, annotator: str) -> Score:
    """How `annotator` has done so far on the practice items of a `task`."""
    return scores(project, task).get(known_name(project, annotator), {}).get(PRACTICE, Score())
