"""What can be read off the words without a model: repeats, sentences and quotations."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from pronoun_studio.domain.detokenize import join_words, unescape
from pronoun_studio.domain.documents import Sentences, flatten, sentence_bounds
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.models.devices import Tensors

_LONGEST_QUOTATION = 150
"""Words. A mark that is never closed must not turn the rest of a text inside out."""


@dataclass(frozen=True, slots=True)
class Clues(Tensors):
    """Surface features of a text. Each tensor is [words]."""

    form: Tensor
    """The same number for the same word in any capitals."""
    is_content: Tensor
    repeats_before: Tensor
    repeats_after: Tensor
    sentence: Tensor
    sentence_first: Tensor
    sentence_last: Tensor
    quotation: Tensor
    """Its number, or 0 outside any."""

    @classmethod
    def of(cls, sentences: Sentences) -> Self:
        """Compute the features of a text."""
        words = [word.lower() for word in flatten(sentences)]
        numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
        totals, seen, before = Counter(words), Counter[str](), []
        for word in words:
            before.append(seen[word])
            seen[word] += 1
        places = [
            (number, start, end - 1)
            for number, (start, end) in enumerate(sentence_bounds(sentences))
            for _ in range(start, end)
        ]
        sentence, first, last = torch.tensor(places).T
        return cls(
            torch.tensor([numbers[word] for word in words]),
            torch.tensor([w[:1].isalnum() and w not in function_words() for w in words]),
            torch.tensor(before),
            torch.tensor([totals[w] - count - 1 for w, count in zip(words, before, strict=True)]),
            sentence,
            first,
            last,
            torch.tensor(_quotations(sentences)),
        )


def _quotations(sentences: Sentences) -> list[int]:
    text, spans = join_words([list(map(unescape, sentence)) for sentence in sentences])
    numbers, count, opened_at = [], 0, None
    for at, (start, end) in enumerate(spans):
        mark = text[start:end]
        opens = mark == "“" or (mark == '"' and text[end : end + 1].strip()[:1].isalnum())
        if opens:
            count, opened_at = count + 1, at
        elif mark in ("”", '"') or at - (opened_at or 0) > _LONGEST_QUOTATION:
            opened_at = None
        numbers.append(0 if opened_at is None else count)
    return numbers
