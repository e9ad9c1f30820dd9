"""Requests for the model process that make and improve suggestions."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from pronoun_studio.domain.records import IT, Match
from pronoun_studio.domain.suggestions import Evidence, Learnt, Lessons
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.errors import EncoderMissingError
from pronoun_studio.runtime.progress import OnProgress, Progress

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine


def read(
    matches: Sequence[Match],
    knowledge: Knowledge,
    may_download: bool,
    engine: "Engine",
    on_progress: OnProgress,
) -> list[Evidence]:
    """The matches are all of one task."""
    from pronoun_studio.models.suggesting.reading import read_its, read_neopronouns

    def report(stage: Progress) -> None:
        if stage.is_download and not may_download:
            raise EncoderMissingError("Suggestions need the encoder, a download of 500 MB.")
        on_progress(stage)

    if matches[0].task == IT:
        return engine.with_fallback(partial(read_its, engine, matches, report))
    return engine.with_fallback(partial(read_neopronouns, engine, matches, knowledge, report))


def learn(lessons: Lessons, engine: "Engine", on_progress: OnProgress) -> Learnt:
    from pronoun_studio.models.suggesting import learning

    on_progress(Progress("Learning from the labels"))
    return learning.learn(lessons)
