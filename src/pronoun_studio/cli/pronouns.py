"""The `pronouns` commands: reading a field, a project's sets, and rewriting."""

from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions.projects import change_or_create
from pronoun_studio.cli.common import (
    AsJson,
    MatchId,
    ProjectPath,
    print_json,
    print_matches,
    print_table,
    warn,
)
from pronoun_studio.cli.stating import (
    Answers,
    AnyProject,
    maybe_open,
    note_assumed,
    print_roster_step,
    stated_entries,
)
from pronoun_studio.pronouns.people import NOT_STATED
from pronoun_studio.pronouns.sets import KINDS

commands = typer.Typer(no_args_is_help=True)

SetText = Annotated[str, typer.Argument(metavar="SET", help="Such as xe/xem, or all five forms.")]
SetKind = Annotated[str | None, typer.Option("--kind", help=f"{', '.join(KINDS)}.")]
Plural = Annotated[
    bool | None, typer.Option("--plural/--singular", help="Whether verbs agree as with they.")
]
Form = Annotated[str | None, typer.Option(metavar="FORM", help="Replace this form.")]


@commands.command()
def parse(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Such as “she/they”.")],
    project: AnyProject = None,
    name: Annotated[
        list[str] | None, typer.Option(help="The person's name, for a nameself set. Repeatable.")
    ] = None,
    answer: Answers = None,
    as_json: AsJson = False,
) -> None:
    """Read a pronoun field. With --json, print the OpenPronoun list.

    Questions about what is ambiguous go to standard error.
    """
    with maybe_open(project) as opened:
        if answer:
            entries = stated_entries(text, answer, opened, tuple(name or ()))
        else:
            parsed = actions.parse_pronouns(text, project=opened, names=tuple(name or ()))
            entries = parsed.entries
            for reading in parsed.questions:
                warn(f"To confirm: {reading.prompt}")
            note_assumed(parsed)
    if as_json:
        print_json(actions.to_openpronoun(entries))
    else:
        print("\n".join(map(str, entries)) or NOT_STATED)


@commands.command()
def sets(
    project: Annotated[Path | None, typer.Argument(metavar="[PROJECT]")] = None,
    as_json: AsJson = False,
) -> None:
    """List the shipped sets, and a project's own."""
    with maybe_open(project) as opened:
        known = actions.list_sets(opened)
    if as_json:
        print_json([one.as_dict() for one in known])
        return
    rows = ((one.pronouns, one.pronouns.kind, one.pronouns.agreement, one.origin) for one in known)
    print_table(("Forms", "Kind", "Verbs", "From"), rows)


@commands.command()
def add_set(
    project: ProjectPath,
    text: Annotated[
        str | None, typer.Argument(metavar="[SET]", help="Such as fox/foxself, or five forms.")
    ] = None,
    stem: Annotated[str | None, typer.Option(help="Derive the forms from this instead.")] = None,
    kind: SetKind = None,
    plural: Plural = None,
    subjective: Form = None,
    objective: Form = None,
    possessive_adjective: Form = None,
    possessive_pronoun: Form = None,
    reflexive: Form = None,
    as_json: AsJson = False,
) -> None:
    """Add a set, which the next mining run finds. Creates PROJECT if it is absent."""
    if (text is None) == (stem is None):
        raise typer.BadParameter("give either SET or --stem")
    forms = (subjective, objective, possessive_adjective, possessive_pronoun, reflexive)

    def add_to(opened: actions.Project) -> actions.RosterStep:
        base = (
            actions.read_set(text, project=opened)
            if text is not None
            else actions.PronounSet.from_stem(stem or "")
        )
        return actions.add_set(opened, _changed(base, forms, kind, plural))

    print_roster_step(change_or_create(project, add_to), as_json)


@commands.command()
def edit_set(
    project: ProjectPath,
    text: SetText,
    kind: SetKind = None,
    plural: Plural = None,
    subjective: Form = None,
    objective: Form = None,
    possessive_adjective: Form = None,
    possessive_pronoun: Form = None,
    reflexive: Form = None,
    as_json: AsJson = False,
) -> None:
    """Change a set, also for everyone who has stated it."""
    forms = (subjective, objective, possessive_adjective, possessive_pronoun, reflexive)
    with actions.open_project(project) as opened:
        old = actions.read_set(text, project=opened)
        print_roster_step(
            actions.edit_set(opened, old, _changed(old, forms, kind, plural)), as_json
        )


@commands.command()
def remove_set(project: ProjectPath, text: SetText, as_json: AsJson = False) -> None:
    """Remove one of the project's own sets."""
    with actions.open_project(project) as opened:
        step = actions.remove_set(opened, actions.read_set(text, project=opened))
        print_roster_step(step, as_json)


@commands.command()
def from_match(
    project: ProjectPath,
    match_id: MatchId,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who you are. Only your label is used.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a set from a declaration, or from a match that you have labelled."""
    with actions.open_project(project) as opened:
        print_roster_step(actions.set_from_match(opened, match_id, annotator=annotator), as_json)


@commands.command()
def matches(project: ProjectPath, text: SetText, as_json: AsJson = False) -> None:
    """List the matches that are a form of a set, or declare it."""
    with actions.open_project(project) as opened:
        ids = actions.match_ids_of_set(opened, actions.read_set(text, project=opened))
        print_matches(actions.get_matches(opened, ids), as_json)


@commands.command()
def undo(project: ProjectPath, as_json: AsJson = False) -> None:
    """Take back the last change to the sets or the people."""
    with actions.open_project(project) as opened:
        print_roster_step(actions.undo_roster(opened), as_json, "Undone: ")


@commands.command()
def redo(project: ProjectPath, as_json: AsJson = False) -> None:
    """Bring back what `pronouns undo` took back."""
    with actions.open_project(project) as opened:
        print_roster_step(actions.redo_roster(opened), as_json, "Redone: ")


def _changed(
    base: actions.PronounSet, forms: tuple[str | None, ...], kind: str | None, plural: bool | None
) -> actions.PronounSet:
    return actions.PronounSet.of(
        [old if new is None else new for old, new in zip(base.forms, forms, strict=True)],
        kind or base.kind,
        plural=base.plural if plural is None else plural,
    )
