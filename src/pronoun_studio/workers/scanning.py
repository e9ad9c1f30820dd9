"""Scans parts of files in child processes, which can be stopped at once."""

import sys
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import cast

from pronoun_studio.formats.parts import Part
from pronoun_studio.mining.scan import Batch, Batches
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.runtime.errors import StudioError
from pronoun_studio.tasks.query import Query
from pronoun_studio.workers import capacity
from pronoun_studio.workers.child_process import Child, reply_of

_BYTES_PER_WORKER = 200 << 20
"""Without a zstd window."""


def default_workers() -> int:
    """How many processes to mine with: as many as there are cores and memory for."""
    return max(1, min(capacity.cores(), capacity.spare_memory() // _BYTES_PER_WORKER))


def scan_here(parts: Sequence[Part], query: Query, lexicon: Lexicon) -> Batches:
    """Scan the parts one after another in this process."""
    scanner = query.scanner(lexicon)
    for part in parts:
        yield from ((part, batch) for batch in scanner.scan(part))


def scan_in_children(
    parts: Sequence[Part], query: Query, lexicon: Lexicon, workers: int
) -> Batches:
    """Scan the parts in child processes. Closing the generator stops them all.

    A worker waits while its zstd window would not fit in memory.
    """
    waiting, workers = deque(parts), min(workers, len(parts))
    if sys.platform == "win32":
        workers = min(workers, 60)  # Windows waits on few more pipes at once
    room = capacity.spare_memory() - workers * _BYTES_PER_WORKER
    children: list[Child] = []
    busy: dict[Connection, Part] = {}

    def hand_out() -> None:
        for pipe in (child.pipe for child in children):
            if pipe in busy or not waiting or not fits(waiting[0], busy.values(), room):
                continue
            busy[pipe] = waiting.popleft()
            with suppress(OSError):  # a dead child shows when its answer is read
                pipe.send(busy[pipe])

    try:
        for _ in range(workers):
            children.append(Child(_work, query, lexicon))
        hand_out()
        while busy:
            for pipe in cast(list[Connection], wait(list(busy), timeout=0.1)):
                batch = _receive(pipe, part := busy[pipe])
                if batch.report:
                    del busy[pipe]
                    hand_out()
                yield part, batch
            yield None
    finally:
        for child in children:
            child.stop()


def fits(part: Part, beside: Iterable[Part], room: int) -> bool:
    """Whether a part's zstd window fits in `room` bytes beside others. A lone one always does."""
    taken = sum(other.window for other in beside)
    return not (taken and part.window) or taken + part.window <= room


def _receive(pipe: Connection, part: Part) -> Batch:
    try:
        message: Batch | Exception = pipe.recv()
    except (EOFError, OSError) as error:
        raise StudioError(
            f"The process that read {part.path.name} died, perhaps for lack of memory. "
            "Mine again with fewer workers."
        ) from error
    if isinstance(message, Exception):
        raise message
    return message


def _work(pipe: Connection, query: Query, lexicon: Lexicon) -> None:
    def serve() -> None:
        scanner = query.scanner(lexicon)
        while True:
            for batch in scanner.scan(pipe.recv()):
                pipe.send(batch)

    pipe.send(reply_of(serve))  # it ends only by an error
