"""The coarse scorer: a cheap score for every pair of mentions, to shortlist antecedents."""

import torch
from torch import Tensor, nn

from pronoun_studio.models.coref.features import Clues
from pronoun_studio.models.coref.mentions import Mentions
from pronoun_studio.models.coref.spans import IMPOSSIBLE
from pronoun_studio.models.layers import BUCKETS, bucket


class CoarseScorer(nn.Module):
    """Scores a block of mentions against all earlier ones."""

    def __init__(self, layers: int, size: int) -> None:
        super().__init__()
        self.bilinear = nn.Linear(size, size)
        # How much each sign counts depends on the mention: a name may reach far, a pronoun not.
        self.by_distance = nn.Linear(size, BUCKETS)
        self.by_likeness = nn.Linear(size, layers + 1)

    def forward(self, mentions: Mentions, rows: Tensor, clues: Clues) -> tuple[Tensor, Tensor]:
        """Scores, [rows, mentions], and their likenesses, [rows, mentions, layers + 1]."""
        own, form = mentions.vector[rows], clues.form[mentions.head]
        cosines = (mentions.direction[:, rows] @ mentions.direction.mT).permute(1, 2, 0)
        likeness = torch.cat([cosines * 4, (form[rows, None] == form)[..., None]], 2)
        distance = rows[:, None] - torch.arange(len(form), device=rows.device)
        scores: Tensor = (
            self.bilinear(own) @ mentions.vector.T / own.shape[1] ** 0.5
            + self.by_distance(own).gather(1, bucket(distance))
            + (likeness @ self.by_likeness(own)[..., None])[..., 0]
            + mentions.score[rows, None]
            + mentions.score
        )
        return scores.masked_fill(distance <= 0, IMPOSSIBLE), likeness
