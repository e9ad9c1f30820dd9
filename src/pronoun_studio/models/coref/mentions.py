"""The words that may head a mention, with all that the two scorers compare them by."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from pronoun_studio.models.attention import Attended
from pronoun_studio.models.coref.features import Clues
from pronoun_studio.models.layers import BUCKETS, Dropout, bucket

_CONTENT_WORDS = 6


@dataclass(frozen=True, slots=True)
class Mentions:
    """A text's candidate mentions, as tensors."""

    head: Tensor
    first: Tensor
    last: Tensor
    """Each [mentions], in the order of the text."""
    score: Tensor
    """[mentions]: how likely each is to be in a chain at all."""
    vector: Tensor
    """[mentions, size]"""
    direction: Tensor
    """[layers, mentions, width]: the encoder's own vectors, at length 1."""
    content: Tensor
    """[mentions, 6]: the forms of the first content words, and -1 past them."""
    wording: Tensor
    """[mentions]: the same number for the same words."""
    attended: Attended | None


class MentionEncoder(nn.Module):
    """Makes a vector for each mention from its head, first and last words."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.edges = nn.Linear(3 * size, size)
        self.length = nn.Embedding(BUCKETS, size)
        nn.init.zeros_(self.length.weight)
        self.dropout = Dropout(dropout)

    def forward(
        self,
        features: Tensor,
        words: Tensor,
        scores: Tensor,
        places: tuple[Tensor, Tensor, Tensor],
        clues: Clues,
        attended: Attended | None,
    ) -> Mentions:
        """Describe the mentions whose head, first and last words are at `places`."""
        head, first, last = places
        edges = self.edges(self.dropout(torch.cat([words[head], words[first], words[last]], 1)))
        vector = words[head] + nn.functional.gelu(edges + self.length(bucket(last - first)))

        inside = first[:, None] + torch.arange(16, device=head.device)  # [mentions, 16]
        is_inside, inside = inside <= last[:, None], inside.clamp(max=len(words) - 1)
        forms = clues.form[inside].where(is_inside, -1)
        content = forms.where(clues.is_content[inside], -1)
        order = (content < 0).int().argsort(dim=1, stable=True)[:, :_CONTENT_WORDS]
        return Mentions(
            head,
            first,
            last,
            scores[head],
            self.dropout(vector),
            nn.functional.normalize(features[head], dim=2).transpose(0, 1),
            content.gather(1, order),
            forms.cpu().unique(dim=0, return_inverse=True)[1].to(head.device),
            attended,
        )
