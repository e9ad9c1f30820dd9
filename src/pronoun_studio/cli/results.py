"""Commands for agreement and adjudication."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions.reliability import TableOptions
from pronoun_studio.cli.common import (
    AnnotatorName,
    AsJson,
    Attributes,
    Case,
    Encoding,
    Force,
    Kind,
    LabelName,
    MatchId,
    OneTask,
    ProjectPath,
    attribute_pairs,
    match_line,
    print_json,
    print_step,
    print_table,
)
from pronoun_studio.metrics.agreement import Agreement, Pair
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line, percent

commands = typer.Typer()

Source = Annotated[
    Path, typer.Argument(metavar="PROJECT_OR_TABLE", help="A table is CSV or xlsx, long or wide.")
]
Aspect = Annotated[str, typer.Option(help="label, collapsed, or an attribute such as kind.")]
RoundName = Annotated[
    str | None, typer.Option("--round", metavar="NAME", help="One round. By default, all pooled.")
]
Missing = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="A table's word for a gap, such as NA.")
]
NotMissing = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="A label that looks like a gap.")
]
Columns = Annotated[
    str, typer.Option(metavar="A,B", help="A table's columns that are annotators'.")
]
ItemColumn = Annotated[str | None, typer.Option(metavar="NAME", help="A table's column of ids.")]


def table_options(
    missing: Missing,
    not_missing: NotMissing,
    columns: Columns,
    item_column: ItemColumn,
    encoding: Encoding,
) -> TableOptions:
    """The options that only a table takes."""
    names = [name.strip() for name in columns.split(",") if name.strip()]
    return TableOptions(missing or (), not_missing or (), names, item_column, encoding)


@contextmanager
def project_or_table(
    source: Path, options: TableOptions, for_projects: dict[str, bool]
) -> Iterator[actions.Project | None]:
    """Open a project, or give None for a table. `for_projects` says which such flags were given."""
    try:
        project = actions.open_project(source)
    except actions.NotAProjectError:
        project = None
    if project is None:
        if flags := " and ".join(flag for flag, given in for_projects.items() if given):
            raise InputError(f"A table has only labels. Leave {flags} out.")
        yield None
        return
    with project:
        if any(options):
            raise InputError("A project has no gaps or columns to name. Leave those options out.")
        yield project


@commands.command()
def agreement(
    source: Source,
    task: OneTask = None,
    on: Aspect = "label",
    round_name: RoundName = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Save kappa over time.")] = None,
    suggested: Annotated[
        bool | None,
        typer.Option(
            "--suggested/--unsuggested",
            help="Only items on which someone, or nobody, had a suggestion on screen.",
        ),
    ] = None,
    missing: Missing = None,
    not_missing: NotMissing = None,
    columns: Columns = "",
    item_column: ItemColumn = None,
    encoding: Encoding = None,
    all_pairs: Annotated[
        bool, typer.Option("--all-pairs", help="For a large team, not only the ten lowest.")
    ] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Measure agreement between annotators."""
    target, model, effect = actions.Settings().target_kappa, None, None
    options = table_options(missing, not_missing, columns, item_column, encoding)
    for_projects = {"--on": on != "label", "--suggested": suggested is not None}
    with project_or_table(source, options, for_projects) as project:
        if project is None:
            report = actions.table_agreement(source, task, round=round_name, **options._asdict())
        else:
            report = actions.agreement(project, task, on, suggested=suggested, round=round_name)
            effect = actions.suggestion_effect(project, task, round=round_name)
            if round_name is None:  # gold belongs to no round
                model = actions.model_against_gold(project, task, on, suggested=suggested)
            target = actions.get_settings(project).target_kappa
    if plot:
        actions.plot_agreement(report, plot, target, force=force)
    if as_json:
        more = {"suggestion_effect": effect and effect.as_dict()}
        print_json(report.as_dict() | more | ({"model": _against_gold(model)} if model else {}))
        return
    if report.rounds_note:
        print(one_line(f"{report.rounds_note} --round NAME gives those of one."), end="\n\n")
    _print_agreement(report, report.pairs if all_pairs else report.shown_pairs)
    if model:
        right, kappa = percent(model.raw_agreement.value), model.cohen_kappa
        interval = f" ({kappa.interval_text})" if kappa.value is not None else ""
        print(f"\nThe model against gold: {right} of {kappa.basis}, κ {kappa}{interval}.")
    if effect:
        print(f"\n{effect}")


