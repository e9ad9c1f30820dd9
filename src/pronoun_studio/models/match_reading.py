"""Reads the passage around each match, for the tasks' suggesters."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch

from pronoun_studio.domain.records import Match
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.maxent import Floats
from pronoun_studio.models.passages import Passage, excerpt, passages
from pronoun_studio.models.tagger.network import Spelling, TaggerNetwork
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.progress import OnProgress, Progress


def passage_of(engine: Engine, match: Match, knowledge: Knowledge | None = None) -> Passage:
    """The words around a match. The forms of `knowledge`'s sets are never split."""
    in_words = partial(engine.in_words, knowledge=knowledge or Knowledge())
    document, place = excerpt(match.post.text, match.span, in_words)
    return passages(document.sentences or (), [place])[0]


class Tags(NamedTuple):
    """The tagger's output at a match's first word."""

    pronoun: float
    """The log-odds that it is a pronoun."""
    cases: list[float]
    vector: Floats


class MatchTagger:
    """Runs the pronoun tagger on matches."""

    def __init__(self, engine: Engine, on_progress: OnProgress) -> None:
        self._engine, self._on_progress = engine, on_progress
        self._head = engine.head("tagger", TaggerNetwork, on_progress)
        self.digest = self._head.digest

    def is_word(self, word: str) -> bool:
        """Whether a word is common enough to be one piece of the encoder's vocabulary."""
        return len(self._head.encoder.tokenizer.tokenize(f" {word}")) == 1

    @torch.no_grad()
    def read(self, matches: Sequence[Match], knowledge: Knowledge) -> list[Tags]:
        """Each match's tags, from its own passage."""
        cut, device = [passage_of(self._engine, m, knowledge) for m in matches], self._engine.device
        encoded = self._head.encoder.encode(
            [passage.sentences for passage in cut],
            lambda *done: self._on_progress(Progress("Reading", *done)),
        )
        tags = []
        for passage, features in zip(cut, encoded, strict=True):
            spelling, at = Spelling.of([passage.sentences]).to(device), passage.places[0]
            output = self._head.network(features.to(device), spelling)
            vector = output.words[at].float().cpu().numpy()
            tags.append(Tags(float(output.pronoun[at]), output.case[at].tolist(), vector))
        return tags
