"""Requests for the model process about non-referential “it”."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.it_labels import LabelledIts, Occurrence
from pronoun_studio.domain.records import Match, Span
from pronoun_studio.metrics.detection import DetectorTable
from pronoun_studio.metrics.learning_curves import Curves
from pronoun_studio.models.passages import excerpt
from pronoun_studio.pronouns.it.verdicts import Verdicts, Why
from pronoun_studio.runtime.progress import OnProgress

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine

Texts = Sequence[LabelledIts]


def detect(
    documents: Sequence[Document],
    detector: str,
    why: bool,
    engine: "Engine",
    on_progress: OnProgress,
) -> list[Verdicts]:
    from pronoun_studio.models.it import detectors

    return detectors.detect(engine, documents, detector, why, on_progress)


def explain(text: str, span: Span, engine: "Engine", on_progress: OnProgress) -> Why:
    from pronoun_studio.models.it import detectors

    occurrence = Occurrence(*excerpt(text, span, engine.in_words))
    return detectors.explain(engine, [occurrence], on_progress)[0]


def in_words(gold: Sequence[tuple[Match, str]], engine: "Engine", on_progress: OnProgress) -> Texts:
    cut = ((m, *excerpt(m.post.text, m.span, engine.in_words), label) for m, label in gold)
    return [LabelledIts(replace(d, key=m.post.id), {place: label}) for m, d, place, label in cut]


def train(
    texts: Texts, detector: str, out: Path, engine: "Engine", on_progress: OnProgress
) -> Path:
    from pronoun_studio.models.it.training import train_default, train_distrib

    return (train_default if detector == "encoder" else train_distrib)(
        engine, texts, out, on_progress
    )


def compare(
    texts: Texts, also: Texts, cross_validate: bool, engine: "Engine", on_progress: OnProgress
) -> DetectorTable:
    from pronoun_studio.studies.it_detectors import Comparison

    return Comparison(engine, texts, cross_validate, on_progress).run(also)


def replay(
    texts: Texts, earlier: Texts, most: int, seeds: int, engine: "Engine", on_progress: OnProgress
) -> Curves:
    from pronoun_studio.studies import replay

    return replay.replay(engine, texts, earlier, most, seeds, on_progress)
