"""The `pronouns` commands that put a person's pronouns into sentences."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.cli.common import AsJson, in_context, print_json, print_table, warn
from pronoun_studio.cli.modelling import Stated
from pronoun_studio.cli.progress import progress_bar
from pronoun_studio.cli.stating import Answers, AnyProject, Context, Day, maybe_open, stated_entries
from pronoun_studio.domain.documents import Chain
from pronoun_studio.domain.text import storable
from pronoun_studio.formats.small_files import read_text
from pronoun_studio.pronouns import naming
from pronoun_studio.pronouns.paradigms import DELEX_SETS
from pronoun_studio.pronouns.people import clean_names
from pronoun_studio.pronouns.sets import CASES
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted, one_line

commands = typer.Typer()

TextFile = Annotated[Path, typer.Argument(metavar="FILE", help="Plain text. - is standard input.")]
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
Model = Annotated[str, typer.Option(metavar="NAME", help="The paradigm that finds the chains.")]
Numbers = Annotated[str, typer.Option(metavar="1,3", help="Numbers that `mentions` lists.")]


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
        occasion = _occasion(opened, context, day, use, speaker, auxiliary, name_only)
    print_usage(who, occasion, as_json)


def print_usage(person: actions.Person, occasion: actions.Occasion, as_json: bool) -> None:
    if as_json:
        print_json(usage_to_json(person, occasion))
        return
    print(f"Pronouns: {actions.usage(person, occasion)}")
    if shown := actions.preview(person, occasion=occasion):
        print(shown.text)


def usage_to_json(person: actions.Person, occasion: actions.Occasion) -> dict[str, object]:
    usage, shown = actions.usage(person, occasion), actions.preview(person, occasion=occasion)
    return {"way": usage.way, "usage": str(usage), "preview": shown and shown.text}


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
        sources = _sets(source, opened)
        found, analysis = _find(text, opened, sources, stated, tagger, model if chains else None)
    rows = [
        {"number": number, "start": m.start, "end": m.end, "token": text[m.start : m.end]}
        | {"set": m.source and m.source.short, "case": m.case}
        for number, m in enumerate(found, 1)
    ]
    if analysis and chains:
        numbers = {
            analysis.document.span_of(phrase): number
            for number, chain in enumerate(analysis.resolutions[model].chains, 1)
            for phrase in chain
        }
        for row, mention in zip(rows, found, strict=True):
            row["chain"] = numbers.get(mention.span)
    if as_json:
        print_json(rows)
        return
    columns = {"number": "#", "set": "Set", "case": "Case"} | ({"chain": "Chain"} if chains else {})
    lines = (
        (*(row[key] or "–" for key in columns), in_context(text, mention.span))
        for row, mention in zip(rows, found, strict=True)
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
        occasion = _occasion(opened, context, day, use, speaker, auxiliary, name_only)
        sources = _sets(source, opened)
        found, analysis = _find(text, opened, sources, stated, tagger, model if chain else None)
        found = _with_cases(found, case or ())
        listed, added, skipped = (
            [found[place] for place in _places(numbers, found)] for numbers in (only, also, skip)
        )
        if analysis and chain:
            referent = _referent(analysis, model, chain)
            spans = set(map(analysis.document.span_of, _pronouns(referent, sources)))
            listed = listed or [mention for mention in found if mention.span in spans]
            if referent.name and not name:
                who = replace(who, names=(referent.name,))
        elif not listed:
            listed = actions.choose_mentions([m for m in found if m not in skipped], sources)
        chosen = {*listed, *added}.difference(skipped)
        result = actions.rewrite(
            text, chosen, who, occasion=occasion, project=opened, analysis=analysis
        )
    if not chosen:
        warn("Warning: no pronoun was found to retell. Name the text’s set with --from.")
    _print_left_behind(text, result, found)
    if as_json:
        print_json(result.as_dict())
    else:
        print(result.text, end="" if result.text.endswith("\n") else "\n")


def _print_left_behind(
    text: str, result: actions.Rewritten, found: Sequence[actions.Mention]
) -> None:
    if result.left_behind:
        left = counted(len(result.left_behind), "pronoun")
        warn(f"Not retold: {left} of the same set. --also takes their numbers.")
    numbers = {mention.span: str(number) for number, mention in enumerate(found, 1)}
    for one in result.left_behind:
        warn(f"{numbers.get(one.old, '–'):>4}  {in_context(text, one.old, aligned=True)}")


def _find(
    text: str,
    project: actions.Project | None,
    sources: Sequence[actions.PronounSet],
    stated: Sequence[str] | None,
    tagger: bool,
    model: str | None,
) -> tuple[list[actions.Mention], actions.Analysis | None]:
    """With a model's chains, the pronouns are the tagger's, as on the Chains page."""
    if not (tagger or model):
        if stated:
            raise typer.BadParameter("only a model reads it", param_hint="--stated")
        return actions.find_pronouns(text, project=project, source=sources), None
    people = actions.read_statements(stated or (), project=project)
    knowledge = actions.knowledge_of(project, people=people, sets=sources)
    with actions.Models() as models, progress_bar() as on_progress:
        (analysis,) = models.analyse(
            text, model or (), knowledge=knowledge, on_progress=on_progress
        )
    if model:
        return actions.tagged_mentions(analysis), analysis
    return actions.find_pronouns(text, project=project, source=sources, analysis=analysis), analysis


def _referent(analysis: actions.Analysis, model: str, wanted: str) -> actions.Referent:
    """By its chain's number, as `resolve` lists it, or by a name in it."""
    chains, text_of = analysis.resolutions[model].chains, analysis.document.text_of
    offered = {str(chains.index(one.chain) + 1): one for one in actions.referents(analysis, chains)}
    if wanted in offered:
        return offered[wanted]
    named = [
        one
        for one in offered.values()
        if any(naming.fit(text_of(phrase), wanted) for phrase in one.chain)
    ]
    if len(named) == 1:
        return named[0]
    listed = ", ".join(f"{n} ({text_of(one.chain[0])[:30]})" for n, one in offered.items())
    remedy = f"Give its number: {listed}." if offered else "Choose mentions with --only."
    raise InputError(one_line(f"“{wanted[:60]}” names no one chain with pronouns. {remedy}"))


