"""MUC, B-cubed, CEAF-phi4, LEA and the rate of linked pronouns, as counts that add up."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from itertools import starmap
from typing import Self

from pronoun_studio.domain.documents import Chain, Phrase
from pronoun_studio.runtime.frames import Records, Tabular, typed

Chains = Iterable[Iterable[Hashable]]
METRICS = {"muc": "MUC", "bcub": "B³", "ceafe": "CEAF-φ4", "lea": "LEA"}
SCORE_COLUMNS = {"metric": str} | typed(float, "precision recall f1")
_IN_CONLL = ("muc", "bcub", "ceafe")
_LARGEST_DENSE = 100_000
"""Cells. For a small table the dense solver is much quicker, but it is quadratic."""


@dataclass(frozen=True, slots=True)
class MetricCounts:
    """One metric's two ratios, as counts. A ratio over nothing is 0, as in the CoNLL scorer."""

    found: float = 0
    in_key: float = 0
    right: float = 0
    in_response: float = 0

    def __add__(self, other: Self) -> "MetricCounts":
        return MetricCounts(
            self.found + other.found,
            self.in_key + other.in_key,
            self.right + other.right,
            self.in_response + other.in_response,
        )

    @property
    def recall(self) -> float:
        """The share of the key that was found."""
        return self.found / self.in_key if self.in_key else 0.0

    @property
    def precision(self) -> float:
        """The share of the response that is right."""
        return self.right / self.in_response if self.in_response else 0.0

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0

    def as_dict(self) -> dict[str, float]:
        """Precision, recall and F1, by name."""
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}


@dataclass(frozen=True, slots=True)
class ChainScores(Tabular):
    """The counts of every metric. Index it by a key of `METRICS`."""

    counts: dict[str, MetricCounts]

    def __add__(self, other: Self) -> "ChainScores":
        return ChainScores({name: self[name] + other[name] for name in METRICS})

    def __getitem__(self, metric: str) -> MetricCounts:
        return self.counts[metric]

    @property
    def average(self) -> dict[str, float]:
        """Precision, recall and F1, each the mean over MUC, B-cubed and CEAF."""
        parts = [self[name].as_dict() for name in _IN_CONLL]
        return {key: sum(part[key] for part in parts) / len(parts) for key in parts[0]}

    @property
    def conll_f1(self) -> float:
        """The mean F1 of MUC, B-cubed and CEAF."""
        return self.average["f1"]

    def records(self) -> dict[str, Records]:
        """One table, with a row for each metric and one for the CoNLL mean."""
        scores = {name: self[name].as_dict() for name in METRICS} | {"conll": self.average}
        rows = ((name, *figures.values()) for name, figures in scores.items())
        return {"scores": Records(SCORE_COLUMNS, rows)}

    def as_dict(self) -> dict[str, object]:
        """The scores as `score --json` prints them."""
        return {name: self[name].as_dict() for name in METRICS} | {"conll_f1": self.conll_f1}


def score_corpus(pairs: Iterable[tuple[Chains, Chains]]) -> ChainScores:
    """Score many documents, each given as (key, response), by adding up their counts."""
    return sum(starmap(score_chains, pairs), score_chains((), ()))


def score_chains(key: Chains, response: Chains) -> ChainScores:
    """Score a system's chains, the `response`, against the right ones, the `key`."""
    keys, responses = Partition(key), Partition(response)
    return keys.score(responses, keys.overlaps(responses))


class Partition:
    """Chains, indexed for scoring. A mention that is in two counts for the first."""

    def __init__(self, chains: Chains) -> None:
        self.chain_of: dict[Hashable, int] = {}
        for index, chain in enumerate(chains):
            for mention in chain:
                self.chain_of.setdefault(mention, index)
        self.sizes = Counter(self.chain_of.values())

    def overlaps(self, other: "Partition") -> Counter[tuple[int, int]]:
        """How many mentions each chain shares with each of the other's, where it shares any."""
        theirs = other.chain_of
        return Counter([(own, theirs[m]) for m, own in self.chain_of.items() if m in theirs])

    def score(self, response: "Partition", overlaps: Counter[tuple[int, int]]) -> ChainScores:
        """Score the response with this as the key, given their `overlaps`."""
        kept_links = overlaps.total() - len(overlaps)
        cells = [(n, self.sizes[k], response.sizes[r]) for (k, r), n in overlaps.items()]
        aligned = _best_alignment(overlaps, [2 * n / (k + r) for n, k, r in cells])

        def credit(side: Partition, cells: list[tuple[int, int, int]]) -> list[tuple[float, int]]:
            """Each metric's ratio. A cell is: mentions shared, this chain's size, the other's."""
            mentions, chains = len(side.chain_of), len(side.sizes)
            b_cubed = sum([n * n / size for n, size, _ in cells])
            lea = sum([n * (n - 1) / (size - 1) for n, size, _ in cells if n > 1])
            lea += cells.count((1, 1, 1))  # a singleton's one link is to itself
            muc = kept_links, mentions - chains
            return [muc, (b_cubed, mentions), (aligned, chains), (lea, mentions)]

        swapped = [(n, r, k) for n, k, r in cells]
        sides = zip(METRICS, credit(self, cells), credit(response, swapped), strict=True)
        return ChainScores({name: MetricCounts(*ours, *theirs) for name, ours, theirs in sides})


def _best_alignment(pairs: Iterable[tuple[int, int]], similarities: list[float]) -> float:
    """The highest total similarity of pairs of chains, with no chain in two pairs."""
    import numpy as np
    from scipy.optimize import linear_sum_assignment  # slow to import
    from scipy.sparse import csr_array, eye_array, hstack
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    if not similarities:
        return 0.0
    rows, columns = zip(*pairs, strict=True)
    height, width = max(rows) + 1, max(columns) + 1
    if height * width <= _LARGEST_DENSE:
        table = np.zeros((height, width))
        table[rows, columns] = similarities
        return float(table[linear_sum_assignment(table, maximize=True)].sum())
    # This solver must match every row and takes 0 for no edge. So each row gets a spare column,
    # and every weight is raised by 1.
    raised = csr_array((np.add(similarities, 1), (rows, columns)))
    graph = hstack([raised, eye_array(height)], format="csr")
    return float((graph[min_weight_full_bipartite_matching(graph, maximize=True)] - 1).sum())


@dataclass(frozen=True, slots=True)
class LinkRate:
    """How many pronouns were linked to a right noun phrase. CoNLL F1 hardly shows this."""

    linked: int = 0
    pronouns: int = 0

    def __add__(self, other: Self) -> "LinkRate":
        return LinkRate(self.linked + other.linked, self.pronouns + other.pronouns)

    @property
    def rate(self) -> float | None:
        """The share that was linked, or None if there were no pronouns."""
        return self.linked / self.pronouns if self.pronouns else None


def link_rate(
    key: Iterable[Chain],
    response: Iterable[Chain],
    counted: Collection[int],
    pronouns: Collection[int],
) -> LinkRate:
    """Count the `counted` words that the response links to a noun phrase of their gold chain.

    A noun phrase is any mention but the `pronouns`. Words whose gold chain has none are left out.
    """
    predicted = {phrase: number for number, chain in enumerate(response) for phrase in chain}
    total = LinkRate()
    for chain in key:
        nouns = {p for p in chain if not (p.first == p.last and p.first in pronouns)}
        with_noun = {predicted[noun] for noun in nouns if noun in predicted}
        for first, last in chain if nouns else ():
            if first == last and first in counted:
                total += LinkRate(int(predicted.get(Phrase(first, last)) in with_noun), 1)
    return total
