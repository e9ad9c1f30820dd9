"""The command that mines."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.cli.common import (
    EXIT_CUT_OFF,
    EXIT_INTERRUPTED,
    AsJson,
    Encoding,
    ProjectPath,
    TextColumns,
    choice,
    print_outcome,
)
from pronoun_studio.cli.progress import progress_bar
from pronoun_studio.runtime.progress import Cancelled
from pronoun_studio.tasks import all_finders
from pronoun_studio.tasks.query import USUAL

commands = typer.Typer()


_DEFAULT = actions.Query()
_SAMPLED = " or ".join(f"`{name}`" for name, finder in all_finders().items() if finder.sampled)
_SAMPLE_HELP = f"Keep so many finds. Default: {_DEFAULT.it_sample} for {_SAMPLED}, or else all."
_FIND_HELP = f"Repeatable. Default: {' and '.join(_DEFAULT.finders)}."
Day = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Inclusive, in UTC."),
]
Column = Annotated[str | None, typer.Option(metavar="NAME", help="If it is not recognised.")]


@commands.command()
def mine(
    project: ProjectPath,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    find: Annotated[list[str] | None, choice(all_finders(), help=_FIND_HELP)] = None,
    task: Annotated[
        str | None, typer.Option(metavar="NAME", help="The task that gets the matches.")
    ] = None,
    words: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Find these words or phrases for it.")
    ] = None,
    pattern: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Or find this, in any letter case.")
    ] = None,
    subreddit: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only these. Repeatable.")
    ] = None,
    since: Day = None,
    until: Day = None,
    sample: Annotated[int | None, typer.Option(min=1, help=_SAMPLE_HELP)] = None,
    seed: Annotated[int, typer.Option(help="Seeds that sample.")] = _DEFAULT.seed,
    text_column: TextColumns = None,
    id_column: Column = None,
    subreddit_column: Column = None,
    date_column: Column = None,
    date_format: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="Such as %d/%m/%Y, if dates read two ways.")
    ] = None,
    encoding: Encoding = None,
    check_every_line: Annotated[
        bool, typer.Option("--check-every-line", help="Parse even lines that cannot match. Slow.")
    ] = False,
    exact_counts: Annotated[
        bool, typer.Option("--exact-counts", help="Count every post of a large input. Slow.")
    ] = False,
    context: Annotated[
        bool, typer.Option("--context", help="Read a large input twice, for parents and titles.")
    ] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Default: every core that memory allows.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Scan on this Dask cluster.")
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Also read what an earlier run has finished.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find pronoun matches in dumps. Creates PROJECT if it is absent."""
    query = actions.Query(
        finders=tuple(find) if find else USUAL,
        task=task,
        words=tuple(word for given in words or () for word in given.strip(", ").split(",")),
        pattern=pattern,
        subreddits=tuple(name for given in subreddit or () for name in given.split(",")),
        since=since.date() if since else None,
        until=until.date() if until else None,
        sample=sample,
        seed=seed,
        columns=actions.Columns(
            tuple(text_column or ()),
            id_column,
            subreddit_column,
            date_column,
            date_format,
            encoding,
        ),
        check_every_line=check_every_line,
        exact_counts=exact_counts,
        context=context,
    )
    with progress_bar() as on_progress, _interrupt() as cancelled:
        result = actions.mine(
            project,
            paths,
            query,
            workers=0 if workers == 1 else workers,
            scheduler=scheduler,
            again=again,
            on_progress=on_progress,
            cancelled=cancelled,
        )
    print_outcome(result, as_json)
    if result.cancelled or result.cut_off:
        raise typer.Exit(EXIT_INTERRUPTED if result.cancelled else EXIT_CUT_OFF)


@contextmanager
def _interrupt() -> Iterator[Cancelled]:
    """Ctrl+C cancels between batches, so that what was found is saved."""
    asked = threading.Event()
    previous = signal.signal(signal.SIGINT, lambda *_: asked.set())
    try:
        yield asked.is_set
    finally:
        signal.signal(signal.SIGINT, previous)
