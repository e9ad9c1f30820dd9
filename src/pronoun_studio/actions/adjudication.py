"""Settling disagreements."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pronoun_studio.actions.checks import is_test_for
from pronoun_studio.actions.labelling import Work, judgement, label_reader, settle, work_in
from pronoun_studio.actions.projects import known_name
from pronoun_studio.domain.labels import Label, Step
from pronoun_studio.domain.records import Match
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.store.history import SHARED
from pronoun_studio.store.project import Project


@dataclass(frozen=True)
class Review:
    """Everyone's work on one match."""

    match: Match
    work: dict[str, Work]
    verdict: Label | None

    def as_dict(self) -> dict[str, object]:
        """The review as `disputes --json` prints it."""
        return self.match.as_dict() | {
            "labels": {name: w.label.as_dict() for name, w in self.work.items() if w.label},
            "notes": {name: work.note for name, work in self.work.items() if work.note},
            "hostile": any(work.hostile for work in self.work.values()),
            "verdict": self.verdict.as_dict() if self.verdict else None,
        }


def review(project: Project, match_id: str, *, viewer: str) -> Review:
    """Everyone's labels and notes on a match. Later labels by `viewer` stay out of agreement.

    If the match is a test for `viewer`, they see only their own work.
    """
    match, own = project.corpus.match(match_id), known_name(project, viewer)
    scheme, fields = project.setup.scheme(match.task), project.history.fields(match.id)
    if is_test_for(project, match, own):
        fields = {place: value for place, value in fields.items() if place[1] == own}
    names = sorted({name for field, name in fields if name and field != "asked"})
    if any(name != own for name in names) or ("purpose", SHARED) in fields:
        reveal(project, [match.id], viewer=own)
    verdict = fields.get(("verdict", SHARED))
    work = {name: work_in(fields, name, scheme) for name in names}
    return Review(match, work, label_reader(scheme)(verdict) if verdict else None)


def reveal(project: Project, match_ids: Iterable[str], *, viewer: str) -> None:
    """Record that `viewer` is being shown other people's labels of these matches."""
    if not project.read_only:  # where nothing can be saved, no later label can be either
        project.history.reveal(known_name(project, viewer), match_ids)


def adjudicate(
    project: Project,
    match_id: str,
    label: str,
    *,
    adjudicator: str,
    attributes: Mapping[str, str] | None = None,
    kind: str | None = None,
    case: str | None = None,
) -> Step:
    """Set the gold `label` of the match with id `match_id`, and any `attributes`.

    Those, `kind` and `case` are as in `label`.
    The `adjudicator` can undo the step, and is not given a share of the queue for it.
    """
    with project.transaction():
        match, name = project.corpus.match(match_id), known_name(project, adjudicator)
        if is_test_for(project, match, name):
            raise InputError("That match has a known answer, which your verdict cannot replace.")
        return settle(project, match, judgement(label, attributes, kind, case), name)
