"""The `chains` commands: adding documents, editing chains, agreement and adjudication."""

import re
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions import annotating
from pronoun_studio.actions.annotating import ChainEditor, edit_chains
from pronoun_studio.actions.annotating.adjudication import Choice
from pronoun_studio.actions.annotating.agreement import BY_ANNOTATOR, NO_OVERLAP, row_title
from pronoun_studio.actions.annotating.editing import Place
from pronoun_studio.actions.annotating.texts import texts_in
from pronoun_studio.cli.common import (
    AnnotatorName,
    AsJson,
    ProjectPath,
    print_json,
    print_table,
    warn,
)
from pronoun_studio.cli.modelling import EncoderFolder, Heads, OnDevice
from pronoun_studio.cli.progress import progress_bar
from pronoun_studio.coref.annotation import ChainStep, ChainText, origin_title
from pronoun_studio.domain.documents import Phrase, sentence_bounds
from pronoun_studio.metrics.chain_agreement import MEASURES
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.model_options import DELEX_SETS
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.systems import SYSTEMS

group = typer.Typer()
commands = typer.Typer()
commands.add_typer(group, name="chains", help="Annotate and adjudicate gold chains.")

DocumentKey = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its title, or its id.")]
OfGold = Annotated[bool, typer.Option("--gold", help="The gold chains, and not your own.")]
_WORD_NUMBERS = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_EDITS: dict[str, tuple[str, Callable[..., ChainStep]]] = {
    "mark": ("PLACE", ChainEditor.mark),
    "link": ("PLACE TO", ChainEditor.link),
    "link-alike": ("PLACE", ChainEditor.link_alike),
    "unlink": ("PLACE", ChainEditor.unlink),
    "merge": ("PLACE INTO", ChainEditor.merge),
    "split": ("PLACE", ChainEditor.split),
    "fix-span": ("PLACE NEW", ChainEditor.fix_span),
    "non-referential": ("PLACE", ChainEditor.mark_non_referential),
    "remove": ("PLACE", ChainEditor.remove),
    "attach": ("PLACE PERSON", ChainEditor.attach),
    "detach": ("PLACE", lambda editor, place: editor.attach(place, None)),
}
_Edit = StrEnum("_Edit", {name: name for name in _EDITS})  # type: ignore[misc]


def _print_step(step: ChainStep | None, as_json: bool, prefix: str = "") -> None:
    if as_json:
        print_json(step and {"step": step.description, "mention": step.phrase and [*step.phrase]})
    else:
        print(f"{prefix}{step.description}" if step else "Nothing to do.")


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
        documents += [annotating.match_document(opened, match_id) for match_id in matches or ()]
        _print_texts(annotating.add_chain_texts(opened, documents), as_json)


@group.command("list")
def list_(project: ProjectPath, as_json: AsJson = False) -> None:
    """List the documents, who has worked on each, and which are gold."""
    with actions.open_project(project) as opened:
        _print_texts(annotating.list_chain_texts(opened), as_json)


def _print_texts(texts: list[ChainText], as_json: bool) -> None:
    def annotators(text: ChainText) -> str:
        return "; ".join(
            f"{name} ({origin_title(state.origin)}{'' if state.finished else ', unfinished'})"
            for name, state in sorted(text.progress.items())
            if name
        )

    if as_json:
        for text in texts:
            print_json(text.as_dict())
    elif texts:
        rows = ((text.key, text.id, text.words, text.status, annotators(text)) for text in texts)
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


@group.command()
def show(
    project: ProjectPath,
    key: DocumentKey,
    annotator: AnnotatorName,
    gold: OfGold = False,
    as_json: AsJson = False,
) -> None:
    """Show a document with your chains. Each sentence begins with its first word's number."""
    with actions.open_project(project) as opened:
        editor = edit_chains(opened, key, annotator=annotator, gold=gold)
        annotation, document = editor.annotation, editor.marked
        names = {person.id: person.name for person in actions.list_people(opened)}
    markup = annotation.marking
    if as_json:
        people = (entity.person for entity in markup.entities)
        details = {
            "text": document.text,
            "non_referential": [list(phrase) for phrase in markup.non_referential],
            "people": [person and {"id": person, "name": names.get(person)} for person in people],
            "started_from": annotation.origin,
            "finished": annotation.finished,
        }
        print_json(document.as_dict() | details)
        return
    words = list(map(one_line, document.words))
    for phrase in sorted(markup.phrases, key=lambda p: p.last - p.first):
        entity = markup.entity_of.get(phrase)
        words[phrase.first] = f"[{words[phrase.first]}"
        words[phrase.last] += f"]{entity.number if entity else 'Ø'}"
    for first, end in sentence_bounds(document.sentences or ()):
        print(f"{first:>5}  {' '.join(words[first:end])}")

    def listed(phrase: Phrase) -> str:
        return f"{document.text_of(phrase)} ({'-'.join(map(str, dict.fromkeys(phrase)))})"

    if markup.entities:
        print()
        print_table(
            ("Chain", "Person", "Mentions"),
            (
                (e.number, names.get(e.person or "", ""), ", ".join(map(listed, e.mentions)))
                for e in sorted(markup.entities, key=lambda entity: entity.number)
            ),
        )


