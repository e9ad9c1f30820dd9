"""Suggests neopronoun labels from the tagger's reading, a token's spelling and its post.

The features' weights are log-odds, set by judgement: there is no labelled corpus to fit them to.
A project's labels correct them.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import regex
from rapidfuzz.distance import OSA
from scipy.special import log_expit

from pronoun_studio.domain.records import Match, Span
from pronoun_studio.domain.suggestions import Evidence
from pronoun_studio.domain.words import TOKEN
from pronoun_studio.english.lexicon import function_words
from pronoun_studio.english.pronoun_forms import CASES, REFLEXIVES, is_reflexive
from pronoun_studio.models.engine import Engine
from pronoun_studio.models.maxent import Floats
from pronoun_studio.models.passages import passage_of
from pronoun_studio.models.tagger import TaggerNetwork, judge_word
from pronoun_studio.pronouns.sets import (
    STEM_KINDS,
    PronounSet,
    case_title,
    form_key,
    ordinary_words,
    shipped_sets,
    stem_kind,
)
from pronoun_studio.pronouns.tagged import Knowledge
from pronoun_studio.runtime.progress import OnProgress

_LABELS = ("use", "mention", "not-pronoun")
_TAGGER_WEIGHT, _TAGGER_LIMIT = 0.4, 6.0
"""The tagger never met a typo or a declaration in training, so it may not have the last word."""
_RARELY_MENTIONED = -2.0
_TYPE_SIZE = 64
IsWord = Callable[[str], bool]
"""Whether something is a common English word."""
_ENDING = regex.compile(r"sel(?:f|ves)$")
_WORD = regex.compile(TOKEN)
_SLASHED = regex.compile(rf"(?<![\w/.:])(?:{TOKEN})(?: ?/ ?(?:{TOKEN}))+")
_FRACTION = regex.compile(r"\d+/\d+(?:s|self|selves)?$")
_ABOUT_PRONOUNS = regex.compile(r"(?i)pronoun(?!c)")
_QUOTED = (regex.compile(r"(?r)[\"'“‘`*]"), regex.compile(r"[.,?!]?[\"'”’`*](?!\w)"))
_BESIDE = (
    regex.compile(rf"(?r)({TOKEN}), (?:and |or )?"),
    regex.compile(rf", (?:and |or )?({TOKEN})(?=[,.)]|$)"),
)
_NEAR, _CLOSE = 3000, 80
"""Characters on each side: the post, and about the sentence."""


def read(
    matches: Sequence[Match], knowledge: Knowledge, engine: Engine, on_progress: OnProgress
) -> Iterator[Evidence]:
    """Add up the tagger's log-odds and the features' into each match's prior."""
    tagger = engine.head("tagger", TaggerNetwork, on_progress)
    cut = [passage_of(match, partial(engine.in_words, knowledge=knowledge)) for match in matches]
    encoded = tagger.encoder.encode([passage.sentences for passage in cut], on_progress)

    def is_word(word: str) -> bool:
        return len(tagger.encoder.tokenizer.tokenize(f" {word}")) == 1

    sets = [known for known in (*knowledge.sets, *shipped_sets()) if not known.is_standard]
    sets += [known for known in shipped_sets() if known.kind == "neutral"]
    for match, (sentences, (at,)), vectors in zip(matches, cut, encoded, strict=True):
        odds, cases, context = judge_word(tagger.network, vectors.to(engine.device), sentences, at)
        odds = max(-_TAGGER_LIMIT, min(odds, _TAGGER_LIMIT))
        reading = "reads as a pronoun here" if odds > 0 else "does not read as a pronoun here"
        present = _features(match.post.text, match.span, sets, is_word)
        present.append(Feature(reading, _TAGGER_WEIGHT * odds))
        logs = _log_prior(present)
        clues = {
            clue.reason: _by_label(logs - _log_prior([f for f in present if f is not clue]))
            for clue in present
        }
        yield Evidence(
            match.id,
            match.span,
            tagger.digest,
            _by_label(np.exp(logs)),
            _vector(context, match.type),
            attributes={
                "kind": _likely_kind(match.token, sets),
                "case": _case(match.token, cases, sets),
            },
            reasons=tuple(clues),
            is_known=bool(_sets_with(match.token, sets)),
            clues=clues,
        )


def _log_prior(features: Sequence["Feature"]) -> Floats:
    """The logarithm of each of `_LABELS`' probability, given these features."""
    pronoun = sum(feature.pronoun for feature in features)
    mention = _RARELY_MENTIONED + sum(feature.mention for feature in features)
    used, mentioned = log_expit(pronoun) + log_expit([-mention, mention])
    return np.array([used, mentioned, log_expit(-pronoun)])


def _by_label(values: Floats) -> dict[str, float]:
    return dict(zip(_LABELS, values.round(4).tolist(), strict=True))


def _vector(context: Floats, token_type: str) -> bytes:
    """The word in its context, and its type's own pattern of signs, so that types can be learnt."""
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


