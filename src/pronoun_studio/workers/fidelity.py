"""The request that has a language model, or the repair, fill slots."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from pronoun_studio.domain.cloze import REPAIR, Question, Scored, Scorer
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.progress import OnProgress
from pronoun_studio.studies.fidelity import repair
from pronoun_studio.workers import model_requests

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine


def score(
    scorer: Scorer,
    questions: Sequence[Question],
    knowledge: Knowledge,
    engine: "Engine",
    on_progress: OnProgress,
) -> Scored:
    """Score the questions with the scorer's model. `knowledge` is for the repair's tagger."""
    if scorer.model == REPAIR:
        analyse = partial(model_requests.analyse, engine=engine, on_progress=on_progress)
        return repair.score(questions, knowledge, analyse)
    from pronoun_studio.models.language.loader import LanguageModels

    return engine.part(LanguageModels).score(scorer, questions, on_progress)
