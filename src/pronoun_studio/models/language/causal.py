"""A causal model's summed log-probability of whole texts, reading each shared beginning once."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import torch

from pronoun_studio.domain.cloze import Method, Question, Scorer, Scores
from pronoun_studio.models.language.base import LanguageModel, OnShare, Pieces, log_probabilities

_NODES = 384
"""In one pass. More would spend on attention and on the logits' memory what sharing saves."""
_WINDOWS = ("sliding_window", "window_size", "attention_chunk_size")
_PROBE = ("One door led to the sea.", "One door was left open all night.")


class _PrefixTree:
    """Texts that begin alike, as one row of pieces in which each sees only its ancestors."""

    def __init__(self) -> None:
        self.nodes: dict[Pieces, int] = {}
        """By the beginning that ends in it. A text's last piece predicts nothing, so has none."""
        self.texts: list[Pieces] = []

    def growth(self, text: Pieces) -> int:
        return sum(text[:end] not in self.nodes for end in range(1, len(text)))

    def add(self, text: Pieces) -> None:
        self.texts.append(text)
        for end in range(1, len(text)):
            self.nodes.setdefault(text[:end], len(self.nodes))

    def path(self, text: Pieces) -> list[int]:
        return [self.nodes[text[:end]] for end in range(1, len(text))]

    def attention_mask(self) -> torch.Tensor:
        """[nodes, nodes]: whether the row's node may attend to the column's."""
        sees = torch.eye(len(self.nodes), dtype=torch.bool)
        for beginning, node in self.nodes.items():
            if len(beginning) > 1:
                sees[node] |= sees[self.nodes[beginning[:-1]]]
        return sees


class CausalModel(LanguageModel):
    """A left-to-right model, such as GPT-2."""

    def method(self, scorer: Scorer) -> Method:
        """Always the whole text's log-probability."""
        return "causal"

    def _score(
        self, questions: Sequence[Question], scorer: Scorer, on_share: OnShare
    ) -> list[Scores]:
        asked = [{c: self._pieces(q.filled(c)[0]) for c in q.candidates} for q in questions]
        texts = sorted(
            {text for by_candidate in asked for text in by_candidate.values() if len(text) > 1}
        )
        totals: dict[Pieces, float] = {}
        for tree in self._trees(texts, self._most_nodes):
            on_share(len(totals), len(texts))
            totals |= self._read(tree)
        return [
            {c: totals.get(text, 0.0) for c, text in by_candidate.items()} for by_candidate in asked
        ]

    def _pieces(self, text: str) -> Pieces:
        return tuple(self.encode(text)["input_ids"])

    @staticmethod
    def _trees(texts: Sequence[Pieces], most: int) -> Iterator[_PrefixTree]:
        tree = _PrefixTree()
        for text in texts:
            if tree.texts and len(tree.nodes) + tree.growth(text) > most:
                yield tree
                tree = _PrefixTree()
            tree.add(text)
        if tree.texts:
            yield tree

    def _read(self, tree: _PrefixTree) -> dict[Pieces, float]:
        pieces = torch.tensor([[beginning[-1] for beginning in tree.nodes]], device=self.device)
        shape = {}
        if len(tree.texts) > 1:
            hidden = ~tree.attention_mask()[None, None] * torch.finfo(torch.float32).min
            places = torch.tensor([[len(beginning) - 1 for beginning in tree.nodes]])
            shape = {"attention_mask": hidden, "position_ids": places}
        inputs = {name: value.to(self.device) for name, value in shape.items()}
        logits = self.network(input_ids=pieces, use_cache=False, **inputs).logits[0]
        rows = [node for text in tree.texts for node in tree.path(text)]
        steps = iter(log_probabilities(logits, rows, [p for t in tree.texts for p in t[1:]]))
        return {text: sum(next(steps) for _ in text[1:]) for text in tree.texts}

    @cached_property
    def _most_nodes(self) -> int:
        """0 for a network that cannot read a tree, as with ALiBi or a recurrent state.

        No list of architectures would stay right, so the network is asked both ways.
        """
        texts = list(map(self._pieces, _PROBE))
        try:
            together = self._read(next(self._trees(texts, _NODES)))
        except (RuntimeError, ValueError, TypeError, IndexError):
            return 0
        for tree in self._trees(texts, 0):
            if any(abs(together[text] - alone) > 1e-3 for text, alone in self._read(tree).items()):
                return 0
        # Local attention may count places in the row, which in a tree are not those in the text.
        windows = [getattr(self.network.config, name, None) for name in _WINDOWS]
        return min(_NODES, self.longest, *(w for w in windows if isinstance(w, int) and w > 0))