class Feature(NamedTuple):
    """One sign for or against a neopronoun, with its weights."""

    reason: str
    """It quotes nothing from the post."""
    pronoun: float = 0.0
    mention: float = 0.0
    """For being talked about rather than used."""


def _features(text: str, span: Span, sets: Sequence[PronounSet], is_word: IsWord) -> list[Feature]:
    key = form_key(text[span.start : span.end])
    own = _sets_with(key, sets)
    stem = _ENDING.sub("", key)
    family = {stem, f"{stem}s", *(form for known in own for form in known.key)} - function_words()
    family |= _parts(key)
    spelling = _known(key, own) if own else _spelling(key, stem, is_word)
    forms = {form for known in (*sets, *shipped_sets()) for form in known.key}
    return [*spelling, *_declarations(text, span, family, forms)]


def _sets_with(token: str, sets: Sequence[PronounSet]) -> list[PronounSet]:
    """The sets that the token is a form of. A match may be a whole declaration, as "xe/xem" is."""
    return [known for known in sets if _parts(form_key(token)).intersection(known.key)]


def _likely_kind(token: str, sets: Sequence[PronounSet]) -> str | None:
    """Only where a known set or the spelling settles it. A name cannot be told from a noun."""
    key = form_key(token)
    known = next((known.kind for known in _sets_with(token, sets)), None)
    by_stem = stem_kind(_ENDING.sub("", key).removesuffix("s") or key)
    return known or (by_stem if by_stem in ("emojiself", "numberself") else None)


def _parts(key: str) -> set[str]:
    return {key, *(part.strip() for part in key.split("/") if not _FRACTION.match(key))}


def _known(key: str, own: Sequence[PronounSet]) -> Iterator[Feature]:
    is_bare_noun = all(known.kind in STEM_KINDS and key != known.key[-1] for known in own)
    if is_bare_noun or key in ordinary_words():
        yield Feature("a known form, but also an ordinary word", 0.5)
    else:
        yield Feature("a form of a known set", 3.5)


def _spelling(key: str, stem: str, is_word: IsWord) -> Iterator[Feature]:
    if stem == key:
        return
    if stem_kind(stem or key) in ("emojiself", "numberself"):
        yield Feature("an emoji or a number with “self”", 1.5)
        return
    # "kitself" and "featherself" only happen to be near "itself" and "herself".
    could_be_noun = len(stem) > 2 and is_word(stem) and stem not in function_words()
    nearest = min(REFLEXIVES, key=lambda form: OSA.distance(key, form))
    distance = OSA.distance(key, nearest)
    inside = next((form for form in REFLEXIVES if key.endswith(form)), None)
    if inside and distance > 1 and not could_be_noun:
        yield Feature(f"a word run together with “{inside}”", -6)
    elif distance == 1:
        yield Feature(f"one letter from “{nearest}”", -1.5 if could_be_noun else -5.5)
    elif stem in function_words() or stem.removesuffix("s") in function_words():
        yield Feature("a common small word with “self”", -4)
    elif distance == 2 and len(stem) > 3 and not could_be_noun:
        yield Feature(f"two letters from “{nearest}”", -3.5)


def _declarations(text: str, span: Span, family: set[str], forms: set[str]) -> Iterator[Feature]:
    token = text[span.start : span.end]
    left, right = max(span.start - _NEAR, 0), span.end + _NEAR
    lists = [
        Span(*hit.span())
        for hit in _SLASHED.finditer(text, left, right)
        if family & _parts(form_key(hit[0])) and not _FRACTION.match(hit[0])
    ]
    if any(listed.overlaps(span) for listed in lists):
        yield Feature("in a list of forms", 2.5, 4.5)
    elif lists:
        yield Feature("its set is declared nearby", 5, -0.5)
    elif family & {form_key(w) for w in _WORD.findall(text, left, right)} - {form_key(token)}:
        yield Feature("another form of its set is nearby", 2, -0.5)
    if all(_around(_QUOTED, text, span)):
        yield Feature("quoted or set off", 0, 3)
    neighbours = [form_key(hit[1]) for hit in _around(_BESIDE, text, span) if hit]
    if text[span.end : span.end + 1] in ",.)" and forms.intersection(neighbours):
        yield Feature("in a list of pronouns", 1, 3)
    if _ABOUT_PRONOUNS.search(text, max(span.start - _CLOSE, 0), span.end + _CLOSE):
        yield Feature("the sentence speaks of pronouns", 2, 1.5)
    elif _ABOUT_PRONOUNS.search(text, left, right):
        yield Feature("the post speaks of pronouns", 1.5, 0.5)


def _around(
    patterns: tuple[regex.Pattern[str], regex.Pattern[str]], text: str, span: Span
) -> tuple[regex.Match[str] | None, regex.Match[str] | None]:
    """The first is matched backwards from the span's start, and the second on from its end."""
    return patterns[0].match(text, 0, span.start), patterns[1].match(text, span.end)
