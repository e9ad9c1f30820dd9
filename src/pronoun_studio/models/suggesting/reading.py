"""Reads matches with the shipped models."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from pronoun_studio.domain.it_labels import IT_LABELS
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.suggestions import Evidence
from pronoun_studio.models.it.detecting import read_passages
from pronoun_studio.models.passages import Passage, excerpt, passages
from pronoun_studio.models.tagger.network import Spelling, TaggerNetwork
from pronoun_studio.pronouns.catalogue import shipped_sets
from pronoun_studio.pronouns.clues import clues, known_in, likely_kind
from pronoun_studio.pronouns.sets import CASES, PronounSet, case_title, form_key
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.progress import OnProgress, Progress

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine

_TAGGER_WEIGHT, _TAGGER_LIMIT = 0.4, 6.0
"""The tagger never met a typo or a declaration in training, so it may not have the last word."""
_RARELY_MENTIONED = -2.0
_TYPE_SIZE = 64


def read_its(engine: "Engine", matches: Sequence[Match], on_progress: OnProgress) -> list[Evidence]:
    cut = [_passage(engine, match, Knowledge()) for match in matches]
    found = read_passages(engine, cut, on_progress)
    return [
        Evidence(
            match.id,
            match.span,
            found.reader,
            dict(zip(IT_LABELS, chances.round(4).tolist(), strict=True)),
            vector.astype(np.float16).tobytes(),
        )
        for match, chances, vector in zip(matches, found.chances, found.vectors, strict=True)
    ]


@torch.no_grad()
def read_neopronouns(
    engine: "Engine", matches: Sequence[Match], knowledge: Knowledge, on_progress: OnProgress
) -> list[Evidence]:
    head = engine.head("tagger", TaggerNetwork, on_progress)
    sets = [one for one in (*knowledge.sets, *shipped_sets()) if not one.is_standard]
    sets += [one for one in shipped_sets() if one.kind == "neutral"]

    def is_word(word: str) -> bool:
        return len(head.encoder.tokenizer.tokenize(f" {word}")) == 1

    cut = [_passage(engine, match, knowledge) for match in matches]
    encoded = head.encoder.encode(
        [passage.sentences for passage in cut],
        lambda *done: on_progress(Progress("Reading", *done)),
    )
    evidence = []
    for match, passage, features in zip(matches, cut, encoded, strict=True):
        spelling = Spelling.of([passage.sentences]).to(engine.device)
        output, at = head.network(features.to(engine.device), spelling), passage.places[0]
        found = clues(match.post.text, match.span, sets, is_word)
        tagger = float(output.pronoun[at].clamp(-_TAGGER_LIMIT, _TAGGER_LIMIT))
        pronoun = expit(_TAGGER_WEIGHT * tagger + sum(clue.pronoun for clue in found))
        mention = expit(_RARELY_MENTIONED + sum(clue.mention for clue in found))
        prior = {"use": pronoun * (1 - mention), "mention": pronoun * mention}
        said = "reads as a pronoun here" if tagger > 0 else "does not read as a pronoun here"
        evidence.append(
            Evidence(
                match.id,
                match.span,
                head.digest,
                {k: round(float(p), 4) for k, p in (prior | {"not-pronoun": 1 - pronoun}).items()},
                _vector(output.words[at], match.type),
                likely_kind(match.token, sets),
                _case(match.token, output.case[at], sets),
                (*(clue.reason for clue in found), said),
                bool(known_in(match.token, sets)),
            )
        )
    return evidence


def _passage(engine: "Engine", match: Match, knowledge: Knowledge) -> Passage:
    in_words = partial(engine.in_words, knowledge=knowledge)
    document, place = excerpt(match.post.text, match.span, in_words)
    return passages(document.sentences or (), [place])[0]


def _vector(context: Tensor, token_type: str) -> bytes:
    """The word in its context, and its type's own pattern of signs, so that types can be learnt."""
    digest = hashlib.sha256(token_type.encode()).digest()
    signs = np.unpackbits(np.frombuffer(digest, np.uint8))[:_TYPE_SIZE] * 2.0 - 1
    parts = (context.float().cpu().numpy(), signs)
    return np.concatenate([p / np.linalg.norm(p) for p in parts]).astype(np.float16).tobytes()


def _case(token: str, scores: Tensor, sets: Sequence[PronounSet]) -> str:
    key = form_key(token)
    fitting = [n for n in range(len(CASES)) if any(one.key[n] == key for one in sets)]
    if key.endswith(("self", "selves")):
        return case_title("reflexive")
    return case_title(CASES[max(fitting or range(len(CASES)), key=lambda n: float(scores[n]))])
