"""Puts the commands together, and turns errors into messages and exit codes."""

import sys
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import __version__, actions
from pronoun_studio.cli import (
    bias,
    chains,
    corpus,
    exporting,
    fidelity,
    gold_chains,
    installation,
    it,
    labelling,
    people,
    pronouns,
    results,
    retelling,
    setup,
    suggestions,
    team,
    training,
)
from pronoun_studio.cli.common import is_interactive, warn
from pronoun_studio.runtime.crashes import log_crash
from pronoun_studio.runtime.errors import StudioError, UnconfirmedError
from pronoun_studio.runtime.temporary import sweep
from pronoun_studio.runtime.wording import one_line

OpenWindow = Callable[[Path | None, str | None, bool], int]
"""Takes a project, an annotator and whether to build the demo. Returns the exit code."""

app = typer.Typer(
    help="Mine, label and export pronoun data. With no command, open the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"Pronoun Studio {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None: ...


@app.command("open")
def open_(
    context: typer.Context,
    project: Annotated[Path | None, typer.Argument(metavar="[PROJECT]")] = None,
    annotator: Annotated[str | None, typer.Option(metavar="NAME", help="Who you are.")] = None,
) -> None:
    """Open the window."""
    raise typer.Exit(context.obj(project, annotator, False))


@app.command()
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


for group in (corpus, labelling, suggestions, results, team, exporting, setup, installation):
    app.add_typer(group.commands)
for group in (it, chains, gold_chains, training, bias):
    app.add_typer(group.commands)
app.add_typer(fidelity.commands, name="fidelity", help="How models fail people's pronouns.")
pronouns.commands.add_typer(retelling.commands)
app.add_typer(pronouns.commands, name="pronouns", help="Pronoun sets, and rewriting with them.")
app.add_typer(people.commands, name="people", help="People and the pronouns that they state.")


def run(arguments: list[str], open_window: OpenWindow) -> None:
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")  # a legacy console cannot show emoji
    sweep()
    program = typer.main.get_command(app)
    if not arguments or _names_a_project(arguments[0], getattr(program, "commands", ())):
        arguments = ["open", *arguments]
    try:
        try:
            program(arguments, prog_name="pronoun-studio", obj=open_window)
        except UnconfirmedError as error:
            if "--json" in arguments or not (is_interactive() and _agrees(error)):
                raise
            end = [*arguments, "--"].index("--")
            forced = [*arguments[:end], "--force", *arguments[end:]]
            program(forced, prog_name="pronoun-studio", obj=open_window)
    except (StudioError, OSError) as error:
        warn(f"Error: {error}")
        sys.exit(1)
    except Exception as error:
        warn(f"Error: {log_crash(error)}")
        sys.exit(1)


def _agrees(error: UnconfirmedError) -> bool:
    with suppress(typer.Abort):
        return typer.confirm(one_line(error.question))
    return False


def _names_a_project(argument: str, commands: Container[str]) -> bool:
    """A bare word that is no file is a mistyped command, and gets the usage message."""
    if argument.startswith("-") or argument in commands:
        return False
    path = Path(argument)
    return bool(path.suffix) or len(path.parts) > 1 or path.is_file()
