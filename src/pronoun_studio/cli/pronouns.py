"""The `pronouns` commands: reading a field, a project's sets, and rewriting."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions import Analysis, Mention, Occasion, Person, Project, PronounSet
from pronoun_studio.actions.projects import change_or_create
from pronoun_studio.cli.common import (
    AsJson,
    MatchId,
    ProjectPath,
    in_context,
    print_json,
    print_matches,
    print_table,
    warn,
)
from pronoun_studio.cli.modelling import Stated
from pronoun_studio.cli.progress import progress_bar
from pronoun_studio.cli.pronoun_options import (
    Answers,
    AnyProject,
    Context,
    Day,
    TextFile,
    maybe_open,
    note_assumed,
    print_roster_step,
    read_input,
    stated_entries,
)
from pronoun_studio.english.pronoun_forms import CASES
from pronoun_studio.pronouns.people import NOT_STATED, clean_names
from pronoun_studio.pronouns.referents import find_referent
from pronoun_studio.pronouns.sets import KINDS
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.model_options import DELEX_SETS
from pronoun_studio.runtime.wording import counted

commands = typer.Typer(
    name="pronouns", help="Pronoun sets, and rewriting with them.", no_args_is_help=True
)

SetText = Annotated[str, typer.Argument(metavar="SET", help="Such as xe/xem, or all five forms.")]
SetKind = Annotated[str | None, typer.Option("--kind", help=f"{', '.join(KINDS)}.")]
Plural = Annotated[
    bool | None, typer.Option("--plural/--singular", help="Whether verbs agree as with they.")
]
Form = Annotated[str | None, typer.Option(metavar="FORM", help="Replace this form.")]
Source = Annotated[
    str | None, typer.Option("--from", metavar="SET", help="The sets that the text uses now.")
]
Who = Annotated[str | None, typer.Option("--person", metavar="NAME", help="Someone in --project.")]
Name = Annotated[str | None, typer.Option("--name", metavar="NAME", help="For typed pronouns.")]
Use = Annotated[str | None, typer.Option(metavar="SET", help="One of the sets that they accept.")]
Speaker = Annotated[str | None, typer.Option(metavar="SET", help="Yours, for mirror pronouns.")]
Auxiliary = Annotated[bool, typer.Option("--auxiliary", help="Use their auxiliary set.")]
NameOnly = Annotated[bool, typer.Option("--name-only", help="Use the name instead of pronouns.")]
Tagger = Annotated[
    bool, typer.Option("--tagger", help="Take cases and verbs from the tagger, not from rules.")
]
Model = Annotated[str, typer.Option(metavar="NAME", help="The system that finds the chains.")]
Numbers = Annotated[str, typer.Option(metavar="1,3", help="Numbers that `mentions` lists.")]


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
            entries = stated_entries(text, answer, opened, name or ())
        else:
            parsed = actions.parse_pronouns(text, project=opened, names=name or ())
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
        print_json([s.as_dict() for s in known])
        return
    rows = ((s.pronouns, s.pronouns.kind, s.pronouns.agreement, s.origin) for s in known)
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

    def add_to(opened: Project) -> actions.RosterStep:
        base = _read_set(text, opened) or PronounSet.from_stem(stem or "")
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
        new = _changed(old, forms, kind, plural)
        print_roster_step(actions.edit_set(opened, old, new), as_json)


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


@commands.command()
def preview(
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="Typed pronouns.")] = None,
    project: AnyProject = None,
    person: Who = None,
    name: Name = None,
    answer: Answers = None,
    context: Context = "",
    day: Day = None,
    use: Use = None,
    speaker: Speaker = None,
    auxiliary: Auxiliary = False,
    name_only: NameOnly = False,
    as_json: AsJson = False,
) -> None:
    """Show all five forms in sentences, for typed pronouns or a person."""
    if (text is None) == (person is None):
        raise typer.BadParameter("give either TEXT or --person")
    with maybe_open(project) as opened:
        who = _person(opened, person, text, name, answer)
        own, wanted = _read_set(speaker, opened), _read_set(use, opened)
        occasion = Occasion(context, day and day.date(), auxiliary, own, wanted, name_only)
    print_usage(who, occasion, as_json)


@commands.command()
def mentions(
    file: TextFile,
    source: Source = None,
    project: AnyProject = None,
    tagger: Tagger = False,
    chains: Annotated[bool, typer.Option("--chains", help="With each one's chain.")] = False,
    model: Model = DELEX_SETS,
    stated: Stated = None,
    as_json: AsJson = False,
) -> None:
    """Number a text's pronouns, for `rewrite` to choose from."""
    text = read_input(file)
    with maybe_open(project) as opened:
        sources = actions.read_sets(() if source is None else source, project=opened)
        pronouns, analysis = _find(text, opened, sources, stated, tagger, model if chains else None)
    rows = [
        {"number": number, "start": m.start, "end": m.end, "token": text[m.start : m.end]}
        | {"set": m.source and m.source.short, "case": m.case}
        for number, m in enumerate(pronouns, 1)
    ]
    if analysis and chains:
        numbers = analysis.chain_numbers(model)
        for row, mention in zip(rows, pronouns, strict=True):
            row["chain"] = numbers.get(mention.span)
    if as_json:
        print_json(rows)
        return
    columns = {"number": "#", "set": "Set", "case": "Case"} | ({"chain": "Chain"} if chains else {})
    lines = (
        (*(row[key] or "–" for key in columns), in_context(text, mention.span))
        for row, mention in zip(rows, pronouns, strict=True)
    )
    print_table((*columns.values(), "In context"), lines)


