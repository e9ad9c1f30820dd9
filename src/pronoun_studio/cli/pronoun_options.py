"""Options, input and output that the commands about people's pronouns share."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.cli.common import print_json, warn
from pronoun_studio.domain.text import storable
from pronoun_studio.formats.small_files import read_text
from pronoun_studio.runtime.errors import InputError, UnansweredError

TextFile = Annotated[Path, typer.Argument(metavar="FILE", help="Plain text. - is standard input.")]
AnyProject = Annotated[
    Path | None, typer.Option("--project", metavar="PROJECT", help="Know its sets and people too.")
]
Answers = Annotated[
    list[int] | None,
    typer.Option("--answer", metavar="N", help="A choice's number, for each question in turn."),
]
Context = Annotated[str, typer.Option(metavar="TEXT", help="Such as “on stage”.")]
Day = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="By default, today."),
]


def maybe_open(path: Path | None) -> AbstractContextManager[actions.Project | None]:
    """The project at `path` for a `with` block, or None where there is no path."""
    return actions.open_project(path) if path else nullcontext()


def stated_entries(
    text: str, answers: Sequence[int] | None, project: actions.Project | None, names: Sequence[str]
) -> tuple[actions.Entry, ...]:
    """The entries of typed pronouns, with --answer's `answers` to any questions."""
    parsed = actions.parse_pronouns(text, project=project, names=names)
    try:
        entries = parsed.answered(answers or ())
    except UnansweredError as error:
        raise InputError(f"{error}. Choose with --answer N, or write all five forms.") from None
    if len(answers or ()) <= len(parsed.questions):
        note_assumed(parsed)
    return entries


def note_assumed(parsed: actions.Parsed) -> None:
    """Say on standard error which forms were taken in their usual sense."""
    for reading in parsed.assumed:
        others = " or ".join(entry.summary for entry in reading.options)
        warn(f"Read as {reading.entry.summary}. For {others}, write that instead.")


def print_roster_step(step: actions.RosterStep | None, as_json: bool, prefix: str = "") -> None:
    """Print a change to the sets or the people. With a `prefix`, only its description."""
    if as_json:
        print_json(step and step.as_dict())
    elif step is None:
        print("Nothing to do.")
    else:
        print(prefix + step.description + ("" if step.changed else " (nothing changed)"))
        if not prefix:
            for line in (*step.sets, *(f"{who.name}: {who.summary}" for who in step.people)):
                print(f"  {line}")


def read_input(file: Path) -> str:
    """The text of a file, or of standard input for -."""
    if str(file) != "-":
        return read_text(file)
    try:
        return storable(sys.stdin.buffer.read().decode("utf-8-sig")).replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise InputError("Standard input is not UTF-8. Give the file by its name.") from None
