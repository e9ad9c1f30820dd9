"""Options that the commands with models share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.cli.stating import maybe_open
from pronoun_studio.runtime.errors import InputError


class Device(StrEnum):
    auto = "auto"
    cuda = "cuda"
    mps = "mps"
    cpu = "cpu"


Documents = Annotated[
    Path, typer.Argument(metavar="FILE", help="Text, CoNLL-2012, CoNLL-U, JSON Lines, or a folder.")
]
EncoderFolder = Annotated[
    Path | None, typer.Option("--encoder", metavar="FOLDER", help="Instead of downloading it.")
]
Heads = Annotated[
    Path | None, typer.Option("--heads", metavar="FOLDER", help="Use heads that `train` wrote.")
]
OnDevice = Annotated[Device, typer.Option("--device", help="Where the models run.")]
OwnSets = Annotated[
    Path | None, typer.Option("--project", metavar="PROJECT", help="Know its sets and people.")
]
People = Annotated[
    list[str] | None,
    typer.Option("--person", metavar="NAME", help="Someone of the project who is in the text."),
]
Stated = Annotated[
    list[str] | None,
    typer.Option("--stated", metavar="[NAME=]TEXT", help="Who is in it: Sam=xe/xem, Jo=she."),
]


def check_person_option(project: Path | None, people: list[str] | None) -> None:
    if people and not project:
        raise InputError("--person names someone of a project. Add --project, or use --stated.")


def read_knowledge(
    project: Path | None, people: list[str] | None, stated: list[str] | None
) -> actions.Knowledge:
    check_person_option(project, people)
    with maybe_open(project) as opened:
        present = [actions.get_person(opened, name) for name in people or ()] if opened else []
        present += actions.read_statements(stated or (), project=opened)
        return actions.knowledge_of(opened, people=present)
