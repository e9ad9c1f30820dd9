"""The commands that open the window. They import little, so that it starts quickly."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions

OpenWindow = Callable[[Path | None, str | None, bool], int]
"""Takes a project, an annotator and whether to build the demo. Returns the exit code."""

commands = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@commands.command("open")
def open_(
    context: typer.Context,
    project: Annotated[Path | None, typer.Argument(metavar="[PROJECT]")] = None,
    annotator: Annotated[str | None, typer.Option(metavar="NAME", help="Who you are.")] = None,
) -> None:
    """Open the window."""
    raise typer.Exit(context.obj(project, annotator, False))


@commands.command()
def demo(
    context: typer.Context,
    save: Annotated[
        Path | None, typer.Option(metavar="PROJECT", help="Write it here and open no window.")
    ] = None,
) -> None:
    """Open a demo project: invented posts and simulated annotators."""
    if save is None:
        raise typer.Exit(context.obj(None, None, True))
    actions.create_demo(save).close()
    print(f"Wrote the demo to {save}. Its posts are invented and its annotators simulated.")
