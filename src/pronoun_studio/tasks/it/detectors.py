"""Judges the “it”s of documents with any of the detectors."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from pronoun_studio.coref.predictions import ItReading
from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.it_labels import (
    IT_LABELS,
    NON_REFERENTIAL,
    REFERENTIAL,
    Occurrence,
    find_its,
)
from pronoun_studio.domain.suggestions import Clue
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.it.classifier import read_passages
from pronoun_studio.models.passages import Passage, passages
from pronoun_studio.runtime.progress import OnProgress
from pronoun_studio.tasks.it import distrib
from pronoun_studio.tasks.it.verdicts import Verdict, Verdicts, Why

_WORDS_WEIGHED = 6
"""On each side of “it”."""
_BLANK = "…"


def detect(
    engine: Engine, documents: Sequence[Document], detector: str, why: bool, on_progress: OnProgress
) -> list[Verdicts]:
    """Judge each “it” with the detector of that name. `why` adds its patterns."""
    documents = [engine.in_words(document.bare()) for document in documents]
    pairs = [(document, find_its(document)) for document in documents]
    items = [Occurrence(document, place) for document, some in pairs for place in some]
    if detector == "encoder":
        cut = [passage for d, some in pairs for passage in passages(d.sentences or (), some)]
        chances = engine.with_fallback(lambda: read_passages(engine, cut, on_progress)).chances
        readings = map(ItReading.of, (item.place for item in items), chances.tolist())
        verdicts = [Verdict(it.word, it.label, it.probabilities) for it in readings]
    else:
        verdicts = _by_baseline(engine, items, detector, on_progress)
    if why:
        whys = explain(engine, items, on_progress)
        verdicts = [replace(v, why=w) for v, w in zip(verdicts, whys, strict=True)]
    rest = iter(verdicts)
    return [Verdicts(document, tuple(islice(rest, len(some)))) for document, some in pairs]


def explain(engine: Engine, items: Sequence[Occurrence], on_progress: OnProgress) -> list[Why]:
    """The patterns around each “it”, with their fillers."""
    counts = engine.options.counts
    fillers = engine.part(distrib.Baselines).fillers(items, counts, on_progress)
    return [Why(list(filter(None, some)), counts.name if counts else None) for some in fillers]


def weigh_words(
    engine: Engine, item: Occurrence, labels: Collection[str], on_progress: OnProgress
) -> list[Clue]:
    """What each word near an “it” adds to the default detector's log-odds of some `labels`.

    The detector reads the passage again with that word blanked out.
    """
    (whole,) = passages(item.document.sentences or (), [item.place])
    words, (at,) = [word for sentence in whole.sentences for word in sentence], whole.places
    near = range(max(at - _WORDS_WEIGHED, 0), min(at + _WORDS_WEIGHED + 1, len(words)))
    blanked = [place for place in near if place != at]

    def without(place: int) -> Passage:
        rest = iter([*words[:place], _BLANK, *words[place + 1 :]])
        return whole._replace(sentences=tuple(tuple(islice(rest, len(s))) for s in whole.sentences))

    cut = [whole, *map(without, blanked)]
    chances = engine.with_fallback(lambda: read_passages(engine, cut, on_progress)).chances
    own = np.isin(IT_LABELS, list(labels))
    if own.all() or not own.any():  # the scheme has merged the labels, or added this one
        return []
    first, *others = np.log(chances[:, own].sum(1) / chances[:, ~own].sum(1)).tolist()
    return [
        Clue(
            f"“{words[place]}”, {abs(place - at)} {'before' if place < at else 'after'}",
            first - odds,
        )
        for place, odds in zip(blanked, others, strict=True)
    ]


def _by_baseline(
    engine: Engine, items: Sequence[Occurrence], detector: str, on_progress: OnProgress
) -> list[Verdict]:
    baselines, options = engine.part(distrib.Baselines), engine.options
    rulings = [] if detector == "distrib" else baselines.rulings(items, on_progress)
    if detector in ("ll", "minipl"):
        rules = (getattr(ruling, detector) for ruling in rulings)
        return [
            Verdict(item.place, NON_REFERENTIAL if rule else REFERENTIAL, {}, rule)
            for item, rule in zip(items, rules, strict=True)
        ]
    weights = distrib.load_weights(detector, options.heads, options.counts)
    table = baselines.features(items, options.counts, on_progress)
    table = distrib.with_rulings(table, rulings) if detector == "combo" else table
    verdicts = []
    for item, chance in zip(items, distrib.non_referential(weights, table).tolist(), strict=True):
        chances = {REFERENTIAL: 1 - chance, NON_REFERENTIAL: chance}
        label = NON_REFERENTIAL if chance > 0.5 else REFERENTIAL
        verdicts.append(Verdict(item.place, label, chances))
    return verdicts
