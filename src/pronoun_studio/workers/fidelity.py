"""The request that has a language model, or the repair, fill slots."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from pronoun_studio.domain.cloze import REPAIR, Question, Scored, Scorer
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.progress import OnProgress
from pronoun_studio.studies.fidelity import repair

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine


def score(
    scorer: Scorer,
    questions: Sequence[Question],
    knowledge: Knowledge,
    engine: "Engine",
    on_progress: OnProgress,
) -> Scored:
    if scorer.model == REPAIR:
        return repair.score(questions, knowledge, partial(engine.analyse, on_progress=on_progress))
    from pronoun_studio.models.language.loader import Shelf

    return engine.part(Shelf).score(scorer, questions, on_progress)
