"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pronoun_studio.cli.common import warn
from pronoun_studio.runtime.progress import Progress

_LOG_EVERY_SECONDS = 10


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """Give a function that shows progress on standard error until the block ends."""
    if not sys.stderr.isatty():
        logged = time.monotonic()

        def log(now: Progress) -> None:
            nonlocal logged
            if time.monotonic() - logged > _LOG_EVERY_SECONDS:
                logged = time.monotonic()
                warn(str(now))

        yield log
        return

    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.TextColumn("{task.description}", markup=False))
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda now: bar.update(
            task, description=str(now), completed=now.done, total=now.total or 1
        )