def _against_gold(model: Pair) -> dict[str, object]:
    kappa, accuracy = model.cohen_kappa, model.raw_agreement
    details = {"cohen_kappa": kappa.as_dict(), "accuracy": accuracy.as_dict()}
    values = {"cohen_kappa": kappa.value, "accuracy": accuracy.value}
    return {"n": model.n, "threads": kappa.threads, **values, "details": details}


def _print_agreement(report: Agreement, pairs: Sequence[Pair]) -> None:
    measures = report.overall | {f"Cohen’s κ, {pair.title}": pair.cohen_kappa for pair in pairs}
    estimates = (
        (name, e, e.interval_text, e.n, "–" if e.threads is None else e.threads, e.reason or "")
        for name, e in measures.items()
    )
    print_table(("Measure", "Value", "95% interval", "Items", "Threads", ""), estimates)
    if report.raw_agreement.threads is None:
        print("The table names no threads or posts, so the intervals take items as independent.")
    if len(pairs) < len(report.pairs):
        print(f"{report.pairs_note} --all-pairs lists every one.")
    if report.pairs_note:
        print()
        means = report.by_annotator.items()
        print_table(("Annotator", "Mean κ", "Colleagues"), ((name, e, e.n) for name, e in means))
    if report.raw_agreement.n:
        print()
        labels = (
            (row.label, row.count, percent(row.specific), row.alpha, row.alpha.interval_text)
            for row in report.by_label
        )
        titles = ("Label", "Given", "Specific agreement", "α against the rest", "95% interval")
        print_table(titles, labels)
    for pair in (pair for pair in pairs if pair.n):
        print()
        rows = zip(report.labels, pair.confusion(report.labels), strict=True)
        header = (one_line(f"{pair.first} ↓ {pair.second} →"), *report.labels)
        print_table(header, ((label, *counts) for label, counts in rows))


@commands.command()
def status(project: ProjectPath, task: OneTask = None, as_json: AsJson = False) -> None:
    """Show each annotator's progress, and how much is gold."""
    with actions.open_project(project) as opened:
        name = task or actions.busiest_task(opened)
        queues = [queue.as_dict() for queue in actions.team_progress(opened, name)]
        standing = actions.standing(opened, name)
    counts = {
        "gold": len(standing.gold),
        "disputed": len(standing.disputed),
        "unlabelled": standing.unlabelled,
    }
    if as_json:
        print_json({"task": name, **counts, "annotators": queues})
        return
    print(f"{name}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items()))
    if queues:
        print_table([key.title() for key in queues[0]], (list(row.values()) for row in queues))


@commands.command()
def disputes(
    project: ProjectPath, annotator: AnnotatorName, task: OneTask = None, as_json: AsJson = False
) -> None:
    """List open disagreements with everyone's labels and notes.

    Labels that you give these matches afterwards stay out of agreement.
    """
    with actions.open_project(project) as opened:
        standing = actions.standing(opened, task or actions.busiest_task(opened))
        actions.reveal(opened, standing.disputed, viewer=annotator)
        for match_id in standing.disputed:
            reopened = standing.outcomes[match_id].reopened
            review = actions.review(opened, match_id, viewer=annotator)
            if as_json:
                print_json(review.as_dict() | {"reopened": reopened})
                continue
            print(match_line(review.match))
            if reopened:
                verdict = f"It was settled as {review.verdict}"
                print(
                    f"    Reopened. {verdict}, but every annotator has since chosen another label."
                )
            for name, work in review.work.items():
                print(f"    {name}: {work.label or 'no label'}  {one_line(work.note)}".rstrip())


@commands.command()
def adjudicate(
    project: ProjectPath,
    match_id: MatchId,
    name: LabelName,
    annotator: AnnotatorName,
    attributes: Attributes = None,
    kind: Kind = None,
    case: Case = None,
    as_json: AsJson = False,
) -> None:
    """Settle a match's gold label."""
    with actions.open_project(project) as opened:
        step = actions.adjudicate(
            opened,
            match_id,
            name,
            adjudicator=annotator,
            attributes=attribute_pairs(attributes),
            kind=kind,
            case=case,
        )
        print_step(step, as_json)
