"""Commands that change how a project is set up. Without options, each shows what is set."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from pronoun_studio import actions
from pronoun_studio.cli.common import (
    AsJson,
    OneTask,
    ProjectPath,
    choice,
    pairs,
    print_json,
    print_table,
    print_utf8,
)
from pronoun_studio.domain.scheme import Choice, Scheme
from pronoun_studio.domain.settings import SUGGESTION_MODES, parse_word_list
from pronoun_studio.formats.small_files import read_text
from pronoun_studio.runtime.errors import InputError, LabelsInUseError

commands = typer.Typer()

Words = Annotated[list[str] | None, typer.Option(metavar="WORD", help="Repeatable.")]
Names = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Repeatable.")]
Pairs = Annotated[list[str] | None, typer.Option(metavar="NAME=NEW", help="Repeatable.")]


@commands.command()
def settings(
    project: ProjectPath,
    overlap: Annotated[float | None, typer.Option(help="The share that all label, 0 to 1.")] = None,
    seed: Annotated[int | None, typer.Option(help="Seeds the sample and the assignment.")] = None,
    target: Annotated[float | None, typer.Option(help="The kappa to aim for.")] = None,
    sample: Annotated[int | None, typer.Option(min=0, help="Queue this many; 0 for all.")] = None,
    cap: Annotated[int | None, typer.Option(min=0, help="The most of a type; 0 for all.")] = None,
    cap_per_post: Annotated[
        int | None, typer.Option(min=0, help="The most from one post; 0 for all.")
    ] = None,
    task: OneTask = None,
    check_rate: Annotated[
        float | None, typer.Option(help="Hidden checks for each other match, 0 to 0.5.")
    ] = None,
    record_time: Annotated[
        bool | None, typer.Option("--record-time/--no-record-time", help="For each label.")
    ] = None,
    suggestions: Annotated[
        str | None,
        choice(
            SUGGESTION_MODES,
            help="Where they show. own: not on the overlap, nor a like share of the rest.",
        ),
    ] = None,
    nine_tokens: Annotated[
        bool | None, typer.Option("--nine-tokens/--whole-posts", help="What shows around “it”.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show or change the overlap, a task's queue sample, and what annotators see."""
    with actions.open_project(project) as opened:
        name = task or actions.busiest_task(opened)
        old = actions.get_settings(opened)
        limits = actions.Sample(
            old.sample(name).size if sample is None else sample or None,
            old.sample(name).cap_per_type if cap is None else cap or None,
            old.sample(name).cap_per_post if cap_per_post is None else cap_per_post or None,
        )
        given: dict[str, Any] = {"overlap": overlap, "seed": seed, "target_kappa": target}
        given |= {"suggestions": suggestions, "nine_tokens": nine_tokens}
        given |= {"check_rate": check_rate, "record_time": record_time}
        if limits != old.sample(name):
            given["samples"] = {**old.samples, name: limits}
        new = replace(old, **{key: value for key, value in given.items() if value is not None})
        if new != old:
            actions.save_settings(opened, new)
    shown = {"overlap": new.overlap, "seed": new.seed, "target": new.target_kappa, "task": name}
    shown |= {
        "sample": limits.size,
        "cap": limits.cap_per_type,
        "cap_per_post": limits.cap_per_post,
    }
    shown |= {"suggestions": new.suggestions, "nine_tokens": new.nine_tokens}
    shown |= {"check_rate": new.check_rate, "record_time": new.record_time}
    if as_json:
        print_json(shown)
    else:
        rows = ((key, "all" if value is None else value) for key, value in shown.items())
        print_table(("Setting", "Value"), rows)


@commands.command()
def stop_list(
    project: ProjectPath, add: Words = None, remove: Words = None, as_json: AsJson = False
) -> None:
    """Show or change the words that are never mined. It applies from the next run."""
    with actions.open_project(project, create=bool(add or remove)) as opened:
        old = actions.get_settings(opened)
        dropped = parse_word_list(" ".join(remove or ()))
        words = parse_word_list(" ".join([*old.stop_list, *(add or ())]))
        words = tuple(word for word in words if word not in dropped)
        if words != old.stop_list:
            actions.save_settings(opened, replace(old, stop_list=words))
    if as_json:
        print_json(words)
    else:
        print("\n".join(words))


@commands.command()
def annotators(
    project: ProjectPath, add: Names = None, rest: Names = None, as_json: AsJson = False
) -> None:
    """List annotators, add them, or rest them: their share goes to the others."""
    with actions.open_project(project) as opened:
        if add or rest:
            with opened.transaction():
                for name in add or ():
                    actions.add_annotator(opened, name)
                    actions.set_annotator_active(opened, name, True)
                for name in rest or ():
                    actions.set_annotator_active(opened, name, False)
        team = actions.list_annotators(opened)
    if as_json:
        print_json([asdict(annotator) for annotator in team])
    else:
        rows = (
            (a.name, "yes" if a.active else "no", "simulated" if a.simulated else "") for a in team
        )
        print_table(("Annotator", "Has a share", ""), rows)


@commands.command()
def scheme(
    project: ProjectPath,
    task: OneTask = None,
    aspect: Annotated[
        str,
        typer.Option(metavar="NAME", help="label, or the attribute that the next five act on."),
    ] = "label",
    add: Names = None,
    rename: Pairs = None,
    key: Pairs = None,
    remove: Names = None,
    move: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=NEW", help="Where a removed one's items go. NAME= clears them."),
    ] = None,
    load: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An edited copy of what --json prints.")
    ] = None,
    guidelines: Annotated[Path | None, typer.Option(metavar="FILE", help="Markdown.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show or change a task's labels, attributes, keys and guidelines."""
    with actions.open_project(project) as opened:
        loaded = actions.read_scheme(load) if load else None
        if loaded and task and loaded.task != task:
            raise InputError(f"That file holds the scheme of “{loaded.task}”, not of “{task}”.")
        task = loaded.task if loaded else task or actions.busiest_task(opened)
        is_new = loaded and task not in actions.list_tasks(opened)
        old = loaded if loaded and is_new else actions.get_scheme(opened, task)
        new, aspect = loaded or old, aspect.lower()
        if not (add or aspect in {*new.choices, *old.choices}):
            raise typer.BadParameter(f"“{aspect}” is not one of: {', '.join(new.aspects)}.")
        if add:
            added = (Choice("", name.strip(), "") for names in add for name in names.split(","))
            new = new.with_choices(aspect, (*new.choices.get(aspect, ()), *added))
        if guidelines:
            new = replace(new, guidelines=read_text(guidelines))
        for name, value in pairs(key):
            new = new.with_edit(aspect, name, key=value)
        for name, value in pairs(rename):
            new = new.with_edit(aspect, name, new_name=value)
        for name in remove or ():
            new = new.without(aspect, name)
        moves = {(aspect, old.find(aspect, name).name): to or None for name, to in pairs(move)}
        try:
            if is_new:
                new = actions.add_task(opened, new)
            elif new != old:
                new = actions.save_scheme(opened, new, moves)
        except LabelsInUseError as error:
            raise InputError(f"{error} Add --move NAME=OTHER, or --move NAME= to clear.") from error
    print_scheme(new, as_json)


def print_scheme(scheme: Scheme, as_json: bool) -> None:
    """Print a scheme's choices with their keys, or the whole of it as JSON."""
    if as_json:
        print_utf8(actions.scheme_json(scheme))
    else:
        rows = (
            (a, c.key, c.name, c.description) for a in scheme.choices for c in scheme.choices[a]
        )
        print_table(("Aspect", "Key", "Name", "Description"), rows)
