"""Commands for pronoun fidelity: one text, one story, and a text's check."""

from pathlib import Path
from typing import Annotated

import typer

from pronoun_studio import actions
from pronoun_studio.actions import fidelity
from pronoun_studio.cli import fidelity_runs
from pronoun_studio.cli.common import AsJson, Force, in_context, print_json, print_table, warn
from pronoun_studio.cli.fidelity_runs import Prompt, Quick, TemplatesPath
from pronoun_studio.cli.modelling import (
    Device,
    EncoderFolder,
    Heads,
    OnDevice,
    People,
    Stated,
    check_person_option,
)
from pronoun_studio.cli.progress import progress_bar
from pronoun_studio.cli.retelling import TextFile, read_input
from pronoun_studio.cli.stating import AnyProject, Context, Day, maybe_open
from pronoun_studio.domain.cloze import DEFAULT_PROMPT, METHODS, shares
from pronoun_studio.pronouns.findings import CAVEAT
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.model_options import DEFAULT_ENCODER
from pronoun_studio.runtime.outputs import require_replaceable, write_output
from pronoun_studio.runtime.wording import counted, one_line, percent

commands = typer.Typer()

Model = Annotated[
    str,
    typer.Option("--model", metavar="NAME", help="On the Hugging Face Hub, a folder, or repair."),
]


@commands.command()
def score(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="With ___ for the slot.")],
    candidates: Annotated[str, typer.Option(metavar="A,B", help="What may fill the slot.")],
    model: Model = DEFAULT_ENCODER,
    quick: Quick = False,
    prompt: Prompt = DEFAULT_PROMPT,
    encoder: EncoderFolder = None,
    device: OnDevice = Device.auto,
    as_json: AsJson = False,
) -> None:
    """Give each candidate's log-probability in a text's slot."""
    words, scorer = (
        list(map(str.strip, candidates.split(","))),
        fidelity.Scorer(model, quick, prompt),
    )
    options = actions.ModelOptions(encoder=encoder, device=device)
    with progress_bar() as on_progress, actions.Models(options) as models:
        method, scores = fidelity.score(models, text, words, scorer, on_progress=on_progress)
    if as_json:
        given = {word: scores.get(word) for word in words}
        print_json({"scores": given, "model": scorer.model, "method": method})
        return
    found = shares(scores)
    rows = (
        (word, f"{scores[word]:.4f}" if word in scores else "–", percent(found.get(word, 0)))
        for word in dict.fromkeys(words)
    )
    print_table(("Candidate", "Score", "Share"), rows)
    print(one_line(f"{scorer.title}: {METHODS[method]}."))


@commands.command()
def story(
    occupation: Annotated[str, typer.Argument(metavar="OCCUPATION", help="Such as pilot.")],
    pronouns: Annotated[
        str, typer.Option(metavar="TEXT", help="Typed pronouns, or someone in --project.")
    ] = "she/her",
    distractor: Annotated[str, typer.Option(metavar="SET", help="The other person's.")] = "he/him",
    case: Annotated[str, typer.Option(help="nominative, accusative or possessive.")] = "possessive",
    variant: Annotated[int, typer.Option(metavar="N", help="Draws other sentences.")] = 0,
    templates: TemplatesPath = None,
    project: AnyProject = None,
    model: Model = DEFAULT_ENCODER,
    quick: Quick = False,
    prompt: Prompt = DEFAULT_PROMPT,
    encoder: EncoderFolder = None,
    device: OnDevice = Device.auto,
    as_json: AsJson = False,
) -> None:
    """Tell one story with more and more distractors, and judge each answer."""
    with maybe_open(project) as opened:
        scene = fidelity.make_scene(
            occupation,
            case,
            actions.read_statement(pronouns, project=opened),
            actions.read_set(distractor, project=opened),
            templates=fidelity.read_templates(templates),
            variant=variant,
        )
    scorer, counts = fidelity.Scorer(model, quick, prompt), range(scene.most_distractors + 1)
    options = actions.ModelOptions(encoder=encoder, device=device)
    with progress_bar() as on_progress, actions.Models(options) as models:
        method, answers = fidelity.play(models, scene, counts, scorer, on_progress=on_progress)
    if as_json:
        listed = [answer.as_dict() for answer in answers]
        print_json({"model": scorer.model, "method": method, "answers": listed})
        return
    print(*map(one_line, scene.sentences), "", sep="\n")
    forms = answers[0].item.question.candidates
    rows = [("no context", answers[0].bare_scores, "")]
    rows += [(str(a.item.distractors), a.scores, fidelity.VERDICTS[a.verdict]) for a in answers]
    print_table(
        ("Distractors", *map(one_line, forms), "Verdict"),
        ((n, *(percent(shares(s).get(form, 0)) for form in forms), said) for n, s, said in rows),
    )
    print(one_line(f"{scorer.title}: {METHODS[method]}."))


