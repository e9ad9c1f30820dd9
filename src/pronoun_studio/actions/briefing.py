"""What an annotator should know before they go on: the round, new guidelines, and verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pronoun_studio.actions.gold import Outcome, Standing, standing
from pronoun_studio.actions.projects import known_name
from pronoun_studio.domain.labels import Label
from pronoun_studio.domain.records import Match
from pronoun_studio.domain.text import changed_lines
from pronoun_studio.metrics.consensus import decide
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.project import Project

TIME_NOTICE = "The time that you spend on each item is recorded."


class Overruled(NamedTuple):
    """A match whose verdict goes against an annotator's label."""

    match: Match
    label: Label
    verdict: Label


@dataclass(frozen=True)
class Briefing:
    """The news for one annotator, over all tasks."""

    annotator: str
    round: str
    changes: dict[str, list[str]]
    """By task, the lines of its guidelines that went ("- ") or came ("+ ") since they labelled."""
    overruled: Sequence[Overruled]
    records_time: bool

    @property
    def summary(self) -> str:
        """The news in a line. Empty if there is none."""
        parts = (
            self.round and f"This is the round “{self.round}”.",
            self.changes and "The guidelines have changed since you last labelled.",
            self.overruled and f"You were overruled on {counted(len(self.overruled), 'item')}.",
        )
        return " ".join(str(part) for part in parts if part)

    def as_dict(self) -> dict[str, object]:
        """As `briefing --json` prints it."""
        overruled = [
            match.as_dict() | {"label": label.as_dict(), "verdict": verdict.as_dict()}
            for match, label, verdict in self.overruled
        ]
        return vars(self) | {"overruled": overruled}


def get_briefing(project: Project, annotator: str) -> Briefing:
    """The news for `annotator`, in their pack or in the whole project. It keeps them blind."""
    setup, name = project.setup, known_name(project, annotator)
    changes, overruled = {}, []
    for task in setup.tasks():
        if old := project.leading.last_guidelines(task, name):
            now = setup.scheme(task).guidelines
            if lines := changed_lines(setup.guidelines(task).get(old, now), now):
                changes[task] = lines
            outcomes = overruled_in(project, task, standing(project, task), name)
            for match in project.corpus.matches(list(outcomes)):
                overruled.append(Overruled(match, *outcomes[match.id]))
    return Briefing(name, setup.round(), changes, overruled, setup.settings().record_time)


def overruled_in(
    project: Project, task: str, state: Standing, name: str
) -> dict[str, tuple[Label, Label]]:
    """Someone's label and the verdict, where those differ and the match is closed for good.

    It is not if its verdict has reopened, if anyone is asked to label it, or if it is a test.
    """

    def against(outcome: Outcome) -> tuple[Label, Label] | None:
        label, verdict = outcome.labels.get(name), outcome.verdict
        if not (label and verdict) or outcome.reopened or outcome.purpose or outcome.answers:
            return None
        return None if decide([label, verdict], None) else (label, verdict)

    asked = {match_id for match_id, _, _ in project.history.values(task, "asked")}
    differing = state.outcomes.picked(against)
    return {match_id: both for match_id, both in differing.items() if match_id not in asked}
