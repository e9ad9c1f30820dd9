"""An annotator's position in their queue, as they label, skip and go back."""

from array import array
from collections.abc import Iterator
from itertools import chain, islice

from pronoun_studio.actions.labelling import Work
from pronoun_studio.actions.projects import known_name
from pronoun_studio.actions.queues import Queue
from pronoun_studio.store.project import Project
from pronoun_studio.store.queues import LABELLED, OPEN, SKIPPED, Queues

_PREVIEW = 500
"""More matches than anyone gets through while the whole queue is being read."""


class QueuePosition:
    """A copy of a queue that follows the annotator's work. It takes nine bytes for each match."""

    def __init__(self, queue: Queue, *, is_whole: bool = True) -> None:
        self.annotator, self.bulk, self.advised = queue.annotator, queue.bulk, queue.advised
        self.is_whole = is_whole
        """False for a `preview`, whose counts mean nothing."""
        self.labelled, self.skipped = len(queue.labelled), len(queue.skipped)
        self._keys = array("Q", (int(match_id, 16) for match_id in queue.match_ids))
        done = bytearray([SKIPPED]) * self.skipped + bytearray([LABELLED]) * self.labelled
        self._states = done.ljust(self.total, bytes([OPEN]))
        self._index = 0
        """One past the end when nothing is left to do."""
        self._visitor: str | None = None
        self._seek_open(0)

    @classmethod
    def preview(cls, project: Project, task: str, annotator: str) -> "QueuePosition":
        """Only the first open matches in random order, to show while a long queue is being read."""
        name, nothing = known_name(project, annotator), frozenset[str]()
        ids = Queues(project.database, task, newcomer=name).first_open(name, _PREVIEW)
        return cls(Queue(name, ids, nothing, nothing, set(ids), 0, nothing), is_whole=False)

    @classmethod
    def empty(cls, annotator: str) -> "QueuePosition":
        """The position of someone who has no queue, and may yet go to a match."""
        nothing = frozenset[str]()
        return cls(Queue(annotator, [], nothing, nothing, nothing, 0, nothing))

    @property
    def total(self) -> int:
        """How many matches the queue has."""
        return len(self._keys)

    @property
    def ids(self) -> list[str]:
        """The whole queue as a plain list."""
        return list(map(self._id, range(self.total)))

    @property
    def current(self) -> str | None:
        """The id of the match to show. None when nothing is left to do."""
        return self._id(self._index) if self._index < self.total else None

    @property
    def is_first(self) -> bool:
        """Whether there is no match to go back to."""
        return self._index == 0

    def is_open(self, match_id: str) -> bool:
        """Whether a match is neither labelled nor skipped in this queue."""
        return (index := self._find(match_id)) is None or self._states[index] == OPEN

    def upcoming(self, most: int) -> list[str]:
        """The open matches from here on."""
        return list(map(self._id, islice(self._having(OPEN, self._index), most)))

    def record(self, match_id: str, work: Work) -> None:
        """Take note of the annotator's work on a match."""
        if (index := self._find(match_id)) is not None:
            self._set_state(index, LABELLED if work.label else SKIPPED if work.skipped else OPEN)

    def advance(self) -> None:
        """Go to the next match that is neither labelled nor skipped."""
        self._seek_open(self._index + 1)
        self._leave()

    def step(self, by: int) -> None:
        """Go so many matches on, or back if `by` is negative."""
        self._index = min(max(self._index + by, 0), self.total)
        if self.current is None:
            self._seek_open(0)
        self._leave()

    def go_to(self, match_id: str) -> None:
        """Go to a match. One from outside goes before the current one, and stays if labelled."""
        if (index := self._find(match_id)) is not None:
            self._index = index
        else:
            self._insert(match_id)
            self._visitor = match_id

    def stay_on(self, match_id: str) -> None:
        """As `go_to`, but an open match is moved here, so a reordered queue's first is next."""
        if (index := self._find(match_id)) is not None and self._states[index] == OPEN:
            self._remove(index)
            self._index = min(self._index, self.total)
            self._insert(match_id)
        self.go_to(match_id)

    def drop_current(self) -> None:
        """Take the current match out of the queue, and go to the next open one."""
        self._remove(self._index)
        self._seek_open(self._index)

    def reopen_skipped(self) -> None:
        """Make the skipped matches open again, and go to the first open one."""
        for index in self._having(SKIPPED, 0):
            self._set_state(index, OPEN)
        self._seek_open(0)

    def _leave(self) -> None:
        visitor = self._visitor
        if visitor and visitor != self.current:
            self._visitor = None
            if (index := self._find(visitor)) is not None and self._states[index] == OPEN:
                self._index -= index < self._index
                self._remove(index)

    def _seek_open(self, start: int) -> None:
        self._index = next(chain(self._having(OPEN, start), self._having(OPEN, 0)), self.total)

    def _id(self, index: int) -> str:
        return f"{self._keys[index]:016x}"

    def _find(self, match_id: str) -> int | None:
        if match_id == self.current:
            return self._index
        try:
            return self._keys.index(int(match_id, 16))
        except ValueError:
            return None

    def _having(self, state: int, start: int) -> Iterator[int]:
        while (start := self._states.find(state, start)) >= 0:
            yield start
            start += 1

    def _set_state(self, index: int, state: int) -> None:
        old, self._states[index] = self._states[index], state
        self.labelled += (state == LABELLED) - (old == LABELLED)
        self.skipped += (state == SKIPPED) - (old == SKIPPED)

    def _insert(self, match_id: str) -> None:
        self._keys.insert(self._index, int(match_id, 16))
        self._states.insert(self._index, OPEN)

    def _remove(self, index: int) -> None:
        self._set_state(index, OPEN)
        del self._keys[index], self._states[index]
