"""Making suggestions: the models read matches, and learn from the project's gold.

`update_suggestions` does it all. The window takes the same steps one by one, a few matches at a
time, so that labelling never waits.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pronoun_studio.actions.gold import standing
from pronoun_studio.actions.models import Models, knowledge_of
from pronoun_studio.actions.suggestions import label_ids, priors_of
from pronoun_studio.domain.ids import content_id, draw
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.suggestions import Evidence, Learnt, Lessons, vectors_of
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.progress import Cancelled, OnProgress, Progress, never, unreported
from pronoun_studio.store.corpus import Filter
from pronoun_studio.store.project import Project
from pronoun_studio.workers import suggesting

FEWEST_LESSONS, MOST_LESSONS = 5, 5000
_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class Updated:
    read: int
    """How many matches were new to the models."""
    learnt_from: int


@dataclass(frozen=True, slots=True)
class Survey:
    unread: list[str]
    """Matches with gold that the models have yet to read."""
    lessons: Lessons | None
    """None where there are too few."""
    is_learnt: bool
    """Whether the stored model already follows from them."""
    labels_per_lesson: float
    """Above 1 where there is so much gold that only some of it teaches."""


def update_suggestions(
    project: Project,
    models: Models,
    task: str,
    match_ids: Sequence[str] | None = None,
    *,
    afresh: bool = False,
    on_progress: OnProgress = unreported,
) -> Updated:
    """Read these matches, or all, and learn from the gold. What was read before a stop is kept."""
    if afresh:
        project.suggestions.clear(task)
    wanted = project.corpus.ids(Filter(task=task)) if match_ids is None else match_ids
    unread = unread_matches(project, [*dict.fromkeys([*wanted, *survey(project, task).unread])])
    knowledge = knowledge_of(project)
    for start in range(0, len(unread), _AT_ONCE):
        stage = Progress("Reading matches", start, len(unread))
        matches = list(project.corpus.matches(unread[start : start + _AT_ONCE]))
        evidence = read_matches(models, matches, knowledge, partial(_report, on_progress, stage))
        save_evidence(project, task, evidence)
    found = survey(project, task)
    if not found.is_learnt:
        learnt = learn(models, found.lessons, on_progress) if found.lessons else None
        save_learnt(project, task, learnt)
    return Updated(len(unread), len(found.lessons.answers) if found.lessons else 0)


def _report(on_progress: OnProgress, overall: Progress, stage: Progress) -> None:
    on_progress(stage if stage.is_download else overall)


def unread_matches(project: Project, match_ids: Sequence[str]) -> list[str]:
    return project.suggestions.unread(match_ids)


def read_matches(
    models: Models,
    matches: Sequence[Match],
    knowledge: Knowledge,
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
    *,
    may_download: bool = True,
) -> list[Evidence]:
    request = partial(suggesting.read, matches, knowledge, may_download)
    return models.ask(request, on_progress=on_progress, cancelled=cancelled) if matches else []


def save_evidence(project: Project, task: str, evidence: Sequence[Evidence]) -> None:
    project.suggestions.save(task, evidence)


def survey(project: Project, task: str) -> Survey:
    """Labels given in bulk teach nothing, since nobody read their posts."""
    scheme = project.setup.scheme(task)
    gold = standing(project, task).gold.where(lambda one: one.basis != "bulk")
    chosen = heapq.nsmallest(MOST_LESSONS, gold, key=partial(draw, "lesson"))
    per_lesson = max(len(gold) / MOST_LESSONS, 1)
    evidence = project.suggestions.evidence(task, chosen)
    unread, learnt = unread_matches(project, chosen), project.suggestions.learnt(task)
    if len(evidence) < FEWEST_LESSONS:
        return Survey(unread, None, learnt is None, per_lesson)
    ids = [one.match_id for one in evidence]
    answers = [scheme.names("label").index(gold[match_id].label.label) for match_id in ids]
    lessons = Lessons(
        task,
        content_id(label_ids(scheme), ids, answers, [one.span for one in evidence]),
        label_ids(scheme),
        ids,
        [match.post.id for match in project.corpus.matches(ids)],
        vectors_of(evidence),
        priors_of(scheme, evidence),
        answers,
    )
    return Survey(unread, lessons, bool(learnt and learnt.digest == lessons.digest), per_lesson)


def learn(
    models: Models,
    lessons: Lessons,
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
) -> Learnt:
    return models.ask(
        partial(suggesting.learn, lessons), on_progress=on_progress, cancelled=cancelled
    )


def save_learnt(project: Project, task: str, learnt: Learnt | None) -> None:
    project.suggestions.save_learnt(task, learnt)
