"""A masked model's pseudo-log-likelihood, with a word's later pieces masked too (Kauf and Ivanova).

Each piece needs a pass of its own, of which one place is read. So only that place goes on through
the rest of the last layer and the projection onto the vocabulary.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from pronoun_studio.domain.cloze import Method, Question, Scorer, Scores
from pronoun_studio.models.language.base import LanguageModel, OnShare, Pieces, log_probabilities

_LIKE_BERT = ("bert", "roberta", "xlm-roberta", "camembert", "electra")


class Pass(NamedTuple):
    """One input to the network, and the masked place whose prediction is read."""

    pieces: Pieces
    place: int


Step = tuple[Pass, int]
"""A pass, and the piece whose probability is read from it."""


class MaskedModel(LanguageModel):
    """A model that fills masks, such as RoBERTa."""

    def method(self, scorer: Scorer) -> Method:
        """The slot alone in quick mode, and otherwise the whole text."""
        return "slot" if scorer.quick else "masked"

    def _score(
        self, questions: Sequence[Question], scorer: Scorer, on_share: OnShare
    ) -> list[Scores]:
        asked = [{c: self._steps(q, c, scorer.quick) for c in q.candidates} for q in questions]
        wanted: dict[Pass, set[int]] = defaultdict(set)
        for masked, piece in (step for steps in asked for own in steps.values() for step in own):
            wanted[masked].add(piece)
        by_step: dict[Step, float] = {}
        for batch in self.batches(list(wanted), lambda masked: len(masked.pieces), on_share):
            read = [(row, piece) for row, masked in enumerate(batch) for piece in wanted[masked]]
            values = log_probabilities(self.logits(batch), *zip(*read, strict=True))
            by_step |= {(batch[r], piece): v for (r, piece), v in zip(read, values, strict=True)}
        return [
            {candidate: sum(by_step[step] for step in own) for candidate, own in steps.items()}
            for steps in asked
        ]

    def _steps(self, question: Question, candidate: str, quick: bool) -> list[Step]:
        text, slot = question.filled(candidate)
        encoded = self.encode(text, return_offsets_mapping=True)
        pieces, words = encoded["input_ids"], encoded.word_ids()
        places = [place for place, word in enumerate(words) if word is not None]
        if quick:
            spans = encoded["offset_mapping"]
            # The space before an emoji can be a piece of its own, with no width.
            places = [
                place
                for place in places
                if spans[place][0] < slot.end
                and max(spans[place][1] - 1, spans[place][0]) >= slot.start
            ]
            words = [0] * len(words)
        steps = []
        for place in places:
            masked = list(pieces)
            for later in places:
                if later >= place and words[later] == words[place]:
                    masked[later] = self.tokenizer.mask_token_id
            steps.append((Pass(tuple(masked), place), pieces[place]))
        return steps

    def logits(self, batch: Sequence[Pass]) -> Tensor:
        """The prediction at each pass's place: [passes, vocabulary]."""
        pieces, mask = self.padded([masked.pieces for masked in batch])
        rows = torch.arange(len(batch), device=self.device)
        places = torch.tensor([masked.place for masked in batch], device=self.device)

        def keep_one_place(_: nn.Module, states: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
            return tuple(state[rows, places, None] for state in states)

        with self._narrows_at.register_forward_pre_hook(keep_one_place):
            logits: Tensor = self.network(input_ids=pieces, attention_mask=mask).logits
        # A few networks use their projection's weights without calling it.
        return logits[:, 0] if logits.shape[1] == 1 else logits[rows, places]

    @cached_property
    def _narrows_at(self) -> Any:
        """The first part from which on no place looks at another."""
        if self.network.config.model_type in _LIKE_BERT:
            return self.network.base_model.encoder.layer[-1].attention.output
        return self.network.get_output_embeddings() or nn.Identity()
