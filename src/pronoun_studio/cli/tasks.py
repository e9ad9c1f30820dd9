"""Commands that make and list a project's labelling tasks."""

from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions.projects import change_or_create
from pronoun_studio.cli.common import AsJson, ProjectPath, attribute_pairs, print_json, print_table
from pronoun_studio.cli.setup import print_scheme
from pronoun_studio.formats.small_files import read_text

commands = typer.Typer(name="task", help="Labelling tasks of your own.")


@commands.command()
def add(
    project: ProjectPath,
    name: Annotated[str, typer.Argument(metavar="NAME", help="What --task will call it.")],
    labels: Annotated[str, typer.Option(metavar="A,B,C", help="At least two.")] = "",
    attribute: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Such as stance=for,against. Repeatable."),
    ] = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="What the window calls it.")] = "",
    question: Annotated[str, typer.Option(metavar="TEXT", help="What annotators are asked.")] = "",
    guidelines: Annotated[Path | None, typer.Option(metavar="FILE", help="Markdown.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make a task with your own labels. Creates PROJECT if it is absent."""
    attributes = {key: values.split(",") for key, values in attribute_pairs(attribute).items()}
    text = read_text(guidelines) if guidelines else ""
    scheme = change_or_create(
        project,
        lambda opened: actions.add_task(
            opened,
            name,
            labels.split(",") if labels else (),
            attributes=attributes,
            title=title,
            question=question,
            guidelines=text,
        ),
    )
    print_scheme(scheme, as_json)
    if not as_json:
        print(f"\nFind its matches with: mine PROJECT PATH... --task {name} --words WORD,WORD")


@commands.command("list")
def list_(project: ProjectPath, as_json: AsJson = False) -> None:
    """List the project's tasks, with their labels and attributes."""
    with actions.open_project(project) as opened:
        schemes = [actions.get_scheme(opened, task) for task in actions.list_tasks(opened)]
        sizes = [actions.count_matches(opened, actions.Filter(task=s.task)) for s in schemes]
    rows = []
    for scheme, size in zip(schemes, sizes, strict=True):
        labels, attributes = scheme.names("label"), {a: scheme.names(a) for a in scheme.attributes}
        if as_json:
            about = {"task": scheme.task, "title": scheme.title, "matches": size}
            print_json(about | {"labels": labels, "attributes": attributes})
        rows.append((scheme.task, scheme.title, size, ", ".join(labels), ", ".join(attributes)))
    if not as_json:
        print_table(("Task", "Title", "Matches", "Labels", "Attributes"), rows)