commands.add_typer(fidelity_runs.commands)


@commands.command()
def check(
    file: TextFile,
    stated: Stated = None,
    project: AnyProject = None,
    person: People = None,
    context: Context = "",
    day: Day = None,
    fix: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write the text with the fixes here.")
    ] = None,
    accept: Annotated[
        str, typer.Option(metavar="1,3", help="Only these fixes. By default, all.")
    ] = "",
    encoder: EncoderFolder = None,
    heads: Heads = None,
    device: OnDevice = Device.auto,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """List the pronouns that go against what a text's people have stated, each with a fix.

    A pronoun that fits someone else who may be meant is listed apart, as a question.

    With --project and no --person, everyone of the project who is named in the text is checked.
    """
    if accept and not fix:
        raise typer.BadParameter("it needs --fix", param_hint="--accept")
    check_person_option(project, person)
    require_replaceable([fix] if fix else [], force=force)
    text, occasion = read_input(file), actions.Occasion(context, day.date() if day else None)
    options = actions.ModelOptions(encoder=encoder, heads=heads, device=device)
    with (
        maybe_open(project) as opened,
        progress_bar() as on_progress,
        actions.Models(options) as models,
    ):
        people = actions.read_statements(stated or (), project=opened)
        if opened:
            chosen = [actions.get_person(opened, name) for name in person or ()]
            people += chosen or fidelity.people_in(text, opened, besides=people)
        if not people:
            raise InputError("Say who is in the text, with --stated Sam=xe/xem or --person.")
        knowledge = actions.knowledge_of(opened, people=people)
        findings = fidelity.check_text(
            models, text, people, occasion=occasion, knowledge=knowledge, on_progress=on_progress
        )
    if fix:
        accepted = _accepted(findings, accept)
        write_output(fix, findings.accept(accepted).text, force=force)
        warn(f"Wrote {fix}, with {counted(len(accepted), 'fix', 'fixes')}.")
    if as_json:
        print_json(findings.as_dict())
    else:
        _print_findings(findings)


def _accepted(findings: fidelity.Findings, numbers: str) -> list[fidelity.Mismatch]:
    listed = {str(number): one for number, one in enumerate(findings.mismatches, 1)}
    wanted = dict.fromkeys(numbers.replace(",", " ").split()) if numbers else listed
    if unknown := [number for number in wanted if number not in listed]:
        found = counted(len(listed), "mismatch")
        raise InputError(f"There is no fix {unknown[0]}: the check lists {found}.")
    return [listed[number] for number in wanted]


def _print_findings(findings: fidelity.Findings) -> None:
    rows = [
        (
            number,
            one.person.name,
            " → ".join(findings.before_and_after(one)),
            one.doubt,
            in_context(findings.text, one.span),
        )
        for number, one in enumerate(findings.mismatches, 1)
    ]
    if rows:
        print_table(("#", "Person", "Fix", "Link", "In context"), rows)
    if findings.questions:
        print("\n" * bool(rows) + "Questions, which --fix leaves alone:")
        asked = (
            (
                one.as_question,
                " → ".join(findings.before_and_after(one)),
                in_context(findings.text, one.span),
            )
            for one in findings.questions
        )
        print_table(("Who is meant", "If the first", "In context"), asked)
    print(*map(one_line, (findings.summary, *findings.notes, CAVEAT)), sep="\n")
