"""Puts all the commands together."""

from typing import Annotated

import typer

from pronoun_studio import __version__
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
    setup,
    suggestions,
    team,
    training,
    window,
)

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


app.add_typer(window.commands)
for group in (corpus, labelling, suggestions, results, team, exporting, setup, installation):
    app.add_typer(group.commands)
for group in (it, chains, gold_chains, training, bias):
    app.add_typer(group.commands)
app.add_typer(fidelity.commands, name="fidelity", help="How models fail people's pronouns.")
app.add_typer(pronouns.commands, name="pronouns", help="Pronoun sets, and rewriting with them.")
app.add_typer(people.commands, name="people", help="People and the pronouns that they state.")
