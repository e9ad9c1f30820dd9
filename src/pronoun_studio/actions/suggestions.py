"""The suggestions that a project holds. Reading them needs no model."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from pronoun_studio.domain.records import NEOPRONOUN, Label
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.domain.suggestions import (
    NEW_PRONOUNS,
    ORDERS,
    RANDOM,
    UNCERTAIN,
    Evidence,
    Floats,
    Suggestion,
    log_prior,
    probabilities,
    vectors_of,
)
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.project import Project

_NOT_A_PRONOUN = "not-pronoun"
_AT_ONCE = 5000


class Adviser:
    """A task's suggestions, as its model stood when this was made."""

    def __init__(self, project: Project, task: str) -> None:
        self._project, self._scheme = project, project.setup.scheme(task)
        learnt = project.suggestions.learnt(task)
        self._learnt = learnt if learnt and learnt.labels == label_ids(self._scheme) else None

    @property
    def learnt_from(self) -> int:
        """How many of the project's labels have shaped the model."""
        return len(self._learnt.held_out) if self._learnt else 0

    def suggest(self, match_ids: Sequence[str]) -> list[Suggestion]:
        """For those of the matches that the models have read."""
        found: list[Suggestion] = []
        for start in range(0, len(match_ids), _AT_ONCE):
            some = match_ids[start : start + _AT_ONCE]
            if evidence := self._project.suggestions.evidence(self._scheme.task, some):
                rows = zip(evidence, self._chances(evidence), strict=True)
                found += [self._suggestion(one, row) for one, row in rows if any(row)]
        return found

    def _chances(self, evidence: Sequence[Evidence]) -> list[Sequence[float]]:
        """All 0 where the scheme has none of the shipped labels, and nothing is learnt yet."""
        priors = priors_of(self._scheme, evidence)
        if not (learnt := self._learnt):
            return list(priors.tolist())
        rows = probabilities(learnt.weights, vectors_of(evidence), log_prior(priors)).tolist()
        return [learnt.held_out.get(e.match_id, row) for e, row in zip(evidence, rows, strict=True)]

    def _suggestion(self, evidence: Evidence, chances: Sequence[float]) -> Suggestion:
        choices = self._scheme.choices["label"]
        by_id = {choice.id: chance for choice, chance in zip(choices, chances, strict=True)}
        best = max(choices, key=lambda choice: by_id[choice.id])
        is_use = best.id == "use"  # a form that is only talked about has no case in its sentence
        label = self._scheme.to_names(
            Label(best.id, evidence.kind, evidence.case if is_use else None)
        )
        return Suggestion(
            evidence.match_id,
            label or Label(best.name),
            {choice.name: by_id[choice.id] for choice in choices},
            evidence.reasons,
            1 - by_id.get(_NOT_A_PRONOUN, 1),
            evidence.is_known,
        )


def get_suggestions(project: Project, task: str, match_ids: Sequence[str]) -> list[Suggestion]:
    """Whatever the settings hide from annotators. `update_suggestions` makes them."""
    return Adviser(project, task).suggest(match_ids)


def orders_for(task: str) -> list[str]:
    return [order for order in ORDERS if order != NEW_PRONOUNS or task == NEOPRONOUN]


def ranked(project: Project, task: str, match_ids: Sequence[str], order: str) -> list[str]:
    """Matches that have no suggestion yet come last, in the order given."""
    return list(dict.fromkeys([*best_first(project, task, match_ids, order), *match_ids]))


def best_first(project: Project, task: str, match_ids: Sequence[str], order: str) -> list[str]:
    """Those of the matches that their suggestions put in order."""
    if order not in orders_for(task):
        raise InputError(f"The {task} task's orders are: {', '.join(orders_for(task))}.")
    if order == RANDOM:
        return []
    found = get_suggestions(project, task, match_ids)
    if order == UNCERTAIN:
        found.sort(key=lambda one: one.margin)
    else:
        found = _new_first(found, project.corpus.types_of([one.match_id for one in found]))
    return [one.match_id for one in found]


def _new_first(found: Sequence[Suggestion], types: Mapping[str, str]) -> list[Suggestion]:
    """Likely pronouns of no known set, then known ones, then the rest.

    Among the likely, each type's best match comes before any type's second.
    """
    seen: Counter[str] = Counter()
    keys = {}
    for one in sorted(found, key=lambda one: -one.pronoun):
        seen[types[one.match_id]] += 1
        is_likely = one.pronoun > 0.5
        group = (one.is_known, seen[types[one.match_id]]) if is_likely else (True, len(found) + 1)
        keys[one.match_id] = (group, -one.pronoun)
    return sorted(found, key=lambda one: keys[one.match_id])


def label_ids(scheme: Scheme) -> tuple[str, ...]:
    return tuple(choice.id for choice in scheme.choices["label"])


def priors_of(scheme: Scheme, evidence: Sequence[Evidence]) -> Floats:
    """[matches, the scheme's labels]. A label that was merged into another hands its share on."""
    names, shipped = scheme.names("label"), list(evidence[0].prior)
    becomes = [scheme.to_names(Label(one)) for one in shipped]
    moves = np.array([[bool(now and now.label == name) for name in names] for now in becomes])
    priors = np.array([[one.prior[label] for label in shipped] for one in evidence]) @ moves
    return np.asarray(priors / np.maximum(priors.sum(axis=1, keepdims=True), 1e-9))
