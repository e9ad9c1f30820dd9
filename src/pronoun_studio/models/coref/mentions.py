"""A text's mentions: their surface features, their spans, and the vectors that are compared."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from pronoun_studio.domain.detokenize import join_words, unescape
from pronoun_studio.domain.documents import Sentences, flatten, sentence_bounds
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.models.encoder import Attended
from pronoun_studio.models.heads import BUCKETS, Dropout, Tensors, bucket

_LONGEST_QUOTATION = 150
"""Words. A mark that is never closed must not turn the rest of a text inside out."""
REACH = (16, 48)
"""How many words a mention may stretch to the left of its head, and to the right."""
IMPOSSIBLE = -1e4
_CONTENT_WORDS = 6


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
        bounds = enumerate(sentence_bounds(sentences))
        places = [(n, start, end - 1) for n, (start, end) in bounds for _ in range(start, end)]
        return cls(
            torch.tensor([numbers[word] for word in words]),
            torch.tensor([w[:1].isalnum() and w not in function_words() for w in words]),
            torch.tensor(before),
            torch.tensor([totals[w] - count - 1 for w, count in zip(words, before, strict=True)]),
            *torch.tensor(places).T,
            torch.tensor(_quotations(sentences)),
        )


def _quotations(sentences: Sentences) -> list[int]:
    text, spans = join_words([list(map(unescape, sentence)) for sentence in sentences])
    numbers, count, opened_at = [], 0, None
    for at, (start, end) in enumerate(spans):
        mark = text[start:end]
        if mark == "“" or (mark == '"' and text[end : end + 1].isalnum()):
            count, opened_at = count + 1, at
        elif mark in ("”", '"') or at - (opened_at or 0) > _LONGEST_QUOTATION:
            opened_at = None
        numbers.append(0 if opened_at is None else count)
    return numbers


class SpanHead(nn.Module):
    """Scores how far a mention reaches to either side of its head word."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.left, self.right = _Side(size, -1, REACH[0]), _Side(size, 1, REACH[1])

    def forward(self, words: Tensor, heads: Tensor, clues: Clues) -> tuple[Tensor, Tensor]:
        """Scores for stopping 0, 1, 2… words from each head: [heads, reach] for either side."""
        return (
            self.left(words, heads, heads - clues.sentence_first[heads]),
            self.right(words, heads, clues.sentence_last[heads] - heads),
        )


class _Side(nn.Module):
    def __init__(self, size: int, direction: int, reach: int, hidden: int = 96) -> None:
        super().__init__()
        self._direction, self._reach = direction, reach
        self.head = nn.Linear(size, hidden)
        self.edge = nn.Conv1d(size, hidden, 3, padding=1)
        self.distance = nn.Embedding(BUCKETS, hidden)
        nn.init.normal_(self.distance.weight, std=0.1)
        self.score = nn.Linear(hidden, 2)

    def forward(self, words: Tensor, heads: Tensor, room: Tensor) -> Tensor:
        steps = torch.arange(self._reach, device=words.device)
        possible = steps <= room[:, None]  # [heads, reach]
        row, step = possible.nonzero().T
        hidden = (
            self.head(words[heads]).index_select(0, row)
            + self.edge(words.T).T.contiguous().index_select(0, heads[row] + step * self._direction)
            + self.distance(bucket(step))
        )  # [possible, hidden]
        scores = words.new_zeros(*possible.shape, 2)
        scores[row, step] = self.score(hidden.relu())
        # A span earns the score of its edge, and of every word on the way there.
        stops_here, is_inside = scores.unbind(2)
        return (stops_here + is_inside.cumsum(1)).masked_fill(~possible, IMPOSSIBLE)


class Mentions(NamedTuple):
    """A text's candidate mentions, as tensors."""

    head: Tensor
    first: Tensor
    last: Tensor
    """Each [mentions], in the order of the text."""
    score: Tensor
    """[mentions]: how likely each is to be in a chain at all."""
    vector: Tensor
    """[mentions, size]"""
    direction: Tensor
    """[layers, mentions, width]: the encoder's own vectors, at length 1."""
    content: Tensor
    """[mentions, 6]: the forms of the first content words, and -1 past them."""
    wording: Tensor
    """[mentions]: the same number for the same words."""
    attended: Attended | None


class MentionEncoder(nn.Module):
    """Makes a vector for each mention from its head, first and last words."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.edges = nn.Linear(3 * size, size)
        self.length = nn.Embedding(BUCKETS, size)
        nn.init.zeros_(self.length.weight)
        self.dropout = Dropout(dropout)

    def forward(
        self,
        features: Tensor,
        words: Tensor,
        scores: Tensor,
        places: tuple[Tensor, Tensor, Tensor],
        clues: Clues,
        attended: Attended | None,
    ) -> Mentions:
        """Describe the mentions whose head, first and last words are at `places`."""
        head, first, last = places
        edges = self.edges(self.dropout(torch.cat([words[head], words[first], words[last]], 1)))
        length = self.length(bucket(last - first))
        vector = self.dropout(words[head] + nn.functional.gelu(edges + length))

        inside = first[:, None] + torch.arange(16, device=head.device)  # [mentions, 16]
        is_inside, inside = inside <= last[:, None], inside.clamp(max=len(words) - 1)
        forms = clues.form[inside].where(is_inside, -1)
        content = forms.where(clues.is_content[inside], -1)
        order = (content < 0).int().argsort(dim=1, stable=True)[:, :_CONTENT_WORDS]
        content = content.gather(1, order)
        direction = nn.functional.normalize(features[head], dim=2).transpose(0, 1)
        wording = forms.cpu().unique(dim=0, return_inverse=True)[1].to(head.device)
        return Mentions(*places, scores[head], vector, direction, content, wording, attended)
