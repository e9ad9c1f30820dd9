"""Scans parts of files: in this process, in child processes, or on a Dask cluster."""

import logging
import os
import re
import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, cast

from pronoun_studio import __version__
from pronoun_studio.formats.parts import Part
from pronoun_studio.mining.scan import Batch, Batches, Deleted, Scanner
from pronoun_studio.mining.search import Lexicon
from pronoun_studio.runtime import installation
from pronoun_studio.runtime.child_process import Child, reply_of
from pronoun_studio.runtime.errors import InputError, StudioError
from pronoun_studio.tasks.query import Query

_BYTES_PER_WORKER = 200 << 20
"""Without a zstd window."""
_WORTH_CHILDREN = 4 << 20
"""Bytes. Fewer are read in less time than a process takes to start."""
_CGROUPS = Path("/sys/fs/cgroup")
_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 120
"""Long enough for a cluster to replace a worker, or to start its first."""
_REPORT_SECONDS, _TICK_SECONDS = 2, 0.05
_ADDRESS = re.compile(r"(?:\w+://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}")
_WHICH_ADDRESS = "Give the one that `dask scheduler` prints, such as tcp://HOST:8786."
_SAME_EVERYWHERE = f"Install Pronoun Studio {__version__} on the scheduler and on every worker."


def default_workers() -> int:
    """How many processes to mine with: as many as there are cores and memory for."""
    return max(1, min(_cores(), _spare_memory() // _BYTES_PER_WORKER))


def scan(
    parts: Sequence[Part],
    query: Query,
    lexicon: Lexicon,
    workers: int | None,
    scheduler: str | None,
) -> Batches:
    """Scan on a `scheduler`'s cluster, or in `workers` children: None for as many as pay, or 0."""
    if scheduler is not None:
        return scan_on_cluster(parts, query, lexicon, scheduler)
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


@dataclass(frozen=True)
class _Job:
    name: str
    """Of its tasks, of the topic for their progress, and of the event that stops them."""
    version: str
    query: Query
    lexicon: Lexicon


def check_scheduler(address: str) -> None:
    """Refuse a malformed address. Given an empty one, Dask would start its own cluster."""
    if not _ADDRESS.fullmatch(address):
        raise InputError(f"“{address[:60]}” is not a scheduler’s address. {_WHICH_ADDRESS}")
    installation.require("Mining on a cluster", ["distributed"])


def scan_on_cluster(parts: Sequence[Part], query: Query, lexicon: Lexicon, address: str) -> Batches:
    """Have a cluster's workers open the files. A part's matches come in its last batch."""
    job = _Job(f"mine-{uuid.uuid4().hex}", __version__, query, lexicon)
    positions: deque[tuple[int, int]] = deque()
    check_scheduler(address)
    with _quietly(), _connected(address, job) as client:
        client.subscribe_topic(job.name, lambda event: positions.append(event[1]))
        waiting = {}
        for number, part in enumerate(parts):
            task = (job, number, replace(part, path=part.path.absolute()), part.path.stat().st_size)
            key = f"{job.name}-{number}"
            waiting[number] = client.submit(_scan_on_worker, *task, key=key, priority=-number)
            yield None
        for _ in _while_it_works(client, address):
            while positions:
                number, position = positions.popleft()
                if number in waiting:
                    yield parts[number], Batch(position, [])
            for number in [number for number, future in waiting.items() if future.done()]:
                if batch := _answer(waiting[number], parts[number], address):
                    del waiting[number]  # which lets the cluster forget it
                    yield parts[number], batch
            if not waiting:
                return
            yield None


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask's log has a traceback for each fault that is explained here in a sentence."""
    import distributed

    with ExitStack() as stack:
        for handler in logging.getLogger(distributed.__name__).handlers:
            handler.addFilter(silence := logging.Filter("none"))
            stack.callback(handler.removeFilter, silence)
        yield


@contextmanager
def _connected(address: str, job: _Job) -> Iterator[Any]:
    import distributed

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. {_WHICH_ADDRESS}") from error
    try:
        yield client
    except BaseException:
        if client.status == "running":
            with suppress(Exception):  # Dask cannot interrupt a task, so they are asked to stop
                distributed.Event(job.name, client).set()
        raise
    finally:
        with suppress(Exception):
            client.close(timeout=_CONNECT_SECONDS)


def _while_it_works(client: Any, address: str) -> Iterator[None]:
    """Ticks, and raises once there is no more point in waiting."""
    seen = time.monotonic()
    while True:
        if client.status != "running":
            raise _lost(address)
        if time.monotonic() - seen > _REPORT_SECONDS:
            with suppress(OSError):
                seen = time.monotonic() if client.nthreads() else seen
        if time.monotonic() - seen > _WORKERLESS_SECONDS:
            raise StudioError(
                f"The cluster at {address} has no workers. Start some with `dask worker`, "
                "and mine again."
            )
        yield None
        time.sleep(_TICK_SECONDS)


def _answer(future: Any, part: Part, address: str) -> Batch | None:
    """None if its worker has just died, and another is working it out again."""
    from distributed import KilledWorker

    try:
        batch: Batch = future.result(timeout=_REPORT_SECONDS)
    except TimeoutError:
        return None
    except StudioError:
        raise
    except KilledWorker as error:
        raise StudioError(
            f"Every worker that read {part.path.name} died. A zstd dump takes up to 2 GiB for "
            "each thread, so give the workers more memory or fewer threads."
        ) from error
    except (CancelledError, OSError) as error:
        raise _lost(address) from error
    except Exception as error:  # whatever another machine's Python makes of the task
        reason = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}"
        raise StudioError(
            f"The cluster could not scan {part.path.name} ({reason}). {_SAME_EVERYWHERE}"
        ) from error
    return batch


def _lost(address: str) -> StudioError:
    return StudioError(f"The scheduler at {address} is gone. Mine again once it is back.")


def _scan_on_worker(job: _Job, number: int, part: Part, file_size: int) -> Batch | None:
    from distributed import Event, get_worker

    worker = get_worker()
    if job.version != __version__:
        raise StudioError(f"A worker has version {__version__}. Install {job.version} there too.")
    if not part.path.is_file() or part.path.stat().st_size != file_size:
        raise StudioError(
            f"The worker {worker.address} does not see the same {part.path}. "
            "Put the files on storage that every machine has under one path."
        )
    matches, counted, deleted, due = [], [], Deleted(), time.monotonic() + _REPORT_SECONDS
    for batch in _scanner(job, threading.get_ident()).scan(part):
        matches += batch.matches
        counted += batch.counted
        deleted.extend(batch.deleted)
        if batch.report:
            return replace(batch, matches=matches, deleted=deleted, counted=counted)
        if time.monotonic() > due:
            if Event(job.name).is_set():
                break
            worker.log_event(job.name, (number, batch.position))
            due = time.monotonic() + _REPORT_SECONDS
    return None


@lru_cache(maxsize=256)
def _scanner(job: _Job, thread: int) -> Scanner:
    """Its patterns are slow to compile, and two threads cannot share them."""
    return job.query.scanner(job.lexicon)
