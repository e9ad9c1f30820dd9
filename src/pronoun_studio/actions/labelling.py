"""What an annotator does to a match. Each function is one transaction and one undo step."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from pronoun_studio.actions.projects import add_annotator, find_annotator, known_name
from pronoun_studio.domain.labels import Label, Step
from pronoun_studio.domain.records import ADDED, Match, Span
from pronoun_studio.domain.scheme import Scheme
from pronoun_studio.domain.text import storable
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted, one_line
from pronoun_studio.store.history import SHARED, YES, Change, Field, Noted, Way
from pronoun_studio.store.project import Project
from pronoun_studio.store.stored_values import decode_label, encode_label

_WAITING: tuple[Field, ...] = ("skipped", "asked")
"""What a label clears."""
_LONGEST = 86_400


@dataclass(frozen=True, slots=True)
class Work:
    """One annotator's own work on one match."""

    label: Label | None = None
    note: str = ""
    hostile: bool = False
    skipped: bool = False
    asked: bool = False
    """Whether a lead has asked for their label. `get_work` then leaves out an earlier one."""


def get_work(project: Project, match: Match, annotator: str) -> Work:
    """What `annotator` has done to a `match`. It shows nobody else's, so they stay blind."""
    fields = project.history.fields(match.id)
    work = work_in(fields, known_name(project, annotator), project.setup.scheme(match.task))
    return replace(work, label=None) if work.asked else work


def counts_for_agreement(project: Project, match: Match, annotator: str) -> bool:
    """Whether a label that `annotator` gave this `match` now would be independent."""
    return project.history.is_blind(match.id, known_name(project, annotator))


def work_in(fields: dict[tuple[Field, str], str], name: str, scheme: Scheme) -> Work:
    """One annotator's work, out of all the `fields` that are set on a match."""
    stored = fields.get(("label", name))
    return Work(
        label=scheme.to_names(decode_label(stored)) if stored else None,
        note=fields.get(("note", name), ""),
        hostile=("hostile", name) in fields,
        skipped=("skipped", name) in fields,
        asked=("asked", name) in fields,
    )


def label_reader(scheme: Scheme) -> Callable[[str], Label | None]:
    """A function that reads stored labels in the scheme's present names, each only once."""
    return cache(lambda stored: scheme.to_names(decode_label(stored)))


def judgement(
    label: str, attributes: Mapping[str, str] | None, kind: str | None, case: str | None
) -> Label:
    """The label that the arguments of `label` spell."""
    given = dict(attributes or {})
    for name, value in (("kind", kind), ("case", case)):
        if value and given.setdefault(name, value) != value:
            raise InputError(f"The {name} is given as “{value}” and as “{given[name]}”. Keep one.")
    return Label.of(label, given)


def label(
    project: Project,
    match_id: str,
    label: str,
    *,
    annotator: str,
    attributes: Mapping[str, str] | None = None,
    kind: str | None = None,
    case: str | None = None,
    suggested: bool = False,
    suggestion: str | None = None,
    seconds: float | None = None,
) -> Step:
    """Give the match with id `match_id` a `label`, and any of its task's `attributes`.

    Those map a name to a value, as in {"stance": "for"}. `kind` and `case` are short for two.
    The match need not be in the queue of `annotator`, and a new name becomes an annotator.
    `suggested` says that a suggestion was on screen. A label that replaces such a one inherits it.
    `suggestion` is the label that the model expected, shown or not, and `seconds` the time taken.
    If `annotator` is a lead, and so no part of the team, the label is a verdict.
    """
    if seconds is not None and not 0 <= seconds < _LONGEST:
        raise InputError("The time that a label took is a number of seconds, up to a day.")
    with project.transaction():
        match, given = project.corpus.match(match_id), judgement(label, attributes, kind, case)
        scheme, fields = project.setup.scheme(match.task), project.history.fields(match.id)
        if is_lead(project, annotator, match.id):
            return settle(project, match, given, annotator)
        name = add_annotator(project, annotator).name
        work = work_in(fields, name, scheme)
        suggested |= bool(work.label and work.label.suggested)
        stored = scheme.to_ids(replace(given, suggested=suggested))
        changes = [Change(match.id, "label", name, encode_label(stored))]
        changes += (Change(match.id, f, name, None) for f in _WAITING if (f, name) in fields)
        step = Step(f"Label {quoted(match)} as {scheme.to_names(stored)}", match.id)
        seconds = seconds if seconds is not None and project.setup.settings().record_time else None
        noted = Noted(seconds, suggestion and scheme.find("label", suggestion).id)
        project.setup.note_plan(match.task)
        return project.history.record(name, step, changes, noted)


