"""The default detector: a linear model on the encoder's view of “it” and its neighbours."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from pronoun_studio.domain.it_labels import IT_LABELS
from pronoun_studio.models.heads import Standardiser

SIZE = 256
_TOP_LAYERS = 2
_BEFORE, _AFTER = 1, 4
_SHARES = (0.4, 1.0, 0.6)
"""Of the word before, of “it”, and of the words after."""


def neighbourhoods(features: Tensor, places: Sequence[int]) -> Tensor:
    """[words, layers, width] to [places, 6, layers, width]. Past the text's ends it is NaN."""
    padded = nn.functional.pad(features, (0, 0, 0, 0, _BEFORE, _AFTER), value=torch.nan)
    steps = torch.arange(_BEFORE + 1 + _AFTER)
    return padded[torch.tensor(places, dtype=torch.long)[:, None] + steps]


class ItNetwork(nn.Module):
    """Projects the words around “it” to a vector, and classifies that."""

    def __init__(self, layers: int, width: int) -> None:
        super().__init__()
        self.standardise = Standardiser(layers, width)
        self.project = nn.Linear(len(_SHARES) * width, SIZE)
        self.classes = nn.Linear(SIZE, len(IT_LABELS))

    def forward(self, around: Tensor) -> tuple[Tensor, Tensor]:
        """From `neighbourhoods`: vectors [places, size], and probabilities [places, 3]."""
        vectors = self.project(self.pool(around))
        return vectors, self.classes(vectors).softmax(1)

    def pool(self, around: Tensor) -> Tensor:
        """The word before, “it” and the mean of the words after: [places, 3 * width]."""
        words = self.standardise(around)[:, :, -_TOP_LAYERS:].mean(2).nan_to_num()
        parts = words.split([_BEFORE, 1, _AFTER], 1)
        return torch.cat([part.mean(1) * s for part, s in zip(parts, _SHARES, strict=True)], 1)
