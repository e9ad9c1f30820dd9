"""Commands that tag pronouns, and resolve and score chains."""

from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions.chains import NOT_GOLD
from pronoun_studio.cli import modelling
from pronoun_studio.cli.common import AsJson, in_context, print_json, print_table, print_warnings
from pronoun_studio.cli.modelling import (
    Documents,
    EncoderFolder,
    Heads,
    OnDevice,
    OwnSets,
    People,
    Stated,
)
from pronoun_studio.cli.progress import progress_bar
from pronoun_studio.formats.chains.brackets import DISCONTINUOUS, WORDLESS
from pronoun_studio.formats.conversion_warnings import Losses
from pronoun_studio.metrics.coreference import METRICS
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted, one_line

commands = typer.Typer()

_AFFECT_SCORES = (DISCONTINUOUS, WORDLESS, NOT_GOLD)


def _analyse(
    file: Path, systems: list[str], knowledge: actions.Knowledge, options: actions.ModelOptions
) -> list[actions.Analysis]:
    documents = actions.read_documents(file)
    for document in documents:
        if document.sentences is None and document.chains is not None:
            raise InputError(
                f"“{document.key[:60]}” has chains but neither “text” nor “sentences”."
            )
    with actions.Models(options) as models, progress_bar() as on_progress:
        return models.analyse(
            documents, systems, knowledge=knowledge, tag=not systems, on_progress=on_progress
        )


@commands.command()
def tag(
    file: Documents,
    every: Annotated[bool, typer.Option("--all", help="I, you, we and it too.")] = False,
    project: OwnSets = None,
    person: People = None,
    stated: Stated = None,
    encoder: EncoderFolder = None,
    heads: Heads = None,
    device: OnDevice = "auto",
    as_json: AsJson = False,
) -> None:
    """Find he, she, they and any neopronoun, and give each its case."""
    knowledge = modelling.read_knowledge(project, person, stated)
    options = actions.ModelOptions(encoder=encoder, heads=heads, device=device)
    for analysis in _analyse(file, [], knowledge, options):
        if as_json:
            print_json(analysis.tags_as_dict(every=every))
            continue
        text = analysis.document.text
        shown = [pronoun for pronoun in analysis.pronouns if every or pronoun.origin != "other"]
        print(f"{one_line(analysis.document.key)}: {counted(len(shown), 'pronoun')}")
        for pronoun in shown:
            place = in_context(text, analysis.document.span_of(pronoun.phrase), aligned=True)
            print(f"  {pronoun.case:<20}  {pronoun.origin:<8}  {place}")


@commands.command(cls=modelling.ListsSystems)
def resolve(
    file: Documents,
    model: Annotated[
        str,
        typer.Option(
            metavar="NAME", callback=modelling.known_system, help="A system from the list below."
        ),
    ] = "delex",
    project: OwnSets = None,
    person: People = None,
    stated: Stated = None,
    encoder: EncoderFolder = None,
    heads: Heads = None,
    device: OnDevice = "auto",
    as_json: AsJson = False,
) -> None:
    """Find coreference chains."""
    knowledge = modelling.read_knowledge(project, person, stated)
    options = actions.ModelOptions(encoder=encoder, heads=heads, device=device)
    for analysis in _analyse(file, [model], knowledge, options):
        document = analysis.resolved(model)
        if as_json:
            print_json(document.as_dict() | {"text": document.text})
            continue
        print(f"{one_line(document.key)}: {counted(len(document.chains or ()), 'chain')}")
        for number, chain in enumerate(document.chains or (), 1):
            print(f"  {number}. " + one_line(" · ".join(map(document.text_of, chain))))


@commands.command()
def score(
    key: Annotated[Path, typer.Argument(metavar="KEY", help="The gold chains.")],
    response: Annotated[Path, typer.Argument(metavar="RESPONSE", help="A system's chains.")],
    singletons: Annotated[bool, typer.Option(help="Count chains of one mention.")] = True,
    as_json: AsJson = False,
) -> None:
    """Score chains against gold: MUC, B-cubed, CEAF-phi4, LEA and the CoNLL mean."""
    losses = Losses()
    result = actions.score(
        actions.read_chains(key, losses=losses),
        actions.read_chains(response, predicted=True, losses=losses),
        singletons=singletons,
    )
    print_warnings((*result.warnings, *losses.about(_AFFECT_SCORES)))
    scores = result.scores
    if as_json:
        print_json(scores.as_dict() | {"documents": result.documents})
        return
    rows = {title: scores[name].as_dict() for name, title in METRICS.items()}
    rows["CoNLL"] = scores.average
    print_table(
        ("Metric", "Precision", "Recall", "F1"),
        ((title, *(f"{value * 100:.2f}" for value in row.values())) for title, row in rows.items()),
    )