def is_outsider(project: Project, name: str) -> bool:
    """Whether `name` has neither a share of the queue nor any label. In a pack, nobody is."""
    member = find_annotator(project, name)
    is_member = member and (member.active or project.leading.has_work(member.name))
    return not (is_member or project.setup.pack_owner())


def is_lead(project: Project, name: str, match_id: str | None = None) -> bool:
    """Whether `name` is an outsider who has given verdicts or seen others' labels.

    Once packs have gone out the team is known, and every outsider is a lead: with `match_id`, only
    if that match's labels came back in them.
    """
    return is_outsider(project, name) and project.leading.has_led(
        known_name(project, name), match_id
    )


def settle(project: Project, match: Match, verdict: Label, adjudicator: str) -> Step:
    """Save a verdict as one step."""
    scheme = project.setup.scheme(match.task)
    stored = scheme.to_ids(verdict)
    step = Step(f"Settle {quoted(match)} as {scheme.to_names(stored)}", match.id, field="verdict")
    change = Change(match.id, "verdict", SHARED, encode_label(stored))
    return project.history.record(known_name(project, adjudicator), step, [change])


def label_type(
    project: Project,
    match_id: str,
    label: str,
    *,
    annotator: str,
    attributes: Mapping[str, str] | None = None,
    kind: str | None = None,
    case: str | None = None,
    suggested: bool = False,
) -> Step:
    """Label every match of this match's type, except those the annotator labelled one by one.

    The arguments are those of `label`. Such bulk labels become gold, but stay out of agreement.
    """
    with project.transaction():
        match = project.corpus.match(match_id)
        scheme = project.setup.scheme(match.task)
        given = judgement(label, attributes, kind, case)
        stored = scheme.to_ids(replace(given, bulk=True, suggested=suggested))
        name = _member(project, annotator, match)
        if not (count := project.history.count_of_type(name, scheme, match.type)):
            raise InputError(f"You have labelled every {quoted(match)} one by one. Those stay.")
        what = f"{counted(count, 'match')} of {quoted(match)}"
        step = Step(f"Label {what} as {scheme.to_names(stored)}", match.id, count)
        return project.history.record_for_type(name, step, scheme, match.type, encode_label(stored))


def count_bulk_targets(project: Project, match: Match, annotator: str) -> int:
    """How many matches `label_type` would label, given this `match` and `annotator`."""
    scheme = project.setup.scheme(match.task)
    return project.history.count_of_type(known_name(project, annotator), scheme, match.type)


def skip(project: Project, match_id: str, *, annotator: str) -> Step:
    """Set a match aside for `annotator`. A skip is no label, and enters no agreement or gold."""
    return _set(project, match_id, annotator, "Skip", "skipped", YES)


def set_note(project: Project, match_id: str, note: str, *, annotator: str) -> Step:
    """Leave the `note` of `annotator` on a match. An empty one removes their note."""
    note = storable(note).strip()
    verb = "Note on" if note else "Remove the note on"
    return _set(project, match_id, annotator, verb, "note", note or None)


def flag_hostile(project: Project, match_id: str, hostile: bool = True, *, annotator: str) -> Step:
    """Set the flag of `annotator` that a match is `hostile` content, or with False clear it."""
    verb = "Flag" if hostile else "Unflag"
    return _set(project, match_id, annotator, verb, "hostile", YES if hostile else None)


