"""Teaches the tagger from a treebank, as written and retold with invented sets."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from pronoun_studio.domain.documents import Document
from pronoun_studio.domain.ids import content_id
from pronoun_studio.english.pronoun_forms import CASES
from pronoun_studio.models.encoder import Encoder
from pronoun_studio.models.tagger.network import Spelling, TaggerNetwork
from pronoun_studio.models.training.loop import SAMPLED, Inputs
from pronoun_studio.models.training.passages import (
    Passage,
    as_passage,
    retold_passages,
    sentences_of,
)
from pronoun_studio.models.training.recipes import Recipe
from pronoun_studio.pronouns.sets import shipped_sets
from pronoun_studio.runtime.progress import OnProgress

_WORDS_A_STEP = 600
_MOST_RETOLD = (180_000, 12_000)
"""Words, for training and for development."""


@dataclass(frozen=True, slots=True)
class _Batch:
    texts: range
    spelling: Spelling
    labels: Tensor
    """[words, 4]: is a new pronoun, is any pronoun, case, is a form of "have". -1 is unknown."""
    subjects: Tensor
    agreeing: set[tuple[int, int]]


class TaggerObjective:
    """The data, loss and development score of the tagger."""

    def __init__(
        self,
        encoder: Encoder,
        train: Sequence[Document],
        dev: Sequence[Document],
        recipe: Recipe,
        on_progress: OnProgress,
    ) -> None:
        groups = [
            list(_groups(documents, most, recipe.seed))
            for documents, most in zip((train, dev), _MOST_RETOLD, strict=True)
        ]
        passages = [passage for split in groups for group in split for passage in group]
        self._inputs = Inputs(encoder, list(map(sentences_of, passages)), on_progress, frozen=True)
        self._device = encoder.device
        batches, first = [], 0
        for group in (*groups[0], *groups[1]):
            batches.append(_batch(group, range(first, first + len(group))))
            first += len(group)
        self._train, self._dev = batches[: len(groups[0])], batches[len(groups[0]) :]

        self.network = TaggerNetwork(len(encoder.layers), encoder.width, recipe.dropout)
        self.network.standardise.fit(map(self._features, self._train[:SAMPLED]))
        self.model = nn.ModuleDict({"network": self.network}).to(self._device)
        self.steps = len(self._train)
        self.signature = content_id(repr(recipe), self._inputs.signature)

    def loss(self, step: int) -> Tensor:
        """The summed loss of all the tagger's outputs on one step's passages."""
        batch = self._train[step]
        spelling, labels = batch.spelling.to(self._device), batch.labels.to(self._device)
        output = self.network(self._features(batch), spelling)
        pairs, scores = self.network.verbs(output.words, batch.subjects.to(self._device), spelling)
        is_new, is_personal, case, is_have = labels.T
        losses = (
            _binary(output.alone, is_new),
            _binary(output.pronoun, is_new),
            _binary(output.personal, is_personal) / 2,
            _binary(output.have, is_have),
            _binary(scores, _agrees(pairs, batch)),
            functional.cross_entropy(output.case, case, ignore_index=-1, reduction="sum"),
        )
        return torch.stack(losses).sum() / 50

    @torch.no_grad()
    def score(self, model: nn.ModuleDict) -> float:
        """The mean of three: F1 on new pronouns, F1 on agreeing verbs, and accuracy on case."""
        network = cast(TaggerNetwork, model["network"])
        counts = torch.zeros(3, 2)
        for batch in self._dev:
            spelling, labels = batch.spelling.to(self._device), batch.labels.to(self._device)
            output = network(self._features(batch), spelling)
            pairs, scores = network.verbs(output.words, batch.subjects.to(self._device), spelling)
            is_new, _, case, _ = labels.T
            rows = [
                (2 * (said & true).sum(), said.sum() + true.sum())
                for said, true in (
                    (output.pronoun > 0, is_new > 0),
                    (scores > 0, _agrees(pairs, batch) > 0),
                )
            ]
            counts += torch.tensor(
                [*rows, ((output.case.argmax(1) == case).sum(), (case >= 0).sum())]
            )
        return float((counts[:, 0] / counts[:, 1].clamp(min=1)).mean())

    def _features(self, batch: _Batch) -> Tensor:
        return torch.cat([self._inputs[text] for text in batch.texts])


def _groups(documents: Sequence[Document], most: int, seed: int) -> Iterator[list[Passage]]:
    """Each document as written, and short passages gathered into steps of a like size."""
    groups = [[as_passage(document)] for document in documents]
    group: list[Passage] = []
    words = min(most, sum(len(document.words) for document in documents))
    for passage in retold_passages(documents, words, seed):
        group.append(passage)
        if sum(map(len, group)) >= _WORDS_A_STEP:
            groups.append(group)
            group = []
    random.Random(seed).shuffle(groups)
    yield from filter(None, [*groups, group])


def _batch(passages: Sequence[Passage], texts: range) -> _Batch:
    # A treebank's "em" is "them". To call it no new pronoun would teach against ey/em.
    doubtful = {key for neo in shipped_sets() if not neo.is_standard for key in neo.key}
    labels: list[tuple[int, int, int, int]] = []
    subjects, agreeing = [], set[tuple[int, int]]()
    for passage in passages:
        index = {word.place: len(labels) + at for at, word in enumerate(passage)}
        for word in passage:
            if word.verbs is not None:
                subjects.append(len(labels))
                agreeing |= {(len(labels), index[verb]) for verb in word.verbs if verb in index}
            lemma = word.syntax.lemma
            labels.append(
                (
                    -1 if word.case and word.text.lower() in doubtful else word.is_new_pronoun,
                    word.case is not None,
                    CASES.index(word.case) if word.case else -1,
                    lemma == "have" if lemma in ("be", "have") else -1,
                )
            )
    spelling = Spelling.of(list(map(sentences_of, passages)))
    return _Batch(
        texts, spelling, torch.tensor(labels).long(), torch.tensor(subjects).long(), agreeing
    )


def _agrees(pairs: Tensor, batch: _Batch) -> Tensor:
    return pairs.new_tensor([(subject, verb) in batch.agreeing for subject, verb in pairs.tolist()])


def _binary(scores: Tensor, labels: Tensor) -> Tensor:
    known = labels >= 0
    return functional.binary_cross_entropy_with_logits(
        scores[known], labels[known].float(), reduction="sum"
    )
