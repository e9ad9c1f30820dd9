"""The `people` commands."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions.projects import change_or_create
from pronoun_studio.cli.common import (
    AsJson,
    Force,
    ProjectPath,
    print_json,
    print_outcome,
    print_table,
)
from pronoun_studio.cli.pronoun_options import (
    Answers,
    Context,
    Day,
    print_roster_step,
    stated_entries,
)
from pronoun_studio.cli.pronouns import print_usage
from pronoun_studio.pronouns.openpronoun import person_to_json
from pronoun_studio.runtime.wording import counted

commands = typer.Typer(
    name="people", help="People and the pronouns that they state.", no_args_is_help=True
)

Who = Annotated[str, typer.Argument(metavar="PERSON", help="A name, or an id that `list` shows.")]
Typed = Annotated[
    str | None, typer.Option("--pronouns", metavar="TEXT", help="As stated, such as “she/they”.")
]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="Never in a gold export.")]


@commands.command("list")
def list_(project: ProjectPath, as_json: AsJson = False) -> None:
    """List people and what they have stated."""
    with actions.open_project(project) as opened:
        people = actions.list_people(opened)
    if as_json:
        print_json(list(map(person_to_json, people)))
    else:
        rows = ((who.id, ", ".join(who.names), who.summary, who.note) for who in people)
        print_table(("Id", "Names", "Pronouns", "Note"), rows)


@commands.command()
def add(
    project: ProjectPath,
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="The usual one first.")],
    pronouns: Typed = None,
    answer: Answers = None,
    note: Note = None,
    as_json: AsJson = False,
) -> None:
    """Add one person. Creates PROJECT if it is absent."""

    def add_to(opened: actions.Project) -> actions.RosterStep:
        entries = stated_entries(pronouns or "", answer, opened, names)
        return actions.add_person(opened, names, entries, note=note or "")

    print_roster_step(change_or_create(project, add_to), as_json)


@commands.command()
def edit(
    project: ProjectPath,
    person: Who,
    name: Annotated[list[str] | None, typer.Option(help="Replaces all names. Repeatable.")] = None,
    pronouns: Typed = None,
    also: Annotated[
        bool, typer.Option("--also", help="Add --pronouns to what is stated, not in its place.")
    ] = False,
    answer: Answers = None,
    note: Note = None,
    as_json: AsJson = False,
) -> None:
    """Change a person's names, pronouns or note."""
    with actions.open_project(project) as opened, opened.transaction():
        old = actions.get_person(opened, person)
        entries = old.entries if also or pronouns is None else ()
        entries += stated_entries(pronouns or "", answer, opened, name or old.names)
        step = actions.edit_person(opened, old.id, names=name or None, pronouns=entries, note=note)
    print_roster_step(step, as_json)


@commands.command()
def remove(project: ProjectPath, person: Who, as_json: AsJson = False) -> None:
    """Remove a person. `pronouns undo` brings them back."""
    with actions.open_project(project) as opened:
        print_roster_step(actions.remove_person(opened, person), as_json)


@commands.command()
def show(
    project: ProjectPath,
    person: Who,
    context: Context = "",
    day: Day = None,
    as_json: AsJson = False,
) -> None:
    """Show what a person has stated, and what applies in a context and on a day."""
    with actions.open_project(project) as opened:
        who = actions.get_person(opened, person)
    if not as_json:
        print(", ".join(who.names) + (f" ({who.note})" if who.note else ""))
        for entry in who.entries:
            print(f"  {entry}")
    print_usage(who, actions.Occasion(context, day and day.date()), as_json, **person_to_json(who))


@commands.command("import")
def import_(
    project: ProjectPath,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="JSON, as `export` writes it.")],
    as_json: AsJson = False,
) -> None:
    """Add people and sets from a file: all of it or none. Creates PROJECT if it is absent."""
    print_outcome(change_or_create(project, partial(actions.import_people, path=file)), as_json)


@commands.command()
def export(
    project: ProjectPath,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The JSON file to write.")],
    public: Annotated[
        bool | None,
        typer.Option(
            "--public/--private", help="Leave out private entries, notes and own sets, or not."
        ),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write the people and the project's own sets as JSON."""
    with actions.open_project(project) as opened:
        count = actions.export_people(opened, out, public=public, force=force)
    if as_json:
        print_json({"people": count, "path": str(out)})
    else:
        print(f"Exported {counted(count, 'person', 'people')} to {out.name}.")
