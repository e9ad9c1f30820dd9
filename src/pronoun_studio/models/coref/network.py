"""The coreference network, from an encoder's features to each mention's likely antecedents."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from pronoun_studio.domain.documents import Phrase
from pronoun_studio.models.coref.decoding import Candidate
from pronoun_studio.models.coref.mentions import (
    IMPOSSIBLE,
    Clues,
    MentionEncoder,
    Mentions,
    SpanHead,
)
from pronoun_studio.models.encoder import SIGNS, Attention
from pronoun_studio.models.heads import (
    BUCKETS,
    Standardiser,
    WordEncoder,
    bucket,
    feed_forward,
    zeroed,
)

_SIGNS, _COUNTS = 15, 4
SIZE = 256
_SHARES_KEPT, _FEWEST_KEPT = (0.25, 0.45), 48
_WORTH_KEEPING = -2.0
"""A word's log-odds of being in a chain. Chat has far more mentions than edited prose."""
_SHORTLIST = 24
_ROWS_AT_ONCE = 512
"""Scoring pairs in blocks keeps memory linear in the length of the text."""
_LEAST = 1e-4
"""Low, since sets can overturn a head that is nearly sure."""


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
    buckets = (bucket(torch.stack(counts, 2))[..., None] == steps).flatten(2).float()
    return torch.cat([torch.stack([sign.float() for sign in signs], 2), buckets], 2)


class Output(NamedTuple):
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
    coarse_scores: list[Tensor]
    """Blocks of [rows, mentions], kept only for training."""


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
            left, right = self.spans(words, heads, clues)
        first = heads - left.argmax(1)
        places = heads, first, heads + right.argmax(1)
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
        shortlist, fine = torch.cat(shortlists), torch.cat(scores)
        person = self.person(words)[:, 0]
        return Output(words, word_scores, person, mentions, shortlist, fine, coarse_scores)

    def _embed(self, clues: Clues) -> Tensor:
        starts_sentence = clues.sentence_first == torch.arange(len(clues.form)).to(clues.form)
        embedded: Tensor = (
            self.clues(bucket(clues.repeats_before).clamp(max=6))
            + self.clues(bucket(clues.repeats_after).clamp(max=6) + BUCKETS)
            + self.clues((clues.quotation > 0) * 2 + starts_sentence + 2 * BUCKETS)
        )
        return embedded


def candidates_of(output: Output, clues: Clues, margin: float = 0.0) -> list[Candidate]:
    """The mentions that may be linked. `margin` is the score of having no antecedent."""
    mentions = output.mentions
    chances = nn.functional.pad(output.scores, (0, 1), value=margin).softmax(1)
    is_likely = chances[:, :-1] >= _LEAST
    person = output.person[mentions.head].sigmoid()
    is_kept = is_likely.any(1) | (person >= 0.5)
    is_kept[output.shortlist[is_likely]] = True
    earlier = (is_kept.cumsum(0) - 1)[output.shortlist]
    places = torch.stack([mentions.first, mentions.last, mentions.head], 1)
    columns = (places, earlier, chances, person, clues.quotation[mentions.head] > 0)
    rows = zip(*(column[is_kept].tolist() for column in columns), strict=True)
    candidates = []
    for (first, last, head), others, (*linked, alone), is_person, is_quoted in rows:
        likely = tuple((at, p) for at, p in zip(others, linked, strict=True) if p >= _LEAST)
        candidates.append(Candidate(Phrase(first, last), head, likely, alone, is_person, is_quoted))
    return candidates