def _pronouns(referent: actions.Referent, sources: Sequence[actions.PronounSet]) -> Chain:
    if not sources:
        return referent.pronouns
    return tuple(phrase for one in sources for phrase in referent.by_set.get(one.key[0], ()))


def read_input(file: Path) -> str:
    if str(file) != "-":
        return read_text(file)
    try:
        return storable(sys.stdin.buffer.read().decode("utf-8-sig")).replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise InputError("Standard input is not UTF-8. Give the file by its name.") from None


def _set(text: str | None, project: actions.Project | None) -> actions.PronounSet | None:
    return None if text is None else actions.read_set(text, project=project)


def _sets(text: str | None, project: actions.Project | None) -> list[actions.PronounSet]:
    return actions.read_sets(() if text is None else text, project=project)


def _person(
    project: actions.Project | None,
    person: str | None,
    typed: str | None,
    name: str | None,
    answers: Sequence[int] | None,
) -> actions.Person:
    names = () if name is None else clean_names([name])
    if person is None:
        return actions.Person(names, stated_entries(typed or "", answers, project, names))
    if project is None:
        raise typer.BadParameter("--person needs --project")
    found = actions.get_person(project, person)
    return replace(found, names=names or found.names)


def _occasion(
    project: actions.Project | None,
    context: str,
    day: datetime | None,
    use: str | None,
    speaker: str | None,
    auxiliary: bool,
    name_only: bool,
) -> actions.Occasion:
    return actions.Occasion(
        context=context,
        day=day.date() if day else None,
        auxiliary=auxiliary,
        speaker=_set(speaker, project),
        wanted=_set(use, project),
        name_only=name_only,
    )


def _places(numbers: str, found: Sequence[actions.Mention]) -> set[int]:
    parts = numbers.replace(",", " ").split()
    if not all(part.isdecimal() and len(part) < 10 for part in parts):
        raise typer.BadParameter("give the numbers that `pronouns mentions` lists, such as 1,3")
    for part in parts:
        if not 1 <= int(part) <= len(found):
            raise InputError(
                f"There is no mention {part}: the text has {counted(len(found), 'pronoun')}."
            )
    return {int(part) - 1 for part in parts}


def _with_cases(found: list[actions.Mention], pairs: Sequence[str]) -> list[actions.Mention]:
    for numbers, _, named in (pair.partition("=") for pair in pairs):
        case = next((one for one in CASES if one == named.replace("-", "_")), None)
        if case is None or not numbers:
            raise typer.BadParameter(f"write N=CASE, with one of: {', '.join(CASES)}")
        for place in _places(numbers, found):
            found[place] = found[place].with_case(case)
    return found
