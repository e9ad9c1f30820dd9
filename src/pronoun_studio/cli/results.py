"""Commands for agreement and adjudication."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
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
from pronoun_studio.runtime.wording import counted, one_line, percent

commands = typer.Typer()


@commands.command()
def agreement(
    source: Annotated[
        Path,
        typer.Argument(metavar="PROJECT_OR_TABLE", help="A table is CSV or xlsx, long or wide."),
    ],
    task: OneTask = None,
    on: Annotated[
        str, typer.Option(help="label, collapsed, or an attribute such as kind.")
    ] = "label",
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Save kappa over time.")] = None,
    suggested: Annotated[
        bool | None,
        typer.Option(
            "--suggested/--unsuggested",
            help="Only items on which someone, or nobody, had a suggestion on screen.",
        ),
    ] = None,
    missing: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A table's word for a gap, such as NA.")
    ] = None,
    not_missing: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A label that looks like a gap.")
    ] = None,
    columns: Annotated[
        str, typer.Option(metavar="A,B", help="A table's columns that are annotators'.")
    ] = "",
    item_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="A table's column of ids.")
    ] = None,
    encoding: Encoding = None,
    all_pairs: Annotated[
        bool, typer.Option("--all-pairs", help="For a large team, not only the ten lowest.")
    ] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Measure agreement between annotators."""
    target, model = actions.Settings().target_kappa, None
    try:
        with actions.open_project(source) as opened:
            if missing or not_missing or columns or item_column or encoding:
                raise InputError(
                    "A project has no gaps or columns to name. Leave those options out."
                )
            report = actions.agreement(opened, task, on, suggested=suggested)
            model = actions.model_against_gold(opened, task, on, suggested=suggested)
            target = actions.get_settings(opened).target_kappa
    except actions.NotAProjectError:
        if on != "label" or suggested is not None:
            raise InputError("A table has only labels. Leave --on and --suggested out.") from None
        report = actions.table_agreement(
            source,
            task,
            missing=missing or (),
            not_missing=not_missing or (),
            columns=[name.strip() for name in columns.split(",") if name.strip()],
            item_column=item_column,
            encoding=encoding,
        )
    if plot:
        actions.plot_agreement(report, plot, target, force=force)
    if as_json:
        print_json(report.as_dict() | ({"model": _against_gold(model)} if model else {}))
        return
    _print_agreement(report, report.pairs if all_pairs else report.shown_pairs)
    if model:
        right, kappa = percent(model.raw_agreement.value), model.cohen_kappa
        print(f"\nThe model against gold: {right} of {counted(model.n, 'item')}, κ {kappa}.")


def _against_gold(model: Pair) -> dict[str, object]:
    kappa, accuracy = model.cohen_kappa.value, model.raw_agreement.value
    return {"n": model.n, "cohen_kappa": kappa, "accuracy": accuracy}


def _print_agreement(report: Agreement, pairs: Sequence[Pair]) -> None:
    measures = report.overall | {f"Cohen’s κ, {pair.title}": pair.cohen_kappa for pair in pairs}
    estimates = ((name, e, e.interval_text, e.n, e.reason or "") for name, e in measures.items())
    print_table(("Measure", "Value", "95% interval", "Items", ""), estimates)
    if len(pairs) < len(report.pairs):
        print(f"{report.pairs_note} --all-pairs lists every one.")
    if report.pairs_note:
        print()
        means = report.by_annotator.items()
        print_table(("Annotator", "Mean κ", "Colleagues"), ((name, e, e.n) for name, e in means))
    if report.raw_agreement.n:
        print()
        labels = ((r.label, r.count, percent(r.specific), r.alpha) for r in report.by_label)
        print_table(("Label", "Given", "Specific agreement", "α against the rest"), labels)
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
        disputed = actions.standing(opened, task or actions.busiest_task(opened)).disputed
        actions.reveal(opened, disputed, viewer=annotator)
        for match_id in disputed:
            review = actions.review(opened, match_id, viewer=annotator)
            if as_json:
                print_json(review.as_dict())
                continue
            print(match_line(review.match))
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
