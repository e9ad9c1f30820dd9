"""Teaches a coreference head from gold chains."""

import random
from collections.abc import Sequence
from statistics import fmean
from typing import cast

import torch
from torch import Tensor, nn

from pronoun_studio.domain.documents import Sentences
from pronoun_studio.domain.ids import content_id
from pronoun_studio.metrics.coreference import score_corpus
from pronoun_studio.models.coref.candidates import candidates_of
from pronoun_studio.models.coref.decoding import decode
from pronoun_studio.models.coref.evidence import Evidence
from pronoun_studio.models.coref.features import Clues
from pronoun_studio.models.coref.network import CorefNetwork, Output
from pronoun_studio.models.encoder import Encoder
from pronoun_studio.models.training.corpus import Corpus
from pronoun_studio.models.training.loop import SAMPLED, Inputs
from pronoun_studio.models.training.losses import AuxiliaryClasses, CorefLoss, Links, Targets
from pronoun_studio.models.training.recipes import Recipe
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.progress import OnProgress

_MARGINS = (0.0, -0.3, -0.6, -0.9, 0.3, 0.6)
_WORDS_A_STEP = 700
_Chains = Sequence[Sequence[object]]


class CorefObjective:
    """The data, loss and development score of a coreference head."""

    def __init__(
        self,
        encoder: Encoder,
        corpus: Corpus,
        as_read: Sequence[Sentences],
        recipe: Recipe,
        on_progress: OnProgress,
    ) -> None:
        """`as_read` is what the paradigm makes of each of the corpus's examples."""
        self._examples = corpus.examples
        self._recipe, self._device, self._attention = recipe, encoder.device, encoder.attention
        long = len(corpus.train) + len(corpus.pronoun_links)
        learnt = long + len(corpus.short)
        self._dev = range(learnt, learnt + len(corpus.dev))
        self._steps = [[text] for text in range(long)] + self._gathered(range(long, learnt))
        self.steps = len(self._steps)
        by_words = {document.words: document for document in corpus.all_mentions}
        if by_words and not any(document.words in by_words for document in corpus.train):
            raise InputError("No document with singletons has the words of a training document.")
        documents = [example.document for example in self._examples]
        classes = AuxiliaryClasses.of([*documents, *corpus.all_mentions])
        self._targets = [
            Targets.of(example, by_words.get(example.document.words), classes)
            for example in self._examples
        ]
        self._as_read = as_read
        self._clues = list(map(Clues.of, as_read))
        self._inputs = Inputs(encoder, as_read, on_progress, frozen=not recipe.encoder_rate)

        heads = encoder.attention.heads if encoder.attention else 0
        self.network = CorefNetwork(len(encoder.layers), encoder.width, recipe.dropout, heads)
        with torch.no_grad():
            sampled = range(0, long, max(long // SAMPLED, 1))
            self.network.standardise.fit(self._inputs[text] for text in sampled)
        self._loss = CorefLoss(classes, recipe.pair_weight)
        tuned = {"encoder": encoder} if recipe.encoder_rate else {}
        self.model = nn.ModuleDict({"network": self.network, "loss": self._loss, **tuned})
        self.model.to(self._device)
        gold = repr([(document.chains, document.words in by_words) for document in documents])
        self.signature = content_id(repr(recipe), self._inputs.signature, gold, self.steps)

    def loss(self, step: int) -> Tensor:
        """The loss on one step's texts: a long document, or several short ones."""
        losses = []
        for text in self._steps[step]:
            output, clues, targets = self._run(self.network, text)
            coverage = self._examples[text].coverage
            losses.append(self._loss(self.network, output, clues, targets, coverage))
        return torch.stack(losses).sum()

    @torch.no_grad()
    def score(self, model: nn.ModuleDict) -> float:
        """CoNLL F1. With short texts, its mean with the share of their links that are right."""
        network = cast(CorefNetwork, model["network"])
        verdicts = []
        for text in range(self._dev.stop, len(self._examples)):
            output, _, targets = self._run(network, text)
            verdicts += Links.of(output, targets, self._examples[text].coverage).verdicts()
        scores = self._scores(network, _MARGINS[:1])
        return fmean([*scores, fmean(verdicts)] if verdicts else scores)

    def best_margin(self) -> tuple[float, float]:
        """The score of having no antecedent that does best on the development set, and how well."""
        scored = zip(_MARGINS, self._scores(self.network, _MARGINS), strict=True)
        return max(scored, key=lambda pair: pair[1])

    def _gathered(self, short: range) -> list[list[int]]:
        """Short texts, mixed, in steps of a like size."""
        steps: list[list[int]] = []
        words = _WORDS_A_STEP
        for text in random.Random(self._recipe.seed).sample(short, len(short)):
            if words >= _WORDS_A_STEP:
                steps.append([])
                words = 0
            steps[-1].append(text)
            words += len(self._examples[text].document.words)
        return steps

    def _run(self, network: CorefNetwork, text: int) -> tuple[Output, Clues, Targets]:
        clues, targets = self._clues[text].to(self._device), self._targets[text].to(self._device)
        return network(self._inputs[text], clues, self._attention), clues, targets

    @torch.no_grad()
    def _scores(self, network: CorefNetwork, margins: Sequence[float]) -> list[float]:
        pairs: list[list[tuple[_Chains, _Chains]]] = [[] for _ in margins]
        for text in self._dev:
            output, clues, targets = self._run(network, text)
            gold = [chain for chain in self._examples[text].document.chains or () if chain[1:]]
            for margin, kept in zip(margins, pairs, strict=True):
                candidates = candidates_of(output, clues, margin)
                decoded = decode(candidates, Evidence(candidates, self._as_read[text]))
                if self._recipe.judged_on == "words":
                    kept.append((targets.head_chains, decoded.head_chains))
                else:
                    kept.append((gold, decoded.chains))
        return [score_corpus(kept).conll_f1 for kept in pairs]