@commands.command()
def rewrite(
    file: TextFile,
    to: Annotated[str | None, typer.Option(metavar="TEXT", help="Typed pronouns.")] = None,
    project: AnyProject = None,
    person: Who = None,
    name: Name = None,
    answer: Answers = None,
    source: Source = None,
    chain: Annotated[
        str | None, typer.Option(metavar="NAME|N", help="Retell only this chain's pronouns.")
    ] = None,
    model: Model = DELEX_SETS,
    stated: Stated = None,
    only: Numbers = "",
    also: Numbers = "",
    skip: Numbers = "",
    tagger: Tagger = False,
    case: Annotated[
        list[str] | None, typer.Option(metavar="N=CASE", help="Overrule a case. Repeatable.")
    ] = None,
    context: Context = "",
    day: Day = None,
    use: Use = None,
    speaker: Speaker = None,
    auxiliary: Auxiliary = False,
    name_only: NameOnly = False,
    as_json: AsJson = False,
) -> None:
    """Retell a text's pronouns in those of --to or of --person.

    Every form of the --from set is retold, or with --chain those that a model links to someone.

    --only, --also and --skip overrule that. Forms of the same set that stay are listed.
    """
    if (to is None) == (person is None):
        raise typer.BadParameter("give either --to or --person")
    text = read_input(file)
    with maybe_open(project) as opened:
        who = _person(opened, person, to, name, answer)
        own, wanted = _read_set(speaker, opened), _read_set(use, opened)
        occasion = Occasion(context, day and day.date(), auxiliary, own, wanted, name_only)
        sources = actions.read_sets(() if source is None else source, project=opened)
        pronouns, analysis = _find(text, opened, sources, stated, tagger, model if chain else None)
        pronouns = _with_cases(pronouns, case or ())
        listed, added, skipped = (
            {pronouns[at] for at in _places(given, pronouns)} for given in (only, also, skip)
        )
        if analysis and chain:
            referent = find_referent(analysis, model, chain)
            spans = set(map(analysis.document.span_of, referent.pronouns_of(sources)))
            listed = listed or {mention for mention in pronouns if mention.span in spans}
            if referent.name and not name:
                who = replace(who, names=(referent.name,))
        elif not listed:
            kept = [mention for mention in pronouns if mention not in skipped]
            listed = set(actions.choose_mentions(kept, sources))
        chosen = (listed | added) - skipped
        result = actions.rewrite(
            text, chosen, who, occasion=occasion, project=opened, analysis=analysis
        )
    if not chosen:
        warn("Warning: no pronoun was found to retell. Name the text’s set with --from.")
    if result.left_behind:
        left = counted(len(result.left_behind), "pronoun")
        warn(f"Not retold: {left} of the same set. --also takes their numbers.")
    numbers = {mention.span: number for number, mention in enumerate(pronouns, 1)}
    for edit in result.left_behind:
        warn(f"{numbers.get(edit.old, '–'):>4}  {in_context(text, edit.old, aligned=True)}")
    if as_json:
        print_json(result.as_dict())
    else:
        print(result.text, end="" if result.text.endswith("\n") else "\n")


