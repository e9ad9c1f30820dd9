"""Scans parts of files in child processes, which can be stopped at once."""

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import cast

from pronoun_studio.formats.parts import Part
from pronoun_studio.mining.scan import Batch, Batches
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.runtime.child_process import Child, reply_of
from pronoun_studio.runtime.errors import StudioError
from pronoun_studio.tasks.query import Query

_BYTES_PER_WORKER = 200 << 20
"""Without a zstd window."""
_WORTH_CHILDREN = 4 << 20
"""Bytes. Fewer are read in less time than a process takes to start."""
_CGROUPS = Path("/sys/fs/cgroup")


def default_workers() -> int:
    """How many processes to mine with: as many as there are cores and memory for."""
    return max(1, min(_cores(), _spare_memory() // _BYTES_PER_WORKER))


def scan(parts: Sequence[Part], query: Query, lexicon: Lexicon, workers: int | None) -> Batches:
    """Scan in so many child processes: with None as many as pay, and with 0 in this one."""
    if workers is None:
        pays = len(parts) > 1 and sum(part.size for part in parts) > _WORTH_CHILDREN
        workers = most if pays and (most := default_workers()) > 1 else 0
    return (
        _in_children(parts, query, lexicon, workers)
        if workers
        else scan_here(parts, query, lexicon)
    )


def scan_here(parts: Sequence[Part], query: Query, lexicon: Lexicon) -> Batches:
    """Scan the parts one after another in this process."""
    scanner = query.scanner(lexicon)
    for part in parts:
        yield from ((part, batch) for batch in scanner.scan(part))


def _in_children(parts: Sequence[Part], query: Query, lexicon: Lexicon, workers: int) -> Batches:
    """Closing the generator stops them all. One waits while its zstd window would not fit."""
    waiting, workers = deque(parts), min(workers, len(parts))
    if sys.platform == "win32":
        workers = min(workers, 60)  # Windows waits on few more pipes at once
    room = _spare_memory() - workers * _BYTES_PER_WORKER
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


def _cores() -> int:
    """How many cores this process may use. A batch job may be pinned to a few."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _spare_memory() -> int:
    """How many bytes to use at most. A quarter of what is free is left to everything else."""
    import psutil

    return min([psutil.virtual_memory().available, *_group_limits()]) * 3 // 4


def _group_limits() -> Iterator[int]:
    """A container or a batch job sees all the machine's memory, and is killed for using it."""
    with suppress(OSError, ValueError):
        for line in Path("/proc/self/cgroup").read_text(encoding="utf-8").splitlines():
            _, kind, group = line.split(":", 2)
            name = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(kind)
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents) if name else ():
                with suppress(OSError, ValueError):  # no such file, or "max"
                    yield int((_CGROUPS / kind / folder / str(name)).read_bytes())
