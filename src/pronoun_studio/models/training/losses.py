"""The coreference network's loss on one document."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from pronoun_studio.models.coref.features import Clues
from pronoun_studio.models.coref.network import SIZE, CorefNetwork, Output
from pronoun_studio.models.coref.spans import IMPOSSIBLE
from pronoun_studio.models.training.corpus import Marked
from pronoun_studio.models.training.targets import UNKNOWN, SideTasks, Targets

_TYPICAL_MENTIONS = 130
"""Losses are sums over a constant, so that a short document weighs less than a long one."""


class CorefLoss(nn.Module):
    def __init__(self, tasks: SideTasks, pair_weight: float) -> None:
        super().__init__()
        self._pair_weight = pair_weight
        self.entity_type = nn.Linear(SIZE, len(tasks.entity_types))
        self.relation = nn.Linear(SIZE, len(tasks.relations))

    def forward(
        self, network: CorefNetwork, output: Output, clues: Clues, targets: Targets, marked: Marked
    ) -> Tensor:
        known = targets.person != UNKNOWN
        loss = 0.5 * _binary(output.person[known], targets.person[known])
        if marked == "kinds":
            return loss / _TYPICAL_MENTIONS
        assert output.coarse_scores is not None
        links = Links.of(output, targets, marked)
        coarse = output.coarse_scores.masked_fill(~links.is_known, IMPOSSIBLE)
        costs = _marginal(links.scores, links.is_right) + _marginal(coarse, links.corefer) / 2
        loss = loss + (0.6 if marked == "pronouns" else 1.0) * costs[links.is_judged].sum()
        if marked in ("chains", "people"):
            heads, *stretches = targets.spans.T
            sides = network.spans(output.words, heads, clues)
            for scores, stretch in zip(sides, stretches, strict=True):
                possible = scores.gather(1, stretch[:, None])[:, 0] > IMPOSSIBLE  # in a sentence
                loss = loss + 0.7 * _summed(scores[possible], stretch[possible])
        if marked == "chains":
            if self._pair_weight:
                pairs = _binary(output.scores, links.is_right) / output.scores.numel()
                loss = loss + self._pair_weight * _TYPICAL_MENTIONS * pairs
            loss = loss + _binary(output.word_scores, targets.chain > 0)
            loss = loss + 0.3 * _summed(self.entity_type(output.words), targets.entity_type)
            loss = loss + 0.15 * _summed(self.relation(output.words), targets.relation)
        return loss / _TYPICAL_MENTIONS


@dataclass(frozen=True, slots=True)
class Links:
    """The network's links beside the right ones."""

    corefer: Tensor
    """[mentions, mentions]"""
    scores: Tensor
    is_right: Tensor
    """Each [mentions, shortlist]."""
    is_judged: Tensor
    is_known: Tensor
    """Each [mentions]. Where only some mentions are marked, any other may be a right antecedent."""

    @classmethod
    def of(cls, output: Output, targets: Targets, marked: Marked) -> Self:
        chain = targets.chain[output.mentions.head]
        corefer = ((chain[:, None] == chain) & (chain > 0)).tril(-1)
        is_right = corefer.gather(1, output.shortlist)
        is_known = (chain > 0) | (marked != "some")
        is_judged = targets.judged[output.mentions.head]
        if marked == "pronouns":
            is_judged = is_judged & is_right.any(1)
        scores = output.scores.masked_fill(~is_known[output.shortlist], IMPOSSIBLE)
        return cls(corefer, scores, is_right, is_judged, is_known)

    def verdicts(self) -> list[bool]:
        """For each judged mention, whether its best antecedent, or its having none, is right."""
        best = functional.pad(self.scores, (0, 1)).argmax(1, keepdim=True)
        is_right = torch.cat([self.is_right, ~self.corefer.any(1, keepdim=True)], 1)
        return is_right.gather(1, best)[self.is_judged, 0].tolist()


def _marginal(scores: Tensor, is_right: Tensor) -> Tensor:
    """The negative log-likelihood of any right antecedent, or of none where there is none."""
    scores = functional.pad(scores, (0, 1))
    is_right = torch.cat([is_right, ~is_right.any(1, keepdim=True)], 1)
    return scores.logsumexp(1) - scores.masked_fill(~is_right, IMPOSSIBLE).logsumexp(1)


def _binary(scores: Tensor, labels: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(scores, labels.float(), reduction="sum")


def _summed(scores: Tensor, classes: Tensor) -> Tensor:
    return functional.cross_entropy(scores, classes, reduction="sum")
