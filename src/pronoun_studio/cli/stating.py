"""What the `pronouns` and `people` commands share."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.cli.common import print_json, warn
from pronoun_studio.runtime.errors import InputError, UnansweredError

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
    return actions.open_project(path) if path else nullcontext()


def stated_entries(
    text: str, answers: Sequence[int] | None, project: actions.Project | None, names: Sequence[str]
) -> tuple[actions.Entry, ...]:
    parsed = actions.parse_pronouns(text, project=project, names=names)
    try:
        entries = parsed.answered(answers or ())
    except UnansweredError as error:
        raise InputError(f"{error}. Choose with --answer N, or write all five forms.") from None
    if len(answers or ()) <= len(parsed.questions):
        note_assumed(parsed)
    return entries


def note_assumed(parsed: actions.Parsed) -> None:
    for reading in parsed.assumed:
        others = " or ".join(entry.summary for entry in reading.options)
        warn(f"Read as {reading.entry.summary}. For {others}, write that instead.")


def print_roster_step(step: actions.RosterStep | None, as_json: bool, prefix: str = "") -> None:
    if as_json:
        print_json(step and step.as_dict())
    elif step is None:
        print("Nothing to do.")
    else:
        print(f"{prefix}{step.description}" + " (nothing changed)" * (not step.changed))
        if not prefix:
            for line in (*step.sets, *(f"{one.name}: {one.summary}" for one in step.people)):
                print(f"  {line}")