@group.command()
def edit(
    project: ProjectPath,
    key: DocumentKey,
    what: Annotated[_Edit, typer.Argument(metavar="EDIT", help=", ".join(_EDITS) + ".")],
    places: Annotated[
        list[str],
        typer.Argument(metavar="PLACE...", help="Word numbers (7, 7-9), or words (xe, xe#2)."),
    ],
    annotator: AnnotatorName,
    gold: OfGold = False,
    as_json: AsJson = False,
) -> None:
    """Make one edit, such as `link xe#2 Sam`."""
    form, make = _EDITS[what]
    if len(places) != len(form.split()):
        raise InputError(f"Write `{what} {form}`, with quotes around words that belong together.")
    arguments = [
        text if part == "PERSON" else _place(text)
        for part, text in zip(form.split(), places, strict=True)
    ]
    with actions.open_project(project) as opened:
        step = make(edit_chains(opened, key, annotator=annotator, gold=gold), *arguments)
    _print_step(step, as_json)


def _place(text: str) -> Place:
    numbers = _WORD_NUMBERS.fullmatch(text)
    return (int(numbers[1]), int(numbers[2] or numbers[1])) if numbers else text


@group.command()
def start(
    project: ProjectPath,
    key: DocumentKey,
    annotator: AnnotatorName,
    model: Annotated[
        str, typer.Option(help=f"A system: {', '.join(SYSTEMS.names())}.")
    ] = DELEX_SETS,
    encoder: EncoderFolder = None,
    heads: Heads = None,
    device: OnDevice = "auto",
    as_json: AsJson = False,
) -> None:
    """Put a system's prediction in place of your chains. That is recorded, and can be undone."""
    options = actions.ModelOptions(encoder=encoder, heads=heads, device=device)
    with actions.open_project(project) as opened:
        editor = edit_chains(opened, key, annotator=annotator)
        document, knowledge = editor.document, actions.knowledge_of(opened)
        with actions.Models(options) as models, progress_bar() as report:
            (analysis,) = models.analyse(document, model, knowledge=knowledge, on_progress=report)
        _print_step(editor.start_from(analysis, model), as_json)


@group.command()
def clear(
    project: ProjectPath, key: DocumentKey, annotator: AnnotatorName, as_json: AsJson = False
) -> None:
    """Remove all your marks from a document. That can be undone."""
    with actions.open_project(project) as opened:
        _print_step(edit_chains(opened, key, annotator=annotator).clear(), as_json)


@group.command()
def finish(
    project: ProjectPath,
    key: DocumentKey,
    annotator: AnnotatorName,
    reopen: Annotated[bool, typer.Option("--reopen", help="Take that back.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say that your chains are complete. Only then do they count for agreement and gold."""
    with actions.open_project(project) as opened:
        step = edit_chains(opened, key, annotator=annotator).finish(not reopen)
    _print_step(step, as_json)
    if step.annotation and not (reopen or step.annotation.marking.phrases):
        warn(f"{one_line(annotator)} has marked nothing here. `chains undo` takes this back.")


@group.command("redo", help="Bring back what `chains undo` took.")
@group.command()
def undo(
    context: typer.Context,
    project: ProjectPath,
    key: DocumentKey,
    annotator: AnnotatorName,
    gold: OfGold = False,
    as_json: AsJson = False,
) -> None:
    """Take back your last edit of a document, or with --gold your last decision."""
    with actions.open_project(project) as opened:
        editor = edit_chains(opened, key, annotator=annotator, gold=gold)
        if context.info_name == "undo":
            _print_step(editor.undo(), as_json, "Undone: ")
        else:
            _print_step(editor.redo(), as_json, "Redone: ")


@group.command()
def agreement(
    project: ProjectPath,
    singletons: Annotated[bool, typer.Option(help="Count chains of one mention.")] = True,
    predicted: Annotated[bool, typer.Option(help="Count work begun from a prediction.")] = True,
    pairs: Annotated[bool, typer.Option("--pairs", help="List every pair, however many.")] = False,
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
    rows = report.rows(all_pairs=pairs)
    if len(rows) > 1:
        rows[()] = report.overall
    print_table(
        ("Annotators", "Documents", "Mentions", *MEASURES.values(), "Started"),
        (
            (row_title(names), row.documents, row.mentions, *row.texts, report.starts(*names))
            for names, row in rows.items()
        ),
    )
    if report.has_many_pairs and not pairs:
        print(f"{BY_ANNOTATOR} --pairs lists all {len(report.pairs):,}.")
    print()
    print_table(
        ("Document", "Mentions", *MEASURES.values()),
        ((key, row.mentions, *row.texts) for key, row in report.documents.items()),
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
        left, right, *waiting = (one_line(side.name) for side in review.contenders)
        print_table(
            ("#", "Word", "Mention", f"Left: {left}", f"Right: {right}"),
            (
                (number, question.dispute.phrase.first, question.subject, *question.answers)
                for number, question in enumerate(review.questions, 1)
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
            step = annotating.settle_all(opened, key, choice, adjudicator=annotator)
        else:
            step = annotating.settle_difference(opened, key, number, choice, adjudicator=annotator)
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
        _print_step(annotating.restart_adjudication(opened, key, adjudicator=annotator), as_json)
