"""How far annotators agree on chains: the usual F1 scores, and Krippendorff's alpha with MASI.

Each two annotators of a document are compared once. Every figure is a sum of those comparisons.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from operator import add
from statistics import fmean
from typing import NamedTuple

from pronoun_studio.coref.markup import Markup
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.metrics.coreference import ChainScores, MetricCounts, Partition

MEASURES = {
    "mention_f1": "Mention F1",
    "conll_f1": "CoNLL F1",
    "lea_f1": "LEA F1",
    "alpha_masi": "α with MASI",
}


@dataclass(frozen=True, slots=True)
class AgreementFigures:
    """Agreement on some documents. A figure that is not defined is None."""

    documents: int = 0
    mentions: int = 0
    """Spans that anyone marked."""
    mention_f1: float | None = None
    conll_f1: float | None = None
    lea_f1: float | None = None
    alpha_masi: float | None = None

    @property
    def values(self) -> list[float | None]:
        """The figures in the order of `MEASURES`."""
        return [getattr(self, name) for name in MEASURES]

    @property
    def texts(self) -> list[str]:
        """The `values` as they are shown."""
        return ["–" if value is None else f"{value:.3f}" for value in self.values]


class ComparedDocument:
    """One document's markups, given by annotator, with each two of them compared."""

    def __init__(self, markups: Mapping[str, Markup]) -> None:
        self.coders = {name: _Coder(markups[name]) for name in sorted(markups)}
        self.pairs = {
            (a, b): self.coders[a].compare(self.coders[b]) for a, b in combinations(self.coders, 2)
        }


def measure(
    documents: Sequence[ComparedDocument], pair: tuple[str, str] | None = None
) -> AgreementFigures:
    """Measure agreement between all annotators, or a `pair` that did all of these documents.

    The F1 scores are means over pairs of annotators. Alpha takes everyone at once.
    """
    by_pair: defaultdict[tuple[str, str], list[_Comparison]] = defaultdict(list)
    spans = values = marked = non_referential = 0
    observed = alike = 0.0
    for document in documents:
        coders = [document.coders[name] for name in pair or document.coders]
        units = len(frozenset().union(*(coder.phrases for coder in coders)))
        spans, values = spans + units, values + units * len(coders)
        for coder in coders:
            marked += len(coder.phrases)
            non_referential += len(coder.non_referential)
            alike += coder.alike_within
        for names in [pair] if pair else document.pairs:
            comparison = document.pairs[names]
            by_pair[names].append(comparison)
            observed += 2 * comparison.distance / (len(coders) - 1)
            alike += 2 * comparison.alike
    # Every two values are at distance 1, less what they have alike. "Unmarked" and
    # "non-referential" are the only values that recur in several documents.
    expected = values**2 - alike - non_referential**2 - (values - marked) ** 2
    alpha = 1 - observed * (values - 1) / expected if expected else None
    scores = list(map(_f1_scores, by_pair.values()))
    mention, conll, lea = (_mean(row[at] for row in scores) for at in range(3))
    return AgreementFigures(len(documents), spans, mention, conll, lea, alpha)


def mean_of(pairs: Sequence[AgreementFigures], documents: int, mentions: int) -> AgreementFigures:
    """Average several pairs' figures. The two counts cannot be averaged, so they are given."""
    columns = zip(*(pair.values for pair in pairs), strict=True)
    return AgreementFigures(documents, mentions, *map(_mean, columns))


class _Comparison(NamedTuple):
    mentions: MetricCounts
    scores: ChainScores
    distance: float
    """Between the two annotators' values for a span, summed over the spans."""
    alike: float
    """The similarity of their chains, summed over every mention of one with each of the other."""


class _Coder:
    """One annotator's markup. For alpha, a span's value is the set of mentions in its chain."""

    def __init__(self, markup: Markup) -> None:
        self.phrases, self._chains = markup.phrases, markup.chains
        self.non_referential = markup.phrases.difference(markup.entity_of)
        self._partition = Partition(self._chains)
        self._holders: dict[Phrase, list[int]] = {}
        """The chains that a span is in. An imported file may put it in several."""
        for index, chain in enumerate(self._chains):
            for phrase in chain:
                self._holders.setdefault(phrase, []).append(index)
        self.alike_within = self._alike(self, self._similarities(self))

    def compare(self, other: "_Coder") -> _Comparison:
        ours, theirs, similarities = self._partition, other._partition, self._similarities(other)
        overlaps = ours.overlaps(theirs)
        both = overlaps.total()
        agreed = sum([count * similarities[chains] for chains, count in overlaps.items()])
        agreed += len(self.non_referential & other.non_referential)
        return _Comparison(
            MetricCounts(both, len(ours.chain_of), both, len(theirs.chain_of)),
            ours.score(theirs, overlaps),
            len(self.phrases | other.phrases) - agreed,
            self._alike(other, similarities),
        )

    def _similarities(self, other: "_Coder") -> dict[tuple[int, int], float]:
        """MASI for each two chains that share a mention. For all others it is 0."""
        theirs = other._holders
        shared = Counter(
            [(a, b) for p, own in self._holders.items() for b in theirs.get(p, ()) for a in own]
        )
        return {
            (a, b): _masi(common, len(self._chains[a]), len(other._chains[b]))
            for (a, b), common in shared.items()
        }

    def _alike(self, other: "_Coder", similarities: Mapping[tuple[int, int], float]) -> float:
        ours, theirs = self._partition.sizes, other._partition.sizes
        return sum([ours[a] * theirs[b] * masi for (a, b), masi in similarities.items()])


def _masi(common: int, size: int, other_size: int) -> float:
    """Jaccard's similarity of two sets, weighted by whether one holds the other."""
    holds = (common == size) + (common == other_size)
    return common / (size + other_size - common) * (1 + holds) / 3


def _mean(figures: Iterable[float | None]) -> float | None:
    defined = [figure for figure in figures if figure is not None]
    return fmean(defined) if defined else None


def _f1_scores(comparisons: Sequence[_Comparison]) -> tuple[float | None, ...]:
    mentions = reduce(add, (comparison.mentions for comparison in comparisons))
    scores = reduce(add, (comparison.scores for comparison in comparisons))
    if not mentions.in_key + mentions.in_response:
        return None, None, None
    # With no link on either side MUC is 0/0, which would cap full agreement at two thirds.
    has_links = scores["muc"].in_key + scores["muc"].in_response
    return mentions.f1, scores.conll_f1 if has_links else None, scores["lea"].f1
