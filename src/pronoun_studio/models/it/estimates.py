"""A pattern's fillers by the masked language model, for those who have no large counts."""

from functools import cached_property

import torch
from torch import Tensor

from pronoun_studio.domain.detokenize import join_words
from pronoun_studio.english.it_patterns import FILLER_TYPES, SLOT, Fillers, Pattern, filler_type
from pronoun_studio.models.language import MaskedModel, Pass
from pronoun_studio.models.pretrained import quick_products
from pronoun_studio.runtime.progress import OnProgress

IMAGINED_COUNT = 1_000_000
"""Probabilities become counts in so many uses of the pattern."""
_COMMON_PIECES = 20_000
"""RoBERTa numbers its pieces by frequency. A later one counts as a rare word."""
_PIECES_NAMED = 24
_LONGEST_WORD = 24


class Estimates:
    """Stands in for a corpus's counts."""

    def __init__(self, model: MaskedModel) -> None:
        self._model = model

    @torch.inference_mode()
    def fillers(self, patterns: list[Pattern], on_progress: OnProgress) -> dict[Pattern, Fillers]:
        """Estimate what fills each pattern, from that pattern alone."""
        fillers = {}
        work = [(pattern, self._pass(pattern)) for pattern in patterns]
        for batch in self._model.batches(
            work, lambda row: len(row[1].pieces), "Estimating fillers", on_progress
        ):
            with quick_products(self._model.device):
                logits = self._model.logits([masked for _, masked in batch])
            chances = logits.float().softmax(-1).cpu()
            for (pattern, _), row in zip(batch, chances * IMAGINED_COUNT, strict=True):
                fillers[pattern] = self._read(row)
        return fillers

    def _pass(self, pattern: Pattern) -> Pass:
        words = [word[:_LONGEST_WORD] for word in (*pattern.before, SLOT, *pattern.after)]
        text, spans = join_words([words])
        slot, tokenizer = spans[len(pattern.before)], self._model.tokenizer
        parts = (f" {text[: slot.start]}".rstrip(), text[slot.end :])
        before, after = (self._model.pieces(part, add_special_tokens=False) for part in parts)
        first, last = tokenizer("")["input_ids"]
        return Pass((first, *before, tokenizer.mask_token_id, *after, last), 1 + len(before))

    def _read(self, counts: Tensor) -> Fillers:
        named: dict[str, float] = {}
        best = counts.topk(_PIECES_NAMED)
        for piece, count in zip(best.indices.tolist(), best.values.tolist(), strict=True):
            if word := self._words[piece]:
                named[word] = named.get(word, 0) + count
        by_type = counts.new_zeros(len(FILLER_TYPES)).index_add(0, self._types, counts)
        return Fillers(tuple(by_type.tolist()), Fillers.of(named).commonest)

    @cached_property
    def _words(self) -> list[str]:
        pieces = [[piece] for piece in range(self._model.network.config.vocab_size)]
        words = self._model.tokenizer.batch_decode(pieces, skip_special_tokens=True)
        return [word.strip().lower() for word in words]

    @cached_property
    def _types(self) -> Tensor:
        kinds = (
            "rare" if kind == "other" and piece >= _COMMON_PIECES else kind
            for piece, kind in enumerate(map(filler_type, self._words))
        )
        return torch.tensor(list(map(FILLER_TYPES.index, kinds)))
