"""What the three kinds of language model have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from pronoun_studio.domain.cloze import Method, Question, Scorer, Scores
from pronoun_studio.models.products import lay_out, quick_products
from pronoun_studio.runtime.errors import InputError

T = TypeVar("T")
Pieces = tuple[int, ...]
OnShare = Callable[[int, int], None]
"""Takes the work done and its total. It may raise, to stop."""

_PIECES_A_BATCH = {"cpu": 768, "cuda": 8192, "mps": 4096}
_UNLIMITED = 1 << 20


class LanguageModel(ABC):
    """A pretrained network with its tokenizer. Each kind scores candidates in its own way."""

    def __init__(self, network: Any, tokenizer: Any, device: torch.device) -> None:
        self.network, self.tokenizer, self.device = network.to(device).eval(), tokenizer, device
        lay_out(network)
        places = getattr(network.config, "max_position_embeddings", None) or _UNLIMITED
        self.longest: int = min(tokenizer.model_max_length, places if places > 0 else _UNLIMITED)

    @abstractmethod
    def method(self, scorer: Scorer) -> Method:
        """How this model scores under the scorer's settings."""

    def score(
        self, questions: Sequence[Question], scorer: Scorer, on_share: OnShare
    ) -> list[Scores]:
        """Each question's log-probabilities, by candidate."""
        with torch.inference_mode(), quick_products(self.device):
            return self._score(questions, scorer, on_share)

    @abstractmethod
    def _score(
        self, questions: Sequence[Question], scorer: Scorer, on_share: OnShare
    ) -> list[Scores]: ...

    def encode(self, text: str, **options: bool) -> Any:
        """Tokenize a text, and refuse one that is too long. A typed "<mask>" stays plain text."""
        encoded = self.tokenizer(text, split_special_tokens=True, **options)
        if len(encoded["input_ids"]) > self.longest:
            raise InputError(
                f"The text makes {len(encoded['input_ids']):,} pieces, and this model reads "
                f"{self.longest:,} at most. Shorten it."
            )
        return encoded

    def check_spelling(self, candidate: str) -> None:
        """Refuse a candidate that needs the unknown piece, whose score would mean nothing."""
        pieces = self.encode(candidate, add_special_tokens=False)["input_ids"]
        if not pieces or self.tokenizer.unk_token_id in pieces:
            raise InputError(
                f"This model has no way to spell “{candidate}”. "
                "One that reads bytes, such as RoBERTa or GPT-2, can."
            )

    def padded(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """Pieces and their attention mask, both [rows, longest]."""
        tensors = [torch.tensor(row) for row in rows]
        pieces = pad_sequence(tensors, True, self.tokenizer.pad_token_id or 0)
        mask = pad_sequence([torch.ones_like(row) for row in tensors], True)
        return pieces.to(self.device), mask.to(self.device)

    def batches(
        self, work: Sequence[T], length: Callable[[T], int], on_share: OnShare
    ) -> Iterator[list[T]]:
        """Group `work` into batches of like `length`. On a CPU, padding is all loss."""
        waiting = sorted(work, key=length, reverse=True)
        done = 0
        while done < len(waiting):
            on_share(done, len(waiting))
            longest = length(waiting[done])
            batch = waiting[done : done + max(_PIECES_A_BATCH[self.device.type] // longest, 1)]
            if self.device.type == "cpu":
                batch = [row for row in batch if length(row) >= 0.9 * longest]
            done += len(batch)
            yield batch


def log_probabilities(logits: Tensor, rows: Sequence[int], pieces: Sequence[int]) -> list[float]:
    """From [rows, vocabulary], the log-probability of each piece in the row given for it."""
    return (logits[rows, pieces] - logits.logsumexp(-1)[list(rows)]).tolist()
