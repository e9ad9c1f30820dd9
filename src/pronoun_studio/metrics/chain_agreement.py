"""How far annotators agree on chains: the usual F1 scores, and Krippendorff's alpha with MASI."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from pronoun_studio.coref.annotation import Marking
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.metrics.coreference import ChainScores, Tally, score_chains

MEASURES = {
    "mention_f1": "Mention F1",
    "conll_f1": "CoNLL F1",
    "lea_f1": "LEA F1",
    "alpha_masi": "α with MASI",
}
Value = frozenset[Hashable]
Markings = Mapping[str, Marking]
"""One document's, by annotator."""
_UNMARKED, _NON_REFERENTIAL = frozenset(["unmarked"]), frozenset(["non-referential"])


@dataclass(frozen=True, slots=True)
class Figures:
    """A figure that is not defined is None."""

    documents: int = 0
    mentions: int = 0
    """Spans that anyone marked."""
    mention_f1: float | None = None
    conll_f1: float | None = None
    lea_f1: float | None = None
    alpha_masi: float | None = None

    @property
    def values(self) -> list[float | None]:
        """In the order of `MEASURES`."""
        return [getattr(self, name) for name in MEASURES]

    @property
    def texts(self) -> list[str]:
        return ["–" if value is None else f"{value:.3f}" for value in self.values]


def pairs_in(documents: Iterable[Markings]) -> dict[tuple[str, str], list[Markings]]:
    """For each two annotators, their markings of the documents that both have done."""
    pairs: defaultdict[tuple[str, str], list[Markings]] = defaultdict(list)
    for markings in documents:
        for names in combinations(sorted(markings), 2):
            pairs[names].append({name: markings[name] for name in names})
    return {names: pairs[names] for names in sorted(pairs)}


def measure(documents: Sequence[Markings]) -> Figures:
    """The F1 scores are means over pairs of annotators. Alpha takes everyone at once."""
    scored = [_f1_scores(shared) for shared in pairs_in(documents).values()]
    mention, conll, lea = (_mean([scores[at] for scores in scored]) for at in range(3))
    units = [unit for at, markings in enumerate(documents) for unit in _units(at, markings)]
    return Figures(len(documents), len(units), mention, conll, lea, alpha_masi(units))


def alpha_masi(units: Iterable[Sequence[Value]]) -> float | None:
    """Each unit holds the set that each of its annotators gave it."""
    values: Counter[Value] = Counter()
    observed = 0.0
    for unit in (unit for unit in units if len(unit) > 1):
        values.update(unit)
        observed += 2 * sum(1 - _masi(a, b) for a, b in combinations(unit, 2)) / (len(unit) - 1)
    # Sets with no member in common are at distance 1, so only the few others are compared.
    holding: defaultdict[Hashable, list[Value]] = defaultdict(list)
    for value in values:
        for member in value:
            holding[member].append(value)
    alike = sum(
        count * values[other] * _masi(value, other)
        for value, count in values.items()
        for other in {other for member in value for other in holding[member]}
    )
    total = values.total()
    return 1 - observed * (total - 1) / (total**2 - alike) if len(values) > 1 else None


def _masi(one: Value, other: Value) -> float:
    """Similarity: Jaccard's, weighted by whether one set holds the other."""
    if one is other:
        return 1
    common = len(one & other)
    holds = (common == len(one)) + (common == len(other))
    return common / (len(one) + len(other) - common) * (1 + holds) / 3


def _units(document: int, markings: Markings) -> list[list[Value]]:
    """A unit is a span that anyone marked. Its value is the chain that it is in."""
    readings = []
    for marking in markings.values():
        values: dict[Phrase, Value] = dict.fromkeys(marking.non_referential, _NON_REFERENTIAL)
        for chain in reversed(marking.chains):
            values |= dict.fromkeys(chain, frozenset((document, phrase) for phrase in chain))
        readings.append(values)
    spans = sorted({phrase for values in readings for phrase in values})
    return [[values.get(phrase, _UNMARKED) for values in readings] for phrase in spans]


def _mean(figures: Sequence[float | None]) -> float | None:
    defined = [figure for figure in figures if figure is not None]
    return fmean(defined) if defined else None


def _f1_scores(documents: Iterable[Markings]) -> tuple[float | None, ...]:
    mentions, scores = Tally(), ChainScores()
    for markings in documents:
        one, other = markings.values()
        both = len(one.homes.keys() & other.homes.keys())
        mentions += Tally(both, len(one.homes), both, len(other.homes))
        scores += score_chains(one.chains, other.chains)
    if not mentions.in_key + mentions.in_response:
        return None, None, None
    # With no link on either side MUC is 0/0, which would cap full agreement at two thirds.
    has_links = scores["muc"].in_key + scores["muc"].in_response
    return mentions.f1, scores.conll_f1 if has_links else None, scores["lea"].f1
