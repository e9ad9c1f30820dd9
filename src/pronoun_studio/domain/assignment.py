"""Who labels what. The plan depends only on match ids, names and settings, never on their order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from pronoun_studio.domain.id_lists import Keys
from pronoun_studio.domain.ids import content_id
from pronoun_studio.domain.settings import Sample
from pronoun_studio.domain.spool import Mask, Spool, block_of

EVERYONE = -1


class Plan:
    """It answers for a few matches at a time, which are given by their keys."""

    def __init__(self, annotators: Sequence[str], *, overlap: float, seed: int) -> None:
        self._annotators, self._overlap, self._seed = annotators, overlap, seed

    def turns(self, keys: Keys) -> NDArray[np.uint64]:
        """The lower its number, the sooner a match is shown."""
        return _draws(keys, self._seed, "order")

    def owners(self, keys: Keys) -> NDArray[np.intp]:
        """For each, the place of its one annotator, or EVERYONE."""
        owners = np.full(len(keys), EVERYONE)
        if self._annotators:
            # The highest draw wins, so a newcomer takes from others but moves nothing between them.
            bids = np.stack([_draws(keys, self._seed, "owner", name) for name in self._annotators])
            alone = (_draws(keys, self._seed, "overlap") >> np.uint64(11)) / 2**53 >= self._overlap
            owners[alone] = bids.argmax(axis=0)[alone]
        return owners


class Cutoff:
    """A sample takes matches by their turns, and so ends at some turn for each type."""

    def __init__(
        self, sample: Sample, everything: Iterable[tuple[NDArray[np.uint64], Sequence[str]]]
    ) -> None:
        """`everything` has the turns and types of all the matches."""
        codes: defaultdict[str, int] = defaultdict(count().__next__)
        rows = Spool(
            block_of(turns, turns, [codes[t] for t in types]) for turns, types in everything
        )
        taken, last = np.zeros(len(codes), np.intp), np.zeros(len(codes), np.uint64)
        for block in rows.sorted().blocks():
            if sample.cap_per_type is not None:
                earlier = taken[block["code"]] + _earlier_alike(block["code"])
                block = block[earlier < sample.cap_per_type]
            if sample.size is not None:
                block = block[: sample.size - taken.sum()]
            np.add.at(taken, block["code"], 1)
            np.maximum.at(last, block["code"], block["order"])
        self._last: dict[str, int] = dict(zip(codes, last.tolist(), strict=True))

    def admits(self, turns: NDArray[np.uint64], types: Sequence[str]) -> Mask:
        return turns <= np.array([self._last.get(name, 0) for name in types], np.uint64)


def _earlier_alike(values: NDArray[np.uint32]) -> NDArray[np.intp]:
    """For each value, how often it came before."""
    order = np.argsort(values, kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(order)) - np.searchsorted(values[order], values[order])
    return counts


def _draws(keys: Keys, *purpose: object) -> NDArray[np.uint64]:
    """SplitMix64's finaliser over salted ids: unlike a NumPy generator, fixed for all time."""
    mixed = keys ^ np.uint64(int(content_id(*purpose), 16))
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    mixed ^= mixed >> np.uint64(31)
    return np.asarray(mixed, dtype=np.uint64)
