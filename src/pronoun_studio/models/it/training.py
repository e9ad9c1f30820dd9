"""Trains a detector of “it” and writes it to a folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from pronoun_studio.domain.it_labels import (
    IT_LABELS,
    NOMINAL,
    LabelledIts,
    all_labels,
    all_occurrences,
)
from pronoun_studio.domain.suggestions import Floats
from pronoun_studio.models import maxent
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.heads import save_head
from pronoun_studio.models.it import distrib
from pronoun_studio.models.it.detecting import encode_passages
from pronoun_studio.models.it.fitting import fit_network
from pronoun_studio.models.passages import Passage, passages
from pronoun_studio.models.tagger.network import TaggerNetwork
from pronoun_studio.runtime.errors import ParserMissingError
from pronoun_studio.runtime.model_options import DISTRIB_WEIGHTS, IT_HEAD
from pronoun_studio.runtime.progress import OnProgress, Progress


def passages_of(texts: Sequence[LabelledIts]) -> list[Passage]:
    return [p for one in texts for p in passages(one.document.sentences or (), list(one.labels))]


def encode(engine: Engine, texts: Sequence[LabelledIts], on_progress: OnProgress) -> Tensor:
    """With the tagger's encoder, so that the Chains page can share one pass between the two."""
    encoder = engine.head("tagger", TaggerNetwork, on_progress).encoder
    return encode_passages(encoder, passages_of(texts), on_progress)


def train_default(
    engine: Engine, texts: Sequence[LabelledIts], out: Path, on_progress: OnProgress
) -> Path:
    around = encode(engine, texts, on_progress)
    on_progress(Progress("Fitting"))
    groups = [item.document.key for item in all_occurrences(texts)]
    network = fit_network(around, all_labels(texts), groups)
    note = replace(engine.head("tagger", TaggerNetwork, on_progress).note, margin=0.0)
    save_head(path := out / f"{IT_HEAD}.safetensors", network, note)
    return path


@torch.no_grad()
def cross_validate(
    engine: Engine,
    texts: Sequence[LabelledIts],
    also: Sequence[LabelledIts],
    on_progress: OnProgress,
) -> Floats:
    """The probabilities for each labelled word, from a network trained without its fold."""
    groups = np.array([item.document.key for item in all_occurrences([*texts, *also])])
    around, labels = (
        encode(engine, [*texts, *also], on_progress),
        np.array(all_labels([*texts, *also])),
    )
    chances = np.zeros((len(all_labels(texts)), len(IT_LABELS)))
    for done, out in enumerate(maxent.folds(groups[: len(chances)].tolist())):
        on_progress(Progress("Cross-validating", done, maxent.FOLDS))
        kept = ~np.isin(groups, groups[: len(chances)][out])  # in case `also` repeats a text
        network = fit_network(
            around[torch.from_numpy(kept)], labels[kept].tolist(), groups[kept].tolist()
        )
        chances[out] = network(around[np.flatnonzero(out).tolist()])[1].numpy()
    return chances


def train_distrib(
    engine: Engine, texts: Sequence[LabelledIts], out: Path, on_progress: OnProgress
) -> Path:
    """And Combo, where there is a parser."""
    baselines, items, counts = (
        engine.part(distrib.Baselines),
        all_occurrences(texts),
        engine.options.counts,
    )
    positive = [label != NOMINAL for label in all_labels(texts)]
    table = baselines.features(items, counts, on_progress)
    weights = {"distrib": distrib.fit(table, positive)}
    with suppress(ParserMissingError):
        rulings = baselines.rulings(items, on_progress)
        weights["combo"] = distrib.fit(distrib.with_rulings(table, rulings), positive)
    distrib.save_weights(path := out / DISTRIB_WEIGHTS, weights, counts)
    return path
