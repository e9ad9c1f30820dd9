"""Asking a model to fill a slot."""

from collections.abc import Iterable, Sequence
from functools import partial

from pronoun_studio.actions.models import Models, knowledge_of
from pronoun_studio.domain.cloze import Method, Question, Scored, Scorer
from pronoun_studio.domain.text import storable
from pronoun_studio.pronouns.sets import PronounSet
from pronoun_studio.runtime.progress import Cancelled, OnProgress, never, unreported
from pronoun_studio.studies.fidelity.items import Item
from pronoun_studio.studies.fidelity.verdicts import Answer
from pronoun_studio.workers import fidelity as requests


def score(
    models: Models,
    text: str,
    candidates: Iterable[str],
    scorer: Scorer | None = None,
    *,
    on_progress: OnProgress = unreported,
) -> tuple[Method, dict[str, float]]:
    """How it was scored, and the log-probability of the text with each candidate for its `___`."""
    question = Question(storable(text), tuple(dict.fromkeys(map(storable, candidates))))
    scored = score_all(models, [question], scorer or Scorer(), on_progress=on_progress)
    return scored.method, dict(scored.scores[0])


def score_all(
    models: Models,
    questions: Sequence[Question],
    scorer: Scorer,
    *,
    sets: Iterable[PronounSet] = (),
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
) -> Scored:
    """Together, questions that begin alike are cheaper. The repair's tagger is told of `sets`."""
    request = partial(requests.score, scorer, questions, knowledge_of(sets=sets))
    return models.ask(request, on_progress=on_progress, cancelled=cancelled)


def answer(
    models: Models,
    items: Sequence[Item],
    scorer: Scorer,
    *,
    sets: Iterable[PronounSet] = (),
    on_progress: OnProgress = unreported,
    cancelled: Cancelled = never,
) -> tuple[Method, list[Answer]]:
    """Each item's scores with its context and without."""
    questions = [question for item in items for question in (item.question, item.bare_question)]
    scored = score_all(
        models, questions, scorer, sets=sets, on_progress=on_progress, cancelled=cancelled
    )
    return scored.method, list(map(Answer, items, scored.scores[::2], scored.scores[1::2]))
