"""Runs the default detector."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from pronoun_studio.models.encoder import Encoder
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.it.network import ItNetwork, neighbourhoods
from pronoun_studio.models.maxent import Floats
from pronoun_studio.models.passages import Passage
from pronoun_studio.runtime.model_options import IT_HEAD
from pronoun_studio.runtime.progress import OnProgress, Progress

_PASSAGES_AT_ONCE = 200
"""Enough to fill batches, and few enough to hold every word's features."""


@dataclass(frozen=True, slots=True)
class DetectorOutput:
    """The head's digest, and a row for each place of each passage."""

    digest: str
    vectors: Floats
    chances: Floats


@torch.no_grad()
def read_passages(
    engine: Engine, cut: Sequence[Passage], on_progress: OnProgress
) -> DetectorOutput:
    """Run the default detector on the places of these passages."""
    head = engine.head(IT_HEAD, ItNetwork, on_progress)
    around = encode_passages(head.encoder, cut, on_progress)
    parts = [head.network(some.to(engine.device)) for some in around.split(1000)]
    vectors, chances = (torch.cat(part).double().cpu().numpy() for part in zip(*parts, strict=True))
    return DetectorOutput(head.digest, vectors, chances)


def encode_passages(encoder: Encoder, cut: Sequence[Passage], on_progress: OnProgress) -> Tensor:
    """Encode the passages, and return the `neighbourhoods` of all their places."""
    around = [neighbourhoods(encoder.encode([()])[0], [])]
    for start in range(0, len(cut), _PASSAGES_AT_ONCE):
        some = cut[start : start + _PASSAGES_AT_ONCE]

        def report(done: int, total: int, start: int = start, size: int = len(some)) -> None:
            on_progress(Progress("Reading", start + size * done // total, len(cut)))

        encoded = encoder.encode([passage.sentences for passage in some], report)
        around += [neighbourhoods(f, p.places) for f, p in zip(encoded, some, strict=True)]
    return torch.cat(around)
