"""Commands that list and count matches."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from pronoun_studio import actions
from pronoun_studio.cli.common import (
    AnyTask,
    AsJson,
    Force,
    OneTask,
    ProjectPath,
    choice,
    in_context,
    print_json,
    print_table,
    print_warnings,
    warn,
)
from pronoun_studio.cli.modelling import running_models
from pronoun_studio.domain.groupings import GROUPINGS, SIDES, SORTS, STATES
from pronoun_studio.runtime.progress import unreported
from pronoun_studio.runtime.wording import one_line

commands = typer.Typer()


Subreddit = Annotated[str | None, typer.Option(metavar="NAME", help="Only this subreddit.")]
TokenType = Annotated[str | None, typer.Option("--type", help="Only this token type.")]
Within = Annotated[int, typer.Option(metavar="N", help="How many words from the match.")]
Top = Annotated[int | None, typer.Option(metavar="N", min=1, help="Only the first so many.")]


@commands.command()
def matches(
    project: ProjectPath,
    task: AnyTask = None,
    token_type: TokenType = None,
    subreddit: Subreddit = None,
    search: Annotated[str, typer.Option(metavar="TEXT", help="Only posts that hold it.")] = "",
    near: Annotated[
        str, typer.Option(metavar="TEXT", help="Only matches with this phrase near them.")
    ] = "",
    regex: Annotated[bool, typer.Option("--regex", help="--near is a pattern.")] = False,
    within: Within = 5,
    side: Annotated[str, choice(SIDES, help="Where --near looks.")] = "both",
    sort: Annotated[str | None, choice(SORTS, help="By default, the order mined.")] = None,
    label: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only with this gold label, or else anyone's."),
    ] = None,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only what they labelled, with their label.")
    ] = None,
    basis: Annotated[
        str | None, choice(STATES, help="Only with gold of this basis, or none.")
    ] = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="Only those flagged hostile.")] = False,
    noted: Annotated[bool, typer.Option("--noted", help="Only those with a note.")] = False,
    round_name: Annotated[
        str | None, typer.Option("--round", metavar="NAME", help="Only those labelled in it.")
    ] = None,
    doubted: Annotated[
        bool, typer.Option("--doubted", help="Single labels, the model's least likely first.")
    ] = False,
    viewer: Annotated[
        str, typer.Option("--as", metavar="NAME", help="Who you are. Keeps your queue blind.")
    ] = "",
    top: Top = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the lines as CSV, masked.")
    ] = None,
    include_deleted: Annotated[
        bool, typer.Option("--include-deleted", help="Also save lines of deleted posts.")
    ] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """List matches as a concordance, or review them by their labels.

    Seeing other people's labels is recorded: later changes to them stay out of agreement.
    """
    if regex and not near:
        raise typer.BadParameter("Give the pattern with --near.", param_hint="--regex")
    where = actions.Filter(task=task, type=token_type, subreddit=subreddit, search=search)
    work = actions.WorkFilter(label, annotator, basis, flagged, noted, round_name, doubted)
    nearby, sight = actions.Near(near, regex, within, side), None
    if out:
        from pronoun_studio.actions.lines import check_target

        check_target(out, force=force)  # before anything is recorded as seen
    with actions.open_project(project) as opened:
        if work:
            with running_models() if doubted else nullcontext((None, unreported)) as (models, show):
                reviewed = actions.review_matches(
                    *(opened, work, where),
                    viewer=viewer,
                    near=nearby,
                    sort=sort,
                    most=top,
                    models=models,
                    on_progress=show,
                )
            print_warnings(reviewed.warnings)
            ids, sight = reviewed.ids, reviewed.sight
        else:
            ids = actions.concordance(opened, where, near=nearby, sort=sort).ids
            ids = ids[:top] if top else ids
        if not out:
            for line in actions.get_lines(opened, ids, viewer=viewer, sight=sight):
                if as_json:
                    print_json(line.as_dict())
                else:
                    _print_line(line)
            return
        saved = actions.export_lines(
            *(opened, ids, out),
            viewer=viewer,
            sight=sight,
            include_deleted=include_deleted,
            force=force,
        )
    if as_json:
        print_json(saved._asdict() | {"path": str(out)})
    else:
        print(saved.summary)


def _print_line(line: "actions.Line") -> None:
    match = line.match
    about = (
        line.label_name,
        line.opinion and f"model: {line.opinion}",
        line.state and f"({'; '.join(filter(None, (line.state, line.given)))})",
        "flagged" if line.flagged_by else "",
    )
    context = in_context(match.post.text, match.span, 40, aligned=True)
    said = "  ".join(one_line(part) for part in about if part)
    print(f"{match.id}  {context:96}  {line.date or '':10}  {said}".rstrip())
    for name, note in line.notes.items():
        print(f"    {one_line(name)}: {one_line(note)}")


@commands.command()
def types(
    project: ProjectPath,
    task: AnyTask = None,
    subreddit: Subreddit = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the rank-frequency plot.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Count token types. Without --task, those of the project's first task."""
    with actions.open_project(project) as opened:
        where = actions.Filter(task=task or actions.list_tasks(opened)[0], subreddit=subreddit)
        if plot:
            actions.plot_types(opened, plot, where, force=force)
        counts = actions.count_types(opened, where)
    if as_json:
        print_json(dict(counts))
    else:
        print_table(("Type", "Matches"), counts)


