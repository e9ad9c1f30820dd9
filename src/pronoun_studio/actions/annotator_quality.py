"""How well each annotator works: competence, checks, verdicts and time."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from pronoun_studio.actions.adjudication import reveal
from pronoun_studio.actions.checks import Score, is_test_for, known_answers, scores
from pronoun_studio.actions.gold import Outcome, Standing, standing
from pronoun_studio.actions.labelling import label_reader
from pronoun_studio.actions.projects import PathLike, busiest_task, known_name, pack_owner
from pronoun_studio.actions.quality_result import AnnotatorQuality, Quality
from pronoun_studio.actions.queues import team_progress
from pronoun_studio.actions.reliability import (
    TableOptions,
    project_ratings,
    round_key,
    table_ratings,
)
from pronoun_studio.domain.labels import CHECK, PRACTICE, Label
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.metrics.competence import UNSHARED, estimate, miss_too_many
from pronoun_studio.store.independence import counted_labels
from pronoun_studio.store.project import Project
from pronoun_studio.store.quality import median_seconds, works_here


def quality(
    project: Project,
    task: str | None = None,
    aspect: str = "label",
    *,
    round: str | None = None,
    viewer: str | None = None,
) -> Quality:
    """Each annotator's competence, checks, practice, verdicts and time in a `task` of the project.

    `task`, `aspect` and `round` are as in `agreement`. Figures that could show the `viewer` their
    own hidden checks are withheld. With no viewer, that is anyone still labelling in this file.
    """
    setup = project.setup
    scheme = setup.scheme(task := task or busiest_task(project))
    competences = estimate(project_ratings(project, task, aspect, round=round).patterns())
    key = round_key(project, round)
    state, marks = standing(project, task), scores(project, task)
    overruled, judged = _overruled(project, scheme, state, aspect, key)
    is_timed = setup.settings().record_time
    times = median_seconds(project.database, task, key, setup.first_round()) if is_timed else {}
    # A pack lacks the others' labels, so all of its own would seem to stand alone.
    alone = None if pack_owner(project) else state.outcomes.tally(_sole_annotator)
    withheld = _under_test(project, task, viewer)
    checks = {n: own[CHECK] for n, own in marks.items() if own[CHECK].given and n not in withheld}
    missing = miss_too_many({name: (len(own.missed), own.given) for name, own in checks.items()})
    names = {*competences, *marks, *state.outcomes.tally(lambda outcome: outcome.labels)}
    return _report(
        AnnotatorQuality(
            name,
            competences.get(name, UNSHARED),
            checks=_counts(checks.get(name)),
            practice=_counts(marks.get(name, {}).get(PRACTICE)),
            overruled=(overruled[name], judged[name]) if judged[name] else None,
            seconds=times.get(name),
            gold_alone=None if alone is None or name in withheld else alone[name],
            misses_checks=name in missing,
            withheld=name in withheld,
        )
        for name in names
    )


def table_quality(
    path: PathLike, task: str | None = None, *, round: str | None = None, **options: Any
) -> Quality:
    """Each annotator's competence in the table at `path`.

    `task`, `round` and the other `options` are those of `table_agreement`.
    """
    ratings = table_ratings(path, task, TableOptions(**options), round=round)
    return _report(AnnotatorQuality(*named) for named in estimate(ratings.patterns()).items())


def missed_checks(project: Project, task: str, *, viewer: str) -> dict[str, list[Match]]:
    """By annotator, the hidden checks of a `task` that they got wrong.

    Those that test the `viewer` too are left out. The rest will never test them.
    """
    name = known_name(project, viewer)
    missed = {
        annotator: [
            match
            for match in project.corpus.matches(own[CHECK].missed)
            if not is_test_for(project, match, name)
        ]
        for annotator, own in scores(project, task).items()
    }
    reveal(project, {match.id for matches in missed.values() for match in matches}, viewer=name)
    return {annotator: matches for annotator, matches in missed.items() if matches}


def _report(annotators: Iterable[AnnotatorQuality]) -> Quality:
    def place(who: AnnotatorQuality) -> tuple[bool, bool, float, str]:
        value = who.competence.value
        return not who.stands_out, value is None, value or 0, who.name

    return Quality({who.name: who for who in sorted(annotators, key=place)})


def _overruled(
    project: Project, scheme: Scheme, state: Standing, aspect: str, key: str | None
) -> tuple[Counter[str], Counter[str]]:
    """By annotator, the labels that a verdict went against, and all that have a verdict.

    These are the labels that count for agreement, so a later correction hides nothing.
    """

    def measured(label: Label | None) -> str | None:
        if label and aspect not in scheme.aspects:
            return scheme.collapsed[label.label]
        return label.get(aspect) if label else None

    verdicts = dict(state.outcomes.picked(lambda o: o.gold and measured(o.verdict)).items())
    overruled, judged, read = Counter[str](), Counter[str](), label_reader(scheme)
    for group in counted_labels(project.database, scheme.task) if verdicts else ():
        if key in group.counts_in and (given := measured(read(group.value))):
            settled = [verdicts[match] for match in json.loads(group.stamps) if match in verdicts]
            judged[group.owner] += len(settled)
            overruled[group.owner] += len(settled) - settled.count(given)
    return overruled, judged


def _sole_annotator(outcome: Outcome) -> list[str]:
    is_single = outcome.gold and outcome.gold.basis == "single"
    return [name for name, label in outcome.labels.items() if is_single and not label.bulk]


def _under_test(project: Project, task: str, viewer: str | None) -> set[str]:
    """Who may be reading, and could find their checks by watching a count move as they label."""
    ids = [key for key, known in known_answers(project, task).items() if known.purpose == CHECK]
    if not (checks := list(project.corpus.matches(ids))):
        return set()
    if viewer:
        names = [known_name(project, viewer)]
    else:
        busy = (q.annotator for q in team_progress(project, task) if q.remaining or q.skipped)
        names = [name for name in busy if works_here(project.database, name)]
    return {name for name in names if any(is_test_for(project, check, name) for check in checks)}


def _counts(score: Score | None) -> tuple[int, int] | None:
    return (score.right, score.given) if score and score.given else None
