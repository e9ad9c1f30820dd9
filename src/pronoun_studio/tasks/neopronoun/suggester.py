"""Suggests neopronoun labels from the tagger's reading and the features of a match."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pronoun_studio.domain.records import Match
from pronoun_studio.domain.suggestions import Evidence, Suggestion
from pronoun_studio.english.pronoun_forms import CASES, is_reflexive
from pronoun_studio.pronouns.sets import PronounSet, case_title, form_key, shipped_sets
from pronoun_studio.runtime.progress import OnProgress

if TYPE_CHECKING:
    from pronoun_studio.models.engine import Engine
    from pronoun_studio.models.maxent import Floats
    from pronoun_studio.pronouns.tagged import Knowledge

_USE, _MENTION, _NOT_PRONOUN = "use", "mention", "not-pronoun"
_TAGGER_WEIGHT, _TAGGER_LIMIT = 0.4, 6.0
"""The tagger never met a typo or a declaration in training, so it may not have the last word."""
_RARELY_MENTIONED = -2.0
_TYPE_SIZE = 64


def read(
    matches: Sequence[Match], knowledge: "Knowledge", engine: "Engine", on_progress: OnProgress
) -> list[Evidence]:
    """Add up the tagger's log-odds and the features' into each match's prior."""
    from scipy.special import expit

    from pronoun_studio.models.match_reading import MatchTagger
    from pronoun_studio.tasks.neopronoun.features import features, likely_kind, sets_with

    tagger = MatchTagger(engine, on_progress)
    sets = [known for known in (*knowledge.sets, *shipped_sets()) if not known.is_standard]
    sets += [known for known in shipped_sets() if known.kind == "neutral"]
    evidence = []
    for match, tags in zip(matches, tagger.read(matches, knowledge), strict=True):
        present = features(match.post.text, match.span, sets, tagger.is_word)
        odds = max(-_TAGGER_LIMIT, min(tags.pronoun, _TAGGER_LIMIT))
        pronoun = expit(_TAGGER_WEIGHT * odds + sum(feature.pronoun for feature in present))
        mention = expit(_RARELY_MENTIONED + sum(feature.mention for feature in present))
        prior = {
            _USE: pronoun * (1 - mention),
            _MENTION: pronoun * mention,
            _NOT_PRONOUN: 1 - pronoun,
        }
        reading = "reads as a pronoun here" if odds > 0 else "does not read as a pronoun here"
        evidence.append(
            Evidence(
                match.id,
                match.span,
                tagger.digest,
                {label: round(float(chance), 4) for label, chance in prior.items()},
                _vector(tags.vector, match.type),
                likely_kind(match.token, sets),
                _case(match.token, tags.cases, sets),
                (*(feature.reason for feature in present), reading),
                bool(sets_with(match.token, sets)),
            )
        )
    return evidence


def _vector(context: "Floats", token_type: str) -> bytes:
    """The word in its context, and its type's own pattern of signs, so that types can be learnt."""
    import numpy as np

    digest = hashlib.sha256(token_type.encode()).digest()
    signs = np.unpackbits(np.frombuffer(digest, np.uint8))[:_TYPE_SIZE] * 2.0 - 1
    parts = [part / np.linalg.norm(part) for part in (context, signs)]
    return np.concatenate(parts).astype(np.float16).tobytes()


def _case(token: str, scores: Sequence[float], sets: Sequence[PronounSet]) -> str:
    key = form_key(token)
    if is_reflexive(key):
        return case_title("reflexive")
    fitting = [n for n in range(len(CASES)) if any(known.key[n] == key for known in sets)]
    return case_title(CASES[max(fitting or range(len(CASES)), key=scores.__getitem__)])


def adjust(suggestion: Suggestion, chances: Mapping[str, float]) -> Suggestion:
    """Add the chance of being a pronoun, and drop the case of a form that is only talked about."""
    is_use = max(chances, key=chances.__getitem__) == _USE
    label = suggestion.label if is_use else replace(suggestion.label, case=None)
    return replace(suggestion, label=label, pronoun=1 - chances.get(_NOT_PRONOUN, 1))


def new_first(suggestions: Sequence[Suggestion], types: Mapping[str, str]) -> list[Suggestion]:
    """Sort likely pronouns of no known set first, then known ones, then the rest.

    Among the likely, each type's best match comes before any type's second.
    """
    seen: Counter[str] = Counter()
    keys = {}
    for suggestion in sorted(suggestions, key=lambda s: -s.pronoun):
        seen[token_type := types[suggestion.match_id]] += 1
        group = (suggestion.is_known, seen[token_type])
        if suggestion.pronoun <= 0.5:
            group = (True, len(suggestions) + 1)
        keys[suggestion.match_id] = (group, -suggestion.pronoun)
    return sorted(suggestions, key=lambda s: keys[s.match_id])
