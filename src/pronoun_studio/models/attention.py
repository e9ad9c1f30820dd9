"""Where the encoder's own attention goes. Some of its heads already follow pronouns to people."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from pronoun_studio.models.pretrained import quick_products

FAMILIES = ("bert", "roberta", "xlm-roberta", "electra")
"""The encoders whose layers are laid out as this module expects. Others go without."""
SIGNS = 3
"""For each head of attention and pair of mentions."""
_REACH = 80
"""Words, to either side."""
_ROWS_AT_ONCE = 256
_LEAST = 1e-4


class Attended(NamedTuple):
    """The attention that each mention pays to the words near it."""

    running: Tensor
    """[mentions, 2 * reach + 2, heads]: the running sum of the attention paid to nearby words."""
    head: Tensor
    first: Tensor
    """Each [mentions]."""

    def between(self, own: Tensor, other: Tensor) -> Tensor:
        """The attention between pairs of mentions, on a log scale from 0.

        [rows, 1] and [rows, shortlist] to [rows, shortlist, 3 * heads]: what is paid to the other's
        head word, to its words up to that, and back.
        """
        head, first = self.head, self.first
        paid = (
            self._paid(own, head[other], head[other]),
            self._paid(own, first[other], head[other]),
            self._paid(other, head[own], head[own]),
        )
        return (torch.cat(paid, 2).clamp(min=0) / _LEAST).log1p() / 4

    def _paid(self, mention: Tensor, first: Tensor, last: Tensor) -> Tensor:
        start, end = (
            (word - self.head[mention] + _REACH).clamp(0, 2 * _REACH + 1)
            for word in (first, last + 1)
        )
        return self.running[mention, end] - self.running[mention, start]


class Attention(nn.Module):
    """Works a layer's attention out again from the features before it, so none need be cached."""

    weights: Tensor
    biases: Tensor

    def __init__(self, layers: Sequence[Any], inputs: Sequence[int]) -> None:
        """`layers` are the transformer's, and `inputs` says which of the features each takes."""
        super().__init__()
        parts = [layer.attention.self for layer in layers]
        self._inputs = list(inputs)
        self.heads: int = len(parts) * parts[0].num_attention_heads
        linears = [layer for part in parts for layer in (part.query, part.key)]
        self.register_buffer("weights", torch.stack([layer.weight.detach() for layer in linears]))
        self.register_buffer("biases", torch.stack([layer.bias.detach() for layer in linears]))

    @torch.no_grad()
    def forward(self, features: Tensor, head: Tensor, first: Tensor) -> Attended:
        """The attention of the mentions with these `head` and `first` words, from `features`."""
        steps = torch.arange(-_REACH, _REACH + 1, device=head.device)
        running = []
        for rows in head.split(_ROWS_AT_ONCE):
            start, end = max(int(rows[0]) - _REACH, 0), int(rows[-1]) + _REACH + 1
            queries, keys = self._project(features[rows], 0), self._project(features[start:end], 1)
            scores = (queries @ keys.mT / keys.shape[2] ** 0.5).permute(1, 2, 0)
            near = rows[:, None] + steps - start  # [rows, 2 * reach + 1]
            inside = near.clamp(0, keys.shape[1] - 1)
            scores = scores[torch.arange(len(rows), device=head.device)[:, None], inside]
            running.append(scores.masked_fill((near != inside)[..., None], -1e4).softmax(1))
        sums = nn.functional.pad(torch.cat(running), (0, 0, 1, 0)).cumsum_(1)
        return Attended(sums, head, first)

    def _project(self, features: Tensor, side: int) -> Tensor:
        """To queries or keys: [heads, words, width of a head]."""
        parts = zip(self._inputs, self.weights[side::2], self.biases[side::2], strict=True)
        with quick_products(features.device):
            projected = [linear(features[:, at].float(), *rest) for at, *rest in parts]
        return torch.cat(projected, 1).view(len(features), self.heads, -1).transpose(0, 1)
