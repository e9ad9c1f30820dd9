"""Settling disagreements."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pronoun_studio.actions.labelling import Work, judgement, label_reader, quoted, work_in
from pronoun_studio.actions.projects import known_name
from pronoun_studio.domain.labels import Label, Step
from pronoun_studio.domain.records import Match
from pronoun_studio.store.history import SHARED, Change, encode_label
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
    """Everyone's labels and notes on a match. Later labels by `viewer` stay out of agreement."""
    match = project.corpus.match(match_id)
    scheme, fields = project.setup.scheme(match.task), project.history.fields(match_id)
    work = {name: work_in(fields, name, scheme) for name in sorted({n for _, n in fields if n})}
    if any(name != known_name(project, viewer) for name in work):
        reveal(project, [match_id], viewer=viewer)
    verdict = fields.get(("verdict", SHARED))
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
        match = project.corpus.match(match_id)
        scheme = project.setup.scheme(match.task)
        stored = scheme.to_ids(judgement(label, attributes, kind, case))
        description = f"Settle {quoted(match)} as {scheme.to_names(stored)}"
        step = Step(description, match.id, field="verdict")
        change = Change(match.id, "verdict", SHARED, encode_label(stored))
        return project.history.record(known_name(project, adjudicator), step, [change])
