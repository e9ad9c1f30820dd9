"""The `chains` commands that show and edit one annotator's chains, or the gold."""

import re
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions.annotating import ChainEditor, edit_chains
from pronoun_studio.actions.annotating.places import Place
from pronoun_studio.cli.common import (
    AnnotatorName,
    AsJson,
    ProjectPath,
    print_json,
    print_table,
    warn,
)
from pronoun_studio.cli.modelling import Device, EncoderFolder, Heads, OnDevice
from pronoun_studio.cli.progress import progress_bar
from pronoun_studio.coref.annotation import ChainStep
from pronoun_studio.domain.documents import Phrase
from pronoun_studio.pronouns.paradigms import DELEX_SETS
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import one_line

commands = typer.Typer()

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
Edit = StrEnum("Edit", {name: name for name in _EDITS})  # type: ignore[misc]


def print_chain_step(step: ChainStep | None, as_json: bool, prefix: str = "") -> None:
    if as_json:
        print_json(step and {"step": step.description, "mention": step.phrase and [*step.phrase]})
    else:
        print(f"{prefix}{step.description}" if step else "Nothing to do.")


@commands.command()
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
        sheet, document = editor.sheet, editor.marked
        names = {person.id: person.name for person in actions.list_people(opened)}
    marking = sheet.marking
    if as_json:
        print_json(
            document.as_dict()
            | {
                "text": document.text,
                "non_referential": [list(phrase) for phrase in marking.non_referential],
                "people": [
                    one.person and {"id": one.person, "name": names.get(one.person)}
                    for one in marking.entities
                ],
                "started_from": sheet.origin,
                "finished": sheet.finished,
            }
        )
        return
    words = list(map(one_line, document.words))
    for phrase in sorted(marking.phrases, key=lambda one: one.last - one.first):
        words[phrase.first] = f"[{words[phrase.first]}"
        words[phrase.last] += f"]{home.number if (home := marking.homes.get(phrase)) else 'Ø'}"
    start = 0
    for sentence in document.sentences or ():
        print(f"{start:>5}  {' '.join(words[start : start + len(sentence)])}")
        start += len(sentence)

    def listed(phrase: Phrase) -> str:
        return f"{document.text_of(phrase)} ({'-'.join(map(str, dict.fromkeys(phrase)))})"

    if marking.entities:
        print()
        print_table(
            ("Chain", "Person", "Mentions"),
            (
                (one.number, names.get(one.person or "", ""), ", ".join(map(listed, one.mentions)))
                for one in sorted(marking.entities, key=lambda entity: entity.number)
            ),
        )


@commands.command()
def edit(
    project: ProjectPath,
    key: DocumentKey,
    what: Annotated[Edit, typer.Argument(metavar="EDIT", help=", ".join(_EDITS) + ".")],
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
    print_chain_step(step, as_json)


def _place(text: str) -> Place:
    found = _WORD_NUMBERS.fullmatch(text)
    return (int(found[1]), int(found[2] or found[1])) if found else text


@commands.command()
def start(
    project: ProjectPath,
    key: DocumentKey,
    annotator: AnnotatorName,
    model: Annotated[str, typer.Option(help="A paradigm, as for `resolve`.")] = DELEX_SETS,
    encoder: EncoderFolder = None,
    heads: Heads = None,
    device: OnDevice = Device.auto,
    as_json: AsJson = False,
) -> None:
    """Put a model's prediction in place of your chains. That is recorded, and can be undone."""
    options = actions.ModelOptions(encoder=encoder, heads=heads, device=device)
    with actions.open_project(project) as opened:
        editor = edit_chains(opened, key, annotator=annotator)
        with actions.Models(options) as models, progress_bar() as on_progress:
            (analysis,) = models.analyse(
                editor.document.bare(),
                model,
                knowledge=actions.knowledge_of(opened),
                on_progress=on_progress,
            )
        print_chain_step(editor.start_from(analysis, model), as_json)


@commands.command()
def clear(
    project: ProjectPath, key: DocumentKey, annotator: AnnotatorName, as_json: AsJson = False
) -> None:
    """Remove all your marks from a document. That can be undone."""
    with actions.open_project(project) as opened:
        step = edit_chains(opened, key, annotator=annotator).clear()
    print_chain_step(step, as_json)


@commands.command()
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
    print_chain_step(step, as_json)
    if step.sheet and not (reopen or step.sheet.marking.phrases):
        warn(f"{one_line(annotator)} has marked nothing here. `chains undo` takes this back.")


@commands.command()
def undo(
    project: ProjectPath,
    key: DocumentKey,
    annotator: AnnotatorName,
    gold: OfGold = False,
    as_json: AsJson = False,
) -> None:
    """Take back your last edit of a document, or with --gold your last decision."""
    with actions.open_project(project) as opened:
        step = edit_chains(opened, key, annotator=annotator, gold=gold).undo()
    print_chain_step(step, as_json, "Undone: ")


@commands.command()
def redo(
    project: ProjectPath,
    key: DocumentKey,
    annotator: AnnotatorName,
    gold: OfGold = False,
    as_json: AsJson = False,
) -> None:
    """Bring back what `chains undo` took."""
    with actions.open_project(project) as opened:
        step = edit_chains(opened, key, annotator=annotator, gold=gold).redo()
    print_chain_step(step, as_json, "Redone: ")
