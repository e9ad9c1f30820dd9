"""Requests for the model process about suggestions, and about non-referential “it”."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.it_labels import LabelledIts
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.suggestions import Correction, Evidence, TrainingSet
from pronoun_studio.models.passages import excerpt
from pronoun_studio.runtime.errors import EncoderMissingError
from pronoun_studio.runtime.progress import OnProgress, Progress
from pronoun_studio.tasks import TASKS
from pronoun_studio.tasks.it.verdicts import Verdicts

if TYPE_CHECKING:
    from pronoun_studio.metrics.detection import Curves, DetectorTable
    from pronoun_studio.models.engine import Engine
    from pronoun_studio.pronouns.tagged import Knowledge

Texts = Sequence[LabelledIts]


def read_matches(
    matches: Sequence[Match],
    knowledge: "Knowledge",
    may_download: bool,
    engine: "Engine",
    on_progress: OnProgress,
) -> list[Evidence]:
    """Have one task's suggester read these matches."""
    suggester = TASKS[matches[0].task].suggester
    assert suggester

    def report(progress: Progress) -> None:
        if progress.is_download and not may_download:
            raise EncoderMissingError("Suggestions need the encoder, a download of 500 MB.")
        on_progress(progress)

    return engine.with_fallback(partial(suggester.read, matches, knowledge, engine, report))


def learn(training: TrainingSet, engine: "Engine", on_progress: OnProgress) -> Correction:
    """Fit a correction to a project's gold."""
    from pronoun_studio.models import correction

    on_progress(Progress("Learning from the labels"))
    return correction.learn(training)


def detect(
    documents: Sequence[Document],
    detector: str,
    why: bool,
    engine: "Engine",
    on_progress: OnProgress,
) -> list[Verdicts]:
    """Judge each “it” of the documents."""
    from pronoun_studio.tasks.it import detectors

    return detectors.detect(engine, documents, detector, why, on_progress)


def in_words(gold: Sequence[tuple[Match, str]], engine: "Engine", on_progress: OnProgress) -> Texts:
    """Cut each labelled match out of its post, as a text in words."""
    cut = ((m, *excerpt(m.post.text, m.span, engine.in_words), label) for m, label in gold)
    return [LabelledIts(replace(d, key=m.post.id), {place: label}) for m, d, place, label in cut]


def train(
    texts: Texts, detector: str, out: Path, engine: "Engine", on_progress: OnProgress
) -> Path:
    """Train a detector into the folder `out`."""
    from pronoun_studio.models.it.classifier import train_default
    from pronoun_studio.tasks.it import distrib

    return (train_default if detector == "encoder" else distrib.train)(
        engine, texts, out, on_progress
    )


def compare(
    texts: Texts, also: Texts, cross_validate: bool, engine: "Engine", on_progress: OnProgress
) -> "DetectorTable":
    """Score every detector on the texts."""
    from pronoun_studio.studies.it_detectors import compare

    return compare(texts, also, cross_validate, engine, on_progress)


def replay(
    texts: Texts, earlier: Texts, most: int, seeds: int, engine: "Engine", on_progress: OnProgress
) -> "Curves":
    """Replay the texts' labels in both orders."""
    from pronoun_studio.studies.it_detectors import replay

    return replay(texts, earlier, most, seeds, engine, on_progress)
