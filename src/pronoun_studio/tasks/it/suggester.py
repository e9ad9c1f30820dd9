"""Suggests labels of “it” with the default detector, and explains them with Distrib's patterns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pronoun_studio.domain.it_labels import IT_LABELS, Occurrence
from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.suggestions import Evidence
from pronoun_studio.models.passages import excerpt
from pronoun_studio.runtime.progress import OnProgress
from pronoun_studio.tasks.it.verdicts import Why

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine


def read(
    matches: Sequence[Match], _: object, engine: "Engine", on_progress: OnProgress
) -> list[Evidence]:
    """Take the detector's probabilities as each match's prior."""
    from pronoun_studio.models.it.detecting import read_passages
    from pronoun_studio.models.match_reading import passage_of

    output = read_passages(engine, [passage_of(engine, match) for match in matches], on_progress)
    return [
        Evidence(
            match.id,
            match.span,
            output.digest,
            dict(zip(IT_LABELS, chances.round(4).tolist(), strict=True)),
            vector.astype("float16").tobytes(),
        )
        for match, chances, vector in zip(matches, output.chances, output.vectors, strict=True)
    ]


def explain(text: str, span: Span, engine: "Engine", on_progress: OnProgress) -> Why:
    """The patterns around a span of a text, with their fillers."""
    from pronoun_studio.tasks.it import detectors

    occurrence = Occurrence(*excerpt(text, span, engine.in_words))
    return detectors.explain(engine, [occurrence], on_progress)[0]
