"""The command that compares annotators."""

import shlex
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions.quality_result import ABSENT, AnnotatorQuality, Quality
from pronoun_studio.cli.common import AsJson, Encoding, OneTask, match_line, print_json, print_table
from pronoun_studio.cli.results import (
    Aspect,
    Columns,
    ItemColumn,
    Missing,
    NotMissing,
    RoundName,
    Source,
    project_or_table,
    table_options,
)
from pronoun_studio.runtime.wording import one_line

commands = typer.Typer()


@commands.command()
def quality(
    source: Source,
    task: OneTask = None,
    on: Aspect = "label",
    round_name: RoundName = None,
    viewer: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Who you are.")] = None,
    missed: Annotated[
        bool, typer.Option("--missed", help="List the missed checks. It needs --as.")
    ] = False,
    missing: Missing = None,
    not_missing: NotMissing = None,
    columns: Columns = "",
    item_column: ItemColumn = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Compare annotators by competence, checks, verdicts and time."""
    if missed and not viewer:
        raise typer.BadParameter("--missed shows answers, so say who you are with --as NAME.")
    options, misses = table_options(missing, not_missing, columns, item_column, encoding), {}
    for_projects = {"--on": on != "label", "--as": viewer is not None}
    with project_or_table(source, options, for_projects) as project:
        if project is None:
            given = options._asdict()
            report = actions.table_quality(source, task, round=round_name, **given)
        else:
            task = task or actions.busiest_task(project)
            report = actions.quality(project, task, on, round=round_name, viewer=viewer)
            if missed and viewer:
                misses = actions.missed_checks(project, task, viewer=viewer)
    if as_json:
        ids = {name: [match.id for match in matches] for name, matches in misses.items()}
        print_json(report.as_dict() | ({"missed": ids} if missed else {}))
        return
    _print_figures(report)
    for name, matches in misses.items():
        print(one_line(f"Checks that {name} missed:"), *map(match_line, matches), "", sep="\n")
    if missed and not misses:
        print("No missed check can be shown: there is none, or it tests you too.\n")
    if withheld := ", ".join(who.name for who in report.annotators.values() if who.withheld):
        remedy = "A lead sees them with --as and their own name."
        print(one_line(f"Counts that could show {withheld} the checks are withheld. {remedy}"))
    print(one_line(report.summary))
    for who in (who for who in report.to_review if who.gold_alone):
        words = ("matches", source, "--task", task, "--annotator", who.name, "--basis", "single")
        print(one_line(f"{who.gold_note} To list them:"))
        command = shlex.join(map(str, (*words, "--as", viewer) if viewer else words))
        print("  pronoun-studio", one_line(command))


def _print_figures(report: Quality) -> None:
    """The table, less the columns that are empty, and whose competence cannot be told."""
    if not (everyone := report.annotators.values()):
        return
    columns = zip(AnnotatorQuality.HEADERS, *(who.row for who in everyone), strict=True)
    header, *rows = zip(*(cells for cells in columns if set(cells[1:]) != {ABSENT}), strict=True)
    print_table(header, rows)
    print()
    for caveat in report.caveats:
        if caveat != report.summary:
            print(one_line(caveat))
