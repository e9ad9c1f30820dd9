"""The fine scorer: a closer look at each mention's shortlist."""

import torch
from torch import Tensor, nn

from pronoun_studio.models.attention import SIGNS
from pronoun_studio.models.coref.features import Clues
from pronoun_studio.models.coref.mentions import Mentions
from pronoun_studio.models.layers import BUCKETS, bucket, zeroed

_SIGNS, _COUNTS = 15, 4


class FineScorer(nn.Module):
    """Scores each mention against its shortlist of antecedents."""

    def __init__(self, layers: int, size: int, attention_heads: int, hidden: int = 160) -> None:
        super().__init__()
        # One layer over [own, other, product, signs], in parts: two are then needed once a mention.
        self.own, self.other = nn.Linear(size, hidden), nn.Linear(size, hidden)
        self.narrow = nn.Linear(size, hidden)
        self.product = nn.Linear(hidden, hidden)
        self.signs = nn.Linear(layers + 1 + _SIGNS + _COUNTS * BUCKETS, hidden)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(hidden, 64), nn.ReLU(), nn.Linear(64, 1))
        if attention_heads:
            # They start at 0, so that training can go on from a head that lacks them.
            self.attended = zeroed(nn.Linear(SIGNS * attention_heads, hidden))
            self.trust = zeroed(nn.Linear(size, SIGNS * attention_heads))

    def forward(
        self, mentions: Mentions, rows: Tensor, shortlist: Tensor, likeness: Tensor, clues: Clues
    ) -> Tensor:
        """[rows] and [rows, shortlist] to [rows, shortlist]."""
        pick = nn.functional.embedding
        narrow = self.narrow(mentions.vector)
        signs = torch.cat([likeness, _signs(mentions, rows[:, None], shortlist, clues)], 2)
        hidden = (
            self.own(mentions.vector[rows, None])
            + pick(shortlist, self.other(mentions.vector))
            + self.product(narrow[rows, None] * pick(shortlist, narrow))
            + self.signs(signs * 3)
        )
        if mentions.attended is None:
            scores: Tensor = self.score(hidden)
        else:
            # Which heads of attention to trust depends on the mention: most serve pronouns only.
            paid = mentions.attended.between(rows[:, None], shortlist)
            trust = self.trust(mentions.vector[rows])[..., None] / 16
            scores = self.score(hidden + self.attended(paid)) + paid @ trust
        return scores[..., 0]


def _signs(mentions: Mentions, own: Tensor, other: Tensor, clues: Clues) -> Tensor:
    """[rows, 1] and [rows, shortlist] to [rows, shortlist, signs]."""
    head, first, last = mentions.head, mentions.first, mentions.last
    form, quotation = clues.form[head], clues.quotation[head]
    ours, theirs = mentions.content[own], mentions.content[other]
    shared = (ours[..., None] == theirs[..., None, :]) & (ours >= 0)[..., None]
    ours_only = ((ours >= 0) & ~shared.any(3)).sum(2)
    theirs_only = ((theirs >= 0) & ~shared.any(2)).sum(2)
    signs = torch.broadcast_tensors(
        mentions.wording[own] == mentions.wording[other],
        shared.any(3).sum(2).clamp(max=3) / 2,
        shared.flatten(2).any(2),
        ours_only == 0,
        theirs_only == 0,
        (ours_only > 0) & (theirs_only > 0),
        (theirs == form[own, None]).any(2),
        (ours == form[other, None]).any(2),
        (first[other] <= head[own]) & (head[own] <= last[other]),
        (first[own] <= head[other]) & (head[other] <= last[own]),
        first[own] - last[other] <= 2,
        quotation[own] > 0,
        quotation[other] > 0,
        (quotation[own] == quotation[other]) & (quotation[own] > 0),
        clues.form[first[own]] == clues.form[first[other]],
    )
    counts = torch.broadcast_tensors(
        head[own] - head[other],
        clues.sentence[head[own]] - clues.sentence[head[other]],
        (clues.repeats_before[head[own]] - clues.repeats_before[head[other]])
        * (form[own] == form[other]),
        torch.arange(other.shape[1], device=other.device),  # its place on the shortlist
    )
    steps = torch.arange(BUCKETS, device=other.device)
    return torch.cat(
        [
            torch.stack([sign.float() for sign in signs], 2),
            (bucket(torch.stack(counts, 2))[..., None] == steps).flatten(2).float(),
        ],
        2,
    )