@commands.command()
def frequencies(
    project: ProjectPath,
    by: Annotated[str, choice(GROUPINGS, help="What to give a rate for.")] = "year",
    task: OneTask = None,
    token_types: Annotated[
        list[str] | None, typer.Option("--type", help="Only this token type. Repeatable.")
    ] = None,
    subreddit: Subreddit = None,
    sets: Annotated[bool, typer.Option("--sets", help="Join each pronoun set's forms.")] = False,
    total: Annotated[bool, typer.Option("--total", help="Join all the types.")] = False,
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this gold label, such as use.")
    ] = None,
    corrected: Annotated[
        bool, typer.Option("--corrected", help="Count unlabelled matches at the label's share.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the figure as PDF, SVG or PNG.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Give each type's rate per million words, with a 95% interval."""
    if sets and total:
        raise typer.BadParameter("Give --sets or --total, not both.")
    with actions.open_project(project) as opened:
        result = actions.frequencies(
            opened,
            by,
            task=task,
            types=token_types or (),
            subreddit=subreddit,
            unit="set" if sets else "all" if total else "type",
            label=label,
            corrected=corrected,
        )
    print_warnings(result.warnings)
    if plot:
        result.save_figure(plot, force=force)
    if as_json:
        warn(result.caption)
        for rate in result.rates:
            print_json(rate.as_dict())
    else:
        header = ("Type", by.title(), "Matches", "Threads", "Words", "Per million", "95% interval")
        print_table(header, ((*r.cells()[:-1], r.reason or r.cells()[-1]) for r in result.rates))
        print(result.caption)


@commands.command()
def collocates(
    project: ProjectPath,
    task: OneTask = None,
    token_type: TokenType = None,
    subreddit: Subreddit = None,
    within: Within = 5,
    min_threads: Annotated[
        int, typer.Option(metavar="N", min=1, help="Only words near a match in so many threads.")
    ] = 2,
    top: Top = None,
    as_json: AsJson = False,
) -> None:
    """List the words near the matches, by logDice."""
    where = actions.Filter(task=task, type=token_type, subreddit=subreddit)
    with actions.open_project(project) as opened:
        result = actions.collocates(opened, where, within=within, min_threads=min_threads)
    _print_rows(("Word", "Together", "Threads", "Frequency"), result, top, as_json)


@commands.command()
def declared(
    project: ProjectPath,
    task: OneTask = None,
    subreddit: Subreddit = None,
    sets: Annotated[bool, typer.Option("--sets", help="Pairs of sets, not of forms.")] = False,
    top: Top = None,
    as_json: AsJson = False,
) -> None:
    """List the forms, or the sets, that are declared together."""
    where = actions.Filter(task=task, subreddit=subreddit)
    with actions.open_project(project) as opened:
        result = actions.declared_together(opened, where, sets=sets)
    header = ("First", "Second", "Together", "Threads", "First in all", "Second in all")
    _print_rows(header, result, top, as_json)


def _print_rows(
    header: Sequence[str], result: "actions.Associations[Any]", top: int | None, as_json: bool
) -> None:
    rows = result.rows[:top]
    if as_json:
        warn(result.caption)
        for row in rows:
            print_json(row._asdict())
    else:
        print_table((*header, "logDice"), ((*row[:-1], f"{row.log_dice:.2f}") for row in rows))
        print(result.caption)
