"""Commands that list and count matches."""

from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.cli.common import (
    AnyTask,
    AsJson,
    Force,
    ProjectPath,
    print_json,
    print_matches,
    print_table,
)

commands = typer.Typer()


Subreddit = Annotated[str | None, typer.Option(metavar="NAME", help="Only this subreddit.")]


@commands.command()
def matches(
    project: ProjectPath,
    task: AnyTask = None,
    token_type: Annotated[str | None, typer.Option("--type", help="Only this token type.")] = None,
    subreddit: Subreddit = None,
    search: Annotated[str, typer.Option(metavar="TEXT", help="Only posts that hold it.")] = "",
    as_json: AsJson = False,
) -> None:
    """List matches in the order that they were mined."""
    where = actions.Filter(task=task, type=token_type, subreddit=subreddit, search=search)
    with actions.open_project(project) as opened:
        print_matches(actions.list_matches(opened, where), as_json)


@commands.command()
def types(
    project: ProjectPath,
    task: AnyTask = None,
    subreddit: Subreddit = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the rank-frequency plot.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Count token types. Without --task, those of the project's first task."""
    with actions.open_project(project) as opened:
        where = actions.Filter(task=task or actions.list_tasks(opened)[0], subreddit=subreddit)
        if plot:
            actions.plot_types(opened, plot, where, force=force)
        counts = actions.count_types(opened, where)
    if as_json:
        print_json(dict(counts))
    else:
        print_table(("Type", "Matches"), counts)
