"""How many cores, and how much memory, this process may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    """How many cores this process may use. A batch job may be pinned to a few."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def spare_memory() -> int:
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
