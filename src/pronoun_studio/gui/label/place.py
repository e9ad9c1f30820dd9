"""An annotator's place in their queue. No Qt here."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from pronoun_studio.actions import Queue, Work
from pronoun_studio.domain.id_lists import IdList, keys_of
from pronoun_studio.domain.spool import Spool, block_of

_SKIPPED, _LABELLED, _OPEN = range(3)


class Place:
    """It changes a copy of the queue, in which each row's code is the match's state."""

    def __init__(self, queue: Queue) -> None:
        self.annotator, self.bulk, self.advised = queue.annotator, queue.bulk, queue.advised
        self._rows = Spool()
        ends = np.cumsum([len(queue.skipped), len(queue.labelled)])  # those come first
        for block in IdList.of(queue.match_ids).rows.blocks():
            places = len(self._rows) + np.arange(len(block))
            self._rows.add(block_of(block["key"], codes=np.searchsorted(ends, places, "right")))
        self.ids = IdList(self._rows)
        self._counts = self._rows.counts()
        self._index = 0
        """One past the end when nothing is left to do."""
        self._visitor: str | None = None
        self._seek_open(0)

    @property
    def labelled(self) -> int:
        return self._counts[_LABELLED]

    @property
    def skipped(self) -> int:
        return self._counts[_SKIPPED]

    @property
    def current(self) -> str | None:
        return self.ids[self._index] if self._index < len(self.ids) else None

    @property
    def is_first(self) -> bool:
        return self._index == 0

    def is_open(self, match_id: str) -> bool:
        return (index := self._find(match_id)) is None or self._state(index) == _OPEN

    def upcoming(self, most: int) -> list[str]:
        """The open matches from here on."""
        return [self.ids[index] for index in islice(self._having(_OPEN, self._index), most)]

    def record(self, match_id: str, work: Work) -> None:
        if (index := self._find(match_id)) is not None:
            self._set_state(index, _LABELLED if work.label else _SKIPPED if work.skipped else _OPEN)

    def advance(self) -> None:
        """To the next match that is neither labelled nor skipped."""
        self._seek_open(self._index + 1)
        self._leave()

    def step(self, by: int) -> None:
        self._index = min(max(self._index + by, 0), len(self.ids))
        if self.current is None:
            self._seek_open(0)
        self._leave()

    def go_to(self, match_id: str) -> None:
        """A match from outside the queue goes before the current one, and stays if labelled."""
        if (index := self._find(match_id)) is not None:
            self._index = index
            return
        self._rows.add(block_of(keys_of(match_id), codes=_OPEN))
        self._rows.move(len(self._rows) - 1, self._index)
        self._counts[_OPEN] += 1
        self._visitor = match_id

    def stay_on(self, match_id: str) -> None:
        """In a queue that has just been put in order, so that its first match comes next."""
        if (index := self._find(match_id)) is not None and self._state(index) == _OPEN:
            self._index = min(self._index, len(self.ids) - 1)
            self._rows.move(index, self._index)
        self.go_to(match_id)

    def drop_current(self) -> None:
        self._remove(self._index)
        self._seek_open(self._index)

    def reopen_skipped(self) -> None:
        for index in self._having(_SKIPPED, 0):
            self._set_state(index, _OPEN)
        self._seek_open(0)

    def _leave(self) -> None:
        visitor = self._visitor
        if visitor and visitor != self.current:
            self._visitor = None
            if (index := self._find(visitor)) is not None and self._state(index) == _OPEN:
                self._index -= index < self._index
                self._remove(index)

    def _seek_open(self, start: int) -> None:
        around = chain(self._having(_OPEN, start), self._having(_OPEN, 0))
        self._index = next(around, len(self.ids))

    def _find(self, match_id: str) -> int | None:
        return self._index if match_id == self.current else self.ids.find(match_id)

    def _having(self, state: int, start: int) -> Iterator[int]:
        return self._rows.places(lambda block: block["code"] == state, start)

    def _state(self, index: int) -> int:
        return int(self._rows.read(index, index + 1)["code"][0])

    def _set_state(self, index: int, state: int) -> None:
        self._counts[self._state(index)] -= 1
        self._counts[state] += 1
        self._rows.write(index, block_of(keys_of(self.ids[index]), codes=state))

    def _remove(self, index: int) -> None:
        self._counts[self._state(index)] -= 1
        self._rows.remove(index)
