"""Commands for suggestions."""

from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.cli.common import (
    AsJson,
    Force,
    OneTask,
    OrderName,
    ProjectPath,
    match_line,
    print_json,
    print_table,
    warn,
)
from pronoun_studio.cli.it import GOLD_HELP
from pronoun_studio.cli.modelling import EncoderFolder, Heads, OnDevice, running_models
from pronoun_studio.cli.progress import progress_bar
from pronoun_studio.domain.suggestions import RANDOM, UNCERTAIN
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.outputs import require_replaceable
from pronoun_studio.runtime.wording import counted, percent

commands = typer.Typer()

_ROWS = (0, 10, 20, 50, 100, 200, 400, 600, 1000, 2000, 5000)


@commands.command()
def suggest(
    project: ProjectPath,
    task: OneTask = None,
    order: OrderName = RANDOM,
    most: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only the first N that were mined.")
    ] = None,
    afresh: Annotated[bool, typer.Option("--afresh", help="Read every match again.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Store them, and list none.")] = False,
    encoder: EncoderFolder = None,
    heads: Heads = None,
    device: OnDevice = "auto",
    as_json: AsJson = False,
) -> None:
    """Work out suggestions, learn from the gold so far, and list them.

    The list has overlap matches too, so an annotator should use --quiet. The random order
    lists them as they were mined.
    """
    options = actions.ModelOptions(encoder=encoder, heads=heads, device=device)
    with actions.open_project(project) as opened:
        name = task or actions.busiest_task(opened)
        ids = actions.match_ids(opened, actions.Filter(task=name))[:most]
        if not ids:
            raise InputError(f"{project.name} has no matches for the {name} task. Mine some first.")
        actions.ranked(opened, name, [], order)  # refuses a wrong order before the wait
        with actions.Models(options) as models, progress_bar() as on_progress:
            done = actions.update_suggestions(
                opened, models, name, ids, afresh=afresh, on_progress=on_progress
            )
        read, learnt_from = counted(done.read, "match"), counted(done.learnt_from, "label")
        warn(f"Read {read}. Learnt from {learnt_from}.")
        ids = [] if quiet else actions.ranked(opened, name, ids, order)
        by_match = {s.match_id: s for s in actions.get_suggestions(opened, name, ids)}
        if ids and not by_match:
            warn("No suggestions yet. They begin with five gold labels that are not all the same.")
        for match in actions.get_matches(opened, list(by_match)):
            suggestion = by_match[match.id]
            if as_json:
                print_json(match.as_dict() | suggestion.as_dict())
            else:
                label, confidence = suggestion.label.label, suggestion.confidence
                print(f"{label:<12} {confidence:>4.0%}  {match_line(match)}")


@commands.command()
def replay(
    data: Annotated[Path, typer.Argument(metavar="DATA", help=GOLD_HELP)],
    start_from: Annotated[
        Path | None, typer.Option(metavar="DATA", help="What the model knows before any label.")
    ] = None,
    most: Annotated[int, typer.Option(min=10, metavar="N", help="Stop after N labels.")] = 600,
    seeds: Annotated[int, typer.Option(min=1, help="How often to repeat the five folds.")] = 2,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the curves.")] = None,
    encoder: EncoderFolder = None,
    device: OnDevice = "auto",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Replay labels of “it”: accuracy by their number, in random and in uncertain order."""
    require_replaceable([plot] if plot else [], force=force)
    with running_models(encoder=encoder, device=device) as (models, on_progress):
        texts = actions.read_it_gold(models, data)
        earlier = actions.read_it_gold(models, start_from) if start_from else []
        curves = actions.replay_labels(
            models, texts, earlier=earlier, most=most, seeds=seeds, on_progress=on_progress
        )
    if as_json:
        print_json(curves.as_dict())
    else:
        ahead = (f"{count} of {curves.runs}" for count in (curves.gains > 0).sum(axis=0))
        means = ([percent(mean, 1) for mean in curves.mean(order)] for order in (RANDOM, UNCERTAIN))
        rows = zip(curves.labels, *means, ahead, strict=True)
        print_table(
            ("Labels", "Random order", "Least sure first", "Runs in which that leads"),
            (row for row in rows if row[0] in (*_ROWS, curves.labels[-1])),
        )
    if plot:
        actions.plot_replay(curves, plot, force=force)
