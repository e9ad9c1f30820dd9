"""Commands for what an annotator does to a match."""

from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions.checks import practice_answer, practice_score
from pronoun_studio.cli.common import (
    AnnotatorName,
    AsJson,
    Attributes,
    Case,
    Kind,
    LabelName,
    MatchId,
    OneTask,
    OrderName,
    ProjectPath,
    attribute_pairs,
    match_line,
    print_json,
    print_step,
)
from pronoun_studio.runtime.wording import one_line
from pronoun_studio.tasks import as_shown

commands = typer.Typer()

Start = Annotated[int, typer.Argument(metavar="START", help="In code points of the post's text.")]
End = Annotated[int, typer.Argument(metavar="END", help="Exclusive.")]


@commands.command()
def queue(
    project: ProjectPath,
    annotator: AnnotatorName,
    task: OneTask = None,
    order: OrderName = "random",
    suggestions: Annotated[
        bool, typer.Option("--suggestions", help="Add those that the settings allow.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List the matches that an annotator has yet to label, skipped ones first."""
    with actions.open_project(project) as opened:
        name = task or actions.busiest_task(opened)
        mine = actions.get_queue(opened, name, annotator, order)
        adviser, settings = actions.Adviser(opened, name), actions.get_settings(opened)
        for match in actions.get_matches(opened, mine.left()):
            is_advised = suggestions and match.id in mine.advised
            advice = next(iter(adviser.suggest([match.id])), None) if is_advised else None
            shown = as_shown(settings, match)
            if as_json:
                extras = {
                    "skipped": match.id in mine.skipped,
                    "practice": match.id in mine.practice,
                }
                print_json(shown.as_dict() | extras | (advice.as_dict() if advice else {}))
            elif advice:
                print(f"{match_line(shown)}  → {advice.label} {advice.confidence:.0%}")
            else:
                print(match_line(shown) + ("  (practice)" if match.id in mine.practice else ""))


@commands.command()
def label(
    project: ProjectPath,
    match_id: MatchId,
    name: LabelName,
    annotator: AnnotatorName,
    attributes: Attributes = None,
    kind: Kind = None,
    case: Case = None,
    bulk: Annotated[
        bool, typer.Option("--bulk", help="Label every match of its type. Stays out of kappa.")
    ] = False,
    suggested: Annotated[
        bool, typer.Option("--suggested", help="You had seen the model's suggestion.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Label a match. A new name becomes an annotator, but a lead's correction is a verdict."""
    act = actions.label_type if bulk else actions.label
    with actions.open_project(project) as opened:
        step = act(
            opened,
            match_id,
            name,
            annotator=annotator,
            attributes=attribute_pairs(attributes),
            kind=kind,
            case=case,
            suggested=suggested,
        )
        match = actions.get_match(opened, step.match_id)
        known, given = (
            practice_answer(opened, match),
            actions.get_work(opened, match, annotator).label,
        )
        if not (known and given):
            print_step(step, as_json)
            return
        score = practice_score(opened, match.task, annotator)
    if as_json:
        marked = {"right": known.accepts(given), "score": [score.right, score.given]}
        print_json(step.as_dict() | known.as_dict() | marked)
    else:
        print(step.description)
        print(one_line(f"{known.feedback(given)} {known.reason} Practice so far: {score} right."))


@commands.command()
def skip(
    project: ProjectPath, match_id: MatchId, annotator: AnnotatorName, as_json: AsJson = False
) -> None:
    """Set a match aside without labelling it."""
    with actions.open_project(project) as opened:
        print_step(actions.skip(opened, match_id, annotator=annotator), as_json)


@commands.command()
def note(
    project: ProjectPath,
    match_id: MatchId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Empty removes the note.")],
    annotator: AnnotatorName,
    as_json: AsJson = False,
) -> None:
    """Leave a note on a match, for the adjudicator."""
    with actions.open_project(project) as opened:
        print_step(actions.set_note(opened, match_id, text, annotator=annotator), as_json)


@commands.command()
def flag(
    project: ProjectPath,
    match_id: MatchId,
    annotator: AnnotatorName,
    clear: Annotated[bool, typer.Option("--clear", help="Remove your flag.")] = False,
    as_json: AsJson = False,
) -> None:
    """Flag a match as hostile content."""
    with actions.open_project(project) as opened:
        print_step(actions.flag_hostile(opened, match_id, not clear, annotator=annotator), as_json)


@commands.command()
def fix_span(
    project: ProjectPath,
    match_id: MatchId,
    start: Start,
    end: End,
    annotator: AnnotatorName,
    as_json: AsJson = False,
) -> None:
    """Move a match's span. Its id and labels stay."""
    with actions.open_project(project) as opened:
        print_step(actions.fix_span(opened, match_id, start, end, annotator=annotator), as_json)


@commands.command()
def add_match(
    project: ProjectPath,
    match_id: MatchId,
    start: Start,
    end: End,
    annotator: AnnotatorName,
    task: OneTask = None,
    as_json: AsJson = False,
) -> None:
    """Add a match that the miner missed, in the post of MATCH_ID."""
    with actions.open_project(project) as opened:
        step = actions.add_match(opened, match_id, start, end, annotator=annotator, task=task)
        print_step(step, as_json)


@commands.command()
def undo(project: ProjectPath, annotator: AnnotatorName, as_json: AsJson = False) -> None:
    """Take back your last step."""
    with actions.open_project(project) as opened:
        print_step(actions.undo(opened, annotator=annotator), as_json, "Undone: ")


@commands.command()
def redo(project: ProjectPath, annotator: AnnotatorName, as_json: AsJson = False) -> None:
    """Bring back the step that you last undid."""
    with actions.open_project(project) as opened:
        print_step(actions.redo(opened, annotator=annotator), as_json, "Redone: ")
