"""A list of small rows that keeps to a fixed amount of memory, however long it grows.

Whatever has an entry for each match of a project (a queue, the gold, a search's results) is one of
these. A short one stays in memory. A long one moves to a temporary file that has no name, so that
not even a kill leaves it behind. The rows are numbers, and hold no text.
"""

import tempfile
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import IO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pronoun_studio.runtime.errors import OutputError

ROW = np.dtype([("key", np.uint64), ("order", np.uint64), ("code", np.uint32)])
"""What the row is about, where it goes when sorted, and a number whose meaning is the user's."""
BLOCK = 32_768
"""How many rows are in memory at once."""

Block = NDArray[np.void]
Mask = NDArray[np.bool_]


def block_of(keys: NDArray[np.uint64], order: ArrayLike = 0, codes: ArrayLike = 0) -> Block:
    block = np.empty(len(keys), ROW)
    block["key"], block["order"], block["code"] = keys, order, codes
    return block


class Spool:
    """Several threads may read one at once."""

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(BLOCK * ROW.itemsize)  # noqa: SIM115
        weakref.finalize(self, _discard, self._file)
        self._lock = threading.Lock()
        self._length = 0
        for block in blocks:
            self.add(block)

    def __len__(self) -> int:
        return self._length

    def __reduce__(self) -> tuple[type["Spool"], tuple[list[Block]]]:
        return Spool, (list(self.blocks()),)

    def add(self, block: Block) -> None:
        self.write(self._length, block)

    def write(self, start: int, block: Block) -> None:
        try:
            with self._lock:
                self._file.seek(start * ROW.itemsize)
                self._file.write(block.tobytes())
                self._file.flush()  # or a later read would meet the full disk
        except OSError as error:
            raise OutputError(
                "A project of this size needs room in the temporary folder, and writing there "
                f"failed: {error.strerror}. Free some space, or name another folder in TMPDIR."
            ) from error
        self._length = max(self._length, start + len(block))

    def read(self, start: int, stop: int) -> Block:
        with self._lock:
            self._file.seek(start * ROW.itemsize)
            data = self._file.read(max(min(stop, self._length) - start, 0) * ROW.itemsize)
        return np.frombuffer(data, ROW)

    def blocks(self) -> Iterator[Block]:
        return (self.read(start, start + BLOCK) for start in range(0, self._length, BLOCK))

    def places(self, test: Callable[[Block], Mask], start: int = 0) -> Iterator[int]:
        """Of the rows that pass, from `start` on."""
        size = 64  # what is sought is mostly near
        while start < self._length:
            yield from map(int, start + np.flatnonzero(test(self.read(start, start + size))))
            start, size = start + size, min(size * 4, BLOCK)

    def having(self, codes: Collection[int]) -> Iterator[Block]:
        wanted = np.fromiter(codes, np.uint32)
        return (block[np.isin(block["code"], wanted)] for block in self.blocks())

    def counts(self) -> Counter[int]:
        """How many rows have each code."""
        counts: Counter[int] = Counter()
        for block in self.blocks():
            codes, sizes = np.unique(block["code"], return_counts=True)
            counts.update(dict(zip(codes.tolist(), sizes.tolist(), strict=True)))
        return counts

    def move(self, source: int, target: int) -> None:
        """Put one row in another place. Those in between close up."""
        row = self.read(source, source + 1)
        for start in range(source, target, BLOCK):
            self.write(start, self.read(start + 1, min(start + BLOCK, target) + 1))
        for stop in range(source, target, -BLOCK):
            start = max(stop - BLOCK, target)
            self.write(start + 1, self.read(start, stop))
        self.write(target, row)

    def remove(self, place: int) -> None:
        self.move(place, self._length - 1)
        self._length -= 1

    def sorted(self) -> "Spool":
        """A copy by `order`, and where that ties, by `key`."""
        runs = Spool(map(_sorted, self.blocks()))
        return runs if len(runs) <= BLOCK else Spool(_merged(runs))


def _sorted(block: Block) -> Block:
    return block[np.lexsort((block["key"], block["order"]))]


def _merged(runs: Spool) -> Iterator[Block]:
    """Each round looks at the head of every sorted run. No later row can come before the head
    that ends first, so all up to its end can go."""
    left = list(pairwise([*range(0, len(runs), BLOCK), len(runs)]))
    while left:
        size = max(2 * BLOCK // len(left), 64)
        heads = [runs.read(start, min(start + size, stop)) for start, stop in left]
        order, key = min((head["order"][-1], head["key"][-1]) for head in heads)
        ready = [
            head[(head["order"] < order) | ((head["order"] == order) & (head["key"] <= key))]
            for head in heads
        ]
        yield _sorted(np.concatenate(ready))
        moved_on = ((start + len(r), stop) for (start, stop), r in zip(left, ready, strict=True))
        left = [(start, stop) for start, stop in moved_on if start < stop]


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing tries a failed write again
        file.close()
