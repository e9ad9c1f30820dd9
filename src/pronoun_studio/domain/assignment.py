"""Who labels what, and in which order. Both follow from the match ids, the names and the seed."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

from pronoun_studio.domain.ids import content_id, draw

EVERYONE = ""
"""Stands for the owner of a match in the overlap."""


class Plan:
    """Assigns matches to the annotators. `overlap` is the share that goes to all of them."""

    def __init__(self, annotators: Sequence[str], *, overlap: float, seed: int) -> None:
        self.annotators, self._overlap, self._seed = sorted(annotators), overlap, seed

    def turns(self, ids: Sequence[str]) -> dict[str, int]:
        """A number below 2**62 for each id. The lower it is, the sooner the match is shown."""
        (draws,) = _draws(ids, content_id(self._seed, "order"))
        return {match_id: draw >> 2 for match_id, draw in zip(ids, draws, strict=True)}

    def overlap(self, ids: Sequence[str]) -> list[str]:
        """Those of the ids that everyone labels."""
        return self._drawn_below(ids, "overlap", math.ceil(self._overlap * 2**53) << 11)

    def decoys(self, ids: Sequence[str]) -> list[str]:
        """Those of the ids that get no suggestion, so that its lack does not mark the overlap.

        Their share of someone's own matches is the overlap's share of that person's queue, up to
        a half: beyond that, hardly any suggestion would be left.
        """
        own = (1 - self._overlap) / max(len(self.annotators), 1)
        share = min(self._overlap / (self._overlap + own), 0.5)
        return self._drawn_below(ids, "decoy", math.ceil(share * 2**53) << 11)

    def check_places(self, name: str, left: int, rate: float) -> Iterator[int]:
        """Where hidden checks go among `left` matches, as the number that follow each, most first.

        There is one at a random place in each stretch of 1/rate. Counted from the queue's end, the
        places stay put while it gets shorter.
        """
        for stretch in range(math.floor(left * rate), -1, -1) if rate else ():
            place = math.floor((stretch + draw(self._seed, "check", name, stretch)) / rate) + 1
            if place <= left:
                yield place

    def due_by(self, ids: Sequence[str], turn: int) -> list[str]:
        """Those of the ids whose turn is no later than the one given."""
        return self._drawn_below(ids, "order", (turn + 1) << 2)

    def _drawn_below(self, ids: Sequence[str], purpose: str, limit: int) -> list[str]:
        (draws,) = _draws(ids, content_id(self._seed, purpose))
        return list(compress(ids, map(limit.__gt__, draws)))

    def shares(self, ids: Sequence[str]) -> defaultdict[str, list[str]]:
        """The ids by their owner, who is one annotator or EVERYONE."""
        shares = defaultdict(list, {EVERYONE: self.overlap(ids)})
        rest = list(set(ids).difference(shares[EVERYONE]))
        # The highest draw wins, so a newcomer takes from others but moves nothing between them.
        salts = (content_id(self._seed, "owner", name) for name in self.annotators)
        for match_id, bids in zip(rest, zip(*_draws(rest, *salts), strict=True), strict=False):
            shares[self.annotators[bids.index(max(bids))]].append(match_id)
        return shares


def _draws(ids: Sequence[str], *salts: str) -> Iterator[Sequence[int]]:
    """For each salt, a 64-bit hash of each id: SplitMix64's finaliser, which never changes.

    SQLite has no multiplication that wraps, and NumPy would slow the launch. So the ids lie side by
    side in one integer, each with 64 spare bits for its product, and each step works on them all.
    """
    keys = int(("0" * 16).join(ids) or "0", 16)
    ones = int.from_bytes((1).to_bytes(16) * len(ids))
    low_bits = ones * (2**64 - 1)
    for salt in salts:
        mixed = keys ^ ones * int(salt, 16)
        mixed = ((mixed ^ mixed >> 30) & low_bits) * 0xBF58476D1CE4E5B9 & low_bits
        mixed = ((mixed ^ mixed >> 27) & low_bits) * 0x94D049BB133111EB & low_bits
        mixed ^= mixed >> 31
        words = memoryview(mixed.to_bytes(16 * len(ids), sys.byteorder)).cast("Q")
        yield words[-2::-2] if sys.byteorder == "little" else words[1::2]