def fix_span(project: Project, match_id: str, start: int, end: int, *, annotator: str) -> Step:
    """Move a match to the code points from `start` to `end`, for everyone.

    Its id and its labels stay. `annotator` can undo the step.
    """
    with project.transaction():
        match = project.corpus.match(match_id)
        span = _free_span(project, match, match.task, Span(start, end))
        if not span.overlaps(match.span):
            raise InputError(
                "A fixed span must overlap the old one. For another word, add a match."
            )
        name = _member(project, annotator, match)
        change = Change(match.id, "span", SHARED, json.dumps(span))
        step = Step(f"Fix the span of {quoted(match)}", match.id, field="span")
        return project.history.record(name, step, [change])


def add_match(
    project: Project, beside: str, start: int, end: int, *, annotator: str, task: str | None = None
) -> Step:
    """Add a match that the miner missed, in the post of the match whose id is `beside`.

    It spans the code points from `start` to `end`, and by default has that match's `task`.
    `annotator` can undo the step.
    """
    with project.transaction():
        neighbour = project.corpus.match(beside)
        task = project.setup.scheme(task or neighbour.task).task
        span = _free_span(project, neighbour, task, Span(start, end))
        match = Match.create(neighbour.post, task, span, ADDED)
        if not project.corpus.add([match]):
            raise InputError(
                "That span has a match already, which was since moved, or which another version "
                "of the post stands for."
            )
        name = _member(project, annotator, match)
        change = Change(match.id, "withdrawn", SHARED, None)
        step = Step(f"Add {quoted(match)}", match.id, field="withdrawn")
        return project.history.record(name, step, [change])


def undo(project: Project, *, annotator: str) -> Step | None:
    """Take back the last step of `annotator`, by adding to the history. None if there is none."""
    return project.history.undo_or_redo(known_name(project, annotator), "undo")


def redo(project: Project, *, annotator: str) -> Step | None:
    """Bring back the step that `annotator` last undid. None if there is none."""
    return project.history.undo_or_redo(known_name(project, annotator), "redo")


def size_of_next(project: Project, way: Way, *, annotator: str) -> int:
    """About how many matches an undo or a redo by `annotator` would change."""
    return project.history.next_size(known_name(project, annotator), way)


def undo_and_redo(project: Project, *, annotator: str) -> tuple[str | None, str | None]:
    """What `undo` and `redo` would take back and bring back."""
    name, describe = known_name(project, annotator), project.history.next_description
    return describe(name, "undo"), describe(name, "redo")


def quoted(match: Match) -> str:
    """A match's token in quotation marks, for a message."""
    return f"“{one_line(match.token)[:40]}”"


def _member(project: Project, name: str, match: Match) -> str:
    """The name as the team spells it. A new one joins, and a lead gets no share by that."""
    return add_annotator(project, name, share=not is_lead(project, name, match.id)).name


def _set(
    project: Project, match_id: str, annotator: str, verb: str, field: Field, value: str | None
) -> Step:
    with project.transaction():
        match = project.corpus.match(match_id)
        name = _member(project, annotator, match)
        step = Step(f"{verb} {quoted(match)}", match.id, field=field)
        return project.history.record(name, step, [Change(match.id, field, name, value)])


def _free_span(project: Project, within: Match, task: str, span: Span) -> Span:
    """The span without white space at its ends, if it lies in the post and is not yet a match."""
    text = within.post.text
    if not 0 <= span.start < span.end <= len(text):
        raise InputError(f"A span needs 0 ≤ start < end ≤ {len(text)}, the length of the post.")
    token = text[span.start : span.end]
    if token.isspace():
        raise InputError("That span is only white space. Select a word.")
    start = span.end - len(token.lstrip())
    span = Span(start, start + len(token.strip()))
    if any(other.span == span for other in project.corpus.in_post(within.post.id, task)):
        raise InputError(f"“{token.strip()[:40]}” is already a match there.")
    return span
