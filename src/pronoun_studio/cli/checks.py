"""Commands that train annotators, test them, and ask them for more labels."""

from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions.briefing import TIME_NOTICE
from pronoun_studio.actions.checks import is_test_for
from pronoun_studio.cli.common import (
    AnnotatorName,
    AsJson,
    Attributes,
    OneTask,
    ProjectPath,
    attribute_pairs,
    match_line,
    print_json,
    print_step,
)
from pronoun_studio.domain.labels import CHECK, PRACTICE
from pronoun_studio.runtime.wording import one_line

commands = typer.Typer()


@commands.command()
def known_answer(
    project: ProjectPath,
    annotator: AnnotatorName,
    match_id: Annotated[str | None, typer.Argument(metavar="[MATCH_ID]")] = None,
    name: Annotated[str | None, typer.Argument(metavar="[LABEL]", help="The answer.")] = None,
    practice: Annotated[
        bool | None,
        typer.Option("--practice/--check", help="With feedback, or hidden in the queues."),
    ] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why that is the answer.")] = "",
    attributes: Attributes = None,
    retire: Annotated[bool, typer.Option("--retire", help="Stop using the match so.")] = False,
    task: OneTask = None,
    as_json: AsJson = False,
) -> None:
    """Make a match a practice item or a hidden check. With no match, list those that are."""
    is_new = name is not None or practice is not None or reason or attributes
    if is_new and (retire or not (match_id and name) or practice is None):
        raise typer.BadParameter("give MATCH_ID and LABEL, with --practice or --check.")
    if not is_new and retire != bool(match_id):
        raise typer.BadParameter("give MATCH_ID, with its LABEL or with --retire.")
    with actions.open_project(project) as opened:
        if not match_id:
            _list_known(opened, task or actions.busiest_task(opened), annotator, as_json)
        elif not name:
            print_step(
                actions.retire_known_answer(opened, match_id, adjudicator=annotator), as_json
            )
        else:
            step = actions.set_known_answer(
                opened,
                match_id,
                name,
                purpose=PRACTICE if practice else CHECK,
                reason=reason,
                adjudicator=annotator,
                attributes=attribute_pairs(attributes),
            )
            print_step(step, as_json)


def _list_known(project: actions.Project, task: str, viewer: str, as_json: bool) -> None:
    known, name = actions.known_answers(project, task), actions.known_name(project, viewer)
    shown = [m for m in actions.get_matches(project, [*known]) if not is_test_for(project, m, name)]
    actions.reveal(project, [match.id for match in shown], viewer=name)
    for match in shown:
        answer = known[match.id]
        if as_json:
            print_json(match.as_dict() | answer.as_dict())
        else:
            print(match_line(match))
            print("   ", one_line(f"{answer.purpose}: {answer.label}  {answer.reason}"))


@commands.command()
def requeue(
    project: ProjectPath,
    annotator: AnnotatorName,
    match_ids: Annotated[list[str] | None, typer.Argument(metavar="[MATCH_ID]...")] = None,
    to: Annotated[
        str | None, typer.Option(metavar="NAME", help="Send them to this further annotator.")
    ] = None,
    disputed: Annotated[bool, typer.Option("--disputed", help="Every open disagreement.")] = False,
    task: OneTask = None,
    as_json: AsJson = False,
) -> None:
    """Put matches back in the queue, or send them to a further annotator.

    The new labels can change gold, but stay out of agreement.
    """
    match_ids = match_ids or []
    if not (match_ids or disputed):
        raise typer.BadParameter("give the ids of some matches, or --disputed.")
    with actions.open_project(project) as opened:
        if disputed:
            match_ids += actions.standing(opened, task or actions.busiest_task(opened)).disputed
        if to is None:
            print_step(actions.requeue(opened, match_ids, by=annotator), as_json)
        else:
            print_step(actions.refer(opened, match_ids, to, by=annotator), as_json)


@commands.command()
def briefing(
    project: ProjectPath,
    annotator: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who you are. By default, a pack's owner.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show your round, what changed in the guidelines, and where you were overruled."""
    with actions.open_project(project) as opened:
        if not (name := annotator or actions.pack_owner(opened)):
            raise typer.BadParameter(
                "this is no pack, so say who you are.", param_hint="--annotator"
            )
        news = actions.get_briefing(opened, name)
    if as_json:
        print_json(news.as_dict())
        return
    print(one_line(news.summary) or "Nothing is new.")
    if news.records_time:
        print(TIME_NOTICE)
    for task, lines in news.changes.items():
        print(f"\nThe guidelines of {task}:", *map(one_line, lines), sep="\n")
    for match, label, verdict in news.overruled:
        print(f"\n{match_line(match)}\n    you: {label}; the verdict: {verdict}")
