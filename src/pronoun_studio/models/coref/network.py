"""The whole coreference network, from an encoder's features to scored antecedents."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from pronoun_studio.models.attention import Attention
from pronoun_studio.models.coref.coarse import CoarseScorer
from pronoun_studio.models.coref.features import Clues
from pronoun_studio.models.coref.fine import FineScorer
from pronoun_studio.models.coref.mentions import MentionEncoder, Mentions
from pronoun_studio.models.coref.spans import IMPOSSIBLE, SpanHead
from pronoun_studio.models.layers import (
    BUCKETS,
    Standardiser,
    WordEncoder,
    bucket,
    feed_forward,
    zeroed,
)

SIZE = 256
_SHARES_KEPT, _FEWEST_KEPT = (0.25, 0.45), 48
_WORTH_KEEPING = -2.0
"""A word's log-odds of being in a chain. Chat has far more mentions than edited prose."""
_SHORTLIST = 24
_ROWS_AT_ONCE = 512
"""Scoring pairs in blocks keeps memory linear in the length of the text."""


@dataclass(frozen=True, slots=True)
class Output:
    """All that the network computes for one text."""

    words: Tensor
    """[words, size]"""
    word_scores: Tensor
    person: Tensor
    """Each [words]: the log-odds of being in a chain, and of standing for one person."""
    mentions: Mentions
    shortlist: Tensor
    scores: Tensor
    """Each [mentions, shortlist]. Having no antecedent scores 0."""
    coarse_scores: Tensor | None
    """[mentions, mentions], kept only for training."""


class CorefNetwork(nn.Module):
    """Picks head words, finds their spans, shortlists antecedents and scores them."""

    def __init__(
        self, layers: int, width: int, dropout: float = 0.3, attention_heads: int = 0
    ) -> None:
        super().__init__()
        self.attention_heads = attention_heads
        self.standardise = Standardiser(layers, width)
        self.clues = nn.Embedding(3 * BUCKETS, SIZE)
        nn.init.normal_(self.clues.weight, std=0.1)
        self.words = WordEncoder(layers, width, SIZE, dropout)
        self.word_score = feed_forward(SIZE, 128, 1)
        self.person = nn.Sequential(nn.Linear(SIZE, 128), nn.GELU(), zeroed(nn.Linear(128, 1)))
        self.spans = SpanHead(SIZE)
        self.mentions = MentionEncoder(SIZE, dropout)
        self.coarse = CoarseScorer(layers, SIZE)
        self.fine = FineScorer(layers, SIZE, attention_heads)

    def forward(self, encoded: Tensor, clues: Clues, attention: Attention | None) -> Output:
        """`encoded` is [words, layers, width], and `attention` is the same encoder's."""
        features = self.standardise(encoded)
        words = self.words(features, self._embed(clues))
        word_scores = self.word_score(words)[:, 0]

        fewest, most = (round(share * len(words)) for share in _SHARES_KEPT)
        likely = min(int((word_scores > _WORTH_KEEPING).sum()), most)
        kept = min(max(fewest, likely, _FEWEST_KEPT), len(words))
        heads = word_scores.topk(kept).indices.sort().values
        with torch.no_grad():
            first, last = self.spans.predict(words, heads, clues)
        places = heads, first, last
        attended = attention(encoded, heads, first) if attention and self.attention_heads else None
        mentions = self.mentions(features, words, word_scores, places, clues, attended)

        shortlists, scores, coarse_scores = [], [], []
        for rows in torch.arange(kept, device=heads.device).split(_ROWS_AT_ONCE):
            coarse, likeness = self.coarse(mentions, rows, clues)
            best, shortlist = coarse.topk(min(_SHORTLIST, kept))
            likeness = likeness.take_along_dim(shortlist[..., None], 1)
            fine = self.fine(mentions, rows, shortlist, likeness, clues)
            shortlists.append(shortlist)
            scores.append((best + fine).where(shortlist < rows[:, None], IMPOSSIBLE))
            if self.training:
                coarse_scores.append(coarse)
        all_coarse = torch.cat(coarse_scores) if self.training else None
        return Output(
            words,
            word_scores,
            self.person(words)[:, 0],
            mentions,
            torch.cat(shortlists),
            torch.cat(scores),
            all_coarse,
        )

    def _embed(self, clues: Clues) -> Tensor:
        starts_sentence = clues.sentence_first == torch.arange(len(clues.form)).to(clues.form)
        embedded: Tensor = (
            self.clues(bucket(clues.repeats_before).clamp(max=6))
            + self.clues(bucket(clues.repeats_after).clamp(max=6) + BUCKETS)
            + self.clues((clues.quotation > 0) * 2 + starts_sentence + 2 * BUCKETS)
        )
        return embedded