def print_usage(person: Person, occasion: Occasion, as_json: bool, **more: object) -> None:
    """Print how a person is referred to, with sentences that show it. JSON begins with `more`."""
    usage, shown = actions.usage(person, occasion), actions.preview(person, occasion=occasion)
    if as_json:
        print_json({**more, "way": usage.way, "usage": str(usage), "preview": shown and shown.text})
    else:
        print(f"Pronouns: {usage}\n{shown.text}" if shown else f"Pronouns: {usage}")


def _find(
    text: str,
    project: Project | None,
    sources: Sequence[PronounSet],
    stated: Sequence[str] | None,
    tagger: bool,
    model: str | None,
) -> tuple[list[Mention], Analysis | None]:
    """With a model's chains, the pronouns are the tagger's, as on the Chains page."""
    if not (tagger or model):
        if stated:
            raise typer.BadParameter("only a model reads it", param_hint="--stated")
        return actions.find_pronouns(text, project=project, source=sources), None
    people = actions.read_statements(stated or (), project=project)
    known = actions.knowledge_of(project, people=people, sets=sources)
    with actions.Models() as models, progress_bar() as on_progress:
        (analysis,) = models.analyse(text, model or (), knowledge=known, on_progress=on_progress)
    if model:
        return actions.tagged_mentions(analysis), analysis
    return actions.find_pronouns(text, project=project, source=sources, analysis=analysis), analysis


def _person(
    project: Project | None,
    person: str | None,
    typed: str | None,
    name: str | None,
    answers: Sequence[int] | None,
) -> Person:
    names = () if name is None else clean_names([name])
    if person is None:
        return Person(names, stated_entries(typed or "", answers, project, names))
    if project is None:
        raise typer.BadParameter("--person needs --project")
    known = actions.get_person(project, person)
    return replace(known, names=names or known.names)


def _read_set(text: str | None, project: Project | None) -> PronounSet | None:
    return None if text is None else actions.read_set(text, project=project)


def _places(numbers: str, pronouns: Sequence[Mention]) -> set[int]:
    parts = numbers.replace(",", " ").split()
    if not all(part.isdecimal() and len(part) < 10 for part in parts):
        raise typer.BadParameter("give the numbers that `pronouns mentions` lists, such as 1,3")
    for part in parts:
        if not 1 <= int(part) <= len(pronouns):
            count = counted(len(pronouns), "pronoun")
            raise InputError(f"There is no mention {part}: the text has {count}.")
    return {int(part) - 1 for part in parts}


def _with_cases(pronouns: list[Mention], pairs: Sequence[str]) -> list[Mention]:
    for numbers, _, named in (pair.partition("=") for pair in pairs):
        if (case := named.replace("-", "_")) not in CASES or not numbers:
            raise typer.BadParameter(f"write N=CASE, with one of: {', '.join(CASES)}")
        for place in _places(numbers, pronouns):
            pronouns[place] = pronouns[place].with_case(case)
    return pronouns


def _changed(
    base: PronounSet, forms: tuple[str | None, ...], kind: str | None, plural: bool | None
) -> PronounSet:
    merged = [old if new is None else new for old, new in zip(base.forms, forms, strict=True)]
    plural = base.plural if plural is None else plural
    return PronounSet.of(merged, kind or base.kind, plural=plural)
