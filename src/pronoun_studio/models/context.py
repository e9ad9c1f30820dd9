"""What any task's suggestions can learn from: the encoder's view of a match and of its passage."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from pronoun_studio.domain.records import Match
from pronoun_studio.domain.suggestions import Evidence
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.passages import passage_of
from pronoun_studio.models.tagger import TaggerNetwork
from pronoun_studio.runtime.progress import OnProgress

_SIZE, _TOP_LAYERS, _NEXT_WORDS = 512, 2, 4
_SHARES = (1.0, 0.6, 0.6)
"""Of the match's first word, of the words just after it, and of the whole passage."""


@torch.no_grad()
def read(matches: Sequence[Match], engine: Engine, on_progress: OnProgress) -> list[Evidence]:
    """A vector for each match, and no prior: only labels can say what the task is about."""
    tagger = engine.head("tagger", TaggerNetwork, on_progress)
    cut = [passage_of(match, engine.in_words) for match in matches]
    encoded = tagger.encoder.encode([passage.sentences for passage in cut], on_progress)
    evidence = []
    for match, (_, (at,)), features in zip(matches, cut, encoded, strict=True):
        # [words, layers, width] to [words, width]
        words = tagger.network.standardise(features.to(engine.device))[:, -_TOP_LAYERS:].mean(1)
        parts = (words[at : at + 1], words[at + 1 : at + 1 + _NEXT_WORDS], words)
        pooled = [normalize(p.sum(0), dim=0) * s for p, s in zip(parts, _SHARES, strict=True)]
        joined = torch.cat(pooled).cpu()
        vector = normalize(joined @ _projection(len(joined)), dim=0).half().numpy().tobytes()
        evidence.append(Evidence(match.id, match.span, f"context {tagger.digest}", {}, vector))
    return evidence


@cache
def _projection(width: int) -> Tensor:
    """Random axes keep a stored vector at 1 kB. NumPy's old generator is the same everywhere."""
    return torch.from_numpy(np.random.RandomState(1).standard_normal((width, _SIZE))).float()
