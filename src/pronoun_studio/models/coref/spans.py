"""The span head: from a mention's head word to its first and last."""

import torch
from torch import Tensor, nn

from pronoun_studio.models.coref.features import Clues
from pronoun_studio.models.layers import BUCKETS, bucket

REACH = (16, 48)
"""How many words a mention may stretch to the left of its head, and to the right."""
IMPOSSIBLE = -1e4


class SpanHead(nn.Module):
    """Scores how far a mention reaches to either side of its head word."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.left, self.right = _Side(size, -1, REACH[0]), _Side(size, 1, REACH[1])

    def forward(self, words: Tensor, heads: Tensor, clues: Clues) -> tuple[Tensor, Tensor]:
        """Scores for stopping 0, 1, 2… words from each head: [heads, reach] for either side."""
        return (
            self.left(words, heads, heads - clues.sentence_first[heads]),
            self.right(words, heads, clues.sentence_last[heads] - heads),
        )

    def predict(self, words: Tensor, heads: Tensor, clues: Clues) -> tuple[Tensor, Tensor]:
        """The likeliest first and last word for each head."""
        left, right = self(words, heads, clues)
        return heads - left.argmax(1), heads + right.argmax(1)


class _Side(nn.Module):
    def __init__(self, size: int, direction: int, reach: int, hidden: int = 96) -> None:
        super().__init__()
        self._direction, self._reach = direction, reach
        self.head = nn.Linear(size, hidden)
        self.edge = nn.Conv1d(size, hidden, 3, padding=1)
        self.distance = nn.Embedding(BUCKETS, hidden)
        nn.init.normal_(self.distance.weight, std=0.1)
        self.score = nn.Linear(hidden, 2)

    def forward(self, words: Tensor, heads: Tensor, room: Tensor) -> Tensor:
        steps = torch.arange(self._reach, device=words.device)
        possible = steps <= room[:, None]  # [heads, reach]
        row, step = possible.nonzero().T
        hidden = (
            self.head(words[heads]).index_select(0, row)
            + self.edge(words.T).T.contiguous().index_select(0, heads[row] + step * self._direction)
            + self.distance(bucket(step))
        )  # [possible, hidden]
        scores = words.new_zeros(*possible.shape, 2).index_put(
            (row, step), self.score(hidden.relu())
        )
        # A span earns the score of its edge, and of every word on the way there.
        stops_here, is_inside = scores.unbind(2)
        return (stops_here + is_inside.cumsum(1)).masked_fill(~possible, IMPOSSIBLE)
