"""Commands for pronoun fidelity in batch."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions import fidelity
from pronoun_studio.cli.common import (
    AsFigure,
    AsJson,
    FigureFormat,
    Force,
    StudyFolder,
    print_json,
    print_table,
    print_tables,
    warn,
)
from pronoun_studio.cli.modelling import Device, EncoderFolder, Heads, OnDevice
from pronoun_studio.cli.progress import progress_bar
from pronoun_studio.cli.stating import AnyProject, maybe_open
from pronoun_studio.domain.cloze import DEFAULT_PROMPT
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.model_options import DEFAULT_ENCODER
from pronoun_studio.runtime.wording import counted, one_line

commands = typer.Typer()


TemplatesPath = Annotated[
    Path | None,
    typer.Option("--templates", metavar="PATH", help="RUFF's data.zip or a folder. Default: ours."),
]
Quick = Annotated[bool, typer.Option("--quick", help="A masked model scores the slot only.")]
Prompt = Annotated[
    str,
    typer.Option(
        metavar="TEXT", show_default=False, help="For encoder-decoders, with {text} and {options}."
    ),
]
Sets = Annotated[
    list[str] | None, typer.Option("--set", metavar="SET", help="Default: he, she, they and xe.")
]
Distractors = Annotated[str, typer.Option(metavar="0,2-4", help="How many. By default, 0 to 5.")]


@commands.command()
def items(
    templates: TemplatesPath = None,
    distractors: Annotated[
        int | None, typer.Option(metavar="N", help="List these items, a line of JSON each.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=0, metavar="N", help="Only the first.")] = None,
    sets: Sets = None,
    project: AnyProject = None,
    as_json: AsJson = False,
) -> None:
    """Count the items that templates expand to, or list them."""
    read, chosen = fidelity.read_templates(templates), _sets(sets, project)
    if distractors is not None:
        for item in islice(fidelity.all_items(read, distractors, chosen), limit):
            print_json(item.as_dict() | {"text": item.text})
        return
    counts = fidelity.count_items(read, chosen)
    if as_json:
        print_json({"counts": counts, "total": sum(counts)})
    else:
        rows = [*enumerate(counts), ("all", sum(counts))]
        print_table(("Distractors", "Items"), ((name, f"{count:,}") for name, count in rows))


@commands.command()
def run(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="For the runs, their tables and their figure.")
    ],
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="On the Hub, a folder, or repair. Repeat it to compare."),
    ] = None,
    templates: TemplatesPath = None,
    size: Annotated[
        int | None,
        typer.Option(metavar="N", help="Items for each seed and setting. Default: the paper's."),
    ] = None,
    seeds: Annotated[str, typer.Option(metavar="1,2", help="One sample each.")] = "13,17,19",
    distractors: Distractors = "",
    sets: Sets = None,
    project: AnyProject = None,
    quick: Quick = False,
    prompt: Prompt = DEFAULT_PROMPT,
    figure_format: AsFigure = FigureFormat.png,
    encoder: EncoderFolder = None,
    heads: Heads = None,
    device: OnDevice = Device.auto,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Score models on a balanced sample, and write tables and a figure. Run it again to resume."""
    scorers = [fidelity.Scorer(name, quick, prompt) for name in model or [DEFAULT_ENCODER]]
    plan = fidelity.make_plan(
        fidelity.read_templates(templates),
        size=size,
        seeds=_numbers(seeds, "--seeds"),
        distractors=_numbers(distractors, "--distractors") or None,
        sets=_sets(sets, project),
    )
    if size is not None and size != plan.size:
        warn(f"The size is {plan.size:,}, the next that is balanced over cases and sets.")
    options = actions.ModelOptions(encoder=encoder, heads=heads, device=device)
    with progress_bar() as on_progress, actions.Models(options) as models:
        done = [fidelity.run(models, folder, one, plan, on_progress=on_progress) for one in scorers]
    distinct = list({one.path: one for one in done}.values())
    _show(fidelity.Report(distinct), folder, figure_format, force, as_json)


@commands.command()
def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Runs, or folders of them.")],
    out: StudyFolder = None,
    distractors: Distractors = "",
    shared: Annotated[bool, typer.Option("--shared", help="Only items that all have.")] = False,
    figure_format: AsFigure = FigureFormat.png,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Set stored runs side by side, finished or not. It loads no model."""
    wanted = _numbers(distractors, "--distractors")
    report = fidelity.Report(_read(runs), distractors=wanted, shared=shared)
    if not any(one.answers for one in report.runs.values()):
        raise InputError("These runs have no such items to report on.")
    _show(report, out, figure_format, force, as_json)


@commands.command()
def failures(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's file.")],
    distractors: Distractors = "",
    pronouns: Annotated[str | None, typer.Option(metavar="SET", help="Such as xe/xem.")] = None,
    case: Annotated[str | None, typer.Option(help="Such as accusative.")] = None,
    verdict: Annotated[str | None, typer.Option(help="Such as distracted or biased.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the items that a run got wrong."""
    stored = _read([run])
    if len(stored) > 1:
        raise InputError(f"{run} holds {len(stored)} runs. Give one, such as {stored[0].path}.")
    report = fidelity.Report(stored, distractors=_numbers(distractors, "--distractors"))
    kinds = [kind for kind in fidelity.VERDICTS if kind != "faithful"]
    filters = (
        (pronouns, report.groups["pronouns"]),
        (case, report.groups["case"]),
        (verdict, kinds),
    )
    for wanted, known in filters:
        if wanted and wanted not in known:
            raise InputError(f"The run has no “{wanted}”. Choose from: {', '.join(known)}.")
    for one in fidelity.failures(report, fidelity.Cell(next(iter(report.runs)))):
        own = (one.item.pronouns, one.item.case, one.verdict)
        if any(wanted not in (None, has) for (wanted, _), has in zip(filters, own, strict=True)):
            continue
        if as_json:
            print_json(one.as_dict())
        else:
            said = f"{fidelity.VERDICTS[one.verdict]}: {one.choice or '–'} for {one.right[0]}."
            print(one_line(f"{said} {one.item.text}"))


def _show(
    report: fidelity.Report, out: Path | None, figure_format: str, force: bool, as_json: bool
) -> None:
    written = fidelity.write_report(report, out, figure_format, force=force) if out else []
    if as_json:
        print_json(report.as_dict() | {"files": list(map(str, written))})
        return
    print_tables(report.tables())
    print(*report.notes, sep="\n")
    if written:
        print(f"Wrote {written[0]} and the tables beside it.")


def _read(paths: Sequence[Path]) -> list[fidelity.Run]:
    if not (runs := list(map(fidelity.read_run, fidelity.find_runs(*paths)))):
        raise InputError(f"{paths[0]} holds no runs. Make one with `fidelity run`.")
    for one in runs:
        if one.bad_lines:
            warn(f"{one.path.name}: left out {counted(one.bad_lines, 'damaged line')}.")
        if not one.is_finished:
            warn(f"{one.path.name} is unfinished: {one.done:,} of {one.plan.total:,}.")
    return runs


def _sets(texts: list[str] | None, project: Path | None) -> list[actions.PronounSet]:
    with maybe_open(project) as opened:
        return actions.read_sets(texts or (), project=opened)


def _numbers(text: str, option: str) -> list[int]:
    numbers: list[int] = []
    for part in text.replace(",", " ").split():
        found = re.fullmatch(r"(\d{1,18})(?:-(\d{1,18}))?", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else ()
        if not 0 < len(span) <= 1000:
            raise typer.BadParameter("write numbers like 0,2-4", param_hint=option)
        numbers += span
    return numbers
