"""Asking for more labels of chosen matches. Being chosen, they stay out of agreement."""

from collections.abc import Iterable, Iterator, Sequence

from pronoun_studio.actions.projects import add_annotator, known_name, require_whole
from pronoun_studio.actions.queues import get_queue
from pronoun_studio.domain.assignment import EVERYONE, Plan
from pronoun_studio.domain.labels import Step
from pronoun_studio.domain.records import Match
from pronoun_studio.runtime.errors import InputError
from pronoun_studio.runtime.wording import counted
from pronoun_studio.store.history import SHARED, YES, Change, Field
from pronoun_studio.store.project import Project

_Fields = dict[tuple[Field, str], str]


def requeue(project: Project, match_ids: Iterable[str], *, by: str) -> Step:
    """Put labelled matches back in the queues of those who labelled them, as one step of `by`'s.

    If none of those has a share any more, the match goes to someone who has. The old labels and
    any verdict stand until new labels come.
    """
    with project.transaction():
        settings = project.setup.settings()
        team = [member.name for member in project.setup.annotators() if member.active]
        plan, asks = Plan(team, overlap=0, seed=settings.seed), list[tuple[str, str]]()
        for match, fields in _ordinary(project, match_ids):
            if any(field in ("label", "verdict") for field, _ in fields):
                names = [name for name in team if ("label", name) in fields]
                names = names or [name for name in plan.shares([match.id]) if name != EVERYONE]
                asks += ((match.id, name) for name in names if ("asked", name) not in fields)
        if not asks:
            raise InputError(
                "There is nothing to put back: these are unlabelled or back already, have a known "
                "answer, or nobody has a share of the queue."
            )
        return _ask(project, asks, by, "Put {} back in the queue", "")


def refer(project: Project, match_ids: Iterable[str], annotator: str, *, by: str) -> Step:
    """Put matches in the queue of a further `annotator`, as one step of `by`'s.

    Those that `annotator` has labelled, or has in their queue, are left out. A new name gets no
    share of the other matches.
    """
    with project.transaction():
        name = add_annotator(project, annotator, share=False).name
        new = [m for m, fields in _ordinary(project, match_ids) if ("label", name) not in fields]
        queued = {task: get_queue(project, task, name).to_label for task in {m.task for m in new}}
        if not (asks := [(match.id, name) for match in new if match.id not in queued[match.task]]):
            raise InputError(f"{name} has labelled all of these, or has them in the queue already.")
        return _ask(project, asks, by, "Send {} to ", name)


def _ordinary(project: Project, match_ids: Iterable[str]) -> Iterator[tuple[Match, _Fields]]:
    """The matches that have no known answer."""
    require_whole(project)
    for match in {m.id: m for m in map(project.corpus.match, match_ids)}.values():
        if ("purpose", SHARED) not in (fields := project.history.fields(match.id)):
            yield match, fields


def _ask(project: Project, asks: Sequence[tuple[str, str]], by: str, what: str, whom: str) -> Step:
    ids = {match_id for match_id, _ in asks}
    project.history.seal(ids)
    step = Step(what.format(counted(len(ids), "match")) + whom, asks[0][0], len(ids), "asked")
    changes = (Change(match_id, "asked", name, YES) for match_id, name in asks)
    return project.history.record(known_name(project, by), step, changes)
