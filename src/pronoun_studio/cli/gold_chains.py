"""The `chains` commands: documents to annotate, agreement on their chains, and adjudication."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions import annotating
from pronoun_studio.actions.annotating.measuring import NO_OVERLAP, origin_title
from pronoun_studio.actions.annotating.texts import texts_in
from pronoun_studio.cli import chain_edits
from pronoun_studio.cli.chain_edits import DocumentKey, print_chain_step
from pronoun_studio.cli.common import (
    AnnotatorName,
    AsJson,
    ProjectPath,
    print_json,
    print_table,
    warn,
)
from pronoun_studio.coref.annotation import ChainText
from pronoun_studio.metrics.chain_agreement import MEASURES
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted, one_line

group = typer.Typer()
commands = typer.Typer()
commands.add_typer(group, name="chains", help="Annotate and adjudicate gold chains.")


class Choice(StrEnum):
    left = "left"
    right = "right"
    neither = "neither"


@group.command()
def add(
    project: ProjectPath,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Text, or any chain format.")
    ] = None,
    matches: Annotated[
        list[str] | None, typer.Option("--match", metavar="MATCH_ID", help="Add its post.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add documents to annotate, without their chains. Creates the project if absent."""
    if not (files or matches):
        raise InputError("Give a file, or a mined match with --match.")
    documents = [document for file in files or () for document in texts_in(file)]
    documents = annotating.ready_for_annotation(documents)
    with actions.open_project(project, create=not matches) as opened:
        documents += [annotating.match_document(opened, one) for one in matches or ()]
        _print_texts(annotating.add_chain_texts(opened, documents), as_json)


@group.command("list")
def list_(project: ProjectPath, as_json: AsJson = False) -> None:
    """List the documents, who has worked on each, and which are gold."""
    with actions.open_project(project) as opened:
        _print_texts(annotating.list_chain_texts(opened), as_json)


def _print_texts(texts: list[ChainText], as_json: bool) -> None:
    def workers(text: ChainText) -> str:
        return "; ".join(
            f"{name} ({origin_title(one.origin)}{'' if one.finished else ', unfinished'})"
            for name, one in sorted(text.progress.items())
            if name
        )

    if as_json:
        for text in texts:
            print_json(text.as_dict())
    elif texts:
        rows = ((text.key, text.id, text.words, text.status, workers(text)) for text in texts)
        print_table(("Document", "Id", "Words", "Status", "Annotators"), rows)
    else:
        print("No documents yet. `chains add` adds some.")


@group.command()
def drop(project: ProjectPath, key: DocumentKey, as_json: AsJson = False) -> None:
    """Remove a document. Adding the same text again brings its chains back."""
    with actions.open_project(project) as opened:
        text = annotating.remove_chain_text(opened, key)
    if as_json:
        print_json(text.as_dict())
    else:
        print(f"Removed “{one_line(text.key)}”.")


group.add_typer(chain_edits.commands)


@group.command()
def agreement(
    project: ProjectPath,
    singletons: Annotated[bool, typer.Option(help="Count chains of one mention.")] = True,
    predicted: Annotated[bool, typer.Option(help="Count work begun from a prediction.")] = True,
    as_json: AsJson = False,
) -> None:
    """Measure agreement on chains: mention F1, CoNLL F1, LEA, and alpha with MASI."""
    with actions.open_project(project) as opened:
        report = annotating.chain_agreement(opened, singletons=singletons, predicted=predicted)
    if as_json:
        print_json(report.as_dict())
        return
    if not report.documents:
        print(NO_OVERLAP)
        return
    rows = [(" and ".join(names), one, names) for names, one in report.pairs.items()]
    everyone = [("Everyone", report.overall, ())] * (len(rows) > 1)
    print_table(
        ("Annotators", "Documents", "Mentions", *MEASURES.values(), "Started"),
        (
            (title, one.documents, one.mentions, *one.texts, report.starts(*names))
            for title, one, names in (*rows, *everyone)
        ),
    )
    print()
    print_table(
        ("Document", "Mentions", *MEASURES.values()),
        ((key, one.mentions, *one.texts) for key, one in report.documents.items()),
    )
    if report.caveat:
        warn(report.caveat)


@group.command()
def differences(
    project: ProjectPath, key: DocumentKey, annotator: AnnotatorName, as_json: AsJson = False
) -> None:
    """List what is left to settle. Your later edits of the document stay out of agreement."""
    with actions.open_project(project) as opened:
        review = annotating.review_chains(opened, key, viewer=annotator)
    if as_json:
        print_json(review.as_dict())
    elif review.questions:
        left, right, *waiting = (one_line(one.name) for one in review.contenders)
        print_table(
            ("#", "Word", "Mention", f"Left: {left}", f"Right: {right}"),
            (
                (number, one.dispute.phrase.first, one.subject, *one.answers)
                for number, one in enumerate(review.questions, 1)
            ),
        )
        if waiting:
            print(f"Then: {', '.join(waiting)}.")
    else:
        print(f"No open differences. The document is {review.text.status}.")


@group.command()
def settle(
    project: ProjectPath,
    key: DocumentKey,
    choice: Annotated[Choice, typer.Argument(metavar="left|right|neither")],
    annotator: AnnotatorName,
    number: Annotated[int, typer.Option(metavar="N", help="As `differences` lists it now.")] = 1,
    rest: Annotated[bool, typer.Option("--all", help="Every open difference.")] = False,
    as_json: AsJson = False,
) -> None:
    """Decide a difference. Deciding the last makes the document gold."""
    with actions.open_project(project) as opened:
        if rest:
            step = annotating.settle_all(opened, key, choice.value, adjudicator=annotator)
        else:
            step = annotating.settle_difference(
                opened, key, number, choice.value, adjudicator=annotator
            )
        left = len(annotating.review_chains(opened, key, viewer=annotator).questions)
    if as_json:
        print_json({"step": step.description, "differences": left})
    else:
        state = f"{counted(left, 'difference')} left." if left else "The document is gold."
        print(f"{step.description}. {state}")


@group.command()
def readjudicate(
    project: ProjectPath, key: DocumentKey, annotator: AnnotatorName, as_json: AsJson = False
) -> None:
    """Start an adjudication afresh, from the annotators' chains as they are now."""
    with actions.open_project(project) as opened:
        step = annotating.restart_adjudication(opened, key, adjudicator=annotator)
    print_chain_step(step, as_json)
