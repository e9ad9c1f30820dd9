"""The task of non-referential “it”: does it stand for a noun phrase, a clause or nothing?"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from pronoun_studio.domain.it_labels import IT_LABELS, Occurrence, it_spans
from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.scheme import default_scheme
from pronoun_studio.domain.suggestions import Clue, Evidence
from pronoun_studio.mining.search import Finder
from pronoun_studio.models.passages import excerpt, passage_of
from pronoun_studio.runtime.progress import OnProgress
from pronoun_studio.tasks.task import Explainer, Suggester, Task

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine
    from pronoun_studio.tasks.it.verdicts import Why


def _read(
    matches: Sequence[Match], _: object, engine: "Engine", on_progress: OnProgress
) -> list[Evidence]:
    """Take the detector's probabilities as each match's prior."""
    from pronoun_studio.models.it.classifier import read_passages

    cut = [passage_of(match, engine.in_words) for match in matches]
    digest, vectors, rows = read_passages(engine, cut, on_progress)
    priors = (dict(zip(IT_LABELS, row, strict=True)) for row in rows.round(4).tolist())
    return [
        Evidence(match.id, match.span, digest, prior, vector.tobytes())
        for match, prior, vector in zip(matches, priors, vectors.astype("float16"), strict=True)
    ]


def _narrow(text: str, span: Span) -> Span:
    from pronoun_studio.english.sentences import nine_tokens  # `regex` is slow to import

    return nine_tokens(text, span)


def explain(text: str, span: Span, engine: "Engine", on_progress: OnProgress) -> "Why":
    """The patterns around a span of a text, with their fillers."""
    from pronoun_studio.tasks.it import detectors

    occurrence = Occurrence(*excerpt(text, span, engine.in_words))
    return detectors.explain(engine, [occurrence], on_progress)[0]


def _clues(
    text: str, span: Span, labels: Collection[str], engine: "Engine", on_progress: OnProgress
) -> list[Clue]:
    from pronoun_studio.tasks.it import detectors

    occurrence = Occurrence(*excerpt(text, span, engine.in_words))
    return detectors.weigh_words(engine, occurrence, labels, on_progress)


EXPLAINER = Explainer(
    "What else fits in its place?",
    "A second opinion, not used above. Where “it” refers, other words fit too: “make them in "
    "advance”. Where it does not, hardly any do: “make it in Hollywood”.",
    (
        *("Pattern", "Commonest fillers"),
        *(">it, its", ">they, them", ">Other pronoun", ">Rare word", ">Other word"),
    ),
    explain,
    _clues,
)

TASK = Task(
    default_scheme("it"),
    # "it" is on most lines, so a prefilter would skip nothing.
    finders=(
        Finder("it", "A sample of “&it”", lambda _: it_spans, sampled=True, uses_stop_list=False),
    ),
    suggester=Suggester(_read, explainer=EXPLAINER),
    claims=lambda token: token.lower() == "it",
    narrow=_narrow,
)
